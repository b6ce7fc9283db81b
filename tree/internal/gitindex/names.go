package gitindex

import (
	"sort"
	"strings"
)

// Names is the tracked paths below one folder. The zero value has none.
type Names struct {
	paths []string // sorted, from the top of the work tree
	skip  int      // the length of the folder's path, with its slash
}

// In returns the paths below the folder dir of n.
func (n Names) In(dir string) Names {
	if dir == "." {
		return n
	}
	// '0' is the byte after '/'.
	return Names{n.paths[n.search(dir+"/"):n.search(dir+"0")], n.skip + len(dir) + 1}
}

// Empty reports whether nothing is tracked in the folder.
func (n Names) Empty() bool { return len(n.paths) == 0 }

// Has reports whether the entry name is tracked, or is a folder that has a
// tracked path below it.
func (n Names) Has(name string, isDir bool) bool {
	if i := n.search(name); i < len(n.paths) && n.paths[i][n.skip:] == name {
		return true
	}
	if !isDir {
		return false
	}
	i := n.search(name + "/")
	return i < len(n.paths) && strings.HasPrefix(n.paths[i][n.skip:], name+"/")
}

// search returns the index of the first path that does not sort before name.
func (n Names) search(name string) int {
	return sort.Search(len(n.paths), func(i int) bool { return n.paths[i][n.skip:] >= name })
}
