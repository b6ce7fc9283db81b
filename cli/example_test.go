package cli_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/treewise/treewise/cli"
)

func ExampleRun() {
	args := []string{"treewise", "tidy", "toml", "--stdin"}
	code := cli.Run(context.Background(), args, strings.NewReader("name='shop'"), os.Stdout, os.Stderr)
	fmt.Println("exit code", code)
	// Output:
	// name = 'shop'
	// exit code 0
}
