package expr

import (
	"strings"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// Limits of one attribute or template. They keep it quick to work out.
const (
	maxDepth    = 100
	maxOperands = 10_000
)

// parser keeps its first fault, and then acts as if the text had ended.
type parser struct {
	text     string
	rest     string
	hcl      bool
	depth    int
	operands int
	err      *tree.ParseError

	counted, lines int // how much of text has had its lines counted, and their number
}

func newParser(text string, hcl bool) *parser { return &parser{text: text, rest: text, hcl: hcl} }

func (p *parser) line() int {
	at := len(p.text) - len(p.rest)
	p.lines, p.counted = p.lines+strings.Count(p.text[p.counted:at], "\n"), at
	return p.lines + 1
}

func (p *parser) fail(message string, cause error) {
	if p.err == nil {
		p.err = &tree.ParseError{Line: p.line(), Message: message, Err: cause}
	}
	p.rest = ""
}

func (p *parser) malformed() { p.fail("not valid HCL", nil) }

// nest counts a level, until the function that it returns is called.
func (p *parser) nest() (leave func()) {
	if p.depth++; p.depth > maxDepth {
		p.fail("nested more than 100 deep", tree.ErrTooLarge)
	}
	return func() { p.depth-- }
}

func (p *parser) count() {
	if p.operands++; p.operands > maxOperands {
		p.fail("an expression of more than 10000 values", tree.ErrTooLarge)
	}
}

// skip passes over blanks and comments.
func (p *parser) skip() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\n")
		switch {
		case p.hcl && (strings.HasPrefix(p.rest, "#") || strings.HasPrefix(p.rest, "//")):
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case p.hcl && strings.HasPrefix(p.rest, "/*"):
			_, p.rest, _ = strings.Cut(p.rest[len("/*"):], "*/")
		default:
			return
		}
	}
}

func (p *parser) take(token string) (ok bool) {
	p.skip()
	p.rest, ok = strings.CutPrefix(p.rest, token)
	return ok
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.malformed()
	}
}

// until reports whether more stands before the closing token, which it takes.
func (p *parser) until(closing string) bool {
	if p.take(closing) {
		return false
	}
	if p.rest == "" {
		p.malformed()
	}
	return p.err == nil
}

// word takes a name, or the digits of a number.
func (p *parser) word() string {
	p.skip()
	after := strings.TrimLeftFunc(p.rest, func(r rune) bool {
		return r == '_' || r == '-' || r > 0x7f || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	})
	word := p.rest[:len(p.rest)-len(after)]
	if p.rest = after; word == "" {
		p.malformed()
	}
	return word
}

func (p *parser) expression() Expr {
	defer p.nest()()
	condition := p.binary(0)
	if !p.take("?") {
		return condition
	}
	yes := p.expression()
	p.expect(":")
	no := p.expression()
	return func(s Scope) *decode.Node {
		switch value, known := Truth(condition(s)); {
		case !known:
			return nil
		case value:
			return yes(s)
		}
		return no(s)
	}
}

// operators lists those with two operands, from the loosest.
var operators = [...][]string{{"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">", "+", "-", "*", "/", "%"}}

func (p *parser) binary(level int) Expr {
	if level == len(operators) {
		return p.operand()
	}
	e := p.binary(level + 1)
	for {
		operator := p.takeOne(operators[level])
		if operator == "" {
			return e
		}
		left, right := e, p.binary(level+1)
		e = func(s Scope) *decode.Node { return binary(operator, left(s), right(s)) }
	}
}

func (p *parser) takeOne(tokens []string) string {
	for _, token := range tokens {
		if p.take(token) {
			return token
		}
	}
	return ""
}

// operand reads a term, with the keys and indexes that follow it.
func (p *parser) operand() Expr {
	for e := p.term(); ; p.count() {
		var key Expr
		switch {
		case p.takeOne([]string{".*", "[*]", "..."}) != "":
			key = Constant(nil)
		case p.take("."):
			key = Constant(String(p.word()))
		case p.take("["):
			key = p.expression()
			p.expect("]")
		default:
			return e
		}
		holder := e
		e = func(s Scope) *decode.Node { return member(holder(s), key(s)) }
	}
}

func (p *parser) term() Expr {
	defer p.nest()()
	switch p.count(); {
	case p.take("!"):
		e := p.operand()
		return func(s Scope) *decode.Node { return Not(e(s)) }
	case p.take("("):
		e := p.expression()
		p.expect(")")
		return e
	case !p.hcl && p.take("'"):
		return Constant(String(p.singleQuoted()))
	case p.hcl && p.take(`"`):
		return p.template(true)
	case p.hcl && p.take("<<"):
		return p.heredoc()
	case p.hcl && p.take("["):
		return p.list()
	case p.hcl && p.take("{"):
		return p.object()
	}
	return p.named(p.word())
}

func (p *parser) named(name string) Expr {
	switch {
	case name == "true" || name == "false":
		return Constant(Bool(name == "true"))
	case name == "null":
		return Constant(&decode.Node{})
	case strings.Trim(name, "-0123456789") == "":
		if strings.HasPrefix(p.rest, ".") {
			p.take(".")
			name += "." + p.word()
		}
		return Constant(&decode.Node{Kind: decode.Number, Text: name})
	case strings.HasPrefix(p.rest, "("):
		p.take("(")
		args := p.items(")")
		return func(s Scope) *decode.Node { return s.Call(name, evalEach(args, s)) }
	}
	return func(s Scope) *decode.Node { return s.Lookup(name) }
}

func (p *parser) items(closing string) []Expr {
	var items []Expr
	for p.until(closing) {
		items = append(items, p.expression())
		p.take(",")
	}
	return items
}

func evalEach(list []Expr, s Scope) []*decode.Node {
	values := make([]*decode.Node, len(list))
	for i, e := range list {
		values[i] = e(s)
	}
	return values
}
