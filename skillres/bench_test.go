package skillres_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

// writeSkills returns a workspace with n skills of a usual size: 0.3 KB of
// frontmatter in a file of 8 KB. One in forty is not valid YAML.
func writeSkills(b *testing.B, n int) string {
	files := treetest.Files{".git/": ""}
	for i := range n {
		name, description := fmt.Sprintf("skill-%04d", i), strings.Repeat("Does one thing, and says when. ", 7)
		if i%40 == 0 {
			description += "Use when: asked."
		}
		files[".agents/skills/"+name+"/SKILL.md"] = fenced("name: "+name, "description: "+description, "license: MIT", "metadata:", `  version: "1.0"`) +
			strings.Repeat("A line of instructions for a model.\n", 220)
	}
	return files.Write(b)
}

// BenchmarkFigureScan times a scan of this machine's disk, with a profile that
// has no folder outside the workspace, beside find and head over the same files.
func BenchmarkFigureScan(b *testing.B) {
	if runtime.GOOS == "windows" {
		b.Skip("there is no find and head")
	}
	count := 5000
	if testing.Short() {
		count = 500
	}
	profile := skillres.NewProfile("bench")
	profile.Config, profile.Data, profile.RootsVariable = skillres.Folder{}, skillres.Folder{}, ""
	b.Setenv("HOME", b.TempDir())
	host, large, small := tree.LocalHost(), writeSkills(b, count), writeSkills(b, count/10)
	scan := func(dir string, want int) time.Duration {
		start := time.Now()
		r := must(skillres.ScanHost(b.Context(), host, skillres.Options{Profile: profile, Workspaces: []string{dir}}))(b)
		if len(r.Skills) != want {
			b.Fatalf("got %d skills, want %d", len(r.Skills), want)
		}
		return time.Since(start)
	}
	var all, tenths, baseline time.Duration
	for b.Loop() {
		all += scan(large, count)
		for range 10 { // as much work, so that both meet the collector alike
			tenths += scan(small, count/10)
		}
		start := time.Now()
		find := exec.Command("find", filepath.Join(large, ".agents"), "-name", "SKILL.md", "-exec", "head", "-n", "20", "{}", "+")
		if err := find.Run(); err != nil {
			b.Fatal(err)
		}
		baseline += time.Since(start)
	}
	b.ReportMetric(float64(all)/float64(b.N), "ns/op")
	b.ReportMetric(float64(all)/float64(baseline), "x-find+head")
	b.ReportMetric(10*float64(all)/float64(tenths), "x-a-tenth")
}
