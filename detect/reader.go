package detect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/treewise/treewise/tree"
)

// reader reads a tree for one scan, from many goroutines.
//
// One failed read voids a whole scan, so a reader keeps that error and ends all
// further reads. Its methods then return zero values, which [Scan] throws away.
type reader struct {
	view   *tree.View
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu       sync.Mutex
	warnings warningList
}

func newReader(ctx context.Context, t tree.RepoTree) *reader {
	ctx, cancel := context.WithCancelCause(ctx)
	return &reader{view: tree.NewView(ctx, t), ctx: ctx, cancel: cancel}
}

func (r *reader) close()         { r.cancel(nil) }
func (r *reader) fail(err error) { r.cancel(err) }
func (r *reader) err() error     { return context.Cause(r.ctx) }

// ok sorts out the outcome of a read. A file that is absent or bad is no failure.
func (r *reader) ok(err error) bool {
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !tree.IsBadFile(err) {
		r.fail(err)
	}
	return err == nil
}

// sound is ok, and warns of a bad file.
func (r *reader) sound(name string, err error) bool {
	if tree.IsBadFile(err) {
		w := tree.WarningFor(name, err)
		r.warnf(w.Code, w.Path, w.Line, "%s", w.Message)
	}
	return r.ok(err)
}

func (r *reader) warnf(code, path string, line int, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings.addf(code, path, line, format, args...)
}

func (r *reader) allWarnings() []tree.Warning {
	passed := r.view.Warnings()
	for _, w := range passed {
		if w.Code == tree.CodeUnreadable { // ignore rules, which decide what exists
			r.fail(fmt.Errorf("%s", w))
		}
	}
	return tree.MergeWarnings(r.warnings, passed)
}

// read returns the content of a file, or nil if it is absent or bad.
func (r *reader) read(name string) []byte {
	data, err := r.view.ReadFile(name)
	r.sound(name, err)
	return data
}

func (r *reader) list(dir string) []tree.Entry {
	entries, err := r.view.List(dir)
	r.ok(err)
	return entries
}

// exists reports whether a clean checkout has name.
func (r *reader) exists(name string) bool {
	info, err := r.view.Lstat(name)
	if errors.Is(err, fs.ErrInvalid) || !r.ok(err) {
		return false
	}
	ignored, err := r.view.Ignored(name)
	return r.ok(err) && !ignored && (!info.IsDir() || !r.hollow(name))
}

// hollow reports whether git ignores all that a folder holds.
func (r *reader) hollow(dir string) bool {
	for folder, err := range r.view.Walk(dir, tree.WalkOptions{}) {
		if !r.ok(err) || slices.ContainsFunc(folder.Entries, func(e tree.Entry) bool { return !e.Type.IsDir() }) {
			return false
		}
		listed := r.list(folder.Path)
		if _, isRepository := tree.Find(listed, ".git"); isRepository || len(listed) == 0 {
			return false // a submodule
		}
	}
	return true
}

// isFolder reports whether a clean checkout has the folder name.
func (r *reader) isFolder(name string) bool {
	if name == "." {
		return true
	}
	info, err := r.view.Stat(name)
	return !errors.Is(err, fs.ErrInvalid) && r.ok(err) && info.IsDir() && r.exists(name)
}

// matches reports whether a clean checkout has a path in dir that pattern matches.
func (r *reader) matches(dir, pattern string) bool {
	if !strings.ContainsAny(pattern, "*?[") {
		return r.exists(tree.Join(dir, pattern))
	}
	first, rest, deeper := strings.Cut(pattern, "/")
	return slices.ContainsFunc(r.list(dir), func(e tree.Entry) bool {
		name := tree.Join(dir, e.Name)
		if ok, _ := path.Match(first, e.Name); !ok && first != e.Name || !r.exists(name) {
			return false
		}
		return !deeper || e.Type.IsDir() && r.matches(name, rest)
	})
}

// maxParallel is how many files of one kind are read at once.
const maxParallel = 16

// each calls f for all the items, in parallel.
func each[T any](items []T, f func(T)) {
	if len(items) == 1 {
		f(items[0])
		return
	}
	var group errgroup.Group
	group.SetLimit(maxParallel)
	for _, item := range items {
		group.Go(func() error {
			f(item)
			return nil
		})
	}
	_ = group.Wait() // none fails
}

func together(tasks ...func()) { each(tasks, func(task func()) { task() }) }
