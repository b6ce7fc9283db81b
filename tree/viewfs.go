package tree

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"time"
)

var _ interface {
	fs.ReadDirFS
	fs.ReadFileFS
	fs.ReadLinkFS
	fs.StatFS
} = (*View)(nil)

// Open opens a folder, or a file that [View.ReadFile] would read.
func (v *View) Open(name string) (fs.File, error) {
	info, err := v.stat("open", name, true)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		entries, err := v.ReadDir(name)
		if err != nil {
			return nil, err
		}
		return &openDir{info, entries}, nil
	}
	data, err := v.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return openFile{memReader{bytes.NewReader(data)}, info}, nil
}

// ReadDir is [View.List] in the form of [fs.ReadDirFS].
func (v *View) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, dir, err := v.listNamed(name)
	if err != nil {
		return nil, pathError("readdir", name, err)
	}
	list := make([]fs.DirEntry, len(entries))
	for i, e := range entries {
		list[i] = fs.FileInfoToDirEntry(fileInfo{v, e.Name, node{Join(dir, e.Name), e.Type}})
	}
	return list, nil
}

// Stat describes name, following links. The result has no time and no real
// permissions. Its Size opens the file, and is -1 if that fails.
func (v *View) Stat(name string) (fs.FileInfo, error) { return v.stat("stat", name, true) }

// Lstat is [View.Stat], but describes a link itself.
func (v *View) Lstat(name string) (fs.FileInfo, error) { return v.stat("lstat", name, false) }

// ReadLink returns the target of a link, as written.
func (v *View) ReadLink(name string) (string, error) {
	n, err := v.resolve(name, false)
	if err == nil && n.typ != fs.ModeSymlink {
		err = fs.ErrInvalid
	}
	if err != nil {
		return "", pathError("readlink", name, err)
	}
	target, err := v.linkTarget(n.path)
	return target, pathError("readlink", name, err)
}

func (v *View) stat(op, name string, follow bool) (fs.FileInfo, error) {
	n, err := v.resolve(name, follow)
	if err != nil {
		return nil, pathError(op, name, err)
	}
	return fileInfo{v, path.Base(name), n}, nil
}

type fileInfo struct {
	view *View
	name string
	node node
}

func (i fileInfo) Name() string     { return i.name }
func (i fileInfo) IsDir() bool      { return i.node.typ.IsDir() }
func (fileInfo) ModTime() time.Time { return time.Time{} }
func (fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	if i.IsDir() {
		return fs.ModeDir | 0o555
	}
	return i.node.typ | 0o444
}

func (i fileInfo) Size() int64 {
	if !i.node.typ.IsRegular() {
		return 0
	}
	r, err := i.view.cache.Open(i.view.ctx, i.node.path)
	if err != nil {
		return -1
	}
	defer r.Close()
	if s, ok := r.(sizer); ok {
		return s.Size()
	}
	size, err := io.Copy(io.Discard, r)
	if err != nil {
		return -1
	}
	return size
}

type openFile struct {
	memReader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type openDir struct {
	info fs.FileInfo
	left []fs.DirEntry
}

func (d *openDir) Stat() (fs.FileInfo, error) { return d.info, nil }
func (d *openDir) Close() error               { return nil }

func (d *openDir) Read([]byte) (int, error) {
	return 0, pathError("read", d.info.Name(), ErrNotRegular)
}

func (d *openDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.left) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.left) {
		n = len(d.left)
	}
	next := d.left[:n:n]
	d.left = d.left[n:]
	return next, nil
}
