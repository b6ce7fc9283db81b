package toml

const (
	indentWidth = 2
	lineWidth   = 80
)

// printer writes nodes in canonical form.
type printer struct {
	out   []byte
	depth int // of indentation
}

// place is where a value is printed.
type place struct {
	before  int  // the columns that are taken on its line
	after   int  // the columns of what follows it there
	nested  bool // it is an element of an array
	oneLine bool // it lies in an inline table, or an array, that is joined
}

func (p *printer) write(text string) { p.out = append(p.out, text...) }

// newLine starts an indented line, after an empty one if blank is set.
func (p *printer) newLine(blank bool) {
	if len(p.out) > maxSize {
		return // the output is refused, and indents could multiply its size
	}
	if blank {
		p.write("\n")
	}
	p.write("\n")
	for range p.depth * indentWidth {
		p.write(" ")
	}
}

// trail writes a comment, if there is one, at the end of the line.
func (p *printer) trail(text []byte) {
	if text != nil {
		p.out = append(append(p.out, ' '), text...)
	}
}

func (p *printer) document(lines []node) {
	for i := range lines {
		n := &lines[i]
		if i > 0 {
			p.newLine(n.blank && (lines[i-1].kind != header || n.kind == header))
		}
		p.line(n, "")
	}
	if len(lines) > 0 {
		p.write("\n")
	}
}

// line writes a node that starts a line, and end after its value.
func (p *printer) line(n *node, end string) {
	if n.kind == comment {
		p.out = append(p.out, n.comment...)
		return
	}
	p.item(n, place{
		before: p.depth*indentWidth + keyWidth(n.key),
		after:  len(end) + commentWidth(n.comment),
		nested: n.key == nil,
	})
	p.write(end)
	p.trail(n.comment)
}

// item writes a header, or a value with its key if it has one.
func (p *printer) item(n *node, at place) {
	if n.key != nil {
		p.out = append(p.out, n.key...)
		p.write(" = ")
	}
	switch {
	case n.kind == table && n.open:
		p.opened(n, "{", "}")
	case n.kind == table && len(n.children) == 0:
		p.write("{}")
	case n.kind == table:
		p.joined(n, "{ ", " }")
	case n.kind != array:
		p.out = append(p.out, n.text...)
	case at.oneLine && n.innerComment():
		p.squeezed(n)
	case !at.oneLine && opens(n, at):
		p.opened(n, "[", "]")
	default:
		p.joined(n, "[", "]")
	}
}

// opens reports whether an array takes one line for each element.
func opens(n *node, at place) bool {
	if n.open || n.innerComment() {
		return true
	}
	values, _ := n.values()
	for i := range values {
		if values[i].multiline {
			return true
		}
	}
	end := len("]") + at.after // what follows the last element on its line
	if closing := n.closingComments(); len(closing) > 0 {
		end, at.after = commentWidth(closing[0].comment), 0
	}
	switch {
	case len(values) == 0 || at.before+n.width+at.after <= lineWidth:
		return false
	case at.nested && len(values) == 1:
		// It opens only to let its element open.
		return values[0].kind == array && opens(&values[0], place{before: at.before + len("["), after: end, nested: true})
	}
	return true
}

// opened writes an array or table with one item a line.
func (p *printer) opened(n *node, left, right string) {
	values, _ := n.values()
	p.write(left)
	p.depth++
	atBracket := len(values) > 0 // no blank line follows the bracket, if a value does
	for i := range n.children {
		child := &n.children[i]
		if child.hangs {
			p.trail(child.comment)
			continue
		}
		p.newLine(child.blank && !atBracket)
		p.line(child, ",")
		atBracket = false
	}
	p.depth--
	p.newLine(false)
	p.write(right)
}

// joined writes an array or table on one line. Comments after the last element
// of an array move the closing bracket to a line of its own.
func (p *printer) joined(n *node, left, right string) {
	values, _ := n.values()
	p.write(left)
	for i := range values {
		if i > 0 {
			p.write(", ")
		}
		p.item(&values[i], place{oneLine: true})
	}
	if closing := n.closingComments(); len(closing) > 0 {
		p.trail(closing[0].comment)
		p.depth++
		for _, c := range closing[1:] {
			p.newLine(false)
			p.line(&c, "")
		}
		p.depth--
		p.newLine(false)
	}
	p.write(right)
}

// squeezed writes an array that has comments among its elements, and lies in an
// inline table: as if it were open, but only a comment ends a line.
func (p *printer) squeezed(n *node) {
	p.write("[")
	p.depth++
	ended := false // by a comment
	for i := range n.children {
		child := &n.children[i]
		if ended {
			p.newLine(false)
		}
		if child.kind != comment {
			p.item(child, place{oneLine: true})
			p.write(",")
		}
		if child.kind == comment && ended {
			p.line(child, "")
		} else {
			p.trail(child.comment)
		}
		ended = child.comment != nil
	}
	p.depth--
	if ended {
		p.newLine(false)
	}
	p.write("]")
}
