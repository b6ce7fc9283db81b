package fleet_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/treewise/treewise/detect/fleet"
	"github.com/treewise/treewise/tree"
)

func ExampleSweep() {
	ctx := context.Background()
	repos, err := fleet.Load(ctx, "testdata/snapshot-hanzoai-detect.json", fleet.LoadOptions{}) // or a folder of clones
	if err != nil {
		log.Fatal(err)
	}
	result, err := fleet.Sweep(ctx, repos, fleet.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Counts.WithImages, "of", result.Counts.Repositories, "build an image")
	// Output: 2 of 3 build an image
}

func ExampleAudit() {
	shop := fleet.Repo{Org: "acme", Name: "shop", Open: func(context.Context) (tree.RepoTree, error) {
		return tree.Memory(map[string]string{
			"Dockerfile": "FROM scratch\n",
			"hanzo.yml":  "images: [{name: shop, repo: ghcr.io/acme/shop}]\ne2e: {spec: shop.spec.ts}\n",
		}), nil
	}}
	result, err := fleet.Audit(context.Background(), []fleet.Repo{shop}, fleet.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(result.Reports[0].Smallest)
	// Output:
	// e2e:
	//   spec: shop.spec.ts
}

// One machine of four writes its part of the fleet, a line at a time.
func ExampleRecords() {
	ctx := context.Background()
	repos, err := fleet.Load(ctx, "/srv/clones", fleet.LoadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	out := json.NewEncoder(os.Stdout)
	for record, err := range fleet.Records(ctx, repos, fleet.Options{Shard: fleet.Shard{Index: 1, Count: 4}}) {
		if err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(record); err != nil {
			log.Fatal(err)
		}
	}
}
