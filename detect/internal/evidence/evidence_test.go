package evidence_test

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/treewise/treewise/detect/internal/evidence"
	"github.com/treewise/treewise/tree"
)

// others are the files that a file under test may name.
var others = map[string]string{
	"ci/called.yml": `on: {workflow_call: {inputs: {dir: {default: preset}}}}
jobs: {a: {steps: [{uses: docker/build-push-action@v6, with: {context: "${{ inputs.dir }}", push: "${{ inputs.push }}"}}]}}`,
	"ci/loop.yml":           "jobs: {a: {uses: ./ci/loop.yml}, b: {steps: [{run: docker build a}]}}",
	"ci/build/action.yaml":  `runs: {steps: [{run: "docker build -t x ${{ inputs.dir }}"}]}`,
	"sub/skaffold.yaml":     "requires: [{path: ../skaffold.yaml}]\nbuild: {artifacts: [{image: s, context: app}]}",
	"sub/skaffold-e2e.yaml": "build: {artifacts: [{image: e}]}",
}

var repo = evidence.Repo{Org: "City", Name: "museum", Packages: true, Read: func(name string) []byte { return []byte(others[name]) }}

type reader func(name string, data []byte) (evidence.Findings, error)

func bake(name string, data []byte) (found evidence.Findings, err error) {
	var d evidence.BakeDefinition
	for part := range strings.SplitSeq(string(data), "\n---\n") {
		if name = "a.hcl"; strings.HasPrefix(part, "{") {
			name = "a.json"
		}
		if err := d.Add(name, []byte(part)); err != nil {
			return found, err
		}
	}
	found.Claims, err = d.Claims()
	return found, err
}

// show writes each claim as "Dockerfile@context", then "!" if it ships, its stage and its images.
func show(claims []evidence.Claim) string {
	var parts []string
	for _, c := range claims {
		text := c.Dockerfile + "@" + c.Context
		if c.Ships {
			text += "!"
		}
		if c.Stage != "" {
			text += "#" + c.Stage
		}
		if len(c.Images) > 0 {
			text += "=" + strings.Join(c.Images, ",")
		}
		parts = append(parts, strings.ReplaceAll(text, "Dockerfile", "D"))
	}
	return strings.Join(parts, " ")
}

func job(head string, steps ...string) string {
	return "env: {TOP: top}\njobs:\n  a:\n    " + head + "\n    steps:\n      - " + strings.Join(steps, "\n      - ") + "\n"
}

func action(with string) string { return "{uses: docker/build-push-action@v6, with: {" + with + "}}" }

func script(lines ...string) string {
	return "run: |\n          " + strings.Join(lines, "\n          ")
}

func matrix(spec string) string { return "strategy: {matrix: " + spec + "}" }

var tests = []struct {
	name     string
	read     reader
	in, want string
}{
	{"the action's defaults", repo.Workflow, job("", action("")), "D@."},
	{"its file is from the root", repo.Workflow, job("defaults: {run: {working-directory: w}}", action("context: ./a/, file: b/Dockerfile, push: true, target: X")), "b/D@a!#x"},
	{"but not in a git context", repo.Workflow, job("", action(`context: "{{ defaultContext }}:a", file: b/Dockerfile`)), "a/b/D@a"},
	{"the workspace", repo.Workflow, job("", action(`context: "${{ github.workspace }}/${{ env.TOP }}"`)), "top/D@top"},
	{"a checkout in a folder", repo.Workflow, job("", "{uses: actions/checkout@v4, with: {path: src}}", action("context: src/a"), action("")), "a/D@a"},
	{"outside, remote or unknown", repo.Workflow, job("", action("context: ../a"), action("context: /a"), action(`context: "${{ vars.A }}"`), action(`file: "${{ a( }}"`)), ""},
	{"an expression pushes", repo.Workflow, job("", action(`push: "${{ github.repository == 'fork/x' }}"`)), "D@.!"},
	{"outputs push", repo.Workflow, job("", action(`outputs: "type=image,name=a/b,push=true"`), action("outputs: type=registry"), action("outputs: type=docker")), "D@.!=a/b D@.! D@."},
	{"a later push of its tag", repo.Workflow, job("", action("tags: a/b"), action("tags: c"), "run: docker push a/b:latest"), "D@.!=a/b D@.=c"},
	{
		"tags from the metadata action", repo.Workflow,
		job("", `{id: m, uses: docker/metadata-action@v5, with: {images: "ghcr.io/${{ github.repository }}\nname=a/b,enable=true"}}`, action(`tags: "${{ steps.m.outputs.tags }}"`)),
		"D@.=a/b,ghcr.io/city/museum",
	},
	{"another action", repo.Workflow, job("", "{uses: a/docker-publish@v1, with: {dockerfile: x}}", "{uses: a/docker-build@v1, with: {context: a, push: false}}", "{uses: a/docker-build@v1}", "{uses: a/build@v1, with: {file: y}}"), "x@.! a/D@a"},
	{"a remote workflow", repo.Workflow, "jobs: {a: {uses: a/b/.github/workflows/docker-build.yml@v1, with: {context: a}}}", "a/D@a!"},
	{"a local workflow", repo.Workflow, "jobs:\n  a:\n    uses: ./ci/called.yml\n    with: {dir: a, push: true}\n  b:\n    uses: ./ci/called.yml\n", "a/D@a! preset/D@preset"},
	{"a local action", repo.Workflow, job("defaults: {run: {working-directory: w}}", "{uses: ./ci/build, with: {dir: a}}", "run: docker push x"), "a/D@a!=x"},
	{"a matrix", repo.Workflow, job(matrix("{a: [x, y], b: [1, 2], exclude: [{a: y, b: 2}]}"), action(`context: "${{ matrix.a }}${{ matrix['b'] }}"`)), "x1/D@x1 x2/D@x2 y1/D@y1"},
	{
		"include", repo.Workflow, job(matrix("{a: [x, y], include: [{f: all}, {a: y, f: own}, {a: z}]}"), action(`context: "${{ matrix.a }}", file: "${{ matrix.f || 'none' }}"`)),
		"all@x own@y none@z",
	},
	{"objects", repo.Workflow, job(matrix("{i: [{dir: a, push: true}, {dir: b, push: false}]}"), action(`context: "${{ matrix.i.dir }}", push: "${{ matrix.i.push }}"`)), "a/D@a! b/D@b"},
	{"a matrix that is made later", repo.Workflow, job(matrix(`"${{ fromJSON(needs.a.outputs.m) }}"`), action(`context: "${{ matrix.a || 'x' }}"`), action("")), "D@."},
	{"functions", repo.Workflow, job(matrix(`{a: "${{ fromJSON('[\"x\"]') }}"}`), action(`file: "${{ matrix.a == 'X' && format('{0}''s', matrix.a) || 'no' }}"`)), "x's@."},
	{"a condition on the matrix", repo.Workflow, job(matrix("{a: [x, y]}"), `{if: "success() && !(matrix.a != 'y')", run: "docker build ${{ matrix.a }}"}`), "y/D@y"},
	{"a job that never runs", repo.Workflow, job("if: false", action("")), ""},
	{"among other jobs", repo.Workflow, "on: push\njobs:\n  a:\n    x: [\n# c\n  b:\n    steps: [{run: docker build b}]\n  c:\n    steps: [{run: make}]", "b/D@b"},
	{"an anchor in another job", repo.Workflow, "on: push\njobs:\n  a:\n    env: &e {A: a}\n  b:\n    env: *e\n    steps: [{run: docker build $A}]", "a/D@a"},
	{"keys after the jobs", repo.Workflow, "on: push\njobs:\n  b:\n    steps: [{run: docker build $A}]\n  c: {}\nenv: {A: a}", "a/D@a"},
	{"a run step", repo.Workflow, job("", "{working-directory: w, run: 'sudo docker buildx build --push --platform a,b --no-cache -tx -f=y a'}"), "w/y@w/a!=x"},
	{"any push in the job", repo.Workflow, job("", "run: podman build --file y .", "run: docker build -o out .", "run: docker image push z"), "y@.! D@."},
	{"cd", repo.Workflow, job("", script("(cd a && docker build .)", "pushd b; docker build . 2>&1 | tee log; popd", `cd "$X"`, "docker build .")), "a/D@a b/D@b"},
	{"variables", repo.Workflow, job("", script(`export A="$TOP/x"; F=(-f "y")`, `docker build "${F[@]}" $FLAGS -t "${GITHUB_REPOSITORY,,}:$(git x "a b")" \`, `  ${B:-$A}`)), "y@top/x=city/museum"},
	{"a loop", repo.Workflow, job("", script("for d in a b; do", "  if true; then docker build $d; fi", "done")), "a/D@a b/D@b"},
	{"what earlier steps set", repo.Workflow, job("", `{id: s, run: 'echo "A=a" >> $GITHUB_ENV; echo f=y >>"$GITHUB_OUTPUT"'}`, action(`context: "${{ env.A }}", file: "${{ steps.s.outputs.f }}"`)), "y@a"},
	{"text is no command", repo.Workflow, job("", script("# docker build a", "echo 'docker build b'", "cat <<'EOF'", "docker build c", "EOF", "docker build - <x", "docker compose build d", "docker build e")), "e/D@e"},

	{"bake's defaults", bake, `target "a" {}`, "D@."},
	{"inherits", bake, "target b {\n context = \"a\" # c\n tags = [\"x\"]\n output = [\"./out\"]\n}\ntarget a {\n inherits = [\"b\"]\n dockerfile = \"y\"\n output = []\n}", "a/y@a!=x"},
	{"a part is no build", bake, "target p { dockerfile = \"y\" }\ntarget a {\n inherits = [\"p\"]\n context = \"a\"\n tags = [\"x\"]\n}", "a/y@a!=x"},
	{"outputs", bake, `target a {
  tags = ["x"]
  output = [{ type = "cacheonly" }]
}
target b {
  tags = ["x:local"]
  output = ["type=docker"]
}
target c {
  tags = [for t in split(",", T) : "a/${t}" if t != ""]
}`, "D@.=x D@.=x D@.!"},
	{"bake's variables", bake, `/* c */ variable "A" { default = "a" }
variable "NONE" { default = null }
B = "${A}/$${b}"
function "tag" {
  params = [name]
  result = ["${lower("R")}/${name}:${SHA}"]
}
target a {
  context = notequal("", A) ? B : "no"
  target = NONE
  tags = tag("x")
  description = <<-EOT
    }
  EOT
}`, "a/${b}/D@a/${b}!=r/x"},
	{"bake's matrix", bake, "target a {\n matrix = { i = [{dir = \"a\"}, {\"dir\": \"b\"}] }\n context = i.dir\n}", "a/D@a b/D@b"},
	{"an override", bake, `{"variable": {"A": {"default": "a"}}, "target": {"t": {"context": "${A}", "tags": ["x"]}}}` + "\n---\nvariable A { default = \"b\" }\ntarget t { dockerfile = \"y\" }", "b/y@b!=x"},
	{"tags from a workflow", bake, "target docker-metadata-action {}\ntarget a { inherits = [\"docker-metadata-action\"] }", "D@.!"},
	{"inline, unknown or circular", bake, "A = B\nB = A\ntarget a { context = A }\ntarget b { dockerfile-inline = \"FROM x\" }\ntarget c { context = f(1.5) }", ""},

	{"make's variables", repo.Makefile, "D ?= docker\nD ?= no\nA := a\nB := $(A)\nA = x\nF = -f\nF += $(A) # c\nt:\n\t@$(D) build ${F} $(CURDIR)/$B\n", "x@a"},
	{"each line has its own shell", repo.Makefile, "t:\n\tcd a && \\\n\t  docker build .\n\t-docker build .\n", "a/D@a D@."},
	{"the same tag is pushed", repo.Makefile, "V = $(shell v)\na:\n\tdocker build -t x:$(V) a\n\tdocker build -t x:dev b\np: ; docker push x:$(V)\n", "a/D@a!=x b/D@b=x"},
	{"or another name for it", repo.Makefile, "a:\n\tdocker build -t x .\n\tdocker tag x r/y:1\n\tdocker push r/y:1\n", "D@.!=r/y,x"},
	{"a push on request", repo.Makefile, "a:\nifdef X\n\t$(shell which docker) buildx build $(if $(PUSH),--push) .\nendif\n", "D@.!"},
	{"make's functions", repo.Makefile, "define b\n\tdocker build $(1)\nendef\nt:\n\t$(foreach d,a b,$(call b,$(d));)\n", "a/D@a b/D@b"},
	{"a target's own variable", repo.Makefile, "F = no\na: F = y\na:\n\tdocker build -f $(F) $@\nx-%:\n\tdocker build $*\n", "y@a"},
	{"a shell's variable", repo.Makefile, "t:\n\tfor d in a b; do docker build $$d; done\n", "a/D@a b/D@b"},

	{"Compose", repo.Compose, "services:\n  a: {build: a}\n  b: {image: '${R}/b', build: {context: '${C:-b}', dockerfile: y, target: t}}\n  c: {image: c/c}\n", "a/D@a b/y@b!#t"},
	{"unknown or inline", repo.Compose, "services:\n  a: {build: $A}\n  b: {build: {dockerfile_inline: x}}\n", ""},
	{"Skaffold", repo.Skaffold, "build: {artifacts: [{image: a}, {image: k, ko: {}}]}\n---\nbuild: {artifacts: [{context: b, docker: {dockerfile: y}}]}\nprofiles: [{build: {artifacts: [{context: p}]}}]", "D@.!=a b/y@b!"},
	{"required configs", repo.Skaffold, "requires: [{path: sub}, {path: sub/skaffold-e2e.yaml}, {git: {path: x}}]", "sub/app/D@sub/app!=s"},
	{"GoReleaser", repo.GoReleaser, "project_name: p\ndockers: [{image_templates: ['r/{{ .ProjectName }}:{{ .Tag }}']}, {dockerfile: y, skip_push: true}]\ndockers_v2: [{dockerfile: z, images: ['{{ .Env.R }}/x']}]", "D@.!=r/p y@. z@.!"},
	{"package scripts", repo.PackageScripts, `{"scripts": {"a": "tsc && docker build -t a/b -f y .", "b": "docker push a/b", "c": "docker build c"}}`, "y@.!=a/b c/D@c"},
}

func TestClaims(t *testing.T) {
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			found, err := tt.read("skaffold.yaml", []byte(tt.in))
			if got := show(found.Claims); err != nil || got != tt.want {
				t.Errorf("%s\ngives %q, %v\nwant  %q", tt.in, got, err, tt.want)
			}
		})
	}
}

func TestPublishes(t *testing.T) {
	for step, want := range map[string]string{
		"run: python -m twine upload dist/*":                     "[pypi]",
		"run: cargo publish && yarn npm publish":                 "[cargo npm]",
		"uses: pypa/gh-action-pypi-publish@release/v1":           "[pypi]",
		"{uses: changesets/action@v1, with: {publish: release}}": "[npm]",
		"run: cargo publish --workspace":                         "[cargo]",
		"run: cargo publish --manifest-path ./Cargo.toml":        "[cargo]",
		"run: cargo publish --manifest-path=a/Cargo.toml":        "[]",
		"uses: changesets/action@v1":                             "[]",
		"{uses: katyo/publish-crates@v2, with: {dry-run: true}}": "[]",
		"{uses: JS-DevTools/npm-publish@v3, with: {package: a}}": "[]",
		"run: echo npm publish; npm publish --workspace=a":       "[]",
	} {
		found, err := repo.Workflow("a", []byte(job("", step)))
		if got := fmt.Sprint(found.Publishes); err != nil || got != want {
			t.Errorf("%s gives %s, %v, want %s", step, got, err, want)
		}
	}
}

func TestClaimNamesItsLine(t *testing.T) {
	workflow, _ := repo.Workflow("w", []byte(job("", "run: docker build a", script("true \\", "x", "docker build b"), action(""))))
	makefile, _ := repo.Makefile("m", []byte("A = \\\n b\nt:\n\tdocker build \\\n a\n"))
	baked, _ := bake("", []byte("\n# c\ntarget a {}"))
	var lines []int
	for _, c := range slices.Concat(workflow.Claims, makefile.Claims, baked.Claims) {
		lines = append(lines, c.Line)
	}
	if want := []int{6, 10, 11, 4, 3}; !slices.Equal(lines, want) {
		t.Errorf("got %v, want %v", lines, want)
	}
}

// doubling returns 60 definitions, each of which uses the one before it twice.
func doubling(format string) (text string) {
	for i := range 60 {
		text += fmt.Sprintf(format, i+1, i)
	}
	return text
}

func TestGrowthIsBounded(t *testing.T) {
	list := "[" + strings.Repeat("1,", 99) + "1]"
	for name, tt := range map[string]struct {
		read reader
		in   string
	}{
		"make's variables": {repo.Makefile, "V0 := docker\n" + doubling("V%d := $(V%[2]d)$(V%[2]d)\n")},
		"make's calls":     {repo.Makefile, "A = $(A)$(A)\nt:\n\tdocker build $(A)\n"},
		"shell variables":  {repo.Workflow, job("", script("V0=x;"+doubling("V%d=$V%[2]d$V%[2]d;"), "docker build ."))},
		"shell loops":      {repo.Workflow, job("", script(strings.Repeat("for a in 1 2 3 4; do ", 30)+"docker build .;"+strings.Repeat("done;", 30)))},
		"shell nesting":    {repo.Workflow, job("", script("docker build "+strings.Repeat(`"${a:-$(`, 4000)))},
		"env":              {repo.Workflow, job("env:\n      V0: x\n"+doubling("      V%d: ${{ env.V%[2]d }}${{ env.V%[2]d }}\n"), action(""))},
		"a matrix":         {repo.Workflow, job(matrix(fmt.Sprintf("{a: %s, b: %[1]s, c: %[1]s, d: %[1]s}", list)), action(""))},
		"calls":            {repo.Workflow, others["ci/loop.yml"]},
		"bake's variables": {bake, "V0 = \"x\"\n" + doubling("V%d = \"${V%[2]d}${V%[2]d}\"\n") + "target a { context = V30 }"},
		"bake's functions": {bake, "function f { result = [f(), f()] }\ntarget a { tags = f() }"},
		"inherits":         {bake, "target a { inherits = [\"a\", \"a\"] }"},
		"further names":    {repo.Makefile, "t:\n" + strings.Repeat("\tdocker tag x y\n", 300) + "\tdocker build ." + strings.Repeat(" -tx", 20_000)},
		"HCL's nesting":    {bake, "a = " + strings.Repeat("[(!", 100_000)},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := tt.read("a", []byte(tt.in))
			if err != nil && !errors.Is(err, tree.ErrTooLarge) || len(found.Claims) > 10_000 {
				t.Errorf("got %d claims, %v", len(found.Claims), err)
			}
		})
	}
}

func fuzz(f *testing.F, read reader) {
	for _, tt := range tests {
		f.Add([]byte(tt.in))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		found, err := read("a", data)
		if err != nil && !tree.IsBadFile(err) {
			t.Errorf("got %v", err)
		}
		for _, c := range found.Claims {
			if !fs.ValidPath(c.Dockerfile) || !fs.ValidPath(c.Context) || strings.Contains(c.Dockerfile+c.Context, "\x00") || c.Line < 1 {
				t.Errorf("got %+v", c)
			}
		}
	})
}

func FuzzWorkflow(f *testing.F) { fuzz(f, repo.Workflow) }
func FuzzBake(f *testing.F)     { fuzz(f, bake) }
func FuzzMakefile(f *testing.F) { fuzz(f, repo.Makefile) }
func FuzzCompose(f *testing.F)  { fuzz(f, repo.Compose) }
