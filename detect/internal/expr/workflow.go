package expr

import (
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

// Fill returns the value of a workflow's string, with each ${{ }} in it worked out.
// A string that is one expression has that expression's value, of any kind.
func Fill(text string, s Scope) *decode.Node {
	var out strings.Builder
	for out.Len() <= maxText {
		before, rest, found := strings.Cut(text, "${{")
		if out.WriteString(before); !found {
			break
		}
		p := newParser(rest, false)
		e := p.expression()
		if p.expect("}}"); p.err != nil {
			out.WriteString(unknown.Value(""))
			break
		}
		value := e(s)
		if value == nil {
			value = String(unknown.Value(strings.Trim(rest[:len(rest)-len(p.rest)], " }")))
		}
		if text = p.rest; out.Len() == 0 && strings.TrimSpace(text) == "" {
			return value
		}
		out.WriteString(Text(value))
	}
	return String(out.String())
}

// singleQuoted reads a string after its first quote. Two quotes stand for one.
func (p *parser) singleQuoted() string {
	var out strings.Builder
	for {
		text, rest, closed := strings.Cut(p.rest, "'")
		if !closed {
			p.malformed()
			return ""
		}
		out.WriteString(text)
		if p.rest, closed = strings.CutPrefix(rest, "'"); !closed {
			return out.String()
		}
		out.WriteByte('\'')
	}
}
