package detect_test

import (
	"context"
	"fmt"
	"log"

	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/tree"
)

func ExampleScan() {
	repo := tree.Memory(map[string]string{
		"pnpm-lock.yaml":   "",
		"web/package.json": "{}",
		"web/Dockerfile":   "FROM node:24\nCOPY pnpm-lock.yaml web/package.json ./\n",
		"api/Dockerfile":   "FROM scratch\nCOPY bin/api /\n",
		"test/Dockerfile":  "FROM postgres:18\n",
	})
	r, err := detect.Scan(context.Background(), repo, detect.Options{Org: "acme", Repo: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range r.Config.Builds {
		fmt.Println(b.Image, "in", b.Context, "needs", b.Needs)
	}
	for _, s := range r.Skipped {
		fmt.Printf("%s: %s\n", s.Path, s.Because)
	}
	// Output:
	// ghcr.io/acme/shop-api in api needs [bin/api]
	// ghcr.io/acme/shop-web in . needs []
	// test/Dockerfile: test/ is a development folder
}

func ExampleScan_since() {
	files := map[string]string{"api/Dockerfile": "FROM scratch\nCOPY . /\n", "web/Dockerfile": "FROM scratch\nCOPY . /\n"}
	before := tree.Memory(files)
	files["web/about.html"] = "<h1>About</h1>"

	r, err := detect.Scan(context.Background(), tree.Memory(files), detect.Options{Org: "acme", Repo: "shop", Since: before})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Config.Builds[0].Name, "and not", r.Unchanged)
	// Output: shop-web and not [shop-api]
}

func ExampleWithCluster() {
	repo := tree.Memory(map[string]string{"Dockerfile": "FROM scratch\n"})
	r, err := detect.Scan(context.Background(), repo, detect.Options{Org: "hanzoai", Repo: "world"})
	if err != nil {
		log.Fatal(err)
	}
	r = detect.WithCluster(r, detect.ClusterIndex{
		{Cluster: "a", Namespace: "hanzo-devnet", Kind: detect.KindApp, Name: "world", ImageRepo: "ghcr.io/hanzoai/world"},
		{Cluster: "b", Namespace: "hanzo", Kind: detect.KindApp, Name: "world", ImageRepo: "ghcr.io/hanzoai/world"},
	}, detect.DefaultPolicy())
	fmt.Printf("%+v\n", r.Config.Deploy.Target)
	// Output: {Cluster:b Namespace:hanzo Operator:hanzo-operator CRD:App Name:world}
}

func ExampleMerge() {
	repo := tree.Memory(map[string]string{"Dockerfile": "FROM scratch\n"})
	r, err := detect.Scan(context.Background(), repo, detect.Options{Org: "acme", Repo: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	declared, err := detect.ParseConfig("hanzo.yml", []byte("e2e:\n  spec: tests/cart.spec.ts\n"))
	if err != nil {
		log.Fatal(err)
	}
	text, err := detect.Merge(r, declared).Config.YAML()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(text))
	// Output:
	// images:
	//   - name: shop
	//     repo: ghcr.io/acme/shop
	// e2e:
	//   spec: tests/cart.spec.ts
}

func ExampleIrreducible() {
	repo := tree.Memory(map[string]string{
		"Dockerfile": "FROM scratch\n",
		"hanzo.yml":  "images:\n  - name: shop\n    repo: ghcr.io/acme/store\n",
	})
	r, err := detect.Scan(context.Background(), repo, detect.Options{Org: "acme", Repo: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range detect.Irreducible(r.Derived.Config, r.Declared) {
		fmt.Printf("%s:%d: %s\n", d.Path, d.Line, d)
	}
	// Output: hanzo.yml:3: builds[shop].image is declared as ghcr.io/acme/store, and derived as ghcr.io/acme/shop
}

func ExampleParseConfig() {
	_, err := detect.ParseConfig("hanzo.yml", []byte("images:\n  - name: shop\n    repo: ghcr.io/acme/shop\n    push: yes\n"))
	fmt.Println(err)
	// Output: hanzo.yml:4: images[0].push must be true or false
}
