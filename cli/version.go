package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version describes this build: the module's version, which names the commit
// where the go command knew it, then the toolchain and the platform.
func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
