package fleet_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/detect/fleet"
	"github.com/treewise/treewise/tree/treetest"
)

func audit(t *testing.T, repos []fleet.Repo, opts fleet.Options) *fleet.AuditResult {
	t.Helper()
	result, err := fleet.Audit(t.Context(), repos, opts)
	check(t, err)
	return result
}

// Parts of a hanzo.yml that say what would be derived anyway.
const (
	sameImages = "images:\n  - name: shop\n    repo: ghcr.io/acme/shop\n"
	sameDeploy = "deploy:\n  on: [main]\n  target:\n    cluster: a\n    namespace: prod\n    operator: hanzo-operator\n    name: shop\n"
)

// everyKey has each key that detect reads, and says nothing that is derived.
const everyKey = `images:
  - name: api
    repo: ghcr.io/acme/api
    tag-suffix: edge
    context: api
    dockerfile: Dockerfile
    matrix:
      - {os: linux, arch: arm64}
    push: false
    args:
      MODE: fast
    build_secrets: [PUBLIC_KEY]
  - name: shop
    repo: ghcr.io/acme/shop
    tag-pattern: "{{git.tag}}"
deploy:
  on: [next]
  target:
    cluster: b
    namespace: shop
    operator: hanzo
    crd: Service
    name: api
e2e:
  spec: shop.spec.ts
  baseDomain: example.com
  ref: main
publish:
  npm: true
  pypi: true
  cargo: true
  cargoCrates: [core]
  packageDir: sdk
  dryRun: true
kms:
  path: shop
  environment: staging
source: shop
`

func TestSmallestFileKeepsTheConfig(t *testing.T) {
	staleDeploy := strings.Replace(sameDeploy, "cluster: a", "cluster: old", 1)
	const anchored = "images:\n  - {name: &name shop, repo: ghcr.io/acme/shop}\ntest: *name\n"
	const shared = "images:\n  - {name: shop, repo: ghcr.io/acme/shop, owner: web}\n"
	for _, tt := range []struct{ name, file, smallest, gains, irreducible string }{
		{"all is derived", sameImages + sameDeploy, "", "", ""},
		{"defaults that are spelled out", sameImages + "    context: ./\n    push: true\n" + sameDeploy, "", "", ""},
		{"merging would add a deploy", sameImages, "", "deploy", ""},
		{"a stale deploy target", sameImages + staleDeploy, staleDeploy, "", "deploy.target.cluster"},
		{"one block is left", sameImages + sameDeploy + "e2e: {spec: a.spec.ts}\n", "e2e:\n  spec: a.spec.ts\n", "", "e2e"},
		{
			"one differing image keeps the set", sameImages + "    context: .\n  - {name: api, repo: ghcr.io/acme/api, context: api}\n" + sameDeploy,
			sameImages + "  - name: api\n    repo: ghcr.io/acme/api\n    context: api\n", "", "builds[api]",
		},
		{
			"build: has a tag of its own", "build: {image: ghcr.io/acme/shop, matrix: [{os: linux, arch: amd64}]}\n" + sameDeploy,
			"build:\n  image: ghcr.io/acme/shop\n  matrix:\n    - {os: linux, arch: amd64}\n", "", "builds[].tagPattern",
		},
		{"another tool's key stays", sameImages + "# For CI.\ntest:\n  - make  # all\n" + sameDeploy, "# For CI.\ntest:\n  - make  # all\n", "", ""},
		{"and one inside a block", shared + sameDeploy, shared, "", ""},
		{"another tool deploys", sameImages + "deploy: {services: [shop]}\n", "deploy: {services: [shop]}\n", "", "deploy"},
		{"an anchor ties the blocks", anchored, anchored, "deploy", ""},
		{"a file with no image builds nothing today", "test: make\n", "test: make\n", "builds deploy", ""},
		{"CRLF and a byte-order mark", "\ufeff" + strings.ReplaceAll(sameImages+sameDeploy+"test: make\n", "\n", "\r\n"), "test: make\n", "", ""},
		{"every key is known", everyKey + "#\n", everyKey, "", "-"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			opts := fleet.Options{Detect: detect.Options{Mode: detect.ModeDerived, Cluster: detect.ClusterIndex{
				{Cluster: "a", Namespace: "prod", Kind: detect.KindApp, Name: "shop", ImageRepo: "ghcr.io/acme/shop"},
			}}}
			with := func(file string) treetest.Files {
				return treetest.Files{"Dockerfile": scratch, "api/Dockerfile": scratch, "hanzo.yml": file}
			}
			report := audit(t, []fleet.Repo{repo("shop", with(tt.file))}, opts).Reports[0]
			if report.Smallest != tt.smallest || strings.Join(report.Gains, " ") != tt.gains || report.Error != "" {
				t.Errorf("got gains %q, error %q, and\n%s\nwant gains %q, and\n%s", report.Gains, report.Error, report.Smallest, tt.gains, tt.smallest)
			}
			var fields []string
			for _, d := range report.Irreducible {
				fields = append(fields, d.Field)
			}
			if got := strings.Join(fields, " "); tt.irreducible != "-" && got != tt.irreducible {
				t.Errorf("irreducible = %q, want %q", got, tt.irreducible)
			}

			config := func(file string, mode detect.Mode) string {
				result, err := detect.Scan(t.Context(), with(file).Memory(), detect.Options{Org: "acme", Repo: "shop", Mode: mode, Cluster: opts.Detect.Cluster})
				check(t, err)
				return toJSON(t, result.Config)
			}
			today := detect.ModeFallback
			if tt.gains != "" {
				today = detect.ModeMerge
			}
			if got, want := config(cmp.Or(report.Smallest, "#"), detect.ModeMerge), config(tt.file, today); got != want {
				t.Errorf("the smallest file gives\n%s\nand the present one\n%s", got, want)
			}
		})
	}
}

func TestAuditSumsUpAsSweepDoes(t *testing.T) {
	repos, opts := mixed()
	result := audit(t, repos, opts)
	if got, want := toJSON(t, result.Summary), toJSON(t, sweep(t, repos, opts).Summary); got != want {
		t.Errorf("audit:\n%s\nsweep:\n%s", got, want)
	}
	var got []string
	for _, r := range result.Reports {
		got = append(got, strings.TrimSpace(r.Repo+" "+r.ConfigFile))
	}
	wantLines(t, got, "acme/base hanzo.yml", "acme/cart", "acme/gone", "acme/mail", "acme/sdk", "acme/shop hanzo.yml", "acme/wrong")
	if text := toJSON(t, result); strings.Contains(text, "null") {
		t.Errorf("null in\n%s", text)
	}
}
