package tidy_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

// Texts for files whose content does not matter.
const (
	messy   = "* item\n"
	neat    = "- item\n"
	notUTF8 = "fine\nhunter2 \xff\n"
)

// project has files from each source, one that is canonical, and one out of scope.
func project() treetest.Files {
	return treetest.Files{
		"discern.toml":    "map.dir='docs'\nproject.todo='TODO.md'\nguidance.sources=['rules/*.md']\n",
		"TODO.md":         messy,
		"docs/a.md":       messy,
		"docs/deep/b.md":  messy,
		"docs/neat.md":    neat,
		"rules/linked.md": "-> ../shared/rule.md",
		"shared/rule.md":  messy,
		"README.md":       messy,
	}
}

func scan(t *testing.T, repo tree.RepoTree, opts tidy.Options) *tidy.Result {
	t.Helper()
	r, err := tidy.Scan(t.Context(), repo, opts)
	if err != nil || !r.OK {
		t.Fatalf("Scan: %v, with the result %s", err, asJSON(t, r))
	}
	return r
}

func read(t *testing.T, repo tree.RepoTree, name string) string {
	t.Helper()
	data, err := tree.NewView(t.Context(), repo).ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func labels(steps []tidy.Step) (paths []string) {
	for _, step := range steps {
		paths = append(paths, step.Label)
	}
	return paths
}

// findings returns each diagnostic as "path:line code".
func findings(r *tidy.Result) (found []string) {
	for _, d := range r.Diagnostics {
		found = append(found, fmt.Sprintf("%s:%d %s", d.Path, d.Line, d.Code))
	}
	return found
}

func wantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}
