package treetest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/treewise/treewise/tree"
)

// CheckWrapper reports each way in which the tree that wrap returns differs from
// the one that it is given: in its content, or by losing one of its abilities.
func CheckWrapper(ctx context.Context, wrap func(tree.RepoTree) tree.RepoTree) error {
	faults := []error{Check(ctx, wrap(Sample().Memory()), Sample())}
	lost := func(ability string) { faults = append(faults, errors.New("the wrapper loses "+ability)) }

	inner := &able{RepoTree: Files{"a/x": "", "b/x": "", "ignored": ""}.Memory()}
	t := wrap(inner)
	if tree.ListMany(ctx, t, []string{"a", "b"}); inner.batches.Load() == 0 {
		lost("tree.BatchLister")
	}
	v := tree.NewView(ctx, t)
	if id, err := v.ObjectID("a/x"); err != nil || id != "id of a/x" {
		lost("tree.Identifier")
	}
	if perm, err := v.Perm("a/x"); err != nil || perm != 0o755 {
		lost("tree.PermReader")
	}
	if ignored, err := v.Ignored("ignored"); err != nil || !ignored {
		lost("tree.Ignorer")
	}
	if _, err := v.ReadFile("b/x"); !errors.Is(err, tree.ErrTooLarge) {
		lost("the size of an open file")
	}
	return errors.Join(faults...)
}

// able is a tree with every further ability.
type able struct {
	tree.RepoTree
	batches atomic.Int32
}

func (a *able) ListMany(ctx context.Context, dirs []string) []tree.Listing {
	a.batches.Add(1)
	return tree.ListMany(ctx, a.RepoTree, dirs)
}

func (*able) ObjectID(_ context.Context, path string) (string, error) { return "id of " + path, nil }

func (*able) Perm(context.Context, string) (fs.FileMode, error) { return 0o755, nil }

func (*able) IgnoreFilter(context.Context) (tree.Filter, error) {
	return func(_ string, entries []tree.Entry) ([]tree.Entry, []tree.Warning) {
		return slices.DeleteFunc(slices.Clone(entries), func(e tree.Entry) bool { return e.Name == "ignored" }), nil
	}, nil
}

func (*able) Open(context.Context, string) (io.ReadCloser, error) {
	return huge{io.NopCloser(strings.NewReader(""))}, nil
}

// huge is a file that only its stated size shows to be too large.
type huge struct{ io.ReadCloser }

func (huge) Size() int64 { return tree.MaxFileSize + 1 }
