package git_test

import (
	"context"
	"fmt"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/git"
)

func ExampleOpen() {
	ctx := context.Background()
	commit, err := git.Open(ctx, ".", "main")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer commit.Close()

	data, err := tree.NewView(ctx, commit).ReadFile("README.md")
	fmt.Println(commit.Commit(), len(data), err)
}

// A revision that git could take for a flag never reaches it.
func ExampleOpen_untrustedRevision() {
	_, err := git.Open(context.Background(), ".", "--output=file")
	fmt.Println(err)
	// Output: unknown revision "--output=file"
}
