//go:build unix

package discover_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/tree/treetest"
)

func aliasBomb() string {
	text := []byte("a0: &a0 [x, x, x, x, x, x, x, x, x]\n")
	for i := 1; i < 12; i++ {
		text = fmt.Appendf(text, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return string(text)
}

// hostile is a file that must cost only itself.
type hostile struct {
	name, path, text string
	then             func(path string) error
	code             string
}

func hostileFiles() []hostile {
	brackets := strings.Repeat("[", 100_000)
	return []hostile{
		{"link out", ".nvmrc", "-> ../outside", nil, "link_outside"},
		{"marker that links out", "Makefile", "-> /outside", nil, "link_outside"},
		{"folder that links out", ".config", "-> ..", nil, "link_outside"},
		{"link loop", ".python-version", "-> .python-version", nil, "link_loop"},
		{"pipe", "package.json", "", func(path string) error {
			if err := os.Remove(path); err != nil {
				return err
			}
			return syscall.Mkfifo(path, 0o666)
		}, "not_regular"},
		{"1 GiB", ".nvmrc", "20\n", func(path string) error { return os.Truncate(path, 1<<30) }, "too_large"},
		{"alias bomb", ".pre-commit-config.yaml", aliasBomb(), nil, "too_large"},
		{"alias bomb in a workflow", ci, aliasBomb() + setups("go-version: 1.20"), nil, "too_large"},
		{"brackets in JSON", "package.json", brackets, nil, "too_large"},
		{"brackets in an unread field", "composer.json", `{"extra": ` + brackets, nil, "too_large"},
		{"brackets in YAML", "pubspec.yaml", brackets, nil, "too_large"},
		{"brackets in TOML", "mise.toml", "a = " + brackets, nil, "too_large"},
		{"nested XML", "pom.xml", strings.Repeat("<a>", 100_000), nil, "too_large"},
		{"endless entries", ".tool-versions", strings.Repeat("a 1\n", 1_000_000), nil, "too_large"},
		{"endless range", ".nvmrc", strings.Repeat(">1 || ", 100_000), nil, "bad_version"},
	}
}

func (h hostile) write(tb testing.TB) string {
	dir := files{"go.mod": "go 1.24", h.path: h.text}.Write(tb)
	if h.then != nil {
		if err := h.then(filepath.Join(dir, h.path)); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func TestHostileFileCostsOnlyItself(t *testing.T) {
	for _, h := range hostileFiles() {
		t.Run(h.name, func(t *testing.T) {
			r := scan(t, treetest.Disk(t, h.write(t)), discover.Options{})
			if len(r.Warnings) != 1 || r.Warnings[0].Code != h.code || r.Warnings[0].Path != h.path {
				t.Errorf("got %s, want %s for %s", warned(r.Warnings), h.code, h.path)
			}
			if !strings.Contains(found(r), "go 1.24 minimum") {
				t.Errorf("the other answers are %s", found(r))
			}
		})
	}
}

// BenchmarkFigureHostile gives the time of a scan that meets each hostile file,
// and all that it allocates, which bounds its memory.
func BenchmarkFigureHostile(b *testing.B) {
	for _, h := range hostileFiles() {
		b.Run(h.name, func(b *testing.B) {
			disk := treetest.Disk(b, h.write(b))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for b.Loop() {
				scan(b, disk, discover.Options{})
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N)/(1<<20), "MiB/scan")
		})
	}
}
