package markdown_test

import (
	"fmt"

	"github.com/treewise/treewise/tidy/internal/markdown"
)

func ExampleFormat() {
	out, _, err := markdown.Format([]byte("Plan\n====\n* moor *before*\n  dusk\n* re*fit*\n"))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s", out)
	// Output:
	// # Plan
	//
	// - moor _before_ dusk
	// - re*fit*
}
