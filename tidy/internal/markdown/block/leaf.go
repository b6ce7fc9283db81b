package block

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A leafParser notes which lines one of goldmark's own parsers takes.
type leafParser struct {
	parser.BlockParser
	p    *Parser
	kind Kind
}

func (l *leafParser) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, column := l.p.position(r)
	node, state := l.BlockParser.Open(parent, r, pc)
	if node == nil {
		return nil, state
	}
	b := l.p.addLeaf(l.p.blockOf(parent), l.kind, line, column)
	switch node := node.(type) {
	case *ast.Heading:
		b.Number = node.Level
		node.Lines().Clear() // or the engine would read them as inline text
	case *ast.FencedCodeBlock:
		b.Unclosed = true
	case *ast.HTMLBlock:
		b.Unclosed = awaitsCloser(node.HTMLBlockType, l.p.doc.Line(line).Text)
	}
	return node, state
}

func (l *leafParser) Continue(node ast.Node, r text.Reader, pc parser.Context) parser.State {
	line, column := l.p.position(r)
	blank := util.IsBlank(rest(r))
	state := l.BlockParser.Continue(node, r, pc)
	if l.kind != HTML {
		node.Lines().SetSliced(0, 0) // We never read them, so spare their growth.
	}
	if state&parser.Continue == 0 {
		if _, after := l.p.position(r); after == column {
			return state
		}
		l.p.leaf.Unclosed = false
	}
	l.p.doc.lines[line].column = column
	if !blank || l.kind != Code {
		l.p.leaf.Last = line
	}
	return state
}

func (*leafParser) Close(ast.Node, text.Reader, parser.Context) {}

// htmlClosers holds what ends each type of HTML block that no blank line ends.
var htmlClosers = map[ast.HTMLBlockType][]string{
	ast.HTMLBlockType1: {"</pre>", "</script>", "</style>", "</textarea>"},
	ast.HTMLBlockType2: {"-->"},
	ast.HTMLBlockType3: {"?>"},
	ast.HTMLBlockType4: {">"},
	ast.HTMLBlockType5: {"]]>"},
}

// awaitsCloser reports whether an HTML block runs on past its first line until
// a closer comes.
func awaitsCloser(t ast.HTMLBlockType, first []byte) bool {
	for _, closer := range htmlClosers[t] {
		if bytes.Contains(bytes.ToLower(first), []byte(closer)) {
			return false
		}
	}
	return len(htmlClosers[t]) > 0
}

func (p *Parser) addLeaf(parent *Block, kind Kind, line, column int) *Block {
	p.doc.lines[line].column = column
	p.leaf = p.add(parent, kind, line)
	return p.leaf
}
