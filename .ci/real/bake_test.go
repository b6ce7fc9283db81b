package real

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/tree/treetest"
)

// bakeFile is a bake file as buildx has understood it.
type bakeFile struct {
	Target map[string]struct {
		Context, Dockerfile string
		Tags, Platforms     []string
		Args, Contexts      map[string]string
	}
}

func TestBuildxReadsOurBakeFile(t *testing.T) {
	treewise := build(t, "./cli/treewise")
	for _, tt := range []struct {
		name  string
		files treetest.Files
		want  []string // tags, context, Dockerfile from there, platforms, args, named contexts
	}{
		{"derived", treetest.Files{
			"Dockerfile":         "FROM ghcr.io/acme/shop-base\n",
			"Dockerfile.base":    "FROM scratch\n",
			"web.app/Dockerfile": "FROM scratch\nCOPY index.html /\n",
			"web.app/index.html": "",
			"compose.yaml":       "services: {web: {build: web.app, image: acme/web}}\n",
		}, []string{
			"[ghcr.io/acme/shop-base:abc-amd64-shop-base] . Dockerfile.base [linux/amd64] map[] map[]",
			"[ghcr.io/acme/shop-web.app:abc-amd64-shop-web.app] web.app Dockerfile [linux/amd64] map[] map[]",
			"[ghcr.io/acme/shop:abc-amd64-shop] . Dockerfile [linux/amd64] map[] map[ghcr.io/acme/shop-base:target:shop-base]",
		}},
		{"declared, with text that HCL would expand", treetest.Files{
			"docker/Dockerfile": "FROM scratch\n",
			"api/go.mod":        "module api\n",
			"hanzo.yml": `images:
  - name: my api
    repo: ghcr.io/acme/api
    tag-suffix: api
    context: api
    dockerfile: docker/Dockerfile
    matrix: [{os: linux, arch: amd64}, {os: linux, arch: arm64}]
    args: {NOTE: "${HOME} %{ if x }"}
`,
		}, []string{
			// What bake prints is a bake file, so it escapes the text anew.
			"[ghcr.io/acme/api:abc-amd64-api] api ../docker/Dockerfile [linux/amd64 linux/arm64] map[NOTE:$${HOME} %%{ if x }] map[]",
		}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			box := newSandbox(t, "GIT_SHA=abc")
			// Printing needs no engine. The socket named here does not exist.
			box.env = append(box.env, "DOCKER_HOST=unix://"+box.home+"/none.sock")
			file := box.write(t, "docker-bake.json", box.run(t, treewise,
				"detect", "-C", tt.files.Write(t), "--org=acme", "--repo=shop", "--format=bake"))
			printed := fromJSON[bakeFile](t, box.run(t, "docker-buildx", "bake", "--print", "--file", file))
			var got []string
			for target := range maps.Values(printed.Target) {
				got = append(got, fmt.Sprint(target.Tags, " ", target.Context, " ", target.Dockerfile, " ", target.Platforms, target.Args, target.Contexts))
			}
			if slices.Sort(got); !slices.Equal(got, tt.want) {
				t.Errorf("buildx would build\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(tt.want, "\n"))
			}
		})
	}
}
