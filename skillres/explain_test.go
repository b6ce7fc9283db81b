package skillres_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/skillres"
)

func TestExplain(t *testing.T) {
	for _, tt := range []struct {
		name   string
		files  []string
		loaded bool
		want   string // a line for each candidate: its fate, its place, and what decided it
	}{
		{"unknown", nil, false, ""},
		{
			"the winner comes first", []string{"config/skills/pdf", "repo/.agents/skills/pdf"}, true,
			"loaded /repo/.agents/skills/pdf/SKILL.md:2\nshadowed /config/skills/pdf/SKILL.md:2 /repo/.agents/skills/pdf/SKILL.md:2",
		},
		{
			"excluded", []string{manifestIs + "{\"entries\": [\"lib\"],\n\"exclude\": \"p*\"}", "repo/lib/pdf"}, false,
			"excluded /repo/lib/pdf/SKILL.md /repo/.agents/skills.json:2",
		},
		{
			"in a plugin that is off", []string{`config/plugins/kit/plugin.json={"disabled": true}`, "config/plugins/kit/skills/pdf"}, false,
			"disabled /config/plugins/kit/skills/pdf/SKILL.md /config/plugins/kit/plugin.json:1",
		},
		{"broken", []string{"repo/.agents/skills/pdf/SKILL.md=---\n"}, false, "broken /repo/.agents/skills/pdf/SKILL.md:1"},
		{"under another name", []string{"repo/.agents/skills/pdf/SKILL.md=" + skillText("PDF")}, false, "loaded /repo/.agents/skills/pdf/SKILL.md:2"},
		{"one level too deep", []string{"repo/.agents/skills/docs/pdf"}, false, "misplaced /repo/.agents/skills/docs/pdf/SKILL.md"},
		{"in lower case", []string{"repo/.agents/skills/pdf/skill.md"}, false, "misplaced /repo/.agents/skills/pdf/skill.md"},
		{"a loose file", []string{"repo/.agents/skills/pdf.md"}, false, "misplaced /repo/.agents/skills/pdf.md"},
		{"no SKILL.md", []string{"config/skills/pdf/README.md"}, false, "misplaced /config/skills/pdf"},
		{"another agent's", []string{"home/.claude/skills/pdf"}, false, "other_agent /home/.claude/skills/pdf/SKILL.md:2"},
		{"above the repository", []string{".agents/skills/pdf"}, false, "misplaced /.agents/skills/pdf/SKILL.md"},
		{"below the working folder", []string{"repo/x/.agents/skills/pdf"}, false, "misplaced /repo/x/.agents/skills/pdf/SKILL.md"},
		{"behind a link that leads out", []string{"home/pdf", "repo/.agents/skills/pdf -> /home/pdf"}, false, "untrusted /repo/.agents/skills/pdf"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			h := newHost(t, layout(append(tt.files, "repo/.git/")...).Memory())
			e := must(skillres.ForHost(h, skillres.Options{}).Explain(t.Context(), "pdf"))(t)
			var lines []string
			for _, c := range e.Candidates {
				lines = append(lines, strings.TrimSpace(string(c.Fate)+" "+place(c.Path, c.Line)+" "+place(c.By, c.ByLine)))
				if c.Reason == "" && !e.Loaded {
					t.Errorf("no reason is given for %s", c.Path)
				}
			}
			if wantLines(t, lines, tt.want); e.Loaded != tt.loaded {
				t.Errorf("Loaded = %t, want %t", e.Loaded, tt.loaded)
			}
		})
	}
}

func TestExplainNamesAMissingPluginFile(t *testing.T) {
	files := layout(".agents/plugins/kit/skills/pdf", ".agents/plugins/kit/.claude-plugin/plugin.json={}")
	e := must(skillres.ForTree(files.Memory(), skillres.Options{}).Explain(t.Context(), "pdf"))(t)
	if len(e.Candidates) != 1 || !strings.Contains(e.Candidates[0].Reason, "needs a plugin.json") {
		t.Errorf("got %s, want one candidate that needs a plugin.json", toJSON(t, e.Candidates))
	}
}

func TestExplainOffersSimilarNames(t *testing.T) {
	files := layout(".agents/skills/deploy", ".agents/skills/deplo-web", ".agents/skills/review")
	e := must(skillres.ForTree(files.Memory(), skillres.Options{}).Explain(t.Context(), "deplo"))(t)
	if want := []string{"deplo-web", "deploy"}; !slices.Equal(e.Similar, want) {
		t.Errorf("got %q, want %q", e.Similar, want)
	}
}

func TestCollect(t *testing.T) {
	files := layout("kit/a", "kit/x/y/a", "kit/lower/skill.md", "kit/bin/python -> /usr/bin/python", "kit/node_modules/no",
		"kit/alias/SKILL.md -> ../x/y/a/SKILL.md", "kit/skills/gone -> nowhere", "kit/skills/b -> ../../store/b", "store/b", "store/c")
	r := skillres.ForTree(files.Memory(), skillres.Options{})
	wantLines(t, outline(must(r.Collect(t.Context(), "kit", "store/c/SKILL.md"))(t)), `workspace kit/a
		workspace kit/x/y/a
		workspace kit/skills/b
		workspace store/c
		broken kit/skills/gone
		misplaced kit/lower/skill.md
		warning dangling_link kit/skills/gone
		note wrong_case kit/lower/skill.md`)
	for _, name := range []string{"gone", "store/SKILL.md", "kit/lower/skill.md"} {
		if _, err := r.Collect(t.Context(), name); err == nil {
			t.Errorf("Collect(%q) gives no error", name)
		}
	}

	alone := skillres.ForTree(layout("SKILL.md="+skillText("top")).Memory(), skillres.Options{})
	if got := must(alone.Collect(t.Context(), "."))(t); len(got.Skills) != 1 || len(got.Faults) != 0 {
		t.Errorf("a repository that is one skill gives %s", toJSON(t, got))
	}
}
