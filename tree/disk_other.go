//go:build !unix

package tree

import "os"

// noBlock is not needed where a pipe cannot stand in a folder.
const noBlock = 0

// openFolder opens dir for listing.
func openFolder(fsys fileSystem, dir string) (*os.File, error) {
	return fsys.OpenFile(dir, os.O_RDONLY, 0)
}
