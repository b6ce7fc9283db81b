package discover_test

import (
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/git"
	"github.com/treewise/treewise/tree/treetest"
)

// service is a project of ten files, of which a scan must parse six.
func service() treetest.Files {
	return treetest.Files{
		"package.json":             `{"name": "app", "packageManager": "pnpm@9.1.0", "engines": {"node": ">=20"}}`,
		"pnpm-lock.yaml":           "lockfileVersion: '9.0'\n",
		".nvmrc":                   "22\n",
		"go.mod":                   "module example.com/app\n\ngo 1.24\n",
		"pyproject.toml":           "[project]\nname = \"app\"\nrequires-python = \">=3.11\"\n",
		"Dockerfile":               "FROM node:22 AS web\nFROM golang:1.24\n",
		"Makefile":                 "all:\n",
		"README.md":                "# app\n",
		"src/main.go":              "package main\n",
		".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n      - uses: actions/setup-go@v5\n        with:\n          go-version: '1.24'\n",
	}
}

// grown returns files with sources added below src, 20 to a folder, up to that many in all.
func grown(files treetest.Files, total int) treetest.Files {
	for i := 0; len(files) < total; i++ {
		files[fmt.Sprintf("src/p%d/d%d/f%d.go", i/500, i/20, i)] = ""
	}
	return files
}

func largeCount() int {
	if testing.Short() {
		return 5_000
	}
	return 100_000
}

// ratio runs the two in turn, so that a busy machine slows both, and returns how
// many times as long the first takes.
func ratio(b *testing.B, subject, baseline func()) float64 {
	var spent [2]time.Duration
	for b.Loop() {
		for i, run := range []func(){subject, baseline} {
			start := time.Now()
			run()
			spent[i] += time.Since(start)
		}
	}
	b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "ms/scan")
	return float64(spent[0]) / float64(spent[1])
}

// BenchmarkFigureSize holds a scan of a large work tree against one of ten files.
func BenchmarkFigureSize(b *testing.B) {
	small, large := service().Commit(b), grown(service(), largeCount()).Commit(b)
	reads := map[string]int{}
	scanOf := func(dir string) func() {
		return func() {
			disk, err := tree.OpenDisk(dir)
			if err != nil {
				b.Fatal(err)
			}
			defer disk.Close()
			spy := treetest.Count(disk)
			scan(b, spy, discover.Options{})
			reads[dir] = len(spy.Reads())
		}
	}
	b.ReportMetric(ratio(b, scanOf(large), scanOf(small)), "time-large/small")
	b.ReportMetric(float64(reads[large])/float64(reads[small]), "reads-large/small")
	b.ReportMetric(float64(reads[large]), "reads")
}

// BenchmarkFigureRevision holds opening and scanning a commit against the least
// that git needs to show a root and one file.
func BenchmarkFigureRevision(b *testing.B) {
	dir := commit(b, grown(service(), largeCount()))
	b.ReportMetric(ratio(b, func() { scanCommit(b, dir, discover.Options{}) }, func() {
		runGit(b, dir, "", "ls-tree", "HEAD")
		runGit(b, dir, "", "cat-file", "blob", "HEAD:package.json")
	}), "time/ls-tree+cat-file")
}

// BenchmarkFigureMonorepo holds a scan of 200 projects, to any depth, against listing the commit.
func BenchmarkFigureMonorepo(b *testing.B) {
	files := grown(service(), largeCount())
	for i := range 200 {
		maps.Copy(files, treetest.Files{
			fmt.Sprintf("src/p%d/package.json", i): fmt.Sprintf(`{"name": "p%d", "engines": {"node": ">=20"}}`, i),
			fmt.Sprintf("src/p%d/.nvmrc", i):       fmt.Sprintf("22.%d.0\n", i),
			fmt.Sprintf("src/p%d/Dockerfile", i):   fmt.Sprintf("FROM node:22\nCOPY . /p%d\n", i),
		})
	}
	dir := commit(b, files)
	b.ReportMetric(ratio(b,
		func() { scanCommit(b, dir, discover.Options{Depth: discover.AnyDepth}) },
		func() { runGit(b, dir, "", "ls-tree", "-r", "HEAD") },
	), "time/ls-tree-r")
}

func scanCommit(tb testing.TB, dir string, opts discover.Options) *discover.Result {
	tb.Helper()
	t, err := git.Open(tb.Context(), dir, "HEAD")
	if err != nil {
		tb.Fatal(err)
	}
	defer t.Close()
	return scan(tb, t, opts)
}

// commit returns a bare repository whose one commit is packed, as in a clone.
func commit(b *testing.B, files treetest.Files) string {
	dir := b.TempDir()
	treetest.Git(b, dir, "init", "--quiet", "--bare", "--initial-branch=main")
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter test <test@example.com> 0 +0000\ndata 0\n")
	for name, content := range files {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
	}
	runGit(b, dir, stream.String(), "fast-import", "--quiet")
	return dir
}

func runGit(b *testing.B, dir, stdin string, args ...string) {
	cmd := exec.CommandContext(b.Context(), "git", append([]string{"-C", dir}, args...)...)
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	if err := cmd.Run(); err != nil {
		b.Fatalf("git %s: %v", args[0], err)
	}
}
