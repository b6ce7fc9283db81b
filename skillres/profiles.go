package skillres

import (
	"strings"
	"unicode"
)

const defaultProfile = "super-pi"

// DefaultProfiles returns the built-in profiles, the default first: super-pi,
// antigravity, claude, codex, gemini, cursor and opencode.
func DefaultProfiles() []Profile {
	return []Profile{NewProfile(defaultProfile), antigravity(), claude(), codex(), gemini(), cursor(), opencode()}
}

// LookupProfile returns the built-in profile of that name.
func LookupProfile(name string) (Profile, bool) {
	for _, p := range DefaultProfiles() {
		if p.Name == name {
			return p, true
		}
	}
	return Profile{}, false
}

// NewProfile returns the default scheme for an agent of that name. For
// "my-agent", the config and data folders are the system's own "my-agent", and
// the variables are MY_AGENT_CONFIG_DIR, MY_AGENT_DATA_DIR and
// MY_AGENT_DISCOVERY_ROOTS. Any dotFolders replace the four that a workspace has
// by default: .agents, .agent, _agents and _agent.
func NewProfile(name string, dotFolders ...string) Profile {
	if len(dotFolders) == 0 {
		dotFolders = []string{".agents", ".agent", "_agents", "_agent"}
	}
	prefix := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, name)
	folder := func(variable, xdg, inHome string) Folder {
		return Folder{
			Variable: prefix + variable,
			Default:  each([]string{xdg, inHome}, name),
			Darwin:   []string{"~/Library/Application Support/" + name},
			Windows:  each([]string{"$APPDATA", "~/AppData/Roaming"}, name),
		}
	}
	return Profile{
		Name:          name,
		Config:        folder("_CONFIG_DIR", "$XDG_CONFIG_HOME", "~/.config"),
		Data:          folder("_DATA_DIR", "$XDG_DATA_HOME", "~/.local/share"),
		RootsVariable: prefix + "_DISCOVERY_ROOTS",
		Skills: []SkillPlace{
			{Base: BaseChain, Paths: each(dotFolders, "skills")},
			{Base: BaseChain, Paths: each(dotFolders, "plugins"), Form: FormPlugins},
			{Base: BaseChain, Paths: each(dotFolders, "skills.json"), Form: FormSkillManifest},
			{Base: BaseChain, Paths: each(dotFolders, "plugins.json"), Form: FormPluginManifest},
			{Base: BaseGlobal, Paths: []string{"skills"}},
			{Base: BaseGlobal, Paths: []string{"plugins"}, Form: FormPlugins},
			{Base: BaseData, Paths: []string{"builtin/skills"}},
			{Base: BaseGlobal, Paths: []string{"skills.json"}, Form: FormSkillManifest},
			{Base: BaseGlobal, Paths: []string{"plugins.json"}, Form: FormPluginManifest},
		},
		Rules: []FilePlace{
			{Base: BaseChain, Paths: append([]string{"AGENTS.md", "GEMINI.md"}, each(dotFolders, "rules/*.md")...)},
			{Base: BasePlugins, Paths: []string{"rules/*.md"}},
			{Base: BaseGlobal, Paths: []string{"AGENTS.md", "GEMINI.md", "rules/*.md"}},
		},
		Hooks: []FilePlace{
			{Base: BaseChain, Paths: each(dotFolders, "hooks.json")},
			{Base: BasePlugins, Paths: []string{"hooks.json"}},
			{Base: BaseGlobal, Paths: []string{"hooks.json"}},
		},
	}
}

// each returns the path of name in each of dirs.
func each(dirs []string, name string) []string {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = dir + "/" + name
	}
	return paths
}

func antigravity() Profile {
	p := NewProfile("antigravity")
	p.Config, p.Data, p.RootsVariable = Folder{Default: []string{"~/.gemini/config"}}, Folder{}, ""
	return p
}

func claude() Profile {
	return Profile{
		Name:   "claude",
		Config: Folder{Variable: "CLAUDE_CONFIG_DIR", Default: []string{"~/.claude"}},
		Admin: Folder{
			Default: []string{"/etc/claude-code"},
			Darwin:  []string{"/Library/Application Support/ClaudeCode"},
			Windows: []string{"C:/Program Files/ClaudeCode"},
		},
		Skills: []SkillPlace{
			{Base: BaseAdmin, Paths: []string{".claude/skills"}},
			{Base: BaseGlobal, Paths: []string{"skills"}},
			{Base: BaseChain, Paths: []string{".claude/skills"}},
		},
		Rules: []FilePlace{
			{Base: BaseAncestors, Paths: []string{"CLAUDE.local.md", "CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md"}},
			{Base: BaseAdmin, Paths: []string{"CLAUDE.md"}},
			{Base: BaseGlobal, Paths: []string{"CLAUDE.md", "rules/**/*.md"}},
		},
		NameByFolder: true,
	}
}

func codex() Profile {
	const depth = 6
	return Profile{
		Name:   "codex",
		Config: Folder{Variable: "CODEX_HOME", Default: []string{"~/.codex"}},
		Admin:  Folder{Default: []string{"/etc/codex"}, Windows: []string{}},
		Skills: []SkillPlace{
			{Base: BaseChain, Paths: []string{".agents/skills", ".codex/skills"}, Depth: depth},
			{Base: BaseHome, Paths: []string{".agents/skills"}, Depth: depth},
			{Base: BaseGlobal, Paths: []string{"skills"}, Depth: depth},
			{Base: BaseAdmin, Paths: []string{"skills"}, Depth: depth},
		},
		Rules: []FilePlace{
			{Base: BaseChain, Paths: []string{"AGENTS.override.md", "AGENTS.md"}, OnePerFolder: true, Budget: 32 << 10},
			{Base: BaseGlobal, Paths: []string{"AGENTS.override.md", "AGENTS.md"}, OnePerFolder: true},
		},
		KeepDuplicates: true,
	}
}

func gemini() Profile {
	return Profile{
		Name:   "gemini",
		Config: Folder{Default: []string{"~/.gemini"}},
		Skills: []SkillPlace{
			{Base: BaseWorkDir, Paths: []string{".agents/skills", ".gemini/skills"}},
			{Base: BaseHome, Paths: []string{".agents/skills"}},
			{Base: BaseGlobal, Paths: []string{"skills"}},
		},
		Rules: []FilePlace{
			{Base: BaseUpward, Paths: []string{"GEMINI.md"}},
			{Base: BaseGlobal, Paths: []string{"GEMINI.md"}},
		},
		RuleSettings: []FilePlace{
			{Base: BaseWorkDir, Paths: []string{".gemini/settings.json"}},
			{Base: BaseGlobal, Paths: []string{"settings.json"}},
		},
	}
}

func cursor() Profile {
	folders := []string{".agents", ".cursor", ".claude", ".codex"}
	return Profile{
		Name: "cursor",
		Skills: []SkillPlace{
			{Base: BaseChain, Paths: each(folders, "skills"), Depth: AnyDepth},
			{Base: BaseHome, Paths: each(folders, "skills"), Depth: AnyDepth},
		},
		Rules: []FilePlace{{Base: BaseChain, Paths: []string{".cursor/rules/**/*.mdc", "AGENTS.md"}}},
	}
}

func opencode() Profile {
	return Profile{
		Name:   "opencode",
		Config: Folder{Default: []string{"$XDG_CONFIG_HOME/opencode", "~/.config/opencode"}},
		Skills: []SkillPlace{
			{Base: BaseChain, Paths: []string{".opencode/skills", ".claude/skills", ".agents/skills"}},
			{Base: BaseGlobal, Paths: []string{"skills"}},
			{Base: BaseHome, Paths: []string{".claude/skills", ".agents/skills"}},
		},
		Rules: []FilePlace{
			{Base: BaseUpward, Paths: []string{"AGENTS.md"}},
			{Base: BaseUpward, Paths: []string{"CLAUDE.md"}, Fallback: true},
			{Base: BaseGlobal, Paths: []string{"AGENTS.md"}},
			{Base: BaseHome, Paths: []string{".claude/CLAUDE.md"}, Fallback: true},
		},
	}
}
