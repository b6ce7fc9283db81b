package discover_test

import (
	"context"
	"fmt"
	"log"

	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/tree"
)

func ExampleScan() {
	repo := tree.Memory(map[string]string{ // or tree.OpenDisk, or git.Open
		".nvmrc":     "22\n",
		"go.mod":     "module example.com/app\n\ngo 1.24\n",
		"Dockerfile": "FROM node:18-alpine\n",
	})
	r, err := discover.Scan(context.Background(), repo, discover.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range r.Detections {
		fmt.Printf("%s %q (%s) from %s\n", d.Tool, d.Version, d.Kind, d.Evidence[0])
	}
	for _, c := range r.Conflicts {
		fmt.Println(c.Message)
	}
	// Output:
	// node "22" (pin) from .nvmrc:1
	// go "1.24" (minimum) from go.mod:3
	// docker "" (none) from Dockerfile
	// .nvmrc:1 says 22, but Dockerfile:1 builds on node:18-alpine
}

func ExampleScan_monorepo() {
	repo := tree.Memory(map[string]string{
		"services/api/.python-version": "3.12\n",
		"services/etl/.python-version": "3.10\n",
		"examples/demo/Gemfile":        "",
	})
	r, err := discover.Scan(context.Background(), repo, discover.Options{Depth: discover.AnyDepth})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range r.Detections {
		fmt.Println(d.Dir, d.Tool, d.Version, d.ConflictsWithImage("python:3.12-slim"))
	}
	// Output:
	// services/api python 3.12 false
	// services/etl python 3.10 true
}

func ExampleRule() {
	repo := tree.Memory(map[string]string{"buf.yaml": "", "versions.env": "BUF=1.47.2\n"})
	r, err := discover.Scan(context.Background(), repo, discover.Options{Rules: []discover.Rule{{
		Name:        "buf",
		Category:    discover.CategoryBuild,
		Detect:      []discover.Pattern{{File: "buf.yaml"}},
		VersionFrom: &discover.VersionSource{File: "versions.env", Pattern: `BUF=(\S+)`},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Required[0])
	// Output: buf = "1.47.2"
}

func ExampleApply() {
	ctx := context.Background()
	repo := tree.Memory(map[string]string{
		"jarvy.toml":     "[provisioner]\nrust = \"1.84.0\" # until the next release\n\n[hooks]\n",
		"rust-toolchain": "1.85.0\n",
		".nvmrc":         "22\n",
	})
	r, err := discover.Scan(ctx, repo, discover.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r.Recommended = nil // add only what is required
	if _, err := discover.Apply(ctx, repo, r); err != nil {
		log.Fatal(err)
	}
	text, _ := tree.NewView(ctx, repo).ReadFile("jarvy.toml")
	fmt.Printf("%s", text)
	// Output:
	// [provisioner]
	// rust = "1.84.0" # until the next release
	// node = "22"  # detected from .nvmrc
	//
	// [hooks]
}

func ExampleAdvise() {
	repo := tree.Memory(map[string]string{"pyproject.toml": "", "Justfile": ""})
	advice, err := discover.Advise(context.Background(), repo, discover.AdviseOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(advice)
	// Output:
	// Tip: `treewise discover` found 2 additional tool(s) implied by your project files
	// that aren't yet in [provisioner]:
	//   - python (detected from pyproject.toml)
	//   - just (detected from Justfile)
	// Run `treewise discover --apply` to pin them.
}

func ExampleResult_Export() {
	repo := tree.Memory(map[string]string{"package.json": `{"packageManager": "pnpm@9.1.0", "engines": {"node": "^20.11"}}`})
	r, err := discover.Scan(context.Background(), repo, discover.Options{})
	if err != nil {
		log.Fatal(err)
	}
	text, _, err := r.Export(discover.FormatMise)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", text)
	// Output:
	// [tools]
	// node = "20"
	// pnpm = "9.1.0"
}
