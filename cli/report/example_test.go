package report_test

import (
	"context"
	"fmt"
	"log"

	"github.com/treewise/treewise/cli/report"
	"github.com/treewise/treewise/tree"
)

func ExampleScan() {
	repo := tree.Memory(map[string]string{
		"web/.nvmrc":     "22\n",
		"web/Dockerfile": "FROM node:18\nCOPY . .\n",
		".mcp.json":      `{"mcpServers": {"git": {"command": "uvx", "args": ["mcp-server-git==1.0.0"]}}}`,
	})
	r, err := report.Scan(context.Background(), repo, report.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range r.Findings {
		fmt.Println(f.Message)
	}
	fmt.Println("problems:", r.Problems().Len())
	// Output:
	// web/Dockerfile:1 builds on node:18, but web/.nvmrc:1 asks for node 22
	// the MCP server git needs uvx, but the toolchain has no uv
	// problems: 1
}

func ExampleDiff() {
	before := tree.Memory(map[string]string{".nvmrc": "20\n", "AGENTS.md": "Be brief.\n"})
	after := tree.Memory(map[string]string{".nvmrc": "22\n", "AGENTS.md": "Be thorough.\n"})
	d, err := report.Diff(context.Background(), before, after, report.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(d.Markdown())
	// Output:
	// ### What this changes, by treewise
	//
	// - **tool changed** `node` in `.nvmrc:1`
	//   - version: `20` → `22`
	// - **rule changed** `AGENTS.md`
	//   - content changed
}
