package tidy_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/edit"
	"github.com/treewise/treewise/tree/treetest"
)

var errFull = errors.New("no room at https://user:hunter2@example.com")

// recorder is a writer that records its calls, and may fail one.
type recorder struct {
	edit.Writer
	failAt int // from 1
	paths  []string
}

func (r *recorder) Replace(ctx context.Context, path string, before, after []byte) error {
	if r.paths = append(r.paths, path); len(r.paths) == r.failAt {
		return errFull
	}
	return r.Writer.Replace(ctx, path, before, after)
}

func outcomes(r *tidy.Result) (list []string) {
	for _, step := range r.Steps {
		list = append(list, string(step.Outcome))
	}
	return list
}

func TestApplyWritesWhatChangesAndSettles(t *testing.T) {
	disk := treetest.Disk(t, project().Write(t))
	plan := scan(t, disk, tidy.Options{Diff: true})
	before := asJSON(t, plan)
	w := &recorder{Writer: disk}
	r, err := tidy.Apply(t.Context(), w, plan)
	if err != nil || !r.OK || r.DryRun || r.Plan != nil || r.Steps[0].Diff != "" {
		t.Fatalf("got %v and %s", err, asJSON(t, r))
	}
	wantList(t, "writes", w.paths, "TODO.md", "docs/a.md", "docs/deep/b.md", "rules/linked.md", "discern.toml")
	wantList(t, "steps", labels(r.Steps), w.paths...)
	wantList(t, "outcomes", outcomes(r), "ok", "ok", "ok", "ok", "ok")
	wantList(t, "contents", []string{read(t, disk, "docs/a.md"), read(t, disk, "shared/rule.md"), read(t, disk, "README.md")}, neat, neat, messy)
	wantList(t, "a second plan", labels(scan(t, disk, tidy.Options{}).Plan.Steps))
	if asJSON(t, plan) != before {
		t.Error("Apply changed the plan")
	}
}

func TestOneBrokenFileStopsEveryWrite(t *testing.T) {
	files := project()
	files["docs/x.md"], files["rules/y.md"], files["rules/z.md"] = notUTF8, "\n"+notUTF8, "-> ../.."
	repo := files.Memory()
	broken := []string{"docs/x.md:2 malformed", "rules/y.md:3 malformed", "rules/z.md:0 link_outside"}
	plan, err := tidy.Scan(t.Context(), repo, tidy.Options{})
	wantFailure(t, plan, err, tidy.FailureParse, broken...)
	wantList(t, "the other files", labels(plan.Plan.Steps), "TODO.md", "docs/a.md", "docs/deep/b.md", "rules/linked.md", "discern.toml")

	w := &recorder{Writer: repo}
	r, err := tidy.Apply(t.Context(), w, plan)
	wantFailure(t, r, err, tidy.FailureParse, broken...)
	wantList(t, "writes", w.paths)
}

func TestFailedWriteLeavesEveryFileWhole(t *testing.T) {
	const steps = 5
	for n := range steps {
		old, repo := project().Memory(), project().Memory()
		r, err := tidy.Apply(t.Context(), &recorder{Writer: repo, failAt: n + 1}, scan(t, repo, tidy.Options{}))
		if !errors.Is(err, errFull) || r.OK || r.Error != tidy.FailureWrite || strings.Contains(asJSON(t, r)+err.Error(), "hunter2") {
			t.Fatalf("with write %d failed: %v and %s", n+1, err, asJSON(t, r))
		}
		wantList(t, "outcomes", outcomes(r), slices.Concat(slices.Repeat([]string{"ok"}, n), []string{"failed"}, slices.Repeat([]string{"skipped"}, steps-n-1))...)
		wantList(t, "diagnostics", findings(r), r.Steps[n].Label+":0 "+tidy.CodeUnwritable)
		wantList(t, "the next plan", labels(scan(t, repo, tidy.Options{}).Plan.Steps), labels(r.Steps[n:])...)
		for _, name := range labels(r.Steps[n:]) {
			if got, want := read(t, repo, name), read(t, old, name); got != want {
				t.Errorf("with write %d failed, %s is %q, want %q", n+1, name, got, want)
			}
		}
	}
}

func TestEditAfterThePlanIsKept(t *testing.T) {
	repo := project().Memory()
	plan := scan(t, repo, tidy.Options{})
	if err := repo.Replace(t.Context(), "docs/a.md", []byte(messy), []byte("* edited")); err != nil {
		t.Fatal(err)
	}
	r, err := tidy.Apply(t.Context(), repo, plan)
	if got := read(t, repo, "docs/a.md"); !errors.Is(err, edit.ErrChanged) || got != "* edited" || !strings.Contains(r.Message, "has changed") {
		t.Errorf("got %v, and the file is %q", err, got)
	}
}

func TestApplyEndsWithItsContext(t *testing.T) {
	repo := project().Memory()
	w := &recorder{Writer: repo}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tidy.Apply(ctx, w, scan(t, repo, tidy.Options{})); !errors.Is(err, context.Canceled) || len(w.paths) > 0 {
		t.Errorf("got %v after the writes %q", err, w.paths)
	}
}

func TestApplyTakesOnlyAPlan(t *testing.T) {
	repo := project().Memory()
	var decoded tidy.Result
	if err := json.Unmarshal([]byte(asJSON(t, scan(t, repo, tidy.Options{}))), &decoded); err != nil {
		t.Fatal(err)
	}
	for name, plan := range map[string]*tidy.Result{"nil": nil, "zero": {}, "applied": {OK: true}, "from JSON": &decoded} {
		w := &recorder{Writer: repo}
		if r, err := tidy.Apply(t.Context(), w, plan); !errors.Is(err, fs.ErrInvalid) || r.Error != tidy.FailureArguments || len(w.paths) > 0 {
			t.Errorf("%s: got %v and %s after the writes %q", name, err, asJSON(t, r), w.paths)
		}
	}
}

func TestWriteLeavesNothingForTheNextRun(t *testing.T) {
	repo := tree.Memory(nil)
	texts := map[string]string{"discern.toml": "[map]\n  dir='m'", "m/a.md": messy, "m/empty.md": "", "m/table.md": "|a|\n|-|\n|1|2|"}
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		found, err := tidy.Write(t.Context(), repo, name, nil, []byte(texts[name]))
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range found {
			warnings = append(warnings, w.Path)
		}
	}
	wantList(t, "warnings", warnings, "m/table.md")
	if r := scan(t, repo, tidy.Options{}); r.Files != len(texts) || len(r.Plan.Steps) > 0 {
		t.Errorf("the next run gives %s", asJSON(t, r))
	}
}

func TestWriteRefuses(t *testing.T) {
	is := func(want error) func(error) bool { return func(err error) bool { return errors.Is(err, want) } }
	for _, tt := range []struct {
		why, name, before, text string
		matches                 func(error) bool
	}{
		{"another type", "a.json", "old", "{}", is(fs.ErrInvalid)},
		{"broken TOML", "a.toml", "old", "a =", tree.IsBadFile},
		{"broken Markdown", "a.md", "old", notUTF8, tree.IsBadFile},
		{"a file that has changed", "a.md", "older", messy, is(edit.ErrChanged)},
	} {
		repo := treetest.Files{tt.name: "old"}.Memory()
		_, err := tidy.Write(t.Context(), repo, tt.name, []byte(tt.before), []byte(tt.text))
		if got := read(t, repo, tt.name); !tt.matches(err) || got != "old" {
			t.Errorf("%s: got %v, and the file is %q", tt.why, err, got)
		}
	}
}
