package aidiscover

import (
	"slices"

	"github.com/treewise/treewise/tree"
)

// Result is an inventory. The same files always give the same result.
type Result struct {
	Tools    []Tool         `json:"tools"` // by scope, app, type, path and line
	Risks    []Risk         `json:"risks"` // by path and line
	Warnings []tree.Warning `json:"warnings"`
}

// ProjectApps returns the sorted IDs of the apps that the project is set up for.
func (r *Result) ProjectApps() []string {
	apps := []string{}
	for _, t := range r.Tools {
		if t.Type == TypeProjectConfig {
			apps = append(apps, t.App)
		}
	}
	slices.Sort(apps)
	return apps
}

// Tool is one sign that an AI tool is in use.
type Tool struct {
	ID       string `json:"id"`        // unique in a result, and the same in the next scan
	SourceID string `json:"source_id"` // shared by the rows of one app and file
	Name     string `json:"name"`      // a server's key, or a tool's name
	Type     Type   `json:"type"`
	Scope    Scope  `json:"scope"`
	App      string `json:"app"` // an [App.ID], or "ide_extensions"

	// Path is absolute in the system scope, and from the root in a project.
	Path string `json:"config_path"`
	Line int    `json:"line,omitempty"` // of a server or an extension

	Enabled *bool   `json:"enabled,omitempty"`    // nil unless the configuration says
	Server  *Server `json:"mcp_server,omitempty"` // for TypeMCPServer
	Agent   *Agent  `json:"agent,omitempty"`      // for TypeCodingAgent and TypeProjectConfig

	// Metadata has those of the Meta keys that apply.
	Metadata map[string]string `json:"metadata"`
}

// Disabled reports whether the configuration switches t off.
func (t Tool) Disabled() bool { return t.Enabled != nil && !*t.Enabled }

// Type is the kind of a [Tool].
type Type string

// The types of row.
const (
	TypeCodingAgent   Type = "coding_agent"   // an app that has configuration on the machine
	TypeProjectConfig Type = "project_config" // an app that has files in the project
	TypeCLITool       Type = "cli_tool"       // a program on PATH, verified by its output
	TypeExtension     Type = "ai_extension"   // an editor's extension
	TypeMCPServer     Type = "mcp_server"     // one entry of one file
)

// Scope says where the file of a [Tool] lies.
type Scope string

// The scopes.
const (
	ScopeSystem  Scope = "system"
	ScopeProject Scope = "project"
)

// The keys of [Tool.Metadata].
const (
	MetaAgentEvidence    = "agent.evidence"  // of app_bundle, binary, config and extension, joined by commas
	MetaAgentInstalled   = "agent.installed" // "true" if there is evidence besides config, else "false"
	MetaBinaryPath       = "binary.path"
	MetaBinaryVersion    = "binary.version"
	MetaBinaryVerified   = "binary.verified"
	MetaExtensionID      = "extension.id"
	MetaExtensionVersion = "extension.version"
	MetaExtensionIDE     = "extension.ide"
	MetaProjectPath      = "project.path" // the project for which a user's file sets a server up
)

// Server is an MCP server, with its secrets taken out.
type Server struct {
	Transport    Transport `json:"transport,omitempty"` // empty if the entry does not say how it is reached
	Command      string    `json:"command,omitempty"`
	Args         []string  `json:"args"`
	URL          string    `json:"url,omitempty"`
	EnvVarNames  []string  `json:"env_var_names"`
	HeaderNames  []string  `json:"header_names"`
	AllowedTools []string  `json:"allowed_tools"` // those that the entry enables or approves by name

	// Program is what the machine needs to start the server, such as "npx",
	// "uvx" or "docker". It is the command's base name, looking through shells
	// and env.
	Program string `json:"program,omitempty"`

	// PackageURL names the package, image or repository that the command
	// fetches, such as "pkg:npm/%40scope/name@1.2.3".
	PackageURL string `json:"purl,omitempty"`
}

// Transport is how an agent talks to a [Server].
type Transport string

// The transports.
const (
	TransportStdio          Transport = "stdio"
	TransportSSE            Transport = "sse"
	TransportStreamableHTTP Transport = "streamable_http"
	TransportWebSocket      Transport = "ws"
)

// Agent is how an app is set up.
type Agent struct {
	Version          string   `json:"version,omitempty"` // of its program, if that was run
	PermissionMode   string   `json:"permission_mode,omitempty"`
	Model            string   `json:"model,omitempty"`
	InstructionFiles []string `json:"instruction_files"` // sorted; their text is never read
}

// Risk is a setting that deserves a look. It never holds a value.
type Risk struct {
	Flag     Flag     `json:"flag"`
	Severity Severity `json:"severity"`
	Scope    Scope    `json:"scope"`
	App      string   `json:"app"`
	Server   string   `json:"server,omitempty"` // empty if it concerns the app itself
	ToolID   string   `json:"tool_id"`          // the row of that server or app
	Path     string   `json:"path"`
	Line     int      `json:"line"`
	Message  string   `json:"message"` // a sentence, which names the server if there is one
}

// Flag is the kind of a [Risk].
type Flag string

// The flags.
const (
	FlagInlineSecret    Flag = "inline_secret"    // a credential is written in the file
	FlagUnpinnedPackage Flag = "unpinned_package" // what is run may change from one start to the next
	FlagPlainHTTP       Flag = "plain_http"       // another machine is reached without TLS
	FlagShellCommand    Flag = "shell_command"    // a shell reads a line
	FlagBroadAccess     Flag = "broad_access"     // a server gets the disk, a home, or Docker itself
	FlagAutoApprove     Flag = "auto_approve"     // tools or servers are used without asking
	FlagNoApproval      Flag = "no_approval"      // the agent never asks, or has no sandbox
	FlagRunsOnOpen      Flag = "runs_on_open"     // a project's settings run commands or redirect the agent
	FlagNameClash       Flag = "name_clash"       // a project's server has the name of another of the user's
	FlagNotLoaded       Flag = "not_loaded"       // the app ignores or refuses the entry
)

// Severity says how soon a [Risk] needs that look.
type Severity string

// The severities.
const (
	SeverityLow    Severity = "low"
	SeverityMedium Severity = "medium"
	SeverityHigh   Severity = "high"
)

// The codes of this package's own warnings, beside those of package tree.
const (
	CodeBadEntry    = "bad_entry"    // a server or an extension has the wrong form, and is left out
	CodeBadField    = "bad_field"    // one of its fields has the wrong type
	CodeNoHome      = "no_home"      // only system-wide files were read
	CodeNotOpened   = "not_opened"   // a file that is named for credentials
	CodeNotVerified = "not_verified" // a program did not say which it is
)
