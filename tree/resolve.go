package tree

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
)

// node is a path of the backend, free of links but for its last element.
type node struct {
	path string
	typ  fs.FileMode
}

var rootNode = node{".", fs.ModeDir}

// resolve finds name one element at a time, as a kernel does. It follows a link
// in the last place only if follow is set. With fs.ErrNotExist it returns the
// real path that the file would have.
func (v *View) resolve(name string, follow bool) (node, error) {
	rest, err := v.innerName(name)
	if err != nil {
		return node{}, err
	}
	if err := v.ctx.Err(); err != nil {
		return node{}, err
	}
	at := rootNode
	// A folder that was listed is known to be free of links.
	if i := strings.LastIndexByte(rest, '/'); i > 0 && v.cache.listings.peek(rest[:i]) != nil {
		at.path, rest = rest[:i], rest[i+1:]
	}
	for links := 0; rest != ""; {
		var elem string
		elem, rest, _ = strings.Cut(rest, "/")
		next, err := v.step(at, elem, links > 0)
		if err != nil {
			return node{path: path.Join(at.path, elem, rest)}, err
		}
		if next.typ != fs.ModeSymlink || rest == "" && !follow {
			at = next
			continue
		}
		if links++; links > maxLinks {
			return node{}, ErrLinkLoop
		}
		var target string
		if at, target, err = v.enterLink(at, next); err != nil {
			return node{}, err
		}
		if rest != "" {
			target += "/" + rest
		}
		rest = target
	}
	return at, nil
}

// step moves from a folder to one element of a path.
func (v *View) step(at node, elem string, viaLink bool) (node, error) {
	confined := v.host == nil
	switch {
	case !at.typ.IsDir():
		return node{}, fs.ErrNotExist
	case elem == "" || elem == ".":
		return at, nil
	case elem == ".." && at.path == "." && confined:
		return node{}, ErrOutside
	case elem == "..":
		return node{path.Dir(at.path), fs.ModeDir}, nil
	case viaLink && confined && strings.EqualFold(elem, ".git"):
		// No commit holds this folder, and its config may hold a credential.
		return node{}, ErrOutside
	}
	typ, err := v.lookup(at.path, elem)
	return node{Join(at.path, elem), typ}, err
}

// enterLink returns where a link in dir leads: a folder, and a path from there.
func (v *View) enterLink(dir, link node) (node, string, error) {
	target, err := v.linkTarget(link.path)
	switch {
	case err != nil:
		return node{}, "", err
	case target == "":
		return node{}, "", fs.ErrNotExist
	case v.host != nil:
		if target = v.host.toSlash(target); v.host.IsAbs(target) {
			return rootNode, v.host.fromRoot(target), nil
		}
	case path.IsAbs(target) || hasDrive(target):
		return node{}, "", ErrOutside
	}
	return dir, target, nil
}

func (v *View) linkTarget(link string) (string, error) {
	got, err := v.cache.read(v.ctx, link, maxLinkSize, true)
	if err != nil {
		return "", failedRead(err)
	}
	return string(got.data), nil
}

// lstater is a backend that finds a name without listing its folder. A view
// uses it on a host, where the folders above a file may be huge or unreadable.
type lstater interface {
	lstat(ctx context.Context, path string) (fs.FileMode, error)
}

// absent stands for fs.ErrNotExist in View.types. No file has this type.
const absent = fs.ModeType

// lookup returns the type of the entry name in the real folder dir.
func (v *View) lookup(dir, name string) (fs.FileMode, error) {
	direct, ok := v.cache.backend.(lstater)
	if !ok || v.host == nil {
		entries, err := v.list(dir)
		if err != nil {
			return 0, err
		}
		if e, ok := Find(entries, name); ok {
			return e.Type, nil
		}
		return 0, fs.ErrNotExist
	}
	if l := v.cache.listings.peek(dir); l != nil {
		if e, ok := Find(l.entries, name); ok {
			return e.Type, nil
		}
	}
	file := Join(dir, name)
	typ, err := v.types.get(v.ctx, file, func() (*fs.FileMode, error) {
		typ, err := direct.lstat(v.ctx, file)
		if errors.Is(err, fs.ErrNotExist) {
			typ, err = absent, nil
		}
		return &typ, err
	})
	switch {
	case err != nil:
		return 0, failedRead(err)
	case *typ == absent:
		return 0, fs.ErrNotExist
	}
	return *typ, nil
}

// innerName returns the backend's form of a name that the caller gave.
func (v *View) innerName(name string) (string, error) {
	if v.host != nil {
		if !v.host.IsAbs(name) {
			return "", fs.ErrInvalid
		}
		return v.host.fromRoot(v.host.Clean(name)), nil
	}
	if !fs.ValidPath(name) {
		return "", fs.ErrInvalid
	}
	return name, nil
}

// outerName returns the caller's form of a path of the backend.
func (v *View) outerName(inner string) string {
	if v.host != nil {
		return v.host.absolute(inner)
	}
	return inner
}
