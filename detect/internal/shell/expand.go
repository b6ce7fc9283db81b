package shell

import (
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
)

// fields gathers the words that one written word stands for.
type fields struct {
	done    []string
	current strings.Builder
	started bool
}

func (f *fields) add(text string) {
	f.current.WriteString(text)
	f.started = true
}

// split adds the value of a variable that stands outside quotes.
func (f *fields) split(text string) {
	for _, r := range text {
		if r == ' ' || r == '\t' || r == '\n' {
			f.end()
		} else {
			f.add(string(r))
		}
	}
}

func (f *fields) end() {
	if f.started {
		f.done, f.started = append(f.done, f.current.String()), false
		f.current.Reset()
	}
}

// expand returns the words that a word stands for.
func (r *runner) expand(word string, depth int) []string {
	var (
		f      fields
		quoted bool
	)
	for n := 0; word != ""; word = word[n:] {
		n = 1
		switch c := word[0]; {
		case c == '"':
			quoted = !quoted
			f.add("")
		case c == '\'' && !quoted:
			n = partLength(word, 0)
			f.add(strings.TrimSuffix(word[1:n], "'"))
		case c == '\\' && len(word) > 1:
			if n = 2; word[1] != '\n' {
				f.add(word[1:2])
			}
		case c == '$' || c == '`':
			if n = partLength(word, 0); n == 1 {
				n += nameLength(word[1:])
			}
			value := r.substitute(word[:n], depth)
			if r.fuel -= len(value); r.fuel < 0 {
				return nil
			}
			if quoted && !strings.HasSuffix(word[:n], "[@]}") {
				f.add(value)
			} else {
				f.split(value)
			}
		default:
			f.add(word[:1])
		}
	}
	f.end()
	return f.done
}

// text returns a word as one string, as an assignment takes it.
func (r *runner) text(word string, depth int) string { return strings.Join(r.expand(word, depth), " ") }

func nameLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	}))
}

// substitute returns the value of $X, ${X} or a command's output.
func (r *runner) substitute(text string, depth int) string {
	switch text {
	case "$(pwd)", "`pwd`", "$PWD", "${PWD}":
		return r.dir
	}
	inner := text[1:]
	if strings.HasPrefix(inner, "{") {
		inner = strings.TrimSuffix(inner[1:], "}")
	}
	n := nameLength(inner)
	if n == 0 || text[0] == '`' || depth > maxDepth {
		return unknown.Value(text)
	}
	name, modifier := inner[:n], inner[n:]
	value, set := r.vars[name]
	if !set {
		value, set = r.Lookup(name)
	}
	switch {
	case strings.HasPrefix(modifier, ":-") && (!set || value == ""):
		return r.text(modifier[len(":-"):], depth+1)
	case strings.HasPrefix(modifier, "-") && !set:
		return r.text(modifier[len("-"):], depth+1)
	case !set:
	case modifier == ",," || modifier == "@L":
		return strings.ToLower(value)
	case modifier == "" || modifier == "[@]" || strings.HasPrefix(strings.TrimPrefix(modifier, ":"), "-"):
		return value
	}
	return unknown.Value(inner)
}
