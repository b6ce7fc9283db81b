package tree

import (
	"context"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/treewise/treewise/tree/edit"
)

// Mem is a tree in memory. It is a [RepoTree] and an [edit.Writer].
type Mem struct {
	mu      sync.RWMutex
	nodes   map[string]memNode
	folders map[string][]string // the names in each
	err     error               // the first path that could not be added
}

type memNode struct {
	typ  fs.FileMode
	text string
	err  error // what opening it gives, if it has no text
}

// Memory returns a tree of the given files, by path. Folders are implied; a
// path that ends in a slash is an empty one. If a path is not valid for
// [fs.ValidPath], or lies below a file, every read of the tree says so.
func Memory(files map[string]string) *Mem {
	m := &Mem{nodes: map[string]memNode{".": {typ: fs.ModeDir}}, folders: map[string][]string{}}
	for name, text := range files {
		if dir, ok := strings.CutSuffix(name, "/"); ok {
			m.mustAdd(dir, memNode{typ: fs.ModeDir})
		} else {
			m.mustAdd(name, memNode{text: text})
		}
	}
	return m
}

// Link adds a symbolic link, and returns m.
func (m *Mem) Link(name, target string) *Mem {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mustAdd(name, memNode{typ: fs.ModeSymlink, text: target})
	return m
}

// List implements [RepoTree].
func (m *Mem) List(ctx context.Context, dir string) ([]Entry, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	n, err := m.find(ctx, dir)
	if err == nil && !n.typ.IsDir() {
		err = pathError("list", dir, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(m.folders[dir]))
	for i, name := range m.folders[dir] {
		entries[i] = Entry{name, m.nodes[Join(dir, name)].typ}
	}
	slices.SortFunc(entries, byName)
	return entries, nil
}

// Open implements [RepoTree].
func (m *Mem) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	n, err := m.find(ctx, path)
	switch {
	case err != nil:
		return nil, err
	case n.err != nil:
		return nil, pathError("open", path, n.err)
	case n.typ.IsDir():
		return nil, pathError("open", path, ErrNotRegular)
	}
	return textReader(n.text), nil
}

// Replace implements [edit.Writer].
func (m *Mem) Replace(ctx context.Context, path string, before, after []byte) error {
	target, err := writeTarget(NewView(ctx, m), path)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if n, exists := m.nodes[target]; exists != (before != nil) || n.text != string(before) {
		return pathError("write", path, edit.ErrChanged)
	}
	return m.add(target, memNode{text: string(after)})
}

func (m *Mem) find(ctx context.Context, name string) (memNode, error) {
	if err := ctx.Err(); err != nil {
		return memNode{}, err
	}
	if m.err != nil {
		return memNode{}, m.err
	}
	n, ok := m.nodes[name]
	if !ok {
		return n, pathError("open", name, fs.ErrNotExist)
	}
	return n, nil
}

// mustAdd is add for callers that cannot return an error: reads will.
func (m *Mem) mustAdd(name string, n memNode) {
	if err := m.add(name, n); err != nil && m.err == nil {
		m.err = &badPathError{name}
	}
}

func (m *Mem) add(name string, n memNode) error {
	old, exists := m.nodes[name]
	if !fs.ValidPath(name) || exists && old.typ.IsDir() != n.typ.IsDir() || strings.Count(name, "/") > maxWalkDepth {
		return pathError("write", name, fs.ErrInvalid)
	}
	if !exists {
		dir := path.Dir(name)
		if err := m.add(dir, memNode{typ: fs.ModeDir}); err != nil {
			return err
		}
		m.folders[dir] = append(m.folders[dir], path.Base(name))
	}
	m.nodes[name] = n
	return nil
}

// badPathError reports a path that a tree in memory cannot hold.
type badPathError struct{ path string }

func (e *badPathError) Error() string {
	return "the tree cannot hold the path " + e.path + ": it is not clean and relative, or is both a file and a folder"
}

func (*badPathError) Unwrap() error { return fs.ErrInvalid }
