package tree

import (
	"errors"
	"io/fs"
	"strings"
)

// writeTarget returns the real path that a write to name replaces or creates.
// A write goes through links, so that a link stays a link.
func writeTarget(v *View, name string) (string, error) {
	n, err := v.resolve(name, true)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return "", pathError("write", name, err)
	case !fs.ValidPath(n.path) || strings.Contains("/"+strings.ToLower(n.path)+"/", "/.git/"):
		return "", pathError("write", name, ErrOutside)
	case err == nil && !n.typ.IsRegular():
		return "", pathError("write", name, ErrNotRegular)
	}
	return n.path, nil
}
