package detect_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/detect"
)

func throughJSON(t *testing.T, r *detect.Result) *detect.Result {
	t.Helper()
	var back detect.Result
	if err := json.Unmarshal([]byte(asJSON(t, r)), &back); err != nil {
		t.Fatal(err)
	}
	return &back
}

func TestCluster(t *testing.T) {
	repo := files{
		"Dockerfile": plain, "Dockerfile.a": "FROM ghcr.io/zooai/park-b:1\nCOPY app /\n", "Dockerfile.b": plain, "Dockerfile.dev": plain,
	}
	const own, all = "park=Dockerfile", "park=Dockerfile park-b=Dockerfile.b park-a=Dockerfile.a"
	for _, tt := range []struct {
		name, builds, target string
		rows                 []string
	}{
		{"no workload", own, "", []string{"App c/zoo/park zooai/parks", "App c/zoo/park zooai2/park", "App c/zoo/x zooai/park-dev"}},
		{"a Deployment is no target", own, "", []string{"Deployment c/zoo/park zooai/park"}},
		{"it promotes, with the base", all, "", []string{"Deployment c/x/x zooai/park-a"}},
		{"the own image deploys first", all, "App c/dev/x", []string{"App c/zoo/a zooai/park-a", "App c/dev/x zooai/park"}},
		{"the brand renames", "zoo-park=Dockerfile", "Service c/x/x", []string{"Service c/x/x zooai/zoo-park", "Deployment c/x/x zooai/park"}},
		{"not for a Deployment", own, "", []string{"Deployment c/x/x zooai/zoo-park"}},
		{"nor if the name runs", own, "App c/x/y", []string{"App c/x/x zooai/zoo-park", "App c/x/y zooai/park"}},
		{"production first", own, "App c/production/x", []string{"App c/a/park zooai/park", "App c/production/x zooai/park"}},
		{"development last", own, "App c/z/x", []string{"App c/a-staging/park zooai/park", "App c/z/x zooai/park"}},
		{"then the image's name", own, "App c/z/park", []string{"App c/a/a zooai/park", "App c/z/park zooai/park"}},
		{"then namespace and name", own, "App z/a/a", []string{"App a/a/b zooai/park", "App z/a/a zooai/park"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			opts := detect.Options{Org: "zoo", Repo: "park"}
			alone := scan(t, repo, opts)
			before := asJSON(t, alone)
			opts.Cluster = running(tt.rows...)
			r := scan(t, repo, opts)
			expect(t, "builds", built(r), tt.builds)
			expect(t, "target", target(r), tt.target)
			checkResult(t, r)

			slices.Reverse(opts.Cluster)
			want := asJSON(t, r)
			expect(t, "apart", asJSON(t, detect.WithCluster(alone, opts.Cluster, detect.Policy{})), want)
			expect(t, "after JSON", asJSON(t, detect.WithCluster(throughJSON(t, alone), opts.Cluster, detect.Policy{})), want)
			expect(t, "twice", asJSON(t, detect.WithCluster(r, opts.Cluster, detect.Policy{})), want)
			expect(t, "the argument", asJSON(t, alone), before)
		})
	}
}

func TestClusterTieIsWarnedOf(t *testing.T) {
	opts := museum
	opts.DefaultBranch, opts.Cluster = "trunk", running("App west/city/x city/museum", "App east/city/x city/museum")
	r := scan(t, dockerfiles("Dockerfile"), opts)
	expect(t, "deploy", target(r)+" "+r.Config.Deploy.On[0]+" "+warned(r), "App east/city/x trunk cluster_tie@:0")
}

func TestOwnRanks(t *testing.T) {
	opts := museum
	opts.Policy = detect.Policy{Brands: map[string]string{"city": "my"}, Production: []string{"test"}}
	opts.Cluster = running("App c/prod/x city/my-museum", "App c/test/x city/my-museum")
	r := scan(t, dockerfiles("Dockerfile"), opts)
	expect(t, "deploy", target(r)+" "+r.Config.Builds[0].TagPattern, "App c/test/x {{git.sha}}-amd64-my-museum")
}

func TestParseClusterIndex(t *testing.T) {
	index, err := detect.ParseClusterIndex([]byte("\ufeff" + `[{"cluster":"c","namespace":"n","kind":"App","name":"x","imageRepo":"h:1/x:2@sha256:3","new":1}]`))
	if err != nil || index[0].ImageRepo != "h:1/x" {
		t.Errorf("got %v, %v", index, err)
	}
	for _, text := range []string{"", "null", `{"items":[]}`, `[{"cluster":"c"}]`} {
		if _, err := detect.ParseClusterIndex([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), "not a cluster index") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
