package markdown

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/treewise/treewise/tidy/internal/markdown/block"
)

var (
	reference = goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(html.WithUnsafe()))
	lineEnds       = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	codeBlock      = regexp.MustCompile(`(?s)<pre><code.*?</code></pre>`)
	whiteSpace     = regexp.MustCompile(`[ \t\n]+`)
	emptyAttribute = regexp.MustCompile(` title=""| style="text-align:\w+"(></t[dh]>)`)
	blockEdge      = regexp.MustCompile(` ?(</?(p|li|ul|ol|blockquote|h\d|t[dhr]|br)>) ?`)
)

// render returns the HTML of stock goldmark, with white space collapsed outside code.
func render(t *testing.T, text string) string {
	text = strings.TrimSuffix(lineEnds.Replace(strings.TrimLeft(text, "\ufeff")), "\n") + "\n"
	var b bytes.Buffer
	if err := reference.Convert([]byte(text), &b); err != nil {
		t.Fatal(err)
	}
	prose := whiteSpace.ReplaceAllString(emptyAttribute.ReplaceAllString(b.String(), "$1"), " ")
	prose = blockEdge.ReplaceAllString(prose, "$1")
	return strings.TrimSpace(prose) + strings.Join(codeBlock.FindAllString(b.String(), -1), "")
}

// misreadings match text that stock goldmark reads otherwise than CommonMark
// and GitHub do, and that it therefore cannot judge.
var misreadings = regexp.MustCompile(`(?mi)` + strings.Join([]string{
	`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]`,  // control characters
	`\[\^`,                                   // footnotes, which it is not given
	`\A\x{feff}*(---|\+\+\+)`,                // nor is it given front matter
	`(https?://|www\.)\S*[*_~<\[\]\\\x60]`,   // or bare URLs, which swallow markup
	`^[ >\d.)*+-]*[ >.)*+-]\t|^\t+[ >\d*+-]`, // tabs among the markers of containers
	`^[ \t>\d.)*+-]*[.)*+-][ \t]*$`,          // items with nothing on their first line
	`</?meta|<![a-z]|</ `,                    // the starts of some HTML blocks
	`</?\w+\t|>[ \t]*\t[ \t]*$`,              // a tab after the name of a tag, or after a lone tag
	`\\\\\\$`,                                // a hard break after an escaped backslash
	`^[ \t>\d.)*+-]*[.)*+-] +\[[ \tx\n>]*\]([^ \t\n]|[ \t]*$)`, // task boxes with no space and text after them
	`^[ \t>\d.)*+-]*[ .)*+-]\[[^\]]*\]:`,                       // definitions in lists, which it counts as blank lines
	`^[ >]*  ?(~~~|\x60\x60\x60)(?s:.*)^[ >]* $`,               // short blank lines in an indented fence
	`\][(:][\s>]*<([^>\n]|\\>)*<`,                              // a "<" inside the angle brackets of a destination
	`\n[ \t>]*>[*_~]`,                                          // a delimiter that touches the mark of a quote, which it takes for text
	`~~(?s:.*)[^~]~([^~]|$)|(^|[^~])~[^~](?s:.*)~~`,            // one tilde and two, which it pairs
	`\][(:][\s>]*<[^>]*>["'(]`,                                 // a title that touches its destination
	`^([ \t>\d.)*+-]*[ >])?\|[ \t]*$`,                          // a lone bar, which it takes for a header
	`\\~`,                                                      // a tilde after an escaped one
	`\\\|[ \t]*$`,                                              // an escaped bar at the end of a row
	`\](\(|:)[\s>]*[^\s()]*(\([^\s()]*\)[^\s()]*)*\([^\s()]*(\s|\(|\z)`, // a destination that leaves a parenthesis open
	`^[ \t>]*("[^"]*"|'[^']*'|\([^)]*\))[ \t]*\S`,                       // text after what may be the title of a definition
}, "|"))

// misread reports whether rendered may be a wrong reading of text.
func misread(text, rendered string) bool {
	if misreadings.MatchString(lineEnds.Replace(text)) {
		return true
	}
	// goldmark finds tables in lazy lines and under a short header.
	doc, err := block.Parse([]byte(text))
	return err != nil || tableRows(doc.Root) != strings.Count(rendered, "<tr>")
}

func tableRows(b *block.Block) (rows int) {
	if b.Kind == block.Table {
		return b.Last - b.First
	}
	for child := range b.Children() {
		rows += tableRows(child)
	}
	return rows
}
