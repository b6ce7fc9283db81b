package tidy_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/git"
	"github.com/treewise/treewise/tree/treetest"
)

func TestPlanHasMarkdownByPathAndThenTheSettings(t *testing.T) {
	markdown := []string{"TODO.md", "docs/a.md", "docs/deep/b.md", "rules/linked.md"}
	for _, tt := range []struct {
		typ   tidy.Type
		files int
		want  []string
	}{
		{"", 6, append(slices.Clone(markdown), "discern.toml")},
		{tidy.TypeMarkdown, 5, markdown},
		{tidy.TypeTOML, 1, []string{"discern.toml"}},
	} {
		r := scan(t, project().Memory(), tidy.Options{Type: tt.typ})
		wantList(t, "steps for "+string(tt.typ), labels(r.Plan.Steps), tt.want...)
		if r.Files != tt.files || !r.Adopted || !r.DryRun || len(r.Steps) > 0 {
			t.Errorf("for the type %q, got %s; want a dry run over %d files", tt.typ, asJSON(t, r), tt.files)
		}
	}
}

func TestUnknownTypeReadsNothing(t *testing.T) {
	spy := treetest.Count(project().Memory())
	r, err := tidy.Scan(t.Context(), spy, tidy.Options{Type: "yaml"})
	if !errors.Is(err, fs.ErrInvalid) || r.Error != tidy.FailureArguments || len(spy.Reads()) > 0 {
		t.Errorf("got %v and %s after the reads %v", err, asJSON(t, r), spy.Reads())
	}
}

func TestRepositoryWithoutTidyCostsOneListing(t *testing.T) {
	spy := treetest.Count(layout("", "README.md docs/a.md").Memory())
	r := scan(t, spy, tidy.Options{})
	if r.Adopted || r.Files != 0 || !slices.Equal(spy.Reads(), []treetest.Read{{Op: "list", Path: "."}}) {
		t.Errorf("got %s after the reads %v", asJSON(t, r), spy.Reads())
	}
	if text := asJSON(t, r); strings.Contains(text, "null") {
		t.Errorf("an empty list is null: %s", text)
	}
}

func TestScanReadsOnlyItsScopeAndOnlyOnce(t *testing.T) {
	files := project()
	files["src/main.go"], files["rules/deep/a.md"] = "", ""
	spy := treetest.Count(files.Memory())
	scan(t, spy, tidy.Options{})
	seen := map[treetest.Read]bool{}
	for _, read := range spy.Reads() {
		if seen[read] || slices.Contains([]string{"src", "rules/deep", "README.md"}, read.Path) {
			t.Errorf("needless read: %v", read)
		}
		seen[read] = true
	}
}

func TestFailedReadIsNeverAVerdict(t *testing.T) {
	for name, call := range map[string]func(tree.RepoTree) (ok bool, failure tidy.Failure, err error){
		"Scan": func(repo tree.RepoTree) (bool, tidy.Failure, error) {
			r, err := tidy.Scan(t.Context(), repo, tidy.Options{})
			return r.OK, r.Error, err
		},
		"PlanInit": func(repo tree.RepoTree) (bool, tidy.Failure, error) {
			r, err := tidy.PlanInit(t.Context(), repo, tidy.InitOptions{})
			return r.OK, r.Error, err
		},
		"Doctor": func(repo tree.RepoTree) (bool, tidy.Failure, error) {
			check, err := tidy.Doctor(t.Context(), repo)
			return check.OK, check.Error, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := project()
			files["docs/broken.md"] = notUTF8 // which must not hide the failed read
			files["discern/skills"] = "-> ../docs/skills"
			for n := 1; ; n++ {
				spy := treetest.Fail(files.Memory(), n)
				ok, failure, err := call(spy)
				read, failed := spy.Failed()
				if !failed {
					if n <= 2 {
						t.Errorf("only %d reads were made", n-1)
					}
					return
				}
				if ok || failure != tidy.FailureParse || !errors.Is(err, treetest.ErrInjected) || tree.IsBadFile(err) {
					t.Fatalf("with %v failed: ok is %t, the failure %q, the error %v", read, ok, failure, err)
				}
				if strings.Contains(err.Error(), treetest.ErrInjected.Error()) {
					t.Errorf("the error quotes the backend: %v", err)
				}
			}
		})
	}
}

func TestScanEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r, err := tidy.Scan(ctx, project().Memory(), tidy.Options{}); r.OK || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v and %s", err, asJSON(t, r))
	}
}

func TestCommitAndCheckoutAgree(t *testing.T) {
	files := project()
	files[".gitignore"] = "deep/\n"
	files["docs/table.md"] = "|a|\n|-|\n|1|2|\n"
	dir := files.Commit(t)
	commit, err := git.Open(t.Context(), dir, "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	defer commit.Close()
	opts := tidy.Options{Diff: true}
	want := asJSON(t, scan(t, files.Memory(), opts))
	for name, repo := range map[string]tree.RepoTree{"commit": commit, "checkout": treetest.Disk(t, dir)} {
		if got := asJSON(t, scan(t, repo, opts)); got != want {
			t.Errorf("the %s gives\n%s\nand the same files in memory\n%s", name, got, want)
		}
	}
}

func TestPartLeftAsWrittenIsAWarning(t *testing.T) {
	r := scan(t, treetest.Files{"discern/TODO.md": "|a|\n|-|\n|1|2|\n"}.Memory(), tidy.Options{})
	wantList(t, "diagnostics", findings(r), "discern/TODO.md:3 "+tidy.CodeKeptAsWritten)
	if len(r.Warnings) != 1 || r.Warnings[0].Path != "discern/TODO.md" || r.Diagnostics[0].Severity != tidy.SeverityWarning {
		t.Errorf("got %s", asJSON(t, r))
	}
}

func TestDiffsApplyWithGit(t *testing.T) {
	files := project()
	for name, text := range map[string]string{
		"with space": messy, "é": messy, "unended": "# a", "crlf": "a\r\nb\r\n", "cr": "a\rb\r", "bom": "\uFEFFa\n",
		"blank": "\n\n", "dashes": "-- a\n++ b\n", "long": strings.Repeat("# a\n\n* b\n\n", 300),
	} {
		files["docs/"+name+".md"] = text
	}
	dir := files.Commit(t)
	var patch strings.Builder
	for _, step := range scan(t, treetest.Disk(t, dir), tidy.Options{Diff: true}).Plan.Steps {
		patch.WriteString(step.Diff)
	}
	treetest.Git(t, dir, "apply", treetest.Files{"patch": patch.String()}.Write(t)+"/patch")

	want := files.Memory()
	if _, err := tidy.Apply(t.Context(), want, scan(t, want, tidy.Options{})); err != nil {
		t.Fatal(err)
	}
	for name := range files {
		if got, want := read(t, treetest.Disk(t, dir), name), read(t, want, name); got != want {
			t.Errorf("the patch makes %s %q, and Apply %q", name, got, want)
		}
	}
}

func TestDiffOfASweepLeavesOutWhatStays(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "# stays %d\n\n* item %d\n\n", i, i)
	}
	r := scan(t, treetest.Files{"discern/TODO.md": text.String()}.Memory(), tidy.Options{Diff: true})
	if n := strings.Count(r.Plan.Steps[0].Diff, "\n-# stays"); n > 0 {
		t.Errorf("the diff removes %d lines that do not change", n)
	}
}

func TestFileNameCannotEndItsLineInADiff(t *testing.T) {
	r := scan(t, treetest.Files{"discern/map/a\n+++ \"b.md": messy}.Memory(), tidy.Options{Diff: true})
	const want = `--- "a/discern/map/a\012+++ \042b.md"` + "\n"
	if got := r.Plan.Steps[0].Diff; !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want it to start with %q", got, want)
	}
}

func TestScanText(t *testing.T) {
	for _, tt := range []struct {
		typ      tidy.Type
		in, want string
		steps    int
		failure  tidy.Failure
	}{
		{tidy.TypeMarkdown, messy, neat, 1, ""},
		{tidy.TypeMarkdown, neat, neat, 0, ""},
		{tidy.TypeMarkdown, "\n", "", 1, ""},
		{tidy.TypeMarkdown, strings.Repeat(">", 10_000), "", 0, tidy.FailureParse},
		{tidy.TypeTOML, "a=1", "a = 1\n", 1, ""},
		{tidy.TypeTOML, "a=", "", 0, tidy.FailureParse},
		{tidy.TypeTOML, "\xff\xfea\x00=\x001\x00", "", 0, tidy.FailureParse},
		{"", messy, "", 0, tidy.FailureArguments},
	} {
		got, r, err := tidy.ScanText("buffer", []byte(tt.in), tidy.Options{Type: tt.typ})
		if string(got) != tt.want || len(r.Plan.Steps) != tt.steps || r.Error != tt.failure || (err == nil) != r.OK {
			t.Errorf("ScanText(%.20q) = %q, %s, %v; want %q, %d steps and the failure %q", tt.in, got, asJSON(t, r), err, tt.want, tt.steps, tt.failure)
		}
	}
}
