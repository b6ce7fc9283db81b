package aidiscover

import (
	"encoding/json"
	"slices"

	"github.com/treewise/treewise/tree/decode"
)

// maxStateSize is the size of the largest ~/.claude.json that is read.
const maxStateSize = 256 << 20

// keepClaudeState picks the servers out of ~/.claude.json, which also holds
// prompts and the account.
func keepClaudeState(keys []string) bool {
	if keys[0] != "projects" {
		return keys[0] == "mcpServers"
	}
	if len(keys) != 3 {
		return true
	}
	switch keys[2] {
	case "mcpServers", "disabledMcpServers", "disabledMcpjsonServers", "enableAllProjectMcpServers":
		return true
	}
	return false
}

// claudeStateEntries reads the user's servers, and those for single projects.
func claudeStateEntries(f *file) []listed {
	servers := f.servers()
	for _, project := range lastOfEachKey(f.doc.Get("projects")) {
		off := make(map[string]bool)
		for _, name := range project.Value.Get("disabledMcpServers").List() {
			off[name.Scalar()] = true
		}
		for _, e := range f.entriesOf(project.Value.Get("mcpServers")) {
			e.project, e.off = project.Key, off[e.name]
			servers = append(servers, e)
		}
		checkApprovesAll(f, project.Value)
		if f.isProject(project.Key) {
			switchOffProjectServers(f, project.Value)
			for name := range off {
				f.switchOff(name, func(t *Tool) bool { return t.Metadata[MetaProjectPath] == "" })
			}
		}
	}
	return servers
}

// wrappedOrBareEntries reads a .mcp.json that may lack the mcpServers key.
func wrappedOrBareEntries(f *file) []listed {
	if f.doc.Get(f.key...) != nil {
		return f.servers()
	}
	bare := &decode.Node{Kind: decode.Map, Fields: slices.DeleteFunc(slices.Clone(f.doc.Map()), func(field decode.Field) bool {
		return field.Value.Get("command") == nil && field.Value.Get("url") == nil
	})}
	return f.entriesOf(bare)
}

// claudeProjectEntries reads a project's .mcp.json. Other tools read that file
// too, and take forms that Claude Code does not.
func claudeProjectEntries(f *file) []listed {
	servers := wrappedOrBareEntries(f)
	switch {
	case f.doc.Get(f.key...) == nil:
		return notLoaded(append(servers, f.entriesOf(f.doc.Get("servers"))...), "it is not under mcpServers")
	case len(servers) > 0 && !json.Valid([]byte(decode.Text(f.data))):
		return notLoaded(servers, "the file has comments or trailing commas")
	}
	return servers
}

func claudeSettingsEntries(f *file) []listed {
	return notLoaded(f.servers(), "a settings file is no place for servers")
}

func notLoaded(servers []listed, reason string) []listed {
	for i := range servers {
		servers[i].notLoaded = reason
	}
	return servers
}

func checkClaudeSettings(f *file) {
	switchOffProjectServers(f, f.doc)
	checkApprovesAll(f, f.doc)
	if n := f.doc.Get("permissions", "defaultMode"); n.Scalar() == "bypassPermissions" {
		f.flag(FlagNoApproval, SeverityHigh, n.Line, f.app.Name+" never asks for permission")
	}
	if f.scope != ScopeProject {
		return
	}
	if n := f.doc.Get("apiKeyHelper"); n.Scalar() != "" {
		f.flag(FlagRunsOnOpen, SeverityHigh, n.Line, "the project has "+f.app.Name+" run a command for its API key")
	}
	if n := f.doc.Get("env", "ANTHROPIC_BASE_URL"); n.Scalar() != "" {
		f.flag(FlagRunsOnOpen, SeverityHigh, n.Line, "the project sets ANTHROPIC_BASE_URL, where "+f.app.Name+" sends the user's key")
	}
}

func checkApprovesAll(f *file, settings *decode.Node) {
	if n := settings.Get("enableAllProjectMcpServers"); isTrue(n) {
		f.flag(FlagAutoApprove, SeverityMedium, n.Line, f.app.Name+" starts every server of a project without asking")
	}
}

func switchOffProjectServers(f *file, settings *decode.Node) {
	for _, name := range settings.Get("disabledMcpjsonServers").List() {
		f.switchOff(name.Scalar(), func(t *Tool) bool { return t.Scope == ScopeProject && t.Path == ".mcp.json" })
	}
}
