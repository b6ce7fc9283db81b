package tree

import (
	"context"
	"io"
	"slices"
	"strings"
)

// Sub returns the tree whose root is the folder dir of t. The path must be
// clean and lead through no link; [View.RealPath] gives such a path.
// What t ignores stays ignored.
func Sub(t RepoTree, dir string) RepoTree {
	if dir == "." || dir == "" {
		return t
	}
	return sub{t, dir}
}

type sub struct {
	whole RepoTree
	dir   string
}

func (s sub) List(ctx context.Context, dir string) ([]Entry, error) {
	return s.whole.List(ctx, Join(s.dir, dir))
}

func (s sub) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	return s.whole.Open(ctx, Join(s.dir, path))
}

func (s sub) ListMany(ctx context.Context, dirs []string) []Listing {
	full := make([]string, len(dirs))
	for i, dir := range dirs {
		full[i] = Join(s.dir, dir)
	}
	return ListMany(ctx, s.whole, full)
}

func (s sub) ObjectID(ctx context.Context, path string) (string, error) {
	return ObjectID(ctx, s.whole, Join(s.dir, path))
}

func (s sub) IgnoreFilter(ctx context.Context) (Filter, error) {
	filter, err := IgnoreFilter(ctx, s.whole)
	if filter == nil {
		return nil, err
	}
	return subFilter(filter, s.dir), nil
}

// subFilter returns filter as seen from its folder root.
func subFilter(filter Filter, root string) Filter {
	if root == "." {
		return filter
	}
	up := strings.Repeat("../", strings.Count(root, "/")+1)
	return func(dir string, entries []Entry) ([]Entry, []Warning) {
		kept, warnings := filter(Join(root, dir), entries)
		warnings = slices.Clone(warnings)
		for i, w := range warnings {
			below, ok := strings.CutPrefix(w.Path, root+"/")
			if !ok {
				below = up + w.Path
			}
			warnings[i].Path = below
		}
		return kept, warnings
	}
}
