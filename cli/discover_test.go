package cli_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/treewise/treewise/cli"
	"github.com/treewise/treewise/tree/treetest"
)

// A script cannot wait for a line, so this one command is run in the process.
func TestDiscoverWatchesUntilInterrupted(t *testing.T) {
	dir := treetest.Files{".nvmrc": "20"}.Write(t)
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	output, stdout := io.Pipe()
	code := make(chan int, 1)
	go func() {
		code <- cli.Run(ctx, []string{"treewise", "discover", "-C", dir, "--watch", "--missing"}, strings.NewReader(""), stdout, io.Discard)
		_ = stdout.Close() // a pipe's never fails
	}()
	lines := bufio.NewScanner(output)
	if lines.Scan(); lines.Text() != `node = "20"` {
		t.Fatalf("at first got %q", lines.Text())
	}
	if err := os.WriteFile(filepath.Join(dir, ".nvmrc"), []byte("22"), 0o666); err != nil {
		t.Fatal(err)
	}
	if lines.Scan(); lines.Text() != `node = "22"` {
		t.Fatalf("after the change got %q", lines.Text())
	}
	interrupt()
	if _, err := io.Copy(io.Discard, output); err != nil || <-code != 0 {
		t.Errorf("an interrupt must end the watch with exit code 0 (%v)", err)
	}
}
