// Package toml formats TOML in the tidy convention.
//
// go-toml's parser judges the syntax and yields the keys and values. Their
// layout comes from the text between them (parse.go), and what they define is
// checked on the way (define.go). The printer (print.go) copies each key and
// value as it is spelled, and its output is parsed again and compared with the
// input (check.go).
package toml

import (
	"bytes"
	"fmt"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/treewise/treewise/tree"
)

// Limits. They are those of package decode, which reads the same files.
const (
	maxSize  = 4 << 20 // of the input, and of the output
	maxDepth = 100     // arrays and inline tables inside each other
)

// Format returns src in canonical form. The result has the same values and
// comments, and formatting it changes nothing. An error is a [tree.ParseError].
func Format(src []byte) ([]byte, error) {
	var p unstable.Parser // one for all three passes, since growing it is most of the cost of a long value
	doc, err := parseWith(&p, src)
	if err != nil {
		return nil, err
	}
	out, err := doc.Bytes()
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(out, doc.source) && !sameContent(&p, doc.source, out) {
		return nil, &tree.ParseError{Message: "formatting would change its meaning, which is a bug in tidy"}
	}
	return out, nil
}

// Document is a valid TOML document, with its comments and layout.
type Document struct {
	source []byte // with LF line ends, and no byte-order mark
	lines  []node
}

// Parse reads a TOML 1.1 document. An error is a [tree.ParseError].
func Parse(src []byte) (*Document, error) { return parseWith(new(unstable.Parser), src) }

func parseWith(p *unstable.Parser, src []byte) (*Document, error) {
	if len(src) > maxSize {
		return nil, tooLarge("TOML larger than %d MiB")
	}
	src = bytes.TrimPrefix(src, []byte("\uFEFF"))
	if bytes.IndexByte(src, '\r') >= 0 {
		src = bytes.ReplaceAll(src, []byte("\r\n"), []byte("\n"))
	}
	// The parser would take what is left of CR CR LF for a line end.
	if at := bytes.IndexByte(src, '\r'); at >= 0 {
		return nil, errorAt(src, at, "not valid TOML: a carriage return without a line feed")
	}
	lines, err := parse(p, src)
	if err != nil {
		return nil, err
	}
	return &Document{src, lines}, nil
}

// Bytes returns the document in canonical form.
func (d *Document) Bytes() ([]byte, error) {
	p := printer{out: make([]byte, 0, len(d.source)+len(d.source)/8)}
	p.document(d.lines)
	if len(p.out) > maxSize {
		return nil, tooLarge("TOML that would be larger than %d MiB once formatted")
	}
	return p.out, nil
}

func tooLarge(format string) error {
	return &tree.ParseError{Message: fmt.Sprintf(format, maxSize>>20), Err: tree.ErrTooLarge}
}

func tooDeep(src []byte, offset int) error {
	err := errorAt(src, offset, fmt.Sprintf("nested more than %d deep", maxDepth))
	err.Err = tree.ErrTooLarge
	return err
}

// errorAt returns an error at an offset of src. The column is in bytes.
func errorAt(src []byte, offset int, message string) *tree.ParseError {
	before := src[:max(0, min(offset, len(src)))]
	return &tree.ParseError{
		Line:    bytes.Count(before, []byte("\n")) + 1,
		Column:  len(before) - bytes.LastIndexByte(before, '\n'),
		Message: message,
	}
}
