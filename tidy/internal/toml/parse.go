package toml

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// reader builds nodes from the parser's expressions. The parser reports neither
// brackets nor blank lines, so the reader follows it through the source.
type reader struct {
	src     []byte
	at      int // the offset of the first byte that is not yet read
	line    int // of at, from 0
	defined definitions
}

// sequence is the lines of a document, or the items between two brackets.
type sequence struct {
	nodes   []node
	endLine int // where the last node ends, or else the opening bracket stands
}

func (s *sequence) add(n node, firstLine, lastLine int) {
	n.blank = firstLine-s.endLine > 1
	if len(s.nodes) == cap(s.nodes) {
		// Nodes are large, and append would copy a long list five times over.
		s.nodes = slices.Grow(s.nodes, len(s.nodes))
	}
	s.nodes, s.endLine = append(s.nodes, n), lastLine
}

func parse(p *unstable.Parser, src []byte) ([]node, error) {
	src = slices.Clip(src)
	r := reader{src: src, defined: newDefinitions()}
	var lines sequence
	current := rootScope
	for p.Reset(src); p.NextExpression(); {
		r.gap(&lines)
		var n node
		var err error
		first := r.line
		if expr := p.Expression(); expr.Kind == unstable.KeyValue {
			n, err = r.keyValue(expr, current, 0)
		} else {
			n, current, err = r.header(expr)
		}
		if err != nil {
			return nil, err
		}
		lines.add(n, first, r.line)
	}
	if err := p.Error(); err != nil {
		return nil, syntaxError(src, err)
	}
	r.gap(&lines)
	return lines.nodes, nil
}

// syntaxError keeps the position of the parser's error, and not its words,
// which quote the input.
func syntaxError(src []byte, err error) error {
	offset := len(src)
	if pe, ok := errors.AsType[*unstable.ParserError](err); ok {
		offset -= cap(pe.Highlight)
	}
	if strings.Contains(err.Error(), "are nested more than") {
		return tooDeep(src, offset)
	}
	return errorAt(src, offset, "not valid TOML")
}

// gap reads the blanks, commas and comments before the next token into s.
func (r *reader) gap(s *sequence) {
	tokenLine := r.line
	for ; r.at < len(r.src); r.at++ {
		switch r.src[r.at] {
		case ' ', '\t':
		case '\n':
			r.line++
		case ',':
			tokenLine = r.line
		case '#':
			text, _, _ := bytes.Cut(r.src[r.at:], []byte("\n"))
			r.at += len(text) - 1
			s.addComment(canonicalComment(text), r.line, r.line == tokenLine)
		default:
			return
		}
	}
}

// addComment adds a comment, which trails if a token stands before it on its line.
func (s *sequence) addComment(text []byte, line int, trails bool) {
	if last := len(s.nodes) - 1; trails && last >= 0 && s.nodes[last].comment == nil {
		s.nodes[last].comment = text
		return
	}
	s.add(node{kind: comment, comment: text, hangs: trails && len(s.nodes) == 0}, line, line)
}

// skipPast moves past the next c.
func (r *reader) skipPast(c byte) {
	r.at += bytes.IndexByte(r.src[r.at:], c) + 1
}

// skipBlanks moves past spaces and tabs.
func (r *reader) skipBlanks() {
	r.at = len(r.src) - len(bytes.TrimLeft(r.src[r.at:], " \t"))
}

// token moves past a key or a scalar, and returns it as it is written.
func (r *reader) token(n *unstable.Node) []byte {
	r.at = int(n.Raw.Offset + n.Raw.Length)
	text := r.src[n.Raw.Offset:r.at:r.at]
	r.line += bytes.Count(text, []byte("\n"))
	return text
}

// key reads a dotted key, and returns it as printed and as decoded.
func (r *reader) key(expr *unstable.Node) (text []byte, names []string) {
	for parts := expr.Key(); parts.Next(); {
		if part := r.token(parts.Node()); text == nil {
			text = part
		} else {
			text = append(append(text, '.'), part...)
		}
		names = append(names, string(parts.Node().Data))
	}
	return text, names
}

// header reads "[a]" or "[[a]]", and returns the scope of the keys below it.
func (r *reader) header(expr *unstable.Node) (node, scope, error) {
	start := r.at
	key, names := r.key(expr)
	text, as := slices.Concat([]byte("["), key, []byte("]")), byHeader
	r.skipPast(']')
	if expr.Kind == unstable.ArrayTable {
		text, as = slices.Concat([]byte("["), text, []byte("]")), asArray
		r.skipPast(']')
	}
	below, ok := r.defined.header(names, as)
	if !ok {
		return node{}, 0, errorAt(r.src, start, definedTwice)
	}
	return node{kind: header, text: text, names: names}, below, nil
}

func (r *reader) keyValue(expr *unstable.Node, in scope, depth int) (node, error) {
	start := r.at
	key, names := r.key(expr)
	if !r.defined.value(in, names) {
		return node{}, errorAt(r.src, start, definedTwice)
	}
	r.skipPast('=')
	r.skipBlanks()
	n, err := r.value(expr.Value(), depth)
	n.key, n.names = key, names
	return n, err
}

func (r *reader) value(v *unstable.Node, depth int) (node, error) {
	if v.Kind == unstable.Array || v.Kind == unstable.InlineTable {
		return r.container(v, depth+1)
	}
	n := node{kind: scalar, text: r.token(v)}
	if !inRange(v.Kind, n.text) {
		return node{}, errorAt(r.src, int(v.Raw.Offset), "not valid TOML: no such number, date or time")
	}
	n.measure()
	return n, nil
}

// container reads an array or an inline table.
func (r *reader) container(v *unstable.Node, depth int) (node, error) {
	if depth > maxDepth {
		return node{}, tooDeep(r.src, r.at)
	}
	n := node{kind: array}
	var own scope
	if v.Kind == unstable.InlineTable {
		n.kind, own = table, r.defined.newScope()
	}
	r.at++
	count := 0
	for children := v.Children(); children.Next(); {
		count++
	}
	items := sequence{nodes: make([]node, 0, count), endLine: r.line}
	for children, first := v.Children(), true; ; first = false {
		before := r.line
		r.gap(&items)
		// Any line break opens a table, and only one after its bracket an array.
		n.open = n.open || r.line > before && (first || n.kind == table)
		if !children.Next() {
			break
		}
		var item node
		var err error
		line := r.line
		if n.kind == table {
			item, err = r.keyValue(children.Node(), own, depth)
		} else {
			item, err = r.value(children.Node(), depth)
		}
		if err != nil {
			return node{}, err
		}
		items.add(item, line, r.line)
	}
	r.at++
	n.children = items.nodes
	n.measure()
	return n, nil
}
