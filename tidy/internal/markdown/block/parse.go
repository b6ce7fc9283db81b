package block

import (
	"bytes"
	"fmt"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/treewise/treewise/tidy/internal/markdown/inline"
)

// MaxDepth is how deep quotes, list items and footnotes may nest. The cost of
// a line grows with its depth.
const MaxDepth = 100

// A DepthError reports the first container that passes [MaxDepth].
type DepthError struct {
	Line, Column int // counted from 1; Column is in bytes
}

func (*DepthError) Error() string {
	return fmt.Sprintf("quotes and lists nest more than %d deep", MaxDepth)
}

// A Parser parses documents, one at a time.
type Parser struct {
	engine parser.Parser

	doc       *Document
	offset    int    // the lines of front matter, which the engine does not see
	leaf      *Block // the leaf that was opened last
	matched   *Block // the deepest container whose prefix was last seen
	matchedAt int    // the line on which it was
	tooDeep   *DepthError
	spare     []Block // allocated together, and not yet used
}

// NewParser returns a parser for CommonMark with GitHub's tables and footnotes.
func NewParser() *Parser {
	p := &Parser{}
	inOrder := []parser.BlockParser{
		&underlineParser{p, "=-", p.setextHeading},
		&leafParser{parser.NewThematicBreakParser(), p, Rule},
		&containerParser{p},
		&underlineParser{p, "|:-", p.tableHead},
		&leafParser{parser.NewCodeBlockParser(), p, Code},
		&leafParser{parser.NewATXHeadingParser(), p, Heading},
		&leafParser{parser.NewFencedCodeBlockParser(), p, Fence},
		&htmlParser{Parser: p},
		&paragraphParser{p},
	}
	ranked := make([]util.PrioritizedValue, len(inOrder))
	for i, bp := range inOrder {
		ranked[i] = util.Prioritized(bp, i)
	}
	p.engine = parser.NewParser(parser.WithBlockParsers(ranked...))
	return p
}

// Parse reads src, which it does not change. An error is a [*DepthError].
func (p *Parser) Parse(src []byte) (*Document, error) {
	d := &Document{Source: normalize(src), Root: &Block{Kind: Root}, Labels: inline.Labels{}}
	d.splitLines()
	*p = Parser{engine: p.engine, doc: d, offset: d.MetadataEnd(0) + 1, matchedAt: -1}
	if p.offset > 0 {
		p.add(d.Root, FrontMatter, 0).Last = p.offset - 1
	}
	p.engine.Parse(text.NewReader(d.flat[d.lines[p.offset].flat:]))
	if p.tooDeep != nil {
		return nil, p.tooDeep
	}
	p.finish(d.Root)
	return d, nil
}

// normalize drops byte-order marks at the start, and ends every line with LF.
func normalize(src []byte) []byte {
	src = bytes.TrimLeft(src, "\ufeff")
	if bytes.IndexByte(src, '\r') >= 0 {
		src = bytes.ReplaceAll(src, []byte("\r\n"), []byte("\n"))
		src = bytes.ReplaceAll(src, []byte("\r"), []byte("\n"))
	}
	if n := len(src); n > 0 && src[n-1] != '\n' {
		src = append(src[:n:n], '\n')
	}
	return src
}

// MetadataEnd returns the closing line of the YAML or TOML that opens on line
// first in the manner of front matter, or -1.
func (d *Document) MetadataEnd(first int) int {
	if !d.OpensMetadata(first) {
		return -1
	}
	fence := d.Raw(first)[:3]
	for i := first + 2; i < d.Len(); i++ {
		line := bytes.TrimRight(d.Raw(i), blanks)
		if bytes.Equal(line, fence) || fence[0] == '-' && string(line) == "..." {
			return i
		}
	}
	return -1
}

// OpensMetadata reports whether line i is "+++", or is "---" with no blank
// line after it.
func (d *Document) OpensMetadata(i int) bool {
	if i+2 >= d.Len() {
		return false
	}
	fence := bytes.TrimRight(d.Raw(i), blanks)
	return string(fence) == "+++" || string(fence) == "---" && !util.IsBlank(d.Raw(i+1))
}

// position returns the line that r is on, and its column there.
func (p *Parser) position(r text.Reader) (line, column int) {
	line, segment := r.Position()
	line += p.offset
	return line, segment.Start + p.doc.lines[p.offset].flat - p.doc.lines[line].flat
}

// rest returns what r has left of its line, without the LF.
func rest(r text.Reader) []byte {
	line, _ := r.PeekLine()
	return line[:len(line)-1]
}

// blockOf returns the container that one of the engine's nodes stands for.
func (p *Parser) blockOf(node ast.Node) *Block {
	if c, ok := node.(*containerNode); ok {
		return c.block
	}
	return p.doc.Root
}

// add appends a block of one line to parent.
func (p *Parser) add(parent *Block, kind Kind, line int) *Block {
	return p.insert(parent, parent.LastChild, kind, line)
}

// insert puts a block of one line into parent, after prev or else first.
func (p *Parser) insert(parent, prev *Block, kind Kind, line int) *Block {
	if len(p.spare) == 0 {
		p.spare = make([]Block, min(p.doc.Len()/4+4, 128))
	}
	b := &p.spare[0]
	p.spare = p.spare[1:]
	*b = Block{Kind: kind, First: line, Last: line, Parent: parent, Prev: prev}
	if prev == nil {
		b.Next, parent.Child = parent.Child, b
	} else {
		b.Next, prev.Next = prev.Next, b
	}
	if b.Next == nil {
		parent.LastChild = b
	} else {
		b.Next.Prev = b
	}
	return b
}

// finish splits off definitions, and stretches containers over their content.
func (p *Parser) finish(b *Block) {
	if b.Kind == Paragraph {
		p.splitDefinitions(b)
	}
	for c := range b.Children() {
		p.finish(c)
		b.Last = max(b.Last, c.Last)
	}
}
