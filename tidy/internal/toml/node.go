package toml

import (
	"bytes"
	"unicode"

	"github.com/treewise/treewise/tidy/internal/width"
)

type kind uint8

const (
	comment kind = iota // on a line of its own
	header
	scalar
	array
	table // an inline one
)

// node is one line of a document, or one item of an array or inline table.
type node struct {
	key      []byte   // as printed; nil for a comment, a header, and in an array
	names    []string // the decoded parts of the key or header
	text     []byte   // a header or scalar, as printed
	comment  []byte   // a comment's own text, or the one that trails a value or header
	children []node   // values and comments; a comment after "[" or "{" is the first

	kind  kind
	blank bool // a blank line stands before it
	hangs bool // a comment that is on the line of the opening bracket
	open  bool // the source asks for one item a line

	// These sum up a value with all that it holds; see measure.
	multiline bool // it takes several lines, unless an inline table joins it
	commented bool // a comment breaks it, even in an inline table
	width     int  // when joined, as far as the first comment
}

// values returns the children of n up to its last value, and the comments that
// follow that one on lines of their own.
func (n *node) values() (values, closing []node) {
	end := len(n.children)
	for end > 0 && n.children[end-1].kind == comment {
		end--
	}
	return n.children[:end], n.children[end:]
}

// closingComments returns every comment between the last value of n and its
// closing bracket.
func (n *node) closingComments() []node {
	values, closing := n.values()
	if len(values) == 0 || values[len(values)-1].comment == nil {
		return closing
	}
	return append([]node{{comment: values[len(values)-1].comment}}, closing...)
}

// innerComment reports whether a comment stands before the last value of n, or
// inside one of its values.
func (n *node) innerComment() bool {
	values, _ := n.values()
	for i := range values {
		if v := &values[i]; v.commented || v.comment != nil && i < len(values)-1 {
			return true
		}
	}
	return false
}

// measure sums up a value whose children are measured.
func (n *node) measure() {
	if n.kind == scalar {
		n.width, n.multiline = columns(n.text), bytes.IndexByte(n.text, '\n') >= 0
		return
	}
	n.open = n.open && len(n.children) > 0
	values, _ := n.values()
	closing := n.closingComments()
	n.commented = (len(closing) > 0 || n.innerComment()) && (n.kind == array || !n.open)
	n.multiline = n.open || n.commented

	n.width = len("[]") + max(len(values)-1, 0)*len(", ")
	if n.kind == table && len(values) > 0 {
		n.width += len("  ")
	}
	for i := range values {
		v := &values[i]
		n.width += keyWidth(v.key) + v.width
		n.multiline = n.multiline || n.kind == array && v.multiline || n.kind == table && v.breaksTable()
	}
	if len(closing) > 0 {
		n.width += commentWidth(closing[0].comment) - len("]")
	}
}

// breaksTable reports whether n takes several lines even in an inline table.
func (n *node) breaksTable() bool {
	if n.kind != array || n.commented || !n.multiline {
		return n.multiline
	}
	for i := range n.children {
		if n.children[i].breaksTable() {
			return true
		}
	}
	return false
}

// columns returns the width of text, in which a tab is as wide as an indent.
func columns(text []byte) int {
	return width.Of(text) + indentWidth*bytes.Count(text, []byte("\t"))
}

func keyWidth(key []byte) int {
	if key == nil {
		return 0
	}
	return columns(key) + len(" = ")
}

func commentWidth(text []byte) int {
	if text == nil {
		return 0
	}
	return len(" ") + columns(text)
}

// canonicalComment returns a comment without trailing blanks, and with a space
// after its opening "#!" or run of "#".
func canonicalComment(text []byte) []byte {
	text = bytes.TrimRightFunc(text, unicode.IsSpace)
	rest := bytes.TrimLeft(text, "#")
	if bytes.HasPrefix(text, []byte("#!")) {
		rest = text[len("#!"):]
	}
	if len(rest) == 0 || rest[0] == ' ' || rest[0] == '\t' || isDirective(text) {
		return text
	}
	return bytes.Join([][]byte{text[:len(text)-len(rest)], rest}, []byte(" "))
}

// isDirective reports whether a comment is one such as "#:schema", which
// editors read only as it is.
func isDirective(text []byte) bool {
	rest, ok := bytes.CutPrefix(text, []byte("#:"))
	return ok && len(rest) > 0 && ('a' <= rest[0] && rest[0] <= 'z' || 'A' <= rest[0] && rest[0] <= 'Z')
}
