package aidiscover

import (
	"cmp"
	"strings"

	"github.com/treewise/treewise/tree/decode"
)

// format says how one kind of file departs from the common shape.
// A field's name here may be a path of keys, joined by "/".
type format struct {
	key     []string             // where the servers are
	entries func(*file) []listed // replaces the plain reading of key
	hint    string               // set for an editor's own file, which counts only if it has servers
	keep    func([]string) bool  // set for a huge file, of which little is read
	state   bool                 // the tool itself keeps its login here, which is no risk

	// The names of an entry's fields, where they are not, or not only, the common ones.
	command  string
	url      []string
	env      []string // maps, or lists of names
	headers  []string
	tools    []string
	wordList bool // the command is a list, with its arguments

	bareURL   Transport // of a URL with no type; if empty, its path decides
	needsType bool      // the app refuses a URL with no type

	// The app's own settings.
	model    []string
	mode     []string
	hooks    bool
	settings func(*file)
}

func (f *format) commandKey() string { return cmp.Or(f.command, "command") }

// The formats. Each is constant.
var (
	mcpServers = []string{"mcpServers"}

	common = format{key: mcpServers}

	claudeManaged = format{key: mcpServers, needsType: true}
	claudeProject = format{key: mcpServers, needsType: true, entries: claudeProjectEntries}
	claudePlugin  = format{key: mcpServers, needsType: true, entries: wrappedOrBareEntries}
	claudeState   = format{key: mcpServers, needsType: true, entries: claudeStateEntries, keep: keepClaudeState, state: true}
	claudeBundle  = format{key: []string{"server", "mcp_config"}, entries: bundleEntries, state: true}

	claudeSettings = format{
		key: mcpServers, entries: claudeSettingsEntries,
		model: []string{"model"}, mode: []string{"permissions/defaultMode"}, hooks: true, settings: checkClaudeSettings,
	}

	codex = format{
		key: []string{"mcp_servers"}, env: []string{"env_vars", "bearer_token_env_var"},
		headers: []string{"http_headers", "env_http_headers"}, tools: []string{"enabled_tools"}, bareURL: TransportStreamableHTTP,
		model: []string{"model"}, mode: []string{"approval_policy"}, hooks: true, settings: checkCodexSettings,
	}

	gemini = format{
		key: mcpServers, tools: []string{"includeTools"},
		model: []string{"model", "model/name"}, mode: []string{"general/defaultApprovalMode"}, hooks: true,
	}
	qwen = format{
		key: mcpServers, tools: []string{"includeTools"}, bareURL: TransportSSE,
		model: []string{"model", "model/name"}, mode: []string{"tools/approvalMode"}, hooks: true,
	}

	copilot      = format{key: mcpServers, tools: []string{"tools"}}
	copilotState = format{model: []string{"model"}, state: true}

	openCode = format{key: []string{"mcp"}, entries: openCodeEntries, wordList: true, env: []string{"environment"}, model: []string{"model"}}
	amp      = format{key: []string{"amp.mcpServers"}, tools: []string{"includeTools"}}
	augment  = format{key: mcpServers, model: []string{"model"}, hooks: true}
	aider    = format{model: []string{"model"}}
	windsurf = format{key: mcpServers, url: []string{"serverUrl"}}
	kiro     = format{key: mcpServers, entries: alsoUnder("powers", "mcpServers")}
	cline    = format{key: mcpServers, bareURL: TransportSSE}
	roo      = format{key: mcpServers, needsType: true}

	goose = format{
		key: []string{"extensions"}, entries: gooseEntries, command: "cmd", url: []string{"uri"},
		env: []string{"envs", "env_keys"}, tools: []string{"available_tools"},
		model: []string{"GOOSE_MODEL"}, mode: []string{"GOOSE_MODE"},
	}
	continueDev = format{key: mcpServers, entries: continueEntries, headers: []string{"requestOptions/headers"}}

	vsCode         = format{key: []string{"servers"}}
	vsCodeSettings = format{key: []string{"mcp", "servers"}, entries: alsoUnder("mcp.servers"), hint: `"mcp`}
	devContainer   = format{key: []string{"customizations", "vscode", "mcp", "servers"}, hint: `"mcp`}

	zed        = format{key: []string{"context_servers"}, entries: zedEntries, bareURL: TransportStreamableHTTP}
	zedProject = format{key: []string{"context_servers"}, entries: zedEntries, bareURL: TransportStreamableHTTP, hint: "context_servers"}
)

// listed is one server as its file lists it.
type listed struct {
	name      string // as written
	line      int
	node      *decode.Node
	project   string // the only project that it is for
	off       bool   // a list elsewhere in the file switches it off
	notLoaded string // why the app ignores it
}

func alsoUnder(key ...string) func(*file) []listed {
	return func(f *file) []listed { return append(f.servers(), f.entriesOf(f.doc.Get(key...))...) }
}

// gooseEntries leaves out the extensions that are part of Goose.
func gooseEntries(f *file) []listed {
	var servers []listed
	for _, e := range f.servers() {
		switch strings.ToLower(e.node.Get("type").Scalar()) {
		case "stdio", "sse", "streamable_http":
			servers = append(servers, e)
		case "builtin", "platform", "frontend", "inline_python":
		default:
			f.warn(CodeBadEntry, e.line, "an extension has no known type, and is skipped")
		}
	}
	return servers
}

// openCodeEntries takes {"enabled": false} alone for a switch, and not a server.
func openCodeEntries(f *file) []listed {
	var servers []listed
	for _, e := range f.servers() {
		enabled, ok := e.node.Get("enabled").Bool()
		switch {
		case !ok || len(e.node.Fields) > 1:
			servers = append(servers, e)
		case !enabled:
			f.switchOff(e.name, func(t *Tool) bool { return t.Enabled == nil || f.scope == ScopeProject && t.Scope == ScopeSystem })
		}
	}
	return servers
}

// continueEntries reads a list. Continue also takes other tools' JSON files.
func continueEntries(f *file) []listed {
	list := f.doc.Get(f.key...)
	if !list.Is(decode.List) {
		return f.servers()
	}
	var servers []listed
	for _, item := range list.Items {
		name := item.Get("name").Scalar()
		if name == "" {
			name = item.Get("uses").Scalar()
		}
		if name == "" {
			f.warn(CodeBadEntry, item.Line, "a server has no name, and is skipped")
			continue
		}
		servers = append(servers, listed{name: name, line: item.Line, node: item})
	}
	return servers
}

// zedEntries flattens the older form, "command": {"path", "args", "env"}.
func zedEntries(f *file) []listed {
	servers := f.servers()
	for i, e := range servers {
		command := e.node.Get("command")
		if !command.Is(decode.Map) {
			continue
		}
		flat := &decode.Node{Kind: decode.Map, Line: e.node.Line}
		for _, field := range e.node.Fields {
			if field.Key != "command" {
				flat.Fields = append(flat.Fields, field)
			}
		}
		for _, field := range command.Fields {
			if field.Key == "path" {
				field.Key = "command"
			}
			flat.Fields = append(flat.Fields, field)
		}
		servers[i].node = flat
	}
	return servers
}

// bundleEntries reads the manifest of a Claude Desktop extension, which is one server.
func bundleEntries(f *file) []listed {
	config, name := f.doc.Get(f.key...), f.doc.Get("name").Scalar()
	if !config.Is(decode.Map) {
		return nil
	}
	if name == "" {
		name = folderName(f.path)
	}
	return []listed{{name: name, line: config.Line, node: config}}
}

// checkCodexSettings looks at the top of the file, and at each profile.
func checkCodexSettings(f *file) {
	tables := []*decode.Node{f.doc}
	for _, profile := range f.doc.Get("profiles").Map() {
		tables = append(tables, profile.Value)
	}
	for _, table := range tables {
		if n := table.Get("approval_policy"); n.Scalar() == "never" {
			f.flag(FlagNoApproval, SeverityHigh, n.Line, f.app.Name+" never asks for approval")
		}
		if n := table.Get("sandbox_mode"); n.Scalar() == "danger-full-access" {
			f.flag(FlagNoApproval, SeverityHigh, n.Line, f.app.Name+" runs commands with no sandbox")
		}
	}
}
