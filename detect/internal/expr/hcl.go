package expr

import (
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// maxHCLSize lies far above any real bake file.
const maxHCLSize = 1 << 20

// Block is a block of HCL, or a whole file.
type Block struct {
	Type, Label string
	Line        int
	Attributes  map[string]Expr
	Blocks      []Block
}

// HCL reads a file in HCL's own syntax. An error is a [tree.ParseError].
func HCL(data []byte) (Block, error) {
	if len(data) > maxHCLSize {
		return Block{}, &tree.ParseError{Message: "HCL larger than 1 MiB", Err: tree.ErrTooLarge}
	}
	p := newParser(decode.Text(data), true)
	file := Block{Attributes: map[string]Expr{}}
	for p.skip(); p.rest != ""; p.skip() {
		p.statement(&file)
	}
	if p.err != nil {
		return Block{}, p.err
	}
	return file, nil
}

// FromJSON returns a value of HCL's JSON syntax, in which each string is a template.
func FromJSON(n *decode.Node) Expr {
	switch n.Kind {
	case decode.String:
		p := newParser(n.Text, true)
		if e := p.template(false); p.err == nil {
			return e
		}
		return Constant(nil)
	case decode.List:
		var items []Expr
		for _, item := range n.Items {
			items = append(items, FromJSON(item))
		}
		return listOf(items)
	case decode.Map:
		var keys, values []Expr
		for _, f := range n.Fields {
			keys, values = append(keys, Constant(String(f.Key))), append(values, FromJSON(f.Value))
		}
		return objectOf(keys, values)
	}
	return Constant(n)
}

// statement adds one attribute or block to parent.
func (p *parser) statement(parent *Block) {
	defer p.nest()()
	b := Block{Line: p.line(), Type: p.word(), Attributes: map[string]Expr{}}
	if p.take("=") {
		p.operands = 0
		parent.Attributes[b.Type] = p.expression()
		return
	}
	for p.until("{") {
		if p.take(`"`) {
			b.Label, p.rest, _ = strings.Cut(p.rest, `"`)
		} else {
			b.Label = p.word()
		}
	}
	for p.until("}") {
		p.statement(&b)
	}
	parent.Blocks = append(parent.Blocks, b)
}

func (p *parser) list() Expr {
	if p.comprehension("]") {
		return Constant(nil)
	}
	return listOf(p.items("]"))
}

func listOf(items []Expr) Expr {
	return func(s Scope) *decode.Node { return &decode.Node{Kind: decode.List, Items: evalEach(items, s)} }
}

func (p *parser) object() Expr {
	if p.comprehension("}") {
		return Constant(nil)
	}
	var keys, values []Expr
	for p.until("}") {
		if strings.ContainsAny(p.rest[:1], `"(`) {
			keys = append(keys, p.term())
		} else {
			keys = append(keys, Constant(String(p.word())))
		}
		if !p.take(":") {
			p.expect("=")
		}
		values = append(values, p.expression())
		p.take(",")
	}
	return objectOf(keys, values)
}

func objectOf(keys, values []Expr) Expr {
	return func(s Scope) *decode.Node {
		object := Map()
		for i, key := range keys {
			object.Fields = append(object.Fields, decode.Field{Key: Text(key(s)), Value: values[i](s)})
		}
		return object
	}
}

// comprehension passes over a "for" expression, and reports whether there was one.
func (p *parser) comprehension(closing string) bool {
	if !p.take("for ") {
		return false
	}
	for p.until(closing) {
		if p.takeOne([]string{",", ":", "=>"}) == "" {
			p.term()
			for p.takeOne([]string{".", "?", "==", "!=", "&&", "||", "<", ">", "=", "+", "*", "/", "%"}) != "" {
				p.count()
			}
		}
	}
	return true
}

// heredoc passes over a string that follows "<<". No path is written that way.
func (p *parser) heredoc() Expr {
	for name := strings.TrimPrefix(p.word(), "-"); ; {
		line, rest, more := strings.Cut(p.rest, "\n")
		if p.rest = rest; strings.TrimSpace(line) == name {
			return Constant(nil)
		}
		if !more {
			p.malformed()
			return Constant(nil)
		}
	}
}

// template reads a string with ${ } in it: up to a quote, or else to the end.
func (p *parser) template(quoted bool) Expr {
	var (
		parts   []Expr
		literal strings.Builder
	)
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, Constant(String(literal.String())))
			literal.Reset()
		}
	}
	for closed := false; !closed; {
		size := 1
		switch rest := p.rest; {
		case rest == "" && quoted, quoted && rest[0] == '\n':
			p.malformed()
			return Constant(nil)
		case rest == "":
			closed, size = true, 0
		case quoted && rest[0] == '"':
			closed = true
		case quoted && rest[0] == '\\' && len(rest) > 1:
			literal.WriteByte(rest[1])
			size = 2
		case strings.HasPrefix(rest, "$${"), strings.HasPrefix(rest, "%%{"):
			literal.WriteString(rest[1:3])
			size = 3
		case strings.HasPrefix(rest, "%{"):
			literal.WriteString(unknown.Value(""))
			size = max(strings.IndexByte(rest, '}'), 1) + 1
		case strings.HasPrefix(rest, "${"):
			flush()
			p.rest, size = strings.TrimPrefix(rest[len("${"):], "~"), 0
			parts = append(parts, p.expression())
			p.take("~")
			p.expect("}")
		default:
			literal.WriteByte(rest[0])
		}
		p.rest = p.rest[size:]
	}
	if flush(); len(parts) == 1 {
		return parts[0]
	}
	return joined(parts)
}

func joined(parts []Expr) Expr {
	return func(s Scope) *decode.Node {
		var out strings.Builder
		for _, part := range parts {
			if out.WriteString(Text(part(s))); out.Len() > maxText {
				return nil
			}
		}
		return String(out.String())
	}
}
