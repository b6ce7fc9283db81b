package manifest

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

const maxXMLDepth = 100

// eachElement calls visit at the end of each element, with the names from the
// top down to it, its line, and the text after its last child.
func eachElement(data []byte, visit func(names []string, line int, text string)) error {
	source, firstLine := decode.Text(data), 1
	// The declaration may name an encoding that the text no longer has.
	if head, rest, ok := strings.Cut(source, "?>"); ok && strings.HasPrefix(strings.TrimSpace(head), "<?xml ") {
		source, firstLine = rest, lineAt(head, len(head))
	}
	d := xml.NewDecoder(strings.NewReader(source))
	d.Entity = xml.HTMLEntity // Maven takes them
	var names []string
	var text []byte
	for start := 0; ; {
		token, err := d.Token()
		line, _ := d.InputPos()
		line += firstLine - 1
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return &tree.ParseError{Line: line, Message: "not valid XML"}
		case len(names) > maxXMLDepth:
			return &tree.ParseError{Line: line, Message: "nested more than 100 levels deep", Err: tree.ErrTooLarge}
		}
		switch token := token.(type) {
		case xml.StartElement:
			names, text, start = append(names, token.Name.Local), text[:0], line
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			visit(names, start, strings.TrimSpace(string(text)))
			names, text = names[:len(names)-1], text[:0]
		}
	}
}
