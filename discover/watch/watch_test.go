package watch_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/discover/watch"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

func ExampleScan() {
	dir, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	disk, err := tree.OpenDisk(dir)
	if err != nil {
		log.Fatal(err)
	}
	for r, err := range watch.Scan(context.Background(), disk, discover.Options{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Required)
		if r.Has("node") {
			break
		}
		if err := os.WriteFile(filepath.Join(dir, ".nvmrc"), []byte("22\n"), 0o666); err != nil {
			log.Fatal(err)
		}
	}
	if err := errors.Join(disk.Close(), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// []
	// [node = "22"]
}

// project is a watched folder.
type project struct {
	*testing.T
	dir  string
	next func() (*discover.Result, error, bool)
}

func start(t *testing.T, files treetest.Files) project {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // ends a watch that missed a change
	p := project{T: t, dir: files.Write(t)}
	next, stop := iter.Pull2(watch.Scan(ctx, treetest.Disk(t, p.dir), discover.Options{Depth: 1}))
	t.Cleanup(func() { cancel(); stop() })
	p.next = next
	return p
}

// save writes a file as editors do: beside it, and then over it.
func (p project) save(name, text string) {
	name = filepath.Join(p.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name+"~", []byte(text), 0o666), os.Rename(name+"~", name)); err != nil {
		p.Fatal(err)
	}
}

func (p project) expect(want string) {
	p.Helper()
	r, err, ok := p.next()
	if !ok || err != nil || fmt.Sprint(r.Required) != want {
		p.Fatalf("got %+v, %v; want %s", r, err, want)
	}
}

func TestSavesByRenameAreSeenAgainAndAgain(t *testing.T) {
	p := start(t, treetest.Files{".nvmrc": "18"})
	p.expect(`[node = "18"]`)
	p.save(".nvmrc", "19")
	p.save(".nvmrc", "20")
	p.expect(`[node = "20"]`)
	p.save(".nvmrc", "22")
	p.expect(`[node = "22"]`)
}

func TestUnrelatedFileYieldsNothing(t *testing.T) {
	p := start(t, treetest.Files{".nvmrc": "20"})
	p.expect(`[node = "20"]`)
	p.save("notes.txt", "")
	written := make(chan error, 1)
	time.AfterFunc(1500*time.Millisecond, func() { written <- os.WriteFile(filepath.Join(p.dir, "Makefile"), nil, 0o666) })
	p.expect(`[node = "20" make = "latest"]`)
	if err := <-written; err != nil {
		t.Fatal(err)
	}
}

func TestNewFolderIsWatched(t *testing.T) {
	p := start(t, nil)
	p.expect(`[]`)
	p.save("web/.nvmrc", "20")
	p.expect(`[node = "20"]`)
	if err := os.WriteFile(filepath.Join(p.dir, "web", ".nvmrc"), []byte("22"), 0o666); err != nil {
		t.Fatal(err)
	}
	p.expect(`[node = "22"]`)
}

func TestWatchOutlivesABrokenFile(t *testing.T) {
	p := start(t, treetest.Files{"jarvy.toml": "[", "Makefile": ""})
	if _, err, _ := p.next(); !tree.IsBadFile(err) {
		t.Fatalf("got %v", err)
	}
	p.save("jarvy.toml", "")
	p.expect(`[make = "latest"]`)
}

func TestWatchEndsWithItsFolder(t *testing.T) {
	p := start(t, treetest.Files{"README": ""})
	p.expect(`[]`)
	if err := os.RemoveAll(p.dir); err != nil {
		t.Skip("this system keeps an open folder:", err)
	}
	if _, err, _ := p.next(); !errors.Is(err, watch.ErrEnded) {
		t.Fatalf("got %v", err)
	}
	if _, _, more := p.next(); more {
		t.Error("the watch goes on")
	}
}
