//go:build unix

package edit

import (
	"io/fs"
	"os"
	"syscall"
)

// noBlock keeps a file that has just become a pipe from blocking its opener.
const noBlock = syscall.O_NONBLOCK

// keepOwner gives f the owner of the file that it replaces, so that a run as
// root does not take a user's file. Only root may, and nobody else needs to.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(int(stat.Uid), int(stat.Gid))
	}
}
