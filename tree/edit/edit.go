// Package edit writes a file so that nothing is lost.
//
// A file is replaced whole or not at all: the new content is written beside it,
// synced, and renamed over it. Go promises no atomic rename on Windows.
package edit

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// ErrChanged reports a file that is no longer as it was read.
var ErrChanged = errors.New("file has changed since it was read")

var errNotRegular = errors.New("not a regular file")

// Writer replaces files of a tree. The disk and memory trees are Writers.
type Writer interface {
	// Replace gives the file at path the content after, if it still has the
	// content before; otherwise the error matches ErrChanged. A nil before
	// means that there is no such file: it is created, with its folders.
	//
	// The file keeps its mode. A link to a file inside the tree stays a link,
	// and its target is replaced. Equal contents mean no write.
	Replace(ctx context.Context, path string, before, after []byte) error
}

// Replace is [Writer.Replace] for a file in root, for those who implement a
// Writer. The name is slash-separated, and must not be a link.
func Replace(root *os.Root, name string, before, after []byte) error {
	info, err := expect(root, name, before)
	switch {
	case err != nil:
		return writeError(name, err)
	case info != nil && bytes.Equal(before, after):
		return nil
	case info == nil:
		if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
			return writeError(name, err)
		}
	}
	return writeError(name, swap(root, name, after, 0o666, func(temp *os.File) error {
		// Writing and syncing took time, so look once more.
		if _, err := expect(root, name, before); err != nil || info == nil {
			return err
		}
		keepOwner(temp, info)
		return temp.Chmod(info.Mode())
	}))
}

// WriteFile creates or replaces the file name on this machine, whole or not at
// all, with the permissions perm less the umask, whatever it had before. It is
// for output that a user has named, so it follows links wherever they lead.
func WriteFile(name string, data []byte, perm fs.FileMode) error {
	target, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		target, err = name, nil
	}
	if err != nil {
		return writeError(name, err)
	}
	if info, err := os.Lstat(target); err == nil && !info.Mode().IsRegular() {
		return writeError(name, errNotRegular)
	}
	root, err := os.OpenRoot(filepath.Dir(target) + string(filepath.Separator) + ".")
	if err != nil {
		return writeError(name, err)
	}
	defer root.Close()
	return writeError(name, swap(root, filepath.Base(target), data, perm, nil))
}

// expect checks that name has that content, and describes it if it exists.
func expect(root *os.Root, name string, content []byte) (fs.FileInfo, error) {
	info, err := root.Lstat(name)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && content == nil:
		return nil, nil
	case missing:
		return nil, ErrChanged
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errNotRegular
	case content == nil:
		return nil, ErrChanged
	}
	f, err := root.OpenFile(name, os.O_RDONLY|noBlock, 0)
	if err != nil {
		return nil, err
	}
	now, err := io.ReadAll(io.LimitReader(f, int64(len(content))+1))
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	if !bytes.Equal(now, content) {
		return nil, ErrChanged
	}
	return info, nil
}

// swap writes data to a new file beside name, lets ready see it, and renames it
// to name. The new file is never more open than the one that it replaces.
func swap(root *os.Root, name string, data []byte, perm fs.FileMode, ready func(*os.File) error) error {
	if info, err := root.Lstat(name); err == nil && ready != nil {
		perm &= info.Mode().Perm()
	}
	tempName := path.Join(path.Dir(name), ".treewise-"+rand.Text()+".tmp")
	temp, err := root.OpenFile(tempName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if _, err = temp.Write(data); err == nil {
		err = temp.Sync()
	}
	if err == nil && ready != nil {
		err = ready(temp)
	}
	if closeErr := temp.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = root.Rename(tempName, name)
	}
	if err != nil {
		_ = root.Remove(tempName) // the first error is the one to report
	}
	return err
}

// writeError names the file that the caller knows, not a temporary one.
func writeError(name string, err error) error {
	if err == nil {
		return nil
	}
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		err = pe.Err
	} else if le, ok := errors.AsType[*os.LinkError](err); ok {
		err = le.Err
	}
	return &fs.PathError{Op: "write", Path: name, Err: err}
}
