package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// BenchmarkFigureDprint times this formatter beside native dprint, each on its
// own copy of a folder's Markdown and on all cores: first as written, and then
// as each has left it. It times the treewise command too, which unlike those
// two syncs each file that it writes. .ci/bench-dprint installs dprint and sets:
//
//	TREEWISE_BENCH_MARKDOWN  the folder
//	TREEWISE_BENCH_DPRINT    a command that runs dprint with the convention's settings
//	TREEWISE_BENCH_COMMAND   the treewise command
func BenchmarkFigureDprint(b *testing.B) {
	folder, dprint := os.Getenv("TREEWISE_BENCH_MARKDOWN"), os.Getenv("TREEWISE_BENCH_DPRINT")
	command := os.Getenv("TREEWISE_BENCH_COMMAND")
	if folder == "" || dprint == "" || command == "" {
		b.Skip("run .ci/bench-dprint")
	}
	files := markdownIn(b, folder)
	ours, theirs, repo := b.TempDir(), b.TempDir(), b.TempDir()
	docs := filepath.Join(repo, "discern", "map") // in scope by default
	if err := os.MkdirAll(docs, 0o755); err != nil {
		b.Fatal(err)
	}
	restore(b, theirs, files)
	runDprint(b, dprint, theirs, "check") // compiles the plugins

	var ourFmt, theirFmt, ourCheck, theirCheck, commandFmt, commandCheck time.Duration
	for b.Loop() {
		restore(b, ours, files)
		restore(b, theirs, files)
		ourFmt += formatFolder(b, ours)
		theirFmt += runDprint(b, dprint, theirs, "fmt")
		ourCheck += formatFolder(b, ours)
		theirCheck += runDprint(b, dprint, theirs, "check")
		restore(b, docs, files)
		commandFmt += runTreewise(b, command, "tidy", "md", "-C", repo)
		commandCheck += runTreewise(b, command, "tidy", "md", "-C", repo, "--check")
	}
	b.ReportMetric(float64(theirFmt)/float64(commandFmt), "x-command-fmt")
	b.ReportMetric(float64(theirCheck)/float64(commandCheck), "x-command-check")
	b.ReportMetric(float64(theirFmt)/float64(ourFmt), "x-dprint-fmt")
	b.ReportMetric(float64(theirCheck)/float64(ourCheck), "x-dprint-check")
	b.ReportMetric(ourFmt.Seconds()*1000/float64(b.N), "ms-fmt")
	b.ReportMetric(ourCheck.Seconds()*1000/float64(b.N), "ms-check")
}

func BenchmarkFormat(b *testing.B) {
	var written []string
	if folder := os.Getenv("TREEWISE_BENCH_MARKDOWN"); folder != "" {
		written = markdownIn(b, folder)
	} else {
		for _, path := range goldenInputs(b) {
			written = append(written, read(b, path))
		}
	}
	var settled []string
	for _, text := range written {
		out, _ := format(b, text)
		settled = append(settled, out)
	}
	run := func(texts []string) func(*testing.B) {
		return func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(strings.Join(texts, ""))))
			var files [][]byte
			for _, text := range texts {
				files = append(files, []byte(text))
			}
			for b.Loop() {
				for _, src := range files {
					if _, _, err := Format(src); err != nil {
						b.Fatal(err)
					}
				}
			}
		}
	}
	b.Run("written", run(written))
	b.Run("settled", run(settled))
}

// markdownIn returns the text of each regular Markdown file beneath folder.
func markdownIn(b *testing.B, folder string) (texts []string) {
	b.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".md") {
			texts = append(texts, read(b, path))
		}
		return err
	})
	if err != nil || len(texts) == 0 {
		b.Fatalf("no Markdown in %s: %v", folder, err)
	}
	return texts
}

// restore writes texts under plain names, which no ignore rule matches.
func restore(b *testing.B, folder string, texts []string) {
	b.Helper()
	for i, text := range texts {
		if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%d.md", i)), []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}

// formatFolder lists, reads and formats the files, and writes those that change.
func formatFolder(b *testing.B, folder string) time.Duration {
	b.Helper()
	start := time.Now()
	entries, err := os.ReadDir(folder)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, entry := range entries {
		group.Go(func() error { return formatFile(filepath.Join(folder, entry.Name())) })
	}
	if err := errors.Join(err, group.Wait()); err != nil {
		b.Fatal(err)
	}
	return time.Since(start)
}

func formatFile(path string) error {
	src, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	out, _, err := Format(src)
	if err != nil || bytes.Equal(src, out) {
		return err
	}
	return os.WriteFile(path, out, 0o644)
}

func runTreewise(b *testing.B, command string, args ...string) time.Duration {
	b.Helper()
	start := time.Now()
	if output, err := exec.CommandContext(b.Context(), command, args...).CombinedOutput(); err != nil {
		b.Fatalf("treewise %q: %v\n%s", args, err, output)
	}
	return time.Since(start)
}

func runDprint(b *testing.B, dprint, folder, verb string) time.Duration {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), dprint, verb, "--incremental=false")
	cmd.Dir = folder
	start := time.Now()
	output, err := cmd.CombinedOutput()
	elapsed := time.Since(start)

	// dprint goes through every file even if it rejects some, or finds them unformatted.
	finished := bytes.Contains(output, []byte("Error formatting")) || bytes.Contains(output, []byte("not formatted"))
	if err != nil && !finished {
		b.Fatalf("dprint %s: %v\n%s", verb, err, output)
	}
	return elapsed
}
