package fleet_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/treewise/treewise/detect/fleet"
	"github.com/treewise/treewise/tree/treetest"
)

// sweepVariable makes the test binary sweep a folder and exit.
const sweepVariable = "FLEET_BENCH_SWEEP"

func TestMain(m *testing.M) {
	dir, ok := os.LookupEnv(sweepVariable)
	if !ok {
		os.Exit(m.Run())
	}
	repos, err := fleet.Load(context.Background(), dir, fleet.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := fleet.Sweep(context.Background(), repos, fleet.Options{})
	if err != nil || result.Counts.Broken > 0 || result.Counts.Images == 0 {
		log.Fatal("the sweep failed: ", err, result)
	}
	status, _ := os.ReadFile("/proc/self/status") // only Linux has it
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	fmt.Print(peak, " 0")
}

// cost is what some runs of a program took together.
type cost struct {
	wall, cpu float64 // in seconds; cpu counts the program's children too
	peak      float64 // resident memory in MiB, or 0 if the system does not say
}

func (c *cost) run(b *testing.B, cmd *exec.Cmd) {
	start := time.Now()
	check(b, cmd.Run())
	c.wall += time.Since(start).Seconds()
	c.cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}

// sweep adds the cost of sweeping dir in a new process.
func (c *cost) sweep(b *testing.B, dir string) {
	self, err := os.Executable()
	check(b, err)
	var out strings.Builder
	cmd := exec.CommandContext(b.Context(), self)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), sweepVariable+"="+dir), &out, os.Stderr
	c.run(b, cmd)
	var kib float64
	_, err = fmt.Sscan(out.String(), &kib)
	check(b, err)
	c.peak += kib / 1024
}

func BenchmarkFigureSweep400(b *testing.B) {
	dir, clones := bareFleet(b, models(b), 400)
	var ours, gits cost
	for b.Loop() {
		ours.sweep(b, dir)
		for _, clone := range clones {
			gits.run(b, exec.CommandContext(b.Context(), "git", "-C", clone, "ls-tree", "-r", "HEAD"))
		}
	}
	b.ReportMetric(ours.wall/float64(b.N), "sweep-s")
	b.ReportMetric(gits.wall/float64(b.N), "ls-tree-s")
	b.ReportMetric(ours.wall/gits.wall, "x-ls-tree")
	b.ReportMetric(ours.cpu/gits.cpu, "x-ls-tree-cpu")
}

func BenchmarkFigureSweep4000(b *testing.B) {
	if testing.Short() {
		b.Skip("it makes 4,400 repositories")
	}
	sources := models(b)
	smallDir, _ := bareFleet(b, sources, 400)
	largeDir, _ := bareFleet(b, sources, 4000)
	var small, large cost
	for b.Loop() {
		small.sweep(b, smallDir)
		large.sweep(b, largeDir)
	}
	b.ReportMetric(large.wall/small.wall, "x-time-of-400")
	b.ReportMetric(large.cpu/small.cpu, "x-cpu-of-400")
	if small.peak > 0 {
		b.ReportMetric(large.peak/float64(b.N), "peak-MiB")
		b.ReportMetric(large.peak/small.peak, "x-memory-of-400")
	}
}

// models returns the repositories of which a fleet is made: the clones right in
// the folder that TREEWISE_CLONES names, or else a generated one.
func models(b *testing.B) []string {
	if dir := os.Getenv("TREEWISE_CLONES"); dir != "" {
		clones, err := filepath.Glob(filepath.Join(dir, "*"))
		if check(b, err); len(clones) == 0 {
			b.Fatalf("%s holds no clone", dir)
		}
		return clones
	}
	dir := medianRepository().Commit(b)
	treetest.Git(b, dir, "repack", "-a", "-d", "--quiet")
	return []string{dir}
}

// bareFleet makes a folder of n bare clones, which share the objects of the
// sources in turn. It returns the folder and the clones.
func bareFleet(b *testing.B, sources []string, n int) (dir string, clones []string) {
	files := treetest.Files{}
	for first, source := range sources {
		commit := treetest.Git(b, source, "rev-parse", "HEAD")
		objects := treetest.Git(b, source, "rev-parse", "--path-format=absolute", "--git-path", "objects")
		for i := first; i < n; i += len(sources) {
			name := fmt.Sprintf("service-%04d.git", i)
			files[name+"/HEAD"] = "ref: refs/heads/main\n"
			files[name+"/refs/heads/main"] = commit + "\n"
			files[name+"/config"] = "[core]\n\tbare = true\n[remote \"origin\"]\n\turl = https://example.com/acme/" + name + "\n"
			files[name+"/objects"] = "-> " + objects
		}
	}
	dir = files.Write(b)
	clones, err := filepath.Glob(filepath.Join(dir, "*"))
	check(b, err)
	return dir, clones
}

// medianRepository has the median sizes of 21 public repositories: about 320
// files in 94 folders, 13 kB in six workflows, and a Makefile of 1.7 kB.
func medianRepository() treetest.Files {
	const step = "      - name: Check one part of the service\n        uses: actions/setup-go@v5\n        with:\n          go-version-file: go.mod\n"
	const workflow = "name: ci\non: [push]\njobs:\n  main:\n    runs-on: ubuntu-latest\n    steps:\n"
	files := treetest.Files{
		"go.mod":               "module example.com/service\n",
		"Dockerfile":           "FROM golang:1.26 AS build\nCOPY go.mod .\nCOPY internal internal\nRUN go build ./...\nFROM scratch\nCOPY --from=build /app /app\n",
		"Dockerfile.dev":       "FROM golang:1.26\n",
		"web/Dockerfile":       "FROM node:22\nCOPY package.json .\n",
		"web/package.json":     `{"name": "web", "private": true}`,
		"Makefile":             strings.Repeat("check:\n\tgo vet ./... && go test -race -count=1 ./...\n\n", 30) + "image:\n\tdocker build -t service .\n",
		"test/e2e/Dockerfile":  "FROM alpine\n",
		"docs/installation.md": "",
	}
	for i := range 6 {
		files[fmt.Sprintf(".github/workflows/%d.yml", i)] = workflow + strings.Repeat(step, 12+i)
	}
	files[".github/workflows/0.yml"] += "      - run: docker build -t service .\n"
	files[".github/workflows/5.yml"] += "      - uses: docker/build-push-action@v6\n        with: {context: web, push: true}\n"
	for i := range 306 {
		files[fmt.Sprintf("internal/area%d/part%d/file%d.go", i%80/8, i%80, i)] = fmt.Sprint("package part", i)
	}
	return files
}
