package tree

import (
	"context"
	"io/fs"
	"runtime"
)

// PermReader is a [RepoTree] that knows which files are executable.
type PermReader interface {
	RepoTree

	// Perm returns the permissions of a regular file as git records them:
	// 0o755 or 0o644. It returns 0 if it does not know them.
	Perm(ctx context.Context, path string) (fs.FileMode, error)
}

// Perm returns the permissions of a regular file, 0o755 or 0o644, or 0 if t does not know them.
func Perm(ctx context.Context, t RepoTree, path string) (fs.FileMode, error) {
	if p, ok := t.(PermReader); ok {
		return p.Perm(ctx, path)
	}
	return 0, nil
}

// Perm is the function [Perm] for the file that name leads to.
func (v *View) Perm(name string) (fs.FileMode, error) {
	n, err := v.resolve(name, true)
	if err != nil {
		return 0, pathError("stat", name, err)
	}
	perm, err := v.cache.Perm(v.ctx, n.path)
	return perm, pathError("stat", name, failedRead(err))
}

// Perm implements [PermReader]. Windows has no executable bit.
func (d *Disk) Perm(_ context.Context, path string) (fs.FileMode, error) {
	info, err := d.root.Lstat(path)
	switch {
	case err != nil || runtime.GOOS == "windows":
		return 0, err
	case info.Mode()&0o100 != 0:
		return 0o755, nil
	}
	return 0o644, nil
}

func (c *cache) Perm(ctx context.Context, path string) (fs.FileMode, error) {
	return Perm(ctx, c.backend, path)
}

func (s sub) Perm(ctx context.Context, path string) (fs.FileMode, error) {
	return Perm(ctx, s.whole, Join(s.dir, path))
}
