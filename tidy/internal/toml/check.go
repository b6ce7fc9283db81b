package toml

import (
	"bytes"
	"encoding/binary"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
)

// sameContent reports whether two texts parse to the same headers, keys, values
// and comments, in the same order, and so decode alike. It asks the parser
// alone, and shares no code with what it checks.
func sameContent(p *unstable.Parser, a, b []byte) bool {
	p.KeepComments = true
	before, ok := contentOf(p, a)
	if !ok {
		return false
	}
	after, ok := contentOf(p, b)
	return ok && bytes.Equal(before.values, after.values) && bytes.Equal(before.comments, after.comments)
}

// content is all that a document says, without its layout.
type content struct {
	values   []byte // each node's kind, decoded data and children
	comments []byte // one a line, without white space
}

func contentOf(p *unstable.Parser, src []byte) (c content, ok bool) {
	c.values = make([]byte, 0, 2*len(src))
	for p.Reset(src); p.NextExpression(); {
		c.add(p.Expression())
	}
	return c, p.Error() == nil
}

// add adds n, the nodes that follow it, and all that they hold.
func (c *content) add(n *unstable.Node) {
	for ; n != nil; n = n.Next() {
		if n.Kind == unstable.Comment {
			for word := range bytes.FieldsFuncSeq(n.Data, unicode.IsSpace) {
				c.comments = append(c.comments, word...)
			}
			c.comments = append(c.comments, '\n')
			c.add(n.Child())
			continue
		}
		c.values = append(c.values, byte(n.Kind))
		c.values = append(binary.AppendUvarint(c.values, uint64(len(n.Data))), n.Data...)
		c.add(n.Child())
		c.values = append(c.values, byte(unstable.Invalid)) // ends the children
	}
}
