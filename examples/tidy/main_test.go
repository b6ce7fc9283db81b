package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/treewise/treewise/tree/treetest"
)

func TestIndexIsCanonicalAndSettles(t *testing.T) {
	dir := treetest.Files{"intro.md": "one two three", "how/to use.md": "one", "logo.svg": ""}.Write(t)
	const want = heading + `
| page                             | words |
| -------------------------------- | ----: |
| [intro.md](intro.md)             |     3 |
| [how/to use.md](how/to%20use.md) |     1 |
`
	for range 2 {
		if err := run(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(filepath.Join(dir, indexFile)); err != nil || string(got) != want {
			t.Fatalf("got (%v)\n%s\nwant\n%s", err, got, want)
		}
	}
}

func TestAuthorsIndexIsKept(t *testing.T) {
	dir := treetest.Files{indexFile: "mine"}.Write(t)
	err := run(t.Context(), dir)
	if got, _ := os.ReadFile(filepath.Join(dir, indexFile)); err == nil || string(got) != "mine" {
		t.Errorf("got %v, and the page is %q", err, got)
	}
}
