// Command treewise says what a repository holds. Run "treewise --help".
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/treewise/treewise/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	code := cli.Run(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}
