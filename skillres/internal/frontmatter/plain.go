package frontmatter

import (
	"strings"

	"github.com/treewise/treewise/tree/decode"
)

// Bounds of the plain subset, far inside those of the YAML reader.
const (
	maxPlainLines = 500
	maxPlainSize  = 16 << 10
	maxPlainDepth = 8
)

// readPlain reads the subset of YAML that most frontmatter keeps to, many times
// faster than the YAML library does: nested maps, lists of scalars, scalars on
// one line, and evenly indented blocks. It gives up on all else, valid or not.
// FuzzPlain holds it equal to readYAML. Only keys have a line.
func readPlain(text string) ([]decode.Field, bool) {
	if len(text) > maxPlainSize || strings.Count(text, "\n") > maxPlainLines || strings.ContainsFunc(text, isSpecial) {
		return nil, false
	}
	r := plainReader{rest: text}
	r.advance()
	return r.mapping(0, 0)
}

// isSpecial reports whether YAML may take r for something other than text.
func isSpecial(r rune) bool {
	return r < ' ' && r != '\n' || r >= 0x7f && (r <= 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff)
}

// plainReader stands on one line that is not empty.
type plainReader struct {
	rest   string
	text   string // the line, less its indent
	indent int    // -1 at the end
	number int
	gap    int // empty lines just above it
}

func (r *plainReader) advance() {
	for r.gap = 0; r.rest != ""; r.gap++ {
		var line string
		line, r.rest, _ = strings.Cut(r.rest, "\n")
		if r.number++; line != "" {
			r.text = strings.TrimLeft(line, " ")
			r.indent = len(line) - len(r.text)
			return
		}
	}
	r.text, r.indent = "", -1
}

func (r *plainReader) mapping(indent, depth int) ([]decode.Field, bool) {
	fields := make([]decode.Field, 0, 4)
	for r.indent == indent {
		key, rest, ok := strings.Cut(r.text, ":")
		if !ok || !isPlainKey(key) || rest != "" && rest[0] != ' ' || depth > maxPlainDepth {
			return nil, false
		}
		f := decode.Field{Key: key, Line: r.number}
		r.advance()
		if f.Value = r.value(strings.Trim(rest, " "), indent, depth); f.Value == nil {
			return nil, false
		}
		fields = append(fields, f)
	}
	return fields, r.indent < indent
}

// value reads what follows a key at indent, whose line ended in text.
// Like the functions below it, it returns nil to give up.
func (r *plainReader) value(text string, indent, depth int) *decode.Node {
	switch {
	case isBlockHeader(text):
		return r.block(text, indent)
	case strings.HasPrefix(text, "["):
		return flowList(text)
	case text != "":
		return scalar(text)
	case r.indent >= indent && isItem(r.text):
		return r.list()
	case r.indent > indent:
		if fields, ok := r.mapping(r.indent, depth+1); ok {
			return &decode.Node{Kind: decode.Map, Fields: fields}
		}
		return nil
	}
	return &decode.Node{}
}

func (r *plainReader) list() *decode.Node {
	n := &decode.Node{Kind: decode.List}
	for indent := r.indent; r.indent == indent && isItem(r.text); r.advance() {
		item := scalar(strings.Trim(r.text[len("- "):], " "))
		if item == nil {
			return nil
		}
		n.Items = append(n.Items, item)
	}
	return n
}

func (r *plainReader) block(header string, above int) *decode.Node {
	if r.indent <= above || r.gap > 0 {
		return nil
	}
	var b strings.Builder
	for indent := r.indent; r.indent == indent; r.advance() {
		switch {
		case r.text == "" || strings.HasSuffix(r.text, " "):
			return nil
		case b.Len() == 0:
		case header[0] == '|':
			b.WriteString(strings.Repeat("\n", r.gap+1))
		case r.gap > 0:
			b.WriteString(strings.Repeat("\n", r.gap))
		default:
			b.WriteByte(' ')
		}
		b.WriteString(r.text)
	}
	if !strings.HasSuffix(header, "-") {
		b.WriteByte('\n')
	}
	return &decode.Node{Kind: decode.String, Text: b.String()}
}

func flowList(text string) *decode.Node {
	inner, ok := strings.CutSuffix(text[1:], "]")
	if !ok || strings.ContainsAny(inner, "[]{}:#") {
		return nil
	}
	n := &decode.Node{Kind: decode.List}
	if inner == "" {
		return n
	}
	for part := range strings.SplitSeq(inner, ",") {
		item := scalar(strings.Trim(part, " "))
		if item == nil {
			return nil
		}
		n.Items = append(n.Items, item)
	}
	return n
}

func scalar(text string) *decode.Node {
	kind := decode.String
	switch inner := unquote(text); {
	case text == "":
		return nil
	case inner != text:
		if strings.Contains(inner, text[:1]) || strings.Contains(inner, `\`) {
			return nil
		}
		text = inner
	case strings.Contains(text, ": ") || strings.Contains(text, " #") || strings.HasSuffix(text, ":") || strings.Contains(text, "<<"):
		return nil
	case text == "true" || text == "false":
		kind = decode.Bool
	case isDigits(text[:1]):
		return numeric(text)
	case !isLetter(text[0]) && text[0] < 0x80 || isKeyword(text):
		return nil
	}
	return &decode.Node{Kind: kind, Text: text}
}

// numeric reads a plain scalar that starts with a digit.
func numeric(text string) *decode.Node {
	whole, fraction, dotted := strings.Cut(text, ".")
	switch {
	case strings.Contains(fraction, ".") || strings.Contains(text, " "):
		return &decode.Node{Kind: decode.String, Text: text}
	case len(text) < 16 && isDigits(whole) && (dotted && isDigits(fraction) || !dotted && text[0] != '0'):
		return &decode.Node{Kind: decode.Number, Text: text}
	}
	return nil
}

func isPlainKey(key string) bool {
	for i := range len(key) {
		if c := key[i]; !isLetter(c) && (i == 0 || c != '-' && c != '_' && !isDigits(key[i:i+1])) {
			return false
		}
	}
	return key != "" && !isKeyword(key)
}

func isKeyword(text string) bool {
	return len(text) <= len("false") &&
		(strings.EqualFold(text, "null") || strings.EqualFold(text, "true") || strings.EqualFold(text, "false"))
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
