package decode

import (
	"cmp"
	"path"
	"strings"
)

// maxExpansion bounds the text that variables add to one word,
// since each ARG could double the one before it.
const maxExpansion = 4 << 10

// Expand returns a word of an instruction as the builder reads it: without quotes
// and escapes, and with the variables that lookup knows filled in. It takes $X,
// ${X}, and the modifiers :- - :+ + :? ? # ## % %% / and //.
//
// A variable that has no value stays as "${X}", and then known is false. So it
// is when a value from lookup holds such a one, or values pass 4 KiB in all.
func (r *Recipe) Expand(word string, lookup func(name string) (value string, ok bool)) (text string, known bool) {
	x := expander{rest: word, escape: cmp.Or(r.escape, '\\'), lookup: lookup}
	text = x.until(0, 0)
	return text, !strings.Contains(text, "${")
}

type expander struct {
	rest   string
	escape byte
	lookup func(string) (string, bool) // nil leaves variables alone
	added  int
}

func (x *expander) take() byte {
	c := x.rest[0]
	x.rest = x.rest[1:]
	return c
}

// until expands up to and including the byte end, or to the end of the word.
func (x *expander) until(end byte, depth int) string {
	var (
		out   strings.Builder
		quote byte
	)
	for x.rest != "" {
		switch c := x.take(); {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
			out.WriteByte(c)
		case c == x.escape && x.rest != "":
			if next := x.rest[0]; quote == '"' && next != '"' && next != '$' && next != c {
				out.WriteByte(c)
			}
			out.WriteByte(x.take())
		case c == '$' && x.lookup != nil && depth < maxDepth:
			out.WriteString(x.variable(depth + 1))
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == end && end != 0:
			return out.String()
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// variable expands what follows a "$".
func (x *expander) variable(depth int) string {
	rest, braced := strings.CutPrefix(x.rest, "{")
	after := strings.TrimLeftFunc(rest, func(r rune) bool {
		return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	})
	name := rest[:len(rest)-len(after)]
	if name == "" {
		return "$"
	}
	x.rest = after
	var modifier, word string
	if braced {
		modifier = x.modifier()
		word = x.until('}', depth)
	}
	value, set := x.lookup(name)
	value, known := modify(value, set, modifier, word)
	if x.added += len(value); !known || x.added > maxExpansion {
		return "${" + name + "}"
	}
	return value
}

func (x *expander) modifier() string {
	for _, m := range [...]string{":-", ":+", ":?", "##", "%%", "//", "-", "+", "?", "#", "%", "/"} {
		if rest, ok := strings.CutPrefix(x.rest, m); ok {
			x.rest = rest
			return m
		}
	}
	return ""
}

// modify returns the value of ${name<modifier><word>}, and whether it has one.
func modify(value string, set bool, modifier, word string) (string, bool) {
	if strings.HasPrefix(modifier, ":") {
		modifier, set = modifier[1:], value != ""
	}
	switch modifier {
	case "":
		return value, set && word == ""
	case "?":
		return value, set
	case "-":
		if set {
			return value, true
		}
		return word, true
	case "+":
		if set {
			return word, true
		}
		return "", true
	}
	if !set || len(value) > maxPatternText || len(word) > maxPatternText || strings.Contains(value, "${") {
		return "", false
	}
	if modifier[0] != '/' {
		return trimPattern(value, modifier, word), true
	}
	old, with, _ := strings.Cut(word, "/")
	count := 1
	if modifier == "//" {
		count = -1
	}
	return strings.Replace(value, old, with, count), old != "" && !strings.ContainsAny(old, "*?")
}

// maxPatternText bounds a pattern and its subject, whose matching is cubic.
const maxPatternText = 128

// trimPattern cuts the shortest (#, %) or longest (##, %%) start (#) or end (%)
// of value that matches pattern.
func trimPattern(value, modifier, pattern string) string {
	// Here a star matches slashes too.
	hide := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	subject, pattern := hide(value), hide(pattern)
	for n := range len(value) + 1 {
		if len(modifier) == 2 {
			n = len(value) - n
		}
		cut, kept := subject[:n], value[n:]
		if modifier[0] == '%' {
			cut, kept = subject[len(value)-n:], value[:len(value)-n]
		}
		if ok, _ := path.Match(pattern, cut); ok {
			return kept
		}
	}
	return value
}
