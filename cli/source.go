package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/git"
)

// source is a folder that the user named, on disk or at a revision.
type source struct {
	tree  tree.RepoTree // the folder
	disk  *tree.Disk    // the same tree, to write to; nil at a revision
	git   *git.Tree     // the same tree; nil on disk
	outer *tree.Disk    // opened by repository
}

// openSource opens what -C and --rev name.
func openSource(c *urfave.Context) (*source, error) {
	if c.IsSet("rev") {
		return openRevision(c.Context, c.String("C"), c.String("rev"))
	}
	return openFolder(c.String("C"))
}

func openFolder(dir string) (*source, error) {
	disk, err := tree.OpenDisk(dir)
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot open the folder %s: %w; name another with -C", dir, pe.Err)
	}
	if err != nil {
		return nil, err
	}
	if isBare(disk.Dir()) {
		disk.Close()
		return nil, fmt.Errorf("%s is a bare repository, with no files on disk; name a revision, as in --rev HEAD", dir)
	}
	return &source{tree: disk, disk: disk}, nil
}

// isBare reports whether dir is git's own folder, which would seem to hold nothing.
func isBare(dir string) bool {
	for name, folder := range map[string]bool{"HEAD": false, "objects": true, "refs": true} {
		if info, err := os.Lstat(filepath.Join(dir, name)); err != nil || info.IsDir() != folder {
			return false
		}
	}
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return errors.Is(err, fs.ErrNotExist)
}

func openRevision(ctx context.Context, dir, rev string) (*source, error) {
	commit, err := git.Open(ctx, dir, rev)
	if errors.Is(err, git.ErrNotRepository) {
		return nil, fmt.Errorf("%w, so it has no revision %q; name a clone with -C", err, rev)
	}
	if err != nil {
		return nil, err
	}
	return &source{tree: commit, git: commit}, nil
}

// repository returns the whole repository that holds the folder, and the
// folder's path in it, for a concern that looks above it.
func (s *source) repository() (whole tree.RepoTree, dir string, err error) {
	if s.git != nil {
		whole, dir = s.git.Repository()
		return whole, dir, nil
	}
	top, dir := s.disk.Repository()
	if dir == "." {
		return s.disk, dir, nil
	}
	if s.outer == nil {
		if s.outer, err = tree.OpenDisk(top); err != nil {
			return nil, "", err
		}
	}
	return s.outer, dir, nil
}

func (s *source) close() {
	if s.git != nil {
		s.git.Close()
	}
	for _, disk := range []*tree.Disk{s.disk, s.outer} {
		if disk != nil {
			disk.Close()
		}
	}
}
