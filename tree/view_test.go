package tree_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

// outcome returns what was read, "absent", or the code of the warning.
func outcome(data []byte, err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "absent"
	case err != nil:
		return tree.WarningFor("", err).Code
	}
	return string(data)
}

// funcs is a backend made of two functions.
type funcs struct {
	list func(dir string) ([]tree.Entry, error)
	open func(path string) (io.ReadCloser, error)
}

func (f funcs) List(_ context.Context, dir string) ([]tree.Entry, error)   { return f.list(dir) }
func (f funcs) Open(_ context.Context, path string) (io.ReadCloser, error) { return f.open(path) }

func oneFile(string) ([]tree.Entry, error) { return []tree.Entry{{Name: "f"}}, nil }

func TestReadResolvesLinks(t *testing.T) {
	files := treetest.Sample()
	files["links/back"] = "-> ../../repo/a/file"
	files["links/drive"] = "-> C:/a/file"
	files["links/git"] = "-> ../.git/config"
	files["links/slash"] = "-> ../a/file/x"
	files[".git/config"] = "private"
	files["chain/0"] = "end"
	for i := range 41 {
		files[fmt.Sprint("chain/", i+1)] = fmt.Sprint("-> ", i)
	}
	v := tree.NewView(t.Context(), files.Memory())
	for name, want := range map[string]string{
		"links/file":               "in a\n",
		"links/chain":              "in a\n",
		"links/through":            "in a\n",
		"links/folder/c/deep":      "deep\n",
		"links/up/links/up/a/file": "in a\n",
		"chain/40":                 "end",
		"chain/41":                 tree.CodeLinkLoop,
		"links/loop":               tree.CodeLinkLoop,
		"links/out":                tree.CodeOutside,
		"links/back":               tree.CodeOutside,
		"links/absolute":           tree.CodeOutside,
		"links/drive":              tree.CodeOutside,
		"links/git":                tree.CodeOutside,
		"links/dangling":           "absent",
		"links/slash":              "absent",
		"a/file/x":                 "absent",
		"readme.md":                "absent",
		"a":                        tree.CodeNotRegular,
	} {
		data, err := v.ReadFile(name)
		if got := outcome(data, err); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
		if pe, ok := errors.AsType[*fs.PathError](err); err != nil && (!ok || pe.Path != name) {
			t.Errorf("%s gives %#v, want a PathError with that name", name, err)
		}
	}
	if got := must(v.RealPath("links/folder/c")); got != "a/b/c" {
		t.Errorf("RealPath = %q, want a/b/c", got)
	}
	if got := must(v.Lstat("links/dangling")).Mode().Type(); got != fs.ModeSymlink {
		t.Errorf("a dangling link has the type %v", got)
	}
}

func TestBackendsNotFoundIsAFailedRead(t *testing.T) {
	notFound := fmt.Errorf("GET https://user:hunter2@forge: %w", fs.ErrNotExist)
	for name, backend := range map[string]funcs{
		"root": {list: func(string) ([]tree.Entry, error) { return nil, notFound }},
		"file": {list: oneFile, open: func(string) (io.ReadCloser, error) { return nil, notFound }},
	} {
		_, err := tree.NewView(t.Context(), backend).ReadFile("f")
		if err == nil || errors.Is(err, fs.ErrNotExist) || tree.IsBadFile(err) {
			t.Errorf("%s: got %v, want a failed read", name, err)
		}
		if w := tree.WarningFor("f", err); strings.Contains(w.String(), "hunter2") {
			t.Errorf("%s: the warning %q quotes the backend", name, w)
		}
	}
}

// endless is a file with no end and no stated size.
type endless struct{ read *int }

func (e endless) Read(p []byte) (int, error) { *e.read += len(p); return len(p), nil }

func TestReadStopsAtTheLimit(t *testing.T) {
	var read int
	v := tree.NewView(t.Context(), funcs{oneFile, func(string) (io.ReadCloser, error) { return io.NopCloser(endless{&read}), nil }})
	if _, err := v.ReadFile("f"); !errors.Is(err, tree.ErrTooLarge) || read != tree.MaxFileSize+1 {
		t.Errorf("got %v after %d bytes, want ErrTooLarge after one more than the limit", err, read)
	}
	if head := must(v.ReadHead("f", 10)); len(head) != 10 {
		t.Errorf("the head has %d bytes, want 10", len(head))
	}
}

func TestLimitIsExact(t *testing.T) {
	for _, size := range []int{0, 5, 16 << 10, 16<<10 + 1, 2 << 20} {
		v := tree.NewView(t.Context(), tree.Memory(map[string]string{"f": strings.Repeat("x", size)}))
		if _, err := v.ReadLimited("f", int64(size-1)); err == nil {
			t.Errorf("%d bytes passed a limit of one less", size)
		}
		if head := must(v.ReadHead("f", 3)); len(head) != min(size, 3) {
			t.Errorf("the head of %d bytes is %q", size, head)
		}
		if data, err := v.ReadLimited("f", int64(size)); data == nil || len(data) != size {
			t.Errorf("%d bytes at their own limit gave %d, %v", size, len(data), err)
		}
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	dir := treetest.Files{".nvmrc": "20\n"}.Write(t)
	must(0, os.Truncate(filepath.Join(dir, ".nvmrc"), 1<<30))
	_, err := tree.NewView(t.Context(), treetest.Disk(t, dir)).ReadFile(".nvmrc")
	want := tree.Warning{Code: tree.CodeTooLarge, Path: ".nvmrc", Message: "larger than 16 MiB"}
	if got := tree.WarningFor(".nvmrc", err); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEachThingIsReadOnce(t *testing.T) {
	spy := treetest.Count(treetest.Sample().Memory())
	shared := tree.Cached(spy)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			v := tree.NewView(t.Context(), shared)
			v.Prefetch("a/file", "missing", "a")
			must(v.ReadHead("README.md", 2))
			for folder := range v.Walk(".", tree.WalkOptions{}) {
				for _, e := range folder.Entries {
					_, _ = v.ReadFile(tree.Join(folder.Path, e.Name))
				}
			}
		})
	}
	wg.Wait()
	seen := map[treetest.Read]bool{}
	for _, read := range spy.Reads() {
		if seen[read] {
			t.Errorf("%v was asked for twice", read)
		}
		seen[read] = true
	}
	if !seen[treetest.Read{Op: "open", Path: "a/b/c/deep"}] {
		t.Error("the deepest file was never read")
	}
}

func TestFailureIsNotRemembered(t *testing.T) {
	calls := 0
	v := tree.NewView(t.Context(), funcs{oneFile, func(string) (io.ReadCloser, error) {
		if calls++; calls == 1 {
			return nil, context.DeadlineExceeded
		}
		return io.NopCloser(strings.NewReader("ok")), nil
	}})
	if _, err := v.ReadFile("f"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the first read gave %v", err)
	}
	if got := outcome(v.ReadFile("f")); got != "ok" {
		t.Errorf("the second read gave %q", got)
	}
}

func TestCancelledViewReadsNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	v := tree.NewView(ctx, treetest.Sample().Memory())
	must(v.ReadFile("README.md"))
	cancel()
	if _, err := v.ReadFile("README.md"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func TestBadNamesAreLeftOutWithAWarning(t *testing.T) {
	v := tree.NewView(t.Context(), funcs{list: func(string) ([]tree.Entry, error) {
		return []tree.Entry{{Name: "b"}, {Name: "\xff"}, {Name: ".."}, {Name: "x/y"}, {Name: "a", Type: 0o644}, {Name: "b"}}, nil
	}})
	if got, want := must(v.List(".")), []tree.Entry{{Name: "a"}, {Name: "b"}}; !slices.Equal(got, want) {
		t.Errorf("List = %v, want %v", got, want)
	}
	if got := v.Warnings(); len(got) != 4 || got[0].Code != tree.CodeBadName {
		t.Errorf("Warnings = %v, want four about names", got)
	}
}

func TestMergeWarningsSortsAndIsNeverNil(t *testing.T) {
	a, b := tree.Warning{Path: "a", Line: 10}, tree.Warning{Path: "a", Line: 9}
	if got := tree.MergeWarnings([]tree.Warning{a, b}, []tree.Warning{a}); !slices.Equal(got, []tree.Warning{b, a}) {
		t.Errorf("got %v", got)
	}
	if tree.MergeWarnings() == nil {
		t.Error("no warnings are nil")
	}
}
