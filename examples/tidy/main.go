// Tidy writes index.md, a table of the Markdown pages below a folder.
//
// It shows how a generator emits canonical text: it prints its table with no
// thought for layout, and tidy.Write does the rest. So a later "treewise tidy"
// leaves the page alone, and a second run writes nothing.
//
//	go run ./examples/tidy DIR
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net/url"
	"os"
	"strings"

	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
)

const indexFile = "index.md"

// heading marks the page as ours, so that no page of an author's is replaced.
const heading = "<!-- Generated. Do not edit. -->\n\n# Index\n"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: tidy DIR")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir string) error {
	disk, err := tree.OpenDisk(dir)
	if err != nil {
		return err
	}
	defer disk.Close()
	v := tree.NewView(ctx, disk)

	before, err := v.ReadFile(indexFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !strings.HasPrefix(string(before), heading):
		return errors.New(indexFile + " was not generated; move it away first")
	}
	page, err := index(v)
	if err != nil {
		return err
	}
	warnings, err := tidy.Write(ctx, disk, indexFile, before, page)
	for _, w := range warnings {
		log.Print(w)
	}
	return err
}

// index returns the page, in no particular layout.
func index(v *tree.View) ([]byte, error) {
	page := []byte(heading + "|page|words|\n|-|-:|\n")
	asText := strings.NewReplacer(`\`, `\\`, "|", `\|`, "[", `\[`, "]", `\]`, "<", `\<`, "*", `\*`, "_", `\_`, "`", "\\`", "\n", " ")
	for folder, err := range v.Walk(".", tree.WalkOptions{}) {
		if err != nil {
			return nil, err
		}
		for _, e := range folder.Entries {
			name := tree.Join(folder.Path, e.Name)
			if !e.Type.IsRegular() || !strings.HasSuffix(name, ".md") || name == indexFile {
				continue
			}
			text, err := v.ReadFile(name)
			if err != nil {
				return nil, err
			}
			page = fmt.Appendf(page, "|[%s](%s)|%d|\n", asText.Replace(name), &url.URL{Path: name}, len(strings.Fields(string(text))))
		}
	}
	return page, nil
}
