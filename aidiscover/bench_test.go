package aidiscover

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

// claudeStateOfSize returns a ~/.claude.json that is mostly prompts, with a
// server in every tenth project and one named "last" at the end.
func claudeStateOfSize(size int) []byte {
	prompt := `
        {
          "display": "Why does \"go test\" fail in café/?\n` + strings.Repeat("Here is more of the question. ", 8) + `",
          "pastedContents": {}
        }`
	history := strings.Repeat(prompt+",", 99) + prompt
	data := []byte(`{"projects": {`)
	for i := 0; len(data) < size; i++ {
		servers := ""
		if i%10 == 0 {
			servers = `"s": {"command": "npx", "args": ["-y", "pkg@1.2.3"], "env": {"API_KEY": "${KEY}"}}`
		}
		data = fmt.Appendf(data, "\n"+`    "/src/p%d": {"allowedTools": [], "history": [%s], "mcpServers": {%s}},`, i, history, servers)
	}
	return append(data, `"/src": {}}, "mcpServers": {"last": {"command": "demo"}}}`...)
}

// BenchmarkFigureClaudeState scans a home on disk with a ~/.claude.json of 50 MiB.
// It compares the time with json.Valid's on bytes in memory, and all that is
// allocated with the file's size.
func BenchmarkFigureClaudeState(b *testing.B) {
	data := claudeStateOfSize(50 << 20)
	host := newHost(b, treetest.Disk(b, treetest.Files{"home/.claude.json": string(data)}.Write(b)), tree.HostOptions{Home: "/home"})
	var valid, scan time.Duration
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		start := time.Now()
		if !json.Valid(data) {
			b.Fatal("the file is not valid")
		}
		valid, start = valid+time.Since(start), time.Now()
		r, err := ScanHost(b.Context(), host, Options{NoExec: true})
		scan += time.Since(start)
		if err != nil || !slices.Contains(describe(r, TypeMCPServer, toolName), "last") {
			b.Fatalf("got %v and %s", err, toJSON(b, r))
		}
	}
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(scan)/float64(valid), "x-json.Valid")
	b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N)/float64(len(data)), "x-size")
}

// BenchmarkScanMonorepo scans a project that also has 100,000 files of source.
func BenchmarkScanMonorepo(b *testing.B) {
	files := maps.Clone(sampleProject)
	for i := range 100_000 {
		files[fmt.Sprintf("p%d/d%d/f%d.go", i%100, i%5000, i)] = ""
	}
	project := files.Memory()
	for b.Loop() {
		if _, err := Scan(b.Context(), project, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
