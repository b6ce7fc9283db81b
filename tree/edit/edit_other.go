//go:build !unix

package edit

import (
	"io/fs"
	"os"
)

// noBlock is not needed where a pipe cannot stand in a folder.
const noBlock = 0

// keepOwner has nothing to do where a new file takes its folder's rights.
func keepOwner(*os.File, fs.FileInfo) {}
