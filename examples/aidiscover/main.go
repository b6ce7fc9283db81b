// Command aidiscover holds repositories to a list of approved MCP servers.
//
//	aidiscover APPROVED REPOSITORY...
//
// APPROVED is a file with one package URL, with no version, or one address on
// each line. Each repository is read at its HEAD, and may be bare. The command
// prints each server that is not approved, and exits 1 if there is any.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/tree/git"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: aidiscover APPROVED REPOSITORY...")
		os.Exit(2)
	}
	faults, err := run(context.Background(), os.Stdout, os.Args[1], os.Args[2:])
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "aidiscover:", err)
		os.Exit(2)
	case faults > 0:
		os.Exit(1)
	}
}

// run prints the faults of each repository, and returns their number.
func run(ctx context.Context, w io.Writer, approvedFile string, repositories []string) (faults int, err error) {
	list, err := os.ReadFile(approvedFile)
	if err != nil {
		return 0, err
	}
	approved := strings.Fields(string(list))
	for _, dir := range repositories {
		result, err := scan(ctx, dir)
		if err != nil {
			return 0, err
		}
		for _, t := range result.Tools {
			if t.Server != nil && !t.Disabled() && !slices.Contains(approved, source(t.Server)) {
				fmt.Fprintf(w, "%s: %q, line %d: %q uses %q\n", dir, t.Path, t.Line, t.Name, source(t.Server))
				faults++
			}
		}
		// A file that could not be read may hide a server.
		for _, warning := range result.Warnings {
			fmt.Fprintf(w, "%s: %q: %s\n", dir, warning.Path, warning.Code)
			faults++
		}
	}
	return faults, nil
}

func scan(ctx context.Context, dir string) (*aidiscover.Result, error) {
	head, err := git.Open(ctx, dir, "HEAD")
	if err != nil {
		return nil, err
	}
	defer head.Close()
	return aidiscover.Scan(ctx, head, aidiscover.Options{})
}

// source returns what a server is: its package, or else its command or address.
func source(s *aidiscover.Server) string {
	if s.PackageURL != "" {
		name, qualifiers, _ := strings.Cut(s.PackageURL, "?")
		name, _, _ = strings.Cut(name, "@")
		return strings.TrimSuffix(name+"?"+qualifiers, "?")
	}
	if s.Command != "" {
		return strings.Join(append([]string{s.Command}, s.Args...), " ")
	}
	address, _, _ := strings.Cut(s.URL, "?")
	return address
}
