package detect_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

type files = treetest.Files

const (
	plain   = "FROM debian:13\n"
	copyAll = plain + "COPY . /src\n"
)

var museum = detect.Options{Org: "City", Repo: "museum"}

// dockerfiles returns a plain Dockerfile at each of the paths.
func dockerfiles(paths string) files {
	all := files{}
	for name := range strings.FieldsSeq(paths) {
		all[name] = plain
	}
	return all
}

func with(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// pushes returns a workflow whose steps push with those inputs, given in flow style.
func pushes(inputs ...string) files {
	var steps strings.Builder
	for _, in := range inputs {
		fmt.Fprintf(&steps, "      - uses: docker/build-push-action@v6\n        with: {push: true, %s}\n", in)
	}
	return files{".github/workflows/image.yml": "jobs:\n  image:\n    steps:\n" + steps.String()}
}

func scan(t testing.TB, f files, opts detect.Options) *detect.Result {
	t.Helper()
	return scanTree(t, f.Memory(), opts)
}

func scanTree(t testing.TB, repo tree.RepoTree, opts detect.Options) *detect.Result {
	t.Helper()
	r, err := detect.Scan(t.Context(), repo, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func show[T any](items []T, one func(T) string) string {
	var parts []string
	for _, item := range items {
		parts = append(parts, one(item))
	}
	return strings.Join(parts, " ")
}

// built returns the builds as "name=Dockerfile", in their order.
func built(r *detect.Result) string {
	return show(r.Config.Builds, func(b detect.Build) string { return b.Name + "=" + b.Dockerfile })
}

// warned returns the warnings as "code@path:line".
func warned(r *detect.Result) string {
	return show(r.Warnings, func(w tree.Warning) string { return fmt.Sprintf("%s@%s:%d", w.Code, w.Path, w.Line) })
}

func asJSON(t testing.TB, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func expect(t testing.TB, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

// running returns an index of rows "kind cluster/namespace/name image".
func running(rows ...string) detect.ClusterIndex {
	var index detect.ClusterIndex
	for _, row := range rows {
		f := strings.Fields(strings.Replace(row, "/", " ", 2))
		index = append(index, detect.Workload{Kind: detect.Kind(f[0]), Cluster: f[1], Namespace: f[2], Name: f[3], ImageRepo: "ghcr.io/" + f[4]})
	}
	return index
}

func target(r *detect.Result) string {
	if r.Config.Deploy == nil {
		return ""
	}
	t := r.Config.Deploy.Target
	return fmt.Sprintf("%s %s/%s/%s", t.CRD, t.Cluster, t.Namespace, t.Name)
}

// checkResult checks what holds for every result.
func checkResult(t testing.TB, r *detect.Result) {
	t.Helper()
	accounted, names := map[string]bool{}, map[string]bool{}
	for _, b := range r.Config.Builds {
		accounted[b.Dockerfile] = true
	}
	for _, s := range r.Skipped {
		if accounted[s.Path] || s.Because == "" {
			t.Errorf("%s is skipped though built, twice, or with no reason", s.Path)
		}
		accounted[s.Path] = true
	}
	for _, d := range r.Dockerfiles {
		if !accounted[d.Path] {
			t.Errorf("%s is neither built nor skipped", d.Path)
		}
	}
	derived := slices.Clone(r.Derived.Config.Builds)
	for _, d := range r.Deferred {
		derived = append(derived, d.Build)
	}
	for _, b := range derived {
		if names[b.Name] || !validName.MatchString(b.Name) {
			t.Errorf("the name %q is not valid, or stands twice", b.Name)
		}
		names[b.Name] = true
	}
	if r.Deployable != (len(r.Config.Builds) > 0) || r.Deployable == (r.Reason != "") {
		t.Errorf("deployable is %v with the builds %q and the reason %q", r.Deployable, built(r), r.Reason)
	}
	if strings.Contains(asJSON(t, r), `":null`) {
		t.Errorf("the JSON has a null: %s", asJSON(t, r))
	}
}
