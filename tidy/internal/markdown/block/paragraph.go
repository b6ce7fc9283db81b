package block

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/treewise/treewise/tidy/internal/markdown/inline"
)

// A paragraphParser takes the lines that no other block wants: they are prose,
// or rows of the table above.
type paragraphParser struct{ *plugin }

func (*paragraphParser) Trigger() []byte             { return nil }
func (*paragraphParser) CanInterruptParagraph() bool { return false }

func (p *paragraphParser) Open(node ast.Node, r text.Reader, _ parser.Context) (ast.Node, parser.State) {
	if util.IsBlank(rest(r)) {
		return nil, parser.NoChildren
	}
	parent := p.blockOf(node)
	line, column := p.position(r)
	if last := parent.LastChild; last != nil && last.Kind == Table && last.Last == line-1 {
		p.extendLeaf(r)
		return placeholder(), parser.NoChildren
	}
	p.addLeaf(parent, Paragraph, line, column)
	return p.paragraphs.get(), parser.NoChildren
}

func (p *paragraphParser) Continue(node ast.Node, r text.Reader, _ parser.Context) parser.State {
	if !ast.IsParagraph(node) || util.IsBlank(rest(r)) {
		return parser.Close
	}
	p.extendLeaf(r)
	line, parent := p.leaf.Last, p.leaf.Parent
	p.doc.lines[line].lazy = parent.Kind != Root && (p.matchedAt != line || p.matched != parent)
	return parser.Continue | parser.NoChildren
}

// openParagraph returns the paragraph in parent that the present line would
// continue, or nil.
func (p *plugin) openParagraph(parent *Block, pc parser.Context) *Block {
	if ast.IsParagraph(pc.LastOpenedBlock().Node) && p.leaf.Parent == parent {
		return p.leaf
	}
	return nil
}

// An underlineParser takes a line that turns the paragraph above it, or its
// end, into another block.
type underlineParser struct {
	*plugin
	trigger string
	convert func(paragraph *Block, underline []byte) bool
}

func (u *underlineParser) Trigger() []byte { return []byte(u.trigger) }

func (*underlineParser) Continue(ast.Node, text.Reader, parser.Context) parser.State {
	return parser.Close
}

func (u *underlineParser) Open(parent ast.Node, r text.Reader, pc parser.Context) (ast.Node, parser.State) {
	paragraph := u.openParagraph(u.blockOf(parent), pc)
	if paragraph == nil || !u.convert(paragraph, bytes.Trim(rest(r), " ")) {
		return nil, parser.NoChildren
	}
	u.extendLeaf(r)
	return placeholder(), parser.NoChildren
}

func (p *plugin) setextHeading(b *Block, underline []byte) bool {
	if bytes.Count(underline, underline[:1]) < len(underline) {
		return false
	}
	if p.splitDefinitions(b); b.Kind == Definition {
		b.Kind = Paragraph // It stays open, and is split again when it ends.
		return false
	}
	if b.Kind, b.Number = Heading, 1; underline[0] == '-' {
		b.Number = 2
	}
	return true
}

// splitDefinitions makes a block of each definition that starts the paragraph
// b. If nothing else is left, b becomes the last of them.
func (p *plugin) splitDefinitions(b *Block) {
	if first := p.doc.Line(b.First).Trimmed(); len(first) == 0 || first[0] != '[' {
		return
	}
	for text := p.doc.Text(b); ; {
		definition, size := inline.ParseDefinition(text)
		if size == 0 {
			return
		}
		p.doc.Labels.Add(definition.Label)
		if size == len(text) {
			b.Kind = Definition
			return
		}
		before := p.insert(b.Parent, b.Prev, Definition, b.First)
		before.Last += bytes.Count(text[:size], []byte("\n"))
		b.First, text = before.Last+1, text[size+1:]
	}
}
