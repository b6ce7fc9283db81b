package aidiscover_test

import (
	"context"
	"fmt"
	"log"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/tree"
)

func ExampleScan() {
	project := tree.Memory(map[string]string{
		"AGENTS.md": "Be brief.",
		".mcp.json": `{"mcpServers": {"db": {"command": "uvx", "args": ["db-server", "postgres://app:hunter2@db/app"]}}}`,
	})
	result, err := aidiscover.Scan(context.Background(), project, aidiscover.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.ProjectApps())
	for _, t := range result.Tools {
		if t.Server != nil {
			fmt.Println(t.Name, t.Server.Command, t.Server.Args, t.Server.PackageURL)
		}
	}
	for _, r := range result.Risks {
		fmt.Printf("%s:%d: %s: %s\n", r.Path, r.Line, r.Flag, r.Message)
	}
	// Output:
	// [agents_md claude_code]
	// db uvx [db-server postgres://<REDACTED>@db/app] pkg:pypi/db-server
	// .mcp.json:1: inline_secret: server "db" has a secret written in its command
	// .mcp.json:1: unpinned_package: server "db" runs a package with no exact version
}

// An image of a Mac is read here. For this machine, pass [tree.LocalHost].
func ExampleScanHost() {
	image := tree.Memory(map[string]string{
		"Applications/Zed.app/Contents/Info.plist": "",
		"Users/me/.config/zed/settings.json":       "{}",
		"Users/me/.codex/config.toml":              "",
	})
	host, err := tree.NewHost(image, tree.HostOptions{OS: "darwin", Home: "/Users/me"})
	if err != nil {
		log.Fatal(err)
	}
	result, err := aidiscover.ScanHost(context.Background(), host, aidiscover.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range result.Tools {
		fmt.Printf("%s: %s\n", t.Name, t.Metadata[aidiscover.MetaAgentEvidence])
	}
	// Output:
	// OpenAI Codex: config
	// Zed: app_bundle,config
}

// A tool of your own is one more row.
func ExampleApp() {
	acme := aidiscover.App{
		ID: "acme", Name: "Acme Agent",
		System: []aidiscover.Location{{Path: "${ACME_HOME:-~/.acme}/config.toml", Servers: []string{"mcp"}}},
		Project: []aidiscover.Location{
			{Path: ".acme/config.toml", Servers: []string{"mcp"}},
			{Path: "ACME.md", Instructions: true},
		},
		Programs: []aidiscover.Program{{Name: "acme", Pattern: `^acme (\S+)`}},
	}
	project := tree.Memory(map[string]string{".acme/config.toml": `mcp.docs.url = "https://example.com/sse"`})
	result, err := aidiscover.Scan(context.Background(), project, aidiscover.Options{Apps: []aidiscover.App{acme}})
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range result.Tools {
		fmt.Println(t.Type, t.Name)
	}
	// Output:
	// project_config Acme Agent
	// mcp_server docs
}
