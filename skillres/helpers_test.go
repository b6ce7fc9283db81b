package skillres_test

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

// layout returns the files that specs describe. Each is "PATH=CONTENT",
// "PATH -> TARGET", "FOLDER/", the path of a .md or .json file, or else the
// folder of a valid skill.
func layout(specs ...string) treetest.Files {
	files := treetest.Files{}
	for _, spec := range specs {
		if name, content, ok := strings.Cut(spec, "="); ok {
			files[name] = content
			continue
		}
		switch name, target, isLink := strings.Cut(spec, " -> "); {
		case isLink:
			files[name] = "-> " + target
		case strings.HasSuffix(spec, "/"):
			files[spec] = ""
		case strings.HasSuffix(spec, ".json"):
			files[spec] = "{}"
		case path.Ext(spec) != "":
			files[spec] = "Text.\n"
		default:
			files[spec+"/SKILL.md"] = skillText(path.Base(spec))
		}
	}
	return files
}

func skillText(name string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: About %[1]s.\n---\nBody of %[1]s.\n", name)
}

// newHost returns a Linux machine whose user works in /repo.
func newHost(t testing.TB, files tree.RepoTree, env ...string) *tree.Host {
	t.Helper()
	env = append([]string{"SUPER_PI_CONFIG_DIR=/config", "SUPER_PI_DATA_DIR=/data"}, env...)
	return must(tree.NewHost(files, tree.HostOptions{Home: "/home", WorkDir: "/repo", Env: env}))(t)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func profile(t testing.TB, name string) skillres.Profile {
	t.Helper()
	p, ok := skillres.LookupProfile(name)
	if !ok {
		t.Fatalf("there is no profile %q", name)
	}
	return p
}

// outline returns a line for each thing in a result, but for its errors of form.
func outline(r *skillres.Result) []string {
	var lines []string
	add := func(words ...string) {
		lines = append(lines, strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " "))
	}
	marks := func(o skillres.Origin) string {
		text := ""
		if o.Plugin != "" {
			text = "plugin=" + o.Plugin
		}
		if o.Outside {
			text += " outside"
		}
		return strings.TrimSpace(text)
	}
	for _, s := range r.Skills {
		add(string(s.Tier), s.Dir, marks(s.Origin))
	}
	for _, s := range r.Shadowed {
		add("shadowed", s.Dir, "by", path.Dir(s.By))
	}
	for _, rule := range r.Rules {
		add("rule", rule.Path, marks(rule.Origin))
	}
	for _, hook := range r.Hooks {
		add("hook", hook.Path, marks(hook.Origin))
	}
	for _, p := range r.Plugins {
		add("plugin", p.Path, string(p.Fate))
	}
	for _, c := range r.Skipped {
		add(string(c.Fate), strings.TrimSuffix(c.Path, "/SKILL.md"), place(c.By, c.ByLine))
	}
	for _, w := range r.Warnings {
		add("warning", w.Code, place(w.Path, w.Line))
	}
	for _, f := range r.Faults {
		if f.Severity == skillres.SeverityNote {
			add("note", f.Code, place(f.Path, f.Line))
		}
	}
	return lines
}

func place(name string, line int) string {
	if line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, line)
}

// wantLines compares got with the lines of want, whose indent is ignored.
func wantLines(t testing.TB, got []string, want string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if !slices.Equal(got, lines) {
		t.Errorf("got:\n\t%s\nwant:\n\t%s", strings.Join(got, "\n\t"), strings.Join(lines, "\n\t"))
	}
}

// hostCase is a machine with a repository at /repo, and the outline of its scan.
type hostCase struct {
	name    string
	files   []string // for layout
	env     []string
	profile string
	opts    skillres.Options
	want    string
}

func runHostCases(t *testing.T, cases []hostCase) {
	for _, tt := range cases {
		t.Run(tt.name, func(t *testing.T) {
			if tt.profile != "" {
				tt.opts.Profile = profile(t, tt.profile)
			}
			h := newHost(t, layout(append(tt.files, "repo/.git/", "home/")...).Memory(), tt.env...)
			wantLines(t, outline(must(skillres.ScanHost(t.Context(), h, tt.opts))(t)), tt.want)
		})
	}
}

func in(workspaces ...string) skillres.Options { return skillres.Options{Workspaces: workspaces} }

func toJSON(t testing.TB, v any) string {
	t.Helper()
	return string(must(json.Marshal(v))(t))
}
