package markdown

import (
	"testing"

	"github.com/treewise/treewise/tidy/internal/markdown/block"
)

func TestCheckFindsDamage(t *testing.T) {
	for _, tt := range []struct{ name, before, after string }{
		{"word", "a b", "a c"},
		{"space", "a b", "ab"},
		{"emphasis", "a*b*", "a_b_"},
		{"code span", "`a `", "`a`"},
		{"hard break", "a  \nb", "a\nb"},
		{"destination", "[a](<b c>)", "[a](b c)"},
		{"title", "[a](b 'c')", "[a](b)"},
		{"bare URL", "http://a.b  \nc", "http://a.b\\\nc"},
		{"task", "- [x] a", "- [ ] a"},
		{"heading level", "# a", "## a"},
		{"first number", "2. a", "1. a"},
		{"looseness", "- a\n\n- b", "- a\n- b"},
		{"nesting", "- a\n- b", "- a\n  - b"},
		{"quote", "- > a", "- a"},
		{"split paragraph", "a b", "a\n\nb"},
		{"added block", "a", "a\n\nb"},
		{"fence character", "~~~\na\n~~~", "```\na\n```"},
		{"fence info", "``` a\n```", "```a\n```"},
		{"fence content", "```\na \n```", "```\na\n```"},
		{"closing fence", "```\na", "```\na\n```"},
		{"front matter", "---\na \n---", "---\na\n---"},
		{"comment", "<!-- a -->", "<!-- b -->"},
		{"blanks in pre", "<pre>\na \n</pre>", "<pre>\na\n</pre>"},
		{"indent in pre", "<pre>\n a\n</pre>", "<pre>\na\n</pre>"},
		{"unused definition", "> [a]: b\n> c", "> c"},
		{"unused title", "[a]: b 'c'", "[a]: b"},
		{"unused footnote", "[^a]: b", "[^c]: b"},
		{"surplus cell", "|a|\n|-|\n|b|c|", "|a|\n|-|\n|b|"},
		{"alignment", "|a|\n|:-|", "|a|\n|-:|"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if faults := faultsOf(t, tt.before, tt.before); len(faults) > 0 {
				t.Errorf("%q differs from itself", tt.before)
			}
			if faults := faultsOf(t, tt.before, tt.after); len(faults) == 0 {
				t.Errorf("%q passes for %q", tt.after, tt.before)
			}
		})
	}
}

// faultsOf checks after as if it had been printed for before, which is one block.
func faultsOf(t *testing.T, before, after string) []*block.Block {
	t.Helper()
	var docs [2]*block.Document
	for i, text := range []string{before, after} {
		var err error
		if docs[i], err = block.Parse([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	p := newPrinter(docs[0], findKept(docs[0]))
	p.out, p.starts = docs[1].Source, []int{0}
	return p.check(docs[1])
}
