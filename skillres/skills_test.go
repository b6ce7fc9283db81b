package skillres_test

import (
	"testing"
	"testing/fstest"

	"github.com/treewise/treewise/skillres"
)

func TestSkillOrder(t *testing.T) {
	builtin := fstest.MapFS{"d/SKILL.md": {Data: []byte(skillText("d"))}, "e/SKILL.md": {Data: []byte(skillText("e"))}}
	runHostCases(t, []hostCase{
		{name: "no file is no fault"},
		{
			name: "each tier beats the next",
			files: []string{
				"repo/.agents/skills/a",
				`repo/.agents/skills.json={"entries": ["team"]}`, "repo/team/a", "repo/team/b",
				"config/skills/b", "config/skills/c",
				"data/builtin/skills/c", "data/builtin/skills/d",
				`config/skills.json={"entries": ["more"]}`, "config/more/e", "config/more/f",
			},
			opts: skillres.Options{Builtin: builtin},
			want: `workspace /repo/.agents/skills/a
				workspace_manifest /repo/team/b
				global /config/skills/c
				builtin /data/builtin/skills/d
				builtin builtin:/e
				global_manifest /config/more/f
				shadowed /repo/team/a by /repo/.agents/skills/a
				shadowed /config/skills/b by /repo/team/b
				shadowed /data/builtin/skills/c by /config/skills/c
				shadowed builtin:/d by /data/builtin/skills/d
				shadowed /config/more/e by builtin:/e`,
		},
		{
			name:  "nearness counts before the order of the dot folders",
			files: []string{"repo/.agents/skills/a", "repo/x/_agent/skills/a", "repo/x/_agents/skills/a", "repo/x/.agent/skills/a"},
			opts:  in("/repo/x"),
			want: `workspace /repo/x/.agent/skills/a
				shadowed /repo/x/_agents/skills/a by /repo/x/.agent/skills/a
				shadowed /repo/x/_agent/skills/a by /repo/x/.agent/skills/a
				shadowed /repo/.agents/skills/a by /repo/x/.agent/skills/a`,
		},
		{
			name:  "folders above the top, beside and below are not read",
			files: []string{".agents/skills/above", "repo/x/y/.agents/skills/below", "repo/z/.agents/skills/beside"},
			opts:  in("/repo/x"),
		},
		{
			name:  "a .git file is a top",
			files: []string{"repo/.agents/skills/outer", "repo/w/.git=gitdir: ../.git", "repo/w/.agents/skills/inner", "repo/w/src/"},
			opts:  in("/repo/w/src"),
			want:  "workspace /repo/w/.agents/skills/inner",
		},
		{
			name:  "a dangling .git link is a top",
			files: []string{"repo/.agents/skills/outer", "repo/w/.git -> gone"},
			opts:  in("/repo/w"),
		},
		{
			name:  "outside a repository the start stands alone",
			files: []string{"loose/.agents/skills/above", "loose/x/.agents/skills/here"},
			opts:  in("/loose/x"),
			want:  "workspace /loose/x/.agents/skills/here",
		},
		{
			name: "a tier is finished in every workspace before the next",
			files: []string{
				`repo/.agents/skills.json={"entries": ["lib"]}`, "repo/lib/a", "repo/.agents/skills/b",
				"second/.agents/skills/a", "second/.agents/skills/b",
			},
			opts: in("/repo", "/second", "/repo"),
			want: `workspace /second/.agents/skills/a
				workspace /repo/.agents/skills/b
				shadowed /repo/lib/a by /second/.agents/skills/a
				shadowed /second/.agents/skills/b by /repo/.agents/skills/b`,
		},
		{
			name:  "the frontmatter's name is the key, and its case counts",
			files: []string{"repo/.agents/skills/v10/SKILL.md=" + skillText("pdf"), "repo/.agents/skills/v2/SKILL.md=" + skillText("pdf"), "config/skills/PDF"},
			want: `global /config/skills/PDF
				workspace /repo/.agents/skills/v10
				shadowed /repo/.agents/skills/v2 by /repo/.agents/skills/v10`,
		},
		{
			name:  "a broken skill claims no name",
			files: []string{"repo/.agents/skills/a/SKILL.md=# A\n", "config/skills/a"},
			want: `global /config/skills/a
				broken /repo/.agents/skills/a
				warning no_frontmatter /repo/.agents/skills/a/SKILL.md:1`,
		},
		{
			name: "near misses are listed, and are no warning",
			files: []string{
				"repo/.agents/skills/group/deep", "repo/.agents/skills/lower/skill.md", "repo/.agents/skills/loose.md",
				"repo/.agents/skills/README.md", "repo/.agents/skills/empty/", "repo/.agents/skills/odd/SKILL.md/",
			},
			want: `misplaced /repo/.agents/skills/loose.md
				misplaced /repo/.agents/skills/lower/skill.md
				misplaced /repo/.agents/skills/group/deep
				note too_deep /repo/.agents/skills/group/deep/SKILL.md
				note wrong_case /repo/.agents/skills/lower/skill.md`,
		},
		{
			name:  "extra roots follow the config folder",
			files: []string{"config/skills/a", "home/one/skills/a", "home/one/skills/b", "two/skills/b", "two/hooks.json"},
			env:   []string{"SUPER_PI_DISCOVERY_ROOTS=~/one::/missing:/two"},
			want: `global /config/skills/a
				global /home/one/skills/b
				shadowed /home/one/skills/a by /config/skills/a
				shadowed /two/skills/b by /home/one/skills/b
				hook /two/hooks.json`,
		},
	})
}

func TestLinksAndTrust(t *testing.T) {
	leaky := []string{"home/private/x", "home/notes.md", "repo/.agents/skills/x -> /home/private/x", "repo/AGENTS.md -> ../home/notes.md"}
	runHostCases(t, []hostCase{
		{
			name: "each part of the way may be a link",
			files: []string{
				"repo/store/a", "repo/store/b", "repo/dot/skills/a -> ../../store/a", "repo/dot/skills/b/SKILL.md -> /repo/store/b/SKILL.md",
				"repo/.agents -> dot", "home/dotfiles/c", "config/skills -> /home/dotfiles",
			},
			want: `workspace /repo/.agents/skills/a
				workspace /repo/.agents/skills/b
				global /config/skills/c`,
		},
		{
			name:  "one file by two routes is one item",
			files: []string{"repo/.agents/skills/a", "repo/.agents/rules/r.md", "repo/.agents/hooks.json", "repo/.agent -> .agents"},
			want: `workspace /repo/.agents/skills/a
				rule /repo/.agents/rules/r.md
				hook /repo/.agents/hooks.json`,
		},
		{
			name:  "a link that dangles or loops is a warning",
			files: []string{"repo/.agents/skills/gone -> nowhere", "repo/.agents/skills/loop -> loop"},
			want: `broken /repo/.agents/skills/gone
				broken /repo/.agents/skills/loop
				warning dangling_link /repo/.agents/skills/gone
				warning link_loop /repo/.agents/skills/loop`,
		},
		{
			name:  "no link leads out by default",
			files: leaky,
			want: `untrusted /repo/.agents/skills/x
				untrusted /repo/AGENTS.md
				warning link_outside /repo/.agents/skills/x
				warning link_outside /repo/AGENTS.md`,
		},
		{
			name:  "with trust it does, and is marked",
			files: leaky,
			opts:  skillres.Options{Trust: skillres.TrustFull},
			want: `workspace /repo/.agents/skills/x outside
				rule /home/notes.md outside`,
		},
		{
			name:  "a dot folder does not lead out either",
			files: []string{"home/kit/skills/x", "home/kit/rules/r.md", "home/kit/hooks.json", "repo/.agents -> /home/kit"},
			want:  "warning link_outside /repo/.agents",
		},
		{
			name:  "a sibling whose name starts alike is outside",
			files: []string{"repo2/AGENTS.md", "repo/AGENTS.md -> ../repo2/AGENTS.md"},
			want:  "untrusted /repo/AGENTS.md\nwarning link_outside /repo/AGENTS.md",
		},
		{
			name:  "so is .git",
			files: []string{"repo/.git/notes.md", "repo/AGENTS.md -> .git/notes.md"},
			want:  "untrusted /repo/AGENTS.md\nwarning link_outside /repo/AGENTS.md",
		},
		{
			name:  "a home in git is not open to a download in it",
			files: []string{"home/.git/", "home/notes.md", "home/download/AGENTS.md -> ../notes.md"},
			opts:  in("~/download"),
			want:  "untrusted /home/download/AGENTS.md\nwarning link_outside /home/download/AGENTS.md",
		},
		{
			name:  "what a manifest pulls in is marked, unless the user asks for it too",
			files: []string{`repo/.agents/skills.json={"entries": ["~/kit", "/config/skills"]}`, "home/kit/a", "config/skills/b"},
			want: `workspace_manifest /home/kit/a outside
				workspace_manifest /config/skills/b`,
		},
		{
			name: "a workspace that is not trusted gives and shadows nothing",
			files: []string{
				"repo/.agents/skills/a", "config/skills/a", "repo/AGENTS.md", "repo/.agents/hooks.json",
				"repo/.agents/plugins/kit/plugin.json", "repo/.agents/plugins/kit/hooks.json",
			},
			opts: skillres.Options{Trust: skillres.TrustNone},
			want: `global /config/skills/a
				plugin /repo/.agents/plugins/kit untrusted
				untrusted /repo/.agents/skills/a
				untrusted /repo/AGENTS.md
				untrusted /repo/.agents/hooks.json
				untrusted /repo/.agents/plugins/kit/hooks.json`,
		},
	})
}

func TestRulesAndHooks(t *testing.T) {
	runHostCases(t, []hostCase{
		{
			name: "rules run from the nearest folder to the user's",
			files: []string{
				"config/rules/g.md", "config/AGENTS.md", "repo/GEMINI.md", "repo/AGENTS.md", "repo/CLAUDE.md", "repo/x/_agent/rules/x.md",
				"repo/.agents/rules/a.md", "repo/.agents/rules/Z.md", "repo/.agents/rules/10.md", "repo/.agents/rules/2.md",
				"repo/.agents/rules/n.txt", "repo/.agents/rules/sub/deep.md",
			},
			opts: in("/repo/x"),
			want: `rule /repo/x/_agent/rules/x.md
				rule /repo/AGENTS.md
				rule /repo/GEMINI.md
				rule /repo/.agents/rules/10.md
				rule /repo/.agents/rules/2.md
				rule /repo/.agents/rules/Z.md
				rule /repo/.agents/rules/a.md
				rule /config/AGENTS.md
				rule /config/rules/g.md`,
		},
		{
			name:  "a rule stands once, by its real path",
			files: []string{"repo/guide.markdown", "repo/AGENTS.md -> guide.markdown", "repo/GEMINI.md -> AGENTS.md"},
			want:  "rule /repo/guide.markdown",
		},
		{
			name:  "a link to .env is no rule",
			files: []string{"repo/.env", "repo/AGENTS.md -> .env"},
			want:  "broken /repo/AGENTS.md\nwarning not_markdown /repo/AGENTS.md",
		},
		{
			name:  "every hooks.json is listed, a broken one with a note",
			files: []string{"config/hooks.json", "repo/hooks.json", "repo/_agents/hooks.json=\n{", "repo/x/.agent/hooks.json"},
			opts:  in("/repo/x"),
			want: `hook /repo/x/.agent/hooks.json
				hook /repo/_agents/hooks.json
				hook /config/hooks.json
				note bad_hooks /repo/_agents/hooks.json:2`,
		},
	})
}

func TestPlugins(t *testing.T) {
	runHostCases(t, []hostCase{
		{
			name: "a plugin follows the skills, rules and hooks of its tier",
			files: []string{
				"repo/.agents/plugins/kit/plugin.json", "repo/.agents/plugins/kit/skills/a", "repo/.agents/plugins/kit/skills/b",
				"repo/.agents/plugins/kit/rules/r.md", "repo/.agents/plugins/kit/hooks.json", "repo/.agents/plugins/kit/hooks/hooks.json",
				"repo/.agents/plugins/bare/skills/c", "repo/_agent/skills/a", "repo/AGENTS.md", "config/AGENTS.md", "config/hooks.json",
			},
			want: `workspace /repo/_agent/skills/a
				workspace /repo/.agents/plugins/kit/skills/b plugin=kit
				shadowed /repo/.agents/plugins/kit/skills/a by /repo/_agent/skills/a
				rule /repo/AGENTS.md
				rule /repo/.agents/plugins/kit/rules/r.md plugin=kit
				rule /config/AGENTS.md
				hook /repo/.agents/plugins/kit/hooks.json plugin=kit
				hook /config/hooks.json
				plugin /repo/.agents/plugins/kit loaded`,
		},
		{
			name: "the user's switch beats the plugin's, in a workspace too",
			files: []string{
				`config/config.json={"plugins": {"off": {"enabled": false}, "on": {"enabled": true}, "pretty": {"enabled": true}}}`,
				"repo/.agents/plugins/off/plugin.json", "repo/.agents/plugins/off/skills/a", "repo/.agents/plugins/off/hooks.json",
				`config/plugins/on/plugin.json={"disabled": true}`, "config/plugins/on/skills/a",
				`config/plugins/shy/plugin.json={"name": "pretty", "disabled": true}`, "config/plugins/shy/rules/r.md",
			},
			want: `global /config/plugins/on/skills/a plugin=on
				plugin /repo/.agents/plugins/off disabled
				plugin /config/plugins/on loaded
				plugin /config/plugins/shy disabled
				disabled /repo/.agents/plugins/off/skills/a /config/config.json:1`,
		},
		{
			name:  "a plugin.json that is no object switches it off",
			files: []string{"config/plugins/kit/plugin.json=[]", "config/plugins/kit/hooks.json"},
			want:  "plugin /config/plugins/kit broken\nwarning malformed /config/plugins/kit/plugin.json:1",
		},
		{
			name:  "of two with one folder name the first is used",
			files: []string{"repo/.agents/plugins/kit/plugin.json", "config/plugins/kit/plugin.json", "config/plugins/kit/hooks.json"},
			want:  "plugin /repo/.agents/plugins/kit loaded\nplugin /config/plugins/kit shadowed",
		},
		{
			name: "filters of plugins.json see the plugin's folder",
			files: []string{
				`repo/.agents/plugins.json={"entries": [{"path": "vendor", "exclude": "beta"}]}`,
				"repo/vendor/alpha/plugin.json", "repo/vendor/alpha/skills/beta", "repo/vendor/beta/plugin.json", "repo/vendor/beta/hooks.json",
			},
			want: `workspace_manifest /repo/vendor/alpha/skills/beta plugin=alpha
				plugin /repo/vendor/alpha loaded
				plugin /repo/vendor/beta excluded`,
		},
		{
			name:  "all of a plugin from outside is marked",
			files: []string{`repo/.agents/plugins.json={"entries": ["~"]}`, "home/kit/plugin.json", "home/kit/rules/r.md", "home/kit/hooks.json"},
			want: `rule /home/kit/rules/r.md plugin=kit outside
				hook /home/kit/hooks.json plugin=kit outside
				plugin /home/kit loaded`,
		},
	})
}
