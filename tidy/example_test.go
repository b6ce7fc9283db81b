package tidy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
)

func Example() {
	ctx := context.Background()
	repo := tree.Memory(map[string]string{ // or tree.OpenDisk
		"discern.toml":  "[map]\ndir='docs'\n",
		"docs/intro.md": "Intro\n=====\n",
		"docs/usage.md": "# Usage\n",
	})
	plan, err := tidy.Scan(ctx, repo, tidy.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := tidy.Apply(ctx, repo, plan)
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Steps {
		fmt.Println(step.Label, step.Outcome)
	}
	// Output:
	// docs/intro.md ok
	// discern.toml ok
}

func ExampleScan_diff() {
	repo := tree.Memory(map[string]string{"discern/TODO.md": "* [X] ship\n"})
	plan, err := tidy.Scan(context.Background(), repo, tidy.Options{Diff: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(plan.Plan.Steps[0].Diff)
	// Output:
	// --- a/discern/TODO.md
	// +++ b/discern/TODO.md
	// @@ -1,1 +1,1 @@
	// -* [X] ship
	// +- [x] ship
}

// A broken file is a verdict on the repository. A failed read is not, and is
// worth another try.
func ExampleScan_brokenFile() {
	repo := tree.Memory(map[string]string{"discern.toml": "[map]\ndir = docs\n"})
	plan, err := tidy.Scan(context.Background(), repo, tidy.Options{})
	if err != nil && !tree.IsBadFile(err) {
		log.Fatal(err)
	}
	fmt.Println(plan.Error)
	for _, d := range plan.Diagnostics {
		fmt.Println(d)
	}
	// Output:
	// invalid_toml
	// discern.toml:2: not valid TOML
}

func ExampleMarkdown() {
	out, _, err := tidy.Markdown([]byte("Title\n=====\nOne *line*,\nof any length.\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", out)
	// Output:
	// # Title
	//
	// One _line_, of any length.
}

func ExampleTOML() {
	out, err := tidy.TOML([]byte("[ jobs ]\n\n  test=[ 'go test','go vet', ]  #both\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", out)
	// Output:
	// [jobs]
	// test = ['go test', 'go vet'] # both
}

// A generator writes its page, and leaves nothing for the next run of tidy.
func ExampleWrite() {
	ctx := context.Background()
	repo := tree.Memory(nil)
	page := []byte("|flag|default|\n|-|-|\n|`--depth`|2|\n")
	if _, err := tidy.Write(ctx, repo, "discern/map/flags.md", nil, page); err != nil {
		log.Fatal(err)
	}
	written, err := tree.NewView(ctx, repo).ReadFile("discern/map/flags.md")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", written)
	// Output:
	// | flag      | default |
	// | --------- | ------- |
	// | `--depth` | 2       |
}

func ExamplePlanInit() {
	opts := tidy.InitOptions{Map: "docs", Formatter: "gofmt -w .", Diff: true}
	plan, err := tidy.PlanInit(context.Background(), tree.Memory(nil), opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(plan.Plan.Steps[0].Diff)
	// Output:
	// --- /dev/null
	// +++ b/discern.toml
	// @@ -0,0 +1,5 @@
	// +[map]
	// +dir = "docs"
	// +
	// +[jobs]
	// +format = ["gofmt -w .", "treewise tidy"]
}

func ExampleDoctor() {
	repo := tree.Memory(map[string]string{"discern.toml": "[jobs]\nformat = \"gofmt -w .\"\n"})
	check, err := tidy.Doctor(context.Background(), repo)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s at line %d: %s\n", check.Status, check.Line, check.Detail)
	// Output:
	// fail at line 2: the format job does not invoke tidy, and [meta].bootstrapped is not yet true
}
