package aidiscover

import (
	"slices"
	"strings"
)

// DefaultApps returns the built-in table of tools. The caller may change it.
func DefaultApps() []App {
	return slices.Concat(terminalAgents(), editors(), editorAgents(), conventions())
}

// Folders that several locations start with.
const (
	claudeHome   = "${CLAUDE_CONFIG_DIR:-~/.claude}"
	codexHome    = "${CODEX_HOME:-~/.codex}"
	copilotHome  = "${COPILOT_HOME:-~/.copilot}"
	geminiHome   = "${GEMINI_CLI_HOME:-~}/.gemini"
	localAppData = "${LOCALAPPDATA:-~/AppData/Local}"
	programFiles = "${ProgramFiles:-C:/Program Files}"
	claudeMSIX   = localAppData + "/Packages/Claude_*/LocalCache/Roaming/Claude"

	// dotConfig is for tools that use ~/.config on every system. Most of them
	// follow XDG_CONFIG_HOME, but not in every release, so both are read.
	dotConfig = "(~/.config|${XDG_CONFIG_HOME})"

	// The user's folder of each edition of VS Code, and of the editors made from it.
	codeUsers   = "{config}/Code/User|{config}/Code - Insiders/User|{config}/VSCodium/User|" + serverUsers
	serverUsers = "~/.vscode-server/data/User|~/.vscode-remote/data/User|~/.local/share/code-server/User"
	forkUsers   = "{config}/Cursor/User|{config}/Windsurf/User|{config}/Kiro/User|{config}/Antigravity/User"
	codeUser    = "(" + codeUsers + ")"
	storage     = "(" + codeUsers + "|" + forkUsers + ")/globalStorage"
)

// What programs print.
const (
	version       = `(\d+\.\d+\.\d+(?:[-+][0-9A-Za-z]+(?:[.-][0-9A-Za-z]+)*)?)`
	bareVersion   = `(?m)^v?` + version + `$`
	editorVersion = `(?m)^` + version + `\n[0-9a-f]{6,}\n\w+$` // with the commit and the architecture
)

func terminalAgents() []App {
	return []App{
		{
			ID: "claude_code", Name: "Claude Code",
			System: slices.Concat(
				files(&claudeSettings, claudeHome+"/settings.json"),
				files(&claudeState, "${CLAUDE_CONFIG_DIR:-~}/.claude.json"),
				files(&claudeSettings, claudeHome+"/projects/*/settings.json"),
				files(&claudePlugin, claudeHome+"/plugins/cache/*/*/*/.mcp.json"),
				on("linux", files(&claudeManaged, "/etc/claude-code/managed-mcp.json")),
				on("darwin", files(&claudeManaged, "/Library/Application Support/ClaudeCode/managed-mcp.json")),
				on("windows", files(&claudeManaged, programFiles+"/ClaudeCode/managed-mcp.json")),
			),
			Project: slices.Concat(
				files(&claudeProject, ".mcp.json"),
				files(&claudeSettings, ".claude/settings.json", ".claude/settings.local.json"),
				instructions("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules"),
			),
			Programs: []Program{{Name: "claude", Pattern: `(?m)^` + version + ` \(Claude Code\)`}},
		},
		{
			ID: "codex", Name: "OpenAI Codex",
			System:   slices.Concat(files(&codex, codexHome+"/config.toml"), marks(codexHome), unix(files(&codex, "/etc/codex/config.toml"))),
			Project:  files(&codex, ".codex/config.toml"),
			Programs: []Program{{Name: "codex", Pattern: `(?m)^codex-cli ` + version}},
		},
		{
			ID: "gemini_cli", Name: "Gemini CLI", // Antigravity shares its folder, so that is no sign
			System:   files(&gemini, geminiHome+"/settings.json", geminiHome+"/extensions/*/gemini-extension.json"),
			Project:  slices.Concat(files(&gemini, ".gemini/settings.json"), instructions("GEMINI.md")),
			Programs: []Program{{Name: "gemini", Pattern: bareVersion}},
		},
		{
			ID: "qwen_code", Name: "Qwen Code",
			System:   slices.Concat(files(&qwen, "~/.qwen/settings.json"), marks("~/.qwen")),
			Project:  slices.Concat(files(&qwen, ".qwen/settings.json"), instructions("QWEN.md")),
			Programs: []Program{{Name: "qwen", Pattern: bareVersion}},
		},
		{
			ID: "copilot_cli", Name: "GitHub Copilot CLI",
			System:   slices.Concat(files(&copilotState, copilotHome+"/(config|settings).json"), files(&copilot, copilotHome+"/mcp-config.json")),
			Project:  files(&copilot, ".github/mcp.json"),
			Programs: []Program{{Name: "copilot", Pattern: `(?m)^GitHub Copilot CLI v?` + version + `|^` + version + `\nCommit: [0-9a-f]+$`}},
		},
		{
			ID: "gh_copilot", Name: "GitHub Copilot CLI (gh extension)",
			Programs: []Program{{
				Name: "gh", Args: []string{"extension", "list"}, RealHome: true,
				Pattern: `(?m)(?:^|\s)github/gh-copilot(?:[ \t]+v?` + version + `|\s|$)`,
			}},
		},
		{
			ID: "opencode", Name: "OpenCode",
			System:   slices.Concat(files(&openCode, dotConfig+"/opencode/opencode.(json|jsonc)", "${OPENCODE_CONFIG}"), marks(dotConfig+"/opencode")),
			Project:  files(&openCode, "(|.opencode/)opencode.(json|jsonc)"),
			Programs: []Program{{Name: "opencode", Pattern: bareVersion}},
		},
		{
			ID: "amp", Name: "Amp",
			System:   slices.Concat(files(&amp, dotConfig+"/amp/settings.(json|jsonc)"), marks(dotConfig+"/amp")),
			Project:  files(&amp, ".amp/settings.(json|jsonc)"),
			Programs: []Program{{Name: "amp", Pattern: `(?m)^(\d+\.\d+\.\d{9,}-g[0-9a-f]+)`}},
		},
		{
			ID: "augment", Name: "Augment Code",
			System:   slices.Concat(files(&augment, "~/.augment/settings.json"), marks("~/.augment")),
			Project:  slices.Concat(files(&augment, ".augment/settings.json"), instructions(".augment/rules", ".augment-guidelines")),
			Programs: []Program{{Name: "auggie", Pattern: `(?m)^` + version + `(?: \(commit [0-9a-f]+\))?$`}},
		},
		{
			ID: "amazon_q", Name: "Amazon Q Developer",
			System:  slices.Concat(files(&common, "~/.aws/amazonq/(mcp|default|agents/*).json"), marks("~/.aws/amazonq")),
			Project: slices.Concat(files(&common, ".amazonq/(mcp|default).json"), instructions(".amazonq/rules")),
			Programs: []Program{
				{Name: "q", Pattern: `(?m)^(?:q|amazon-q) ` + version + `$`},
				{Name: "amazon-q", Pattern: `(?m)^(?:q|amazon-q) ` + version + `$`},
			},
		},
		{
			ID: "goose", Name: "Goose",
			System: slices.Concat(
				unix(files(&goose, dotConfig+"/goose/config.yaml")),
				on("windows", files(&goose, "{config}/Block/goose/config/config.yaml")),
			),
			Project: instructions(".goosehints"),
			Bundles: marks("~/.local/bin/goose"),
		},
		{
			ID: "aider", Name: "Aider",
			System:   files(&aider, "~/.aider.conf.yml"),
			Project:  files(&aider, ".aider.conf.yml"),
			Programs: []Program{{Name: "aider", Pattern: `(?m)^aider(?:\.exe)? v?` + version}},
		},
	}
}

func editors() []App {
	return []App{
		{
			ID: "claude_desktop", Name: "Claude Desktop",
			System: slices.Concat(
				files(&common, "{config}/Claude/claude_desktop_config.json"),
				on("windows", files(&common, claudeMSIX+"/claude_desktop_config.json")),
				files(&claudeBundle, "{config}/Claude/Claude Extensions/*/manifest.json"),
				on("windows", files(&claudeBundle, claudeMSIX+"/Claude Extensions/*/manifest.json")),
			),
			Bundles: on("darwin", marks("/Applications/Claude.app")),
		},
		{
			ID: "cursor", Name: "Cursor",
			System:   slices.Concat(files(&common, "~/.cursor/mcp.json"), marks("~/.cursor")),
			Project:  slices.Concat(files(&common, ".cursor/mcp.json"), instructions(".cursorrules", ".cursor/rules")),
			Programs: []Program{{Name: "cursor", Pattern: editorVersion}},
			Bundles:  on("darwin", marks("/Applications/Cursor.app")),
		},
		{
			ID: "windsurf", Name: "Windsurf",
			System:   slices.Concat(files(&windsurf, "~/.codeium/windsurf/mcp_config.json"), marks("~/.codeium/windsurf")),
			Project:  instructions(".windsurfrules", ".windsurf/rules"),
			Programs: []Program{{Name: "windsurf", Pattern: editorVersion}},
			Bundles:  on("darwin", marks("/Applications/Windsurf.app")),
		},
		{
			ID: "antigravity", Name: "Antigravity",
			System: slices.Concat(
				files(&windsurf, "~/.gemini/(antigravity|config)/mcp_config.json"),
				marks("~/.antigravity", "{config}/Antigravity", "(~/.local/share|${XDG_DATA_HOME})/antigravity"),
			),
			Project:  files(&windsurf, ".agents/mcp_config.json"),
			Programs: []Program{{Name: "antigravity", Pattern: editorVersion}},
		},
		{
			ID: "vscode", Name: "VS Code",
			System: slices.Concat(
				files(&vsCode, codeUser+"/(|profiles/*/)mcp.json"), files(&vsCodeSettings, codeUser+"/settings.json"), marks("~/.vscode"),
			),
			Project: slices.Concat(
				files(&vsCode, ".vscode/mcp.json"), files(&vsCodeSettings, ".vscode/settings.json"),
				files(&devContainer, ".devcontainer/devcontainer.json"),
			),
			Programs: []Program{{Name: "code", Pattern: editorVersion}},
			Bundles: slices.Concat(
				on("darwin", marks("/Applications/Visual Studio Code.app")),
				on("windows", marks(localAppData+"/Programs/Microsoft VS Code", programFiles+"/Microsoft VS Code")),
				on("linux", marks("/usr/share/code")),
			),
		},
		{
			ID: "kiro", Name: "Kiro",
			System:   slices.Concat(files(&kiro, "~/.kiro/(settings/mcp|agents/*).json"), marks("~/.kiro")),
			Project:  slices.Concat(files(&kiro, ".kiro/(settings/mcp|agents/*).json"), instructions(".kiro/steering")),
			Programs: []Program{{Name: "kiro-cli", Pattern: `(?m)^kiro-cli ` + version}},
			Bundles:  on("darwin", marks("/Applications/Kiro.app")),
		},
		{
			ID: "zed", Name: "Zed",
			System:  slices.Concat(unix(files(&zed, dotConfig+"/zed/settings.json")), on("windows", files(&zed, "{config}/Zed/settings.json"))),
			Project: files(&zedProject, ".zed/settings.json"),
			Bundles: slices.Concat(on("darwin", marks("/Applications/Zed.app")), marks("~/.local/zed.app")),
		},
	}
}

func editorAgents() []App {
	return []App{
		{
			ID: "junie", Name: "JetBrains Junie",
			System:  slices.Concat(files(&common, "~/.junie/mcp/mcp.json"), marks("~/.junie")),
			Project: slices.Concat(files(&common, ".junie/mcp/mcp.json"), instructions(".junie/guidelines.md", ".junie/AGENTS.md")),
		},
		{
			ID: "continue", Name: "Continue",
			System:  slices.Concat(files(&continueDev, "~/.continue/config.yaml", "~/.continue/mcpServers/*.(yaml|yml|json)"), marks("~/.continue")),
			Project: slices.Concat(files(&continueDev, ".continue/mcpServers/*.(yaml|yml|json)"), instructions(".continue/rules")),
		},
		{
			ID: "cline", Name: "Cline",
			System: slices.Concat(
				files(&cline, "~/.cline/data/settings/cline_mcp_settings.json", storage+"/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"),
				marks("~/.cline"),
			),
			Project: instructions(".clinerules"),
		},
		{
			ID: "roo_code", Name: "Roo Code",
			System:  files(&roo, storage+"/rooveterinaryinc.roo-cline/settings/mcp_settings.json"),
			Project: slices.Concat(files(&roo, ".roo/mcp.json"), instructions(".roorules", ".roo/rules")),
		},
		{
			ID: "kilo_code", Name: "Kilo Code",
			System: slices.Concat(
				files(&common, storage+"/kilocode.kilo-code/settings/mcp_settings.json"), files(&openCode, dotConfig+"/kilo/kilo.(json|jsonc)"),
			),
			Project: slices.Concat(
				files(&common, ".kilocode/mcp.json"), files(&openCode, "kilo.(json|jsonc)"), instructions(".kilocode/rules", ".kilo/rules"),
			),
		},
		{ID: "github_copilot", Name: "GitHub Copilot", Project: instructions(".github/copilot-instructions.md", ".github/instructions")},
	}
}

// conventions returns the apps that have one file each.
func conventions() []App {
	both := func(id, name, path string) App {
		return App{ID: id, Name: name, System: files(&common, "~/"+path), Project: files(&common, path)}
	}
	return []App{
		{ID: "agents_md", Name: "AGENTS.md", Project: instructions("AGENTS.md")}, // many tools read it, so it implies none
		both("jetbrains_ai", "JetBrains AI Assistant", ".ai/mcp/mcp.json"),
		both("factory", "Factory", ".factory/mcp.json"),
		both("warp", "Warp", ".warp/.mcp.json"),
		both("kimi_code", "Kimi Code", ".kimi-code/mcp.json"),
		{ID: "devin", Name: "Devin", Project: files(&common, ".devin/mcp_config.json")},
	}
}

// marks returns locations that only need to exist. In this table alone, a path
// with "(a|b)" in it stands for one with each.
func marks(paths ...string) []Location {
	var all []Location
	for _, path := range paths {
		before, rest, ok := strings.Cut(path, "(")
		if !ok {
			all = append(all, Location{Path: path})
			continue
		}
		choices, after, _ := strings.Cut(rest, ")")
		for choice := range strings.SplitSeq(choices, "|") {
			all = append(all, marks(before+choice+after)...)
		}
	}
	return all
}

func files(f *format, paths ...string) []Location {
	return each(marks(paths...), func(l *Location) { l.Servers, l.format = slices.Clone(f.key), f })
}

func instructions(paths ...string) []Location {
	return each(marks(paths...), func(l *Location) { l.Instructions = true })
}

func on(system string, locations []Location) []Location {
	return each(slices.Clone(locations), func(l *Location) { l.OS = system })
}

func unix(locations []Location) []Location {
	return slices.Concat(on("linux", locations), on("darwin", locations))
}

func each(locations []Location, change func(*Location)) []Location {
	for i := range locations {
		change(&locations[i])
	}
	return locations
}
