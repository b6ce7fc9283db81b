package kube_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/treewise/treewise/detect/kube"
)

func ExampleIndex() {
	index, err := kube.Index(context.Background(), []string{"cluster-a", "cluster-b"}, kube.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(index); err != nil {
		log.Fatal(err)
	}
}

func ExampleParse() {
	saved := `{"apiVersion": "v1", "kind": "List", "items": [{
		"apiVersion": "hanzo.ai/v1", "kind": "App",
		"metadata": {"namespace": "hanzo", "name": "world"},
		"spec": {"image": "ghcr.io/hanzoai/world:v2"}
	}]}`
	index, err := kube.Parse("cluster-a", []byte(saved), kube.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(index[0], "runs", index[0].ImageRepo)
	// Output: App hanzo/world on cluster-a runs ghcr.io/hanzoai/world
}
