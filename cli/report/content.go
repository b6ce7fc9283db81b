package report

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
)

// changedFiles returns the files at or below name that differ between two
// views, as paths from name. So a name that is itself a file gives ".".
func changedFiles(before, after *tree.View, name string) ([]string, error) {
	if sameObject(before, after, name) {
		return nil, nil
	}
	old, err := digests(before, name)
	if err != nil {
		return nil, err
	}
	now, err := digests(after, name)
	if err != nil {
		return nil, err
	}
	for file, digest := range old {
		if now[file] == digest {
			delete(now, file)
		} else {
			now[file] = digest
		}
	}
	return slices.Sorted(maps.Keys(now)), nil
}

// sameObject reports whether git knows name to be unchanged, which saves reading it.
func sameObject(before, after *tree.View, name string) bool {
	old, _ := before.ObjectID(name) // with no id, the content decides
	now, _ := after.ObjectID(name)
	return old != "" && old == now
}

// digests returns a digest of each file at or below name, by its path from name.
func digests(v *tree.View, name string) (map[string]string, error) {
	info, err := v.Stat(name)
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	if !info.IsDir() {
		found["."], err = digest(v, name, 0)
		return found, err
	}
	for folder, err := range v.Walk(name, tree.WalkOptions{}) {
		if err != nil {
			return nil, err
		}
		for _, e := range folder.Entries {
			if e.Type.IsDir() {
				continue
			}
			file := tree.Join(folder.Path, e.Name)
			if found[strings.TrimPrefix(file, name+"/")], err = digest(v, file, e.Type); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

// digest stands for the content of a file, but for its line ends, which a
// checkout may have converted.
func digest(v *tree.View, name string, typ fs.FileMode) (string, error) {
	if typ == fs.ModeSymlink {
		target, err := v.ReadLink(name)
		return "link to " + target, err
	}
	data, err := v.ReadFile(name)
	if errors.Is(err, tree.ErrTooLarge) {
		data, err = v.ReadHead(name, tree.MaxFileSize)
	}
	if tree.IsBadFile(err) {
		return tree.WarningFor(name, err).Code, nil
	}
	sum := sha256.Sum256(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	return string(sum[:]), err
}

// withoutIgnored returns t as a commit of all its files would hold it.
func withoutIgnored(ctx context.Context, t tree.RepoTree) (tree.RepoTree, error) {
	filter, err := tree.IgnoreFilter(ctx, t)
	if err != nil || filter == nil {
		return t, err
	}
	return filtered{t, filter}, nil
}

type filtered struct {
	tree.RepoTree
	filter tree.Filter
}

func (f filtered) List(ctx context.Context, dir string) ([]tree.Entry, error) {
	entries, err := f.RepoTree.List(ctx, dir)
	if err != nil {
		return nil, err
	}
	entries, _ = f.filter(dir, entries) // a walk asks again, and gets the warnings
	return entries, nil
}

func (f filtered) IgnoreFilter(context.Context) (tree.Filter, error) { return f.filter, nil }
