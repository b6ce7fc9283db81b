package skillres_test

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

const manifestIs = "repo/.agents/skills.json="

func TestManifests(t *testing.T) {
	runHostCases(t, []hostCase{
		{
			name: "a relative path has three bases",
			files: []string{
				`repo/x/.agents/skills.json={"entries": ["one", "two", {"path": "three"}]}`,
				"repo/x/.agents/one/a", "repo/x/one/no", "repo/x/two/b", "repo/two/no", "repo/three/c",
			},
			opts: in("/repo/x"),
			want: `workspace_manifest /repo/x/.agents/one/a
				workspace_manifest /repo/x/two/b
				workspace_manifest /repo/three/c`,
		},
		{
			name:  "the dot folder's own skills give way to another base",
			files: []string{manifestIs + `{"entries": ["skills"]}`, "repo/.agents/skills/a", "repo/skills/b"},
			want:  "workspace /repo/.agents/skills/a\nworkspace_manifest /repo/skills/b",
		},
		{
			name: "exclude beats include_only, and each names its line",
			files: []string{
				manifestIs + "{\"entries\": [{\"path\": \"lib\",\n\"include_only\": [\"db-*\"],\n\"exclude\": \"*-old\"}]}",
				"repo/lib/db-new", "repo/lib/db-old", "repo/lib/misc", "config/skills/misc",
			},
			want: `workspace_manifest /repo/lib/db-new
				global /config/skills/misc
				excluded /repo/lib/db-old /repo/.agents/skills.json:3
				excluded /repo/lib/misc /repo/.agents/skills.json:2`,
		},
		{
			name:  "a path in include_only names a nested skill",
			files: []string{manifestIs + `{"entries": [{"path": "lib", "include_only": ["sec/scan"]}]}`, "repo/lib/sec/scan", "repo/lib/sec/audit"},
			want:  "workspace_manifest /repo/lib/sec/scan",
		},
		{
			name: "inherited entries come first, and their filters only narrow",
			files: []string{
				manifestIs + `{"entries": ["own"], "inherits": [{"path": "org/base.json", "include_only": ["b", "c"]}]}`,
				`repo/org/base.json={"entries": [{"path": "lib", "include_only": ["a", "b"]}]}`,
				"repo/org/lib/a", "repo/org/lib/b", "repo/org/lib/c", "repo/own/b", "repo/own/d",
			},
			want: `workspace_manifest /repo/org/lib/b
				workspace_manifest /repo/own/d
				shadowed /repo/own/b by /repo/org/lib/b
				excluded /repo/org/lib/a /repo/.agents/skills.json:1
				excluded /repo/org/lib/c /repo/org/base.json:1`,
		},
		{
			name: "a top-level exclude reaches what is inherited, and no other manifest",
			files: []string{
				manifestIs + `{"inherits": ["base.json"], "exclude": ["a"]}`, `repo/base.json={"entries": ["lib"]}`, "repo/lib/a",
				`repo/.agent/skills.json={"entries": ["more"]}`, "repo/more/a",
			},
			want: "workspace_manifest /repo/more/a\nexcluded /repo/lib/a /repo/.agents/skills.json:1",
		},
		{
			name: "a cycle ends, also through a link",
			files: []string{
				manifestIs + `{"entries": ["one"], "inherits": ["other.json"]}`, "repo/alias.json -> .agents/skills.json",
				`repo/other.json={"entries": ["two"], "inherits": ["alias.json"]}`, "repo/one/a", "repo/two/b",
			},
			want: `workspace_manifest /repo/one/a
				workspace_manifest /repo/two/b
				warning manifest_cycle /repo/other.json:1`,
		},
		{
			name: "two routes to one file keep their own filters",
			files: []string{
				manifestIs + `{"inherits": [{"path": "base.json", "include_only": "a"}, {"path": "base.json", "include_only": "b"}]}`,
				`repo/base.json={"entries": ["lib"]}`, "repo/lib/a", "repo/lib/b",
			},
			want: "workspace_manifest /repo/lib/a\nworkspace_manifest /repo/lib/b",
		},
		{
			name: "a bad item costs only itself",
			files: []string{
				manifestIs + "{\"entries\": [\n\"gone\",\n7,\n{},\n\"lib/a\",\n\"lib\", // a comment\n],\n\"inherits\": [\"gone.json\"]}", "repo/lib/a",
			},
			want: `workspace_manifest /repo/lib/a
				warning missing_path /repo/.agents/skills.json:2
				warning bad_item /repo/.agents/skills.json:3
				warning bad_item /repo/.agents/skills.json:4
				warning entry_is_item /repo/.agents/skills.json:5
				warning missing_path /repo/.agents/skills.json:8`,
		},
		{
			name:  "a file that is no JSON object costs only itself",
			files: []string{manifestIs + "{\n\"entries\": [", `repo/.agent/skills.json=["lib"]`, `repo/_agents/skills.json={"entries": ["lib"]}`, "repo/lib/a"},
			want: `workspace_manifest /repo/lib/a
				warning malformed /repo/.agent/skills.json:1
				warning malformed /repo/.agents/skills.json:2`,
		},
		{
			name:  "another tool's lock file declares nothing",
			files: []string{manifestIs + `{"version": 1, "skills": [{"path": "lib"}]}`, "repo/lib/a"},
		},
		{
			name:  "an accent matches in either of its forms",
			files: []string{manifestIs + `{"entries": [{"path": "lib", "include_only": ["cafe\u0301", "th\u00e9"]}]}`, "repo/lib/caf\u00e9", "repo/lib/the\u0301"},
			want:  "workspace_manifest /repo/lib/caf\u00e9\nworkspace_manifest /repo/lib/the\u0301",
		},
		{
			name:  "a pattern of no use is reported",
			files: []string{manifestIs + "{\"entries\": [\"lib\"], \"exclude\": [\n\"(?!a).*\",\n\"typo\"]}", "repo/lib/a"},
			want: `workspace_manifest /repo/lib/a
				warning bad_pattern /repo/.agents/skills.json:2
				note unused_pattern /repo/.agents/skills.json:3`,
		},
	})
}

func TestInheritanceIsBounded(t *testing.T) {
	for name, tt := range map[string]struct{ levels, routes int }{"a long chain": {40, 1}, "a chain of diamonds": {30, 2}} {
		t.Run(name, func(t *testing.T) {
			files := layout(`.agents/skills.json={"inherits": ["0.json"], "entries": ["lib"]}`, "lib/a", fmt.Sprintf("%d.json", tt.levels))
			for i := range tt.levels {
				files[fmt.Sprintf("%d.json", i)] = `{"inherits": [` + strings.Repeat(fmt.Sprintf(`"%d.json",`, i+1), tt.routes) + "]}"
			}
			spy := treetest.Count(files.Memory())
			r := must(skillres.Scan(t.Context(), spy, skillres.Options{}))(t)
			if len(r.Skills) != 1 || len(r.Warnings) != 1 || r.Warnings[0].Code != tree.CodeTooLarge {
				t.Errorf("got %q, want the file's own skill and one warning of a limit", outline(r))
			}
			if reads := len(spy.Reads()); reads > tt.levels+10 {
				t.Errorf("%d reads for %d manifests", reads, tt.levels)
			}
		})
	}
}

func TestATreeHasNothingOutside(t *testing.T) {
	files := layout(".agents/skills.json={\"entries\": [\n\"~/kit\",\n\"/opt/kit\",\n\"../../kit\",\n\"../lib\"]}", "lib/a", "AGENTS.md -> ../x.md", "x/")
	r := must(skillres.Scan(t.Context(), files.Memory(), skillres.Options{Dir: "x", Trust: skillres.TrustFull}))(t)
	wantLines(t, outline(r), `workspace_manifest lib/a
		untrusted AGENTS.md
		warning path_outside .agents/skills.json:2
		warning path_outside .agents/skills.json:3
		warning path_outside .agents/skills.json:4
		warning link_outside AGENTS.md`)
}

func TestAURLInAManifestIsNotQuoted(t *testing.T) {
	files := layout(`.agents/skills.json={"entries": ["https://me:hunter2@example.com/skills"]}`)
	r := must(skillres.Scan(t.Context(), files.Memory(), skillres.Options{}))(t)
	if len(r.Warnings) != 1 || strings.Contains(toJSON(t, r), "hunter2") {
		t.Errorf("got %s, want one warning and no password", toJSON(t, r))
	}
}

func TestOneManifest(t *testing.T) {
	files := layout(`org/skills.json={"entries": ["lib"]}`, "org/lib/a", ".agents/skills/no", "AGENTS.md",
		`org/kits.json={"entries": ["."]}`, "org/kit/plugin.json", "org/kit/hooks.json")
	r := skillres.ForTree(files.Memory(), skillres.Options{})
	wantLines(t, outline(must(r.Manifest(t.Context(), "org/skills.json", skillres.FormSkillManifest))(t)), "workspace_manifest org/lib/a")
	wantLines(t, outline(must(r.Manifest(t.Context(), "org/kits.json", skillres.FormPluginManifest))(t)),
		"hook org/kit/hooks.json plugin=kit\nplugin org/kit loaded")
	if _, err := r.Manifest(t.Context(), "gone.json", skillres.FormSkillManifest); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing manifest gives %v", err)
	}
	if _, err := r.Manifest(t.Context(), "org/skills.json", skillres.FormPlugins); err == nil {
		t.Error("a form that is no manifest's gives no error")
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(`{"entries": ["lib", {"path": ".", "include_only": ["lib/a", "l*"]}], "exclude": "b|c"}`)
	f.Add(`{"inherits": [{"path": "skills.json", "exclude": ["(", "[a-"]}], "entries": ["..", "~", "/", "link"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		files := layout("repo/.git/", "repo/lib/a", "repo/lib/b", "home/c", "repo/link -> ../home")
		files["repo/.agents/skills.json"] = " " + text
		r := must(skillres.ScanHost(t.Context(), newHost(t, files.Memory()), skillres.Options{}))(t)
		if slices.ContainsFunc(r.Skills, func(s skillres.Skill) bool { return s.Outside != (s.Name == "c") }) {
			t.Errorf("only c is outside, but got %q", outline(r))
		}
	})
}
