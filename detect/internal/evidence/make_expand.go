package evidence

import (
	"maps"
	"strconv"
	"strings"

	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/detect/internal/unknown"
)

// makeScope expands a Makefile's text for one target.
type makeScope struct {
	*makefile
	target string
	local  map[string]string // set by call and foreach, and already expanded
	depth  int
}

func (s makeScope) expand(text string) string {
	if s.budget -= len(text); !strings.Contains(text, "$") {
		return text
	}
	var out strings.Builder
	for s.depth++; s.budget > 0; {
		before, rest, found := strings.Cut(text, "$")
		if out.WriteString(before); !found || rest == "" {
			break
		}
		name, n := rest[:1], 1
		if name == "(" || name == "{" {
			n = closingIndex(rest)
			name, n = rest[1:n], min(n+1, len(rest))
		}
		value := s.reference(name)
		out.WriteString(value)
		text, s.budget = rest[n:], s.budget-len(value)-stepCost
	}
	return out.String()
}

// closingIndex returns where the bracket that text starts with is closed, or its length.
func closingIndex(text string) int {
	opening, closing, open := text[0], byte(')'), 0
	if opening == '{' {
		closing = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case opening:
			open++
		case closing:
			if open--; open == 0 {
				return i
			}
		}
	}
	return len(text)
}

// reference returns the value of what stands inside $( ).
func (s makeScope) reference(text string) string {
	switch function, args, isCall := strings.Cut(text, " "); {
	case text == "$":
		return "$"
	case s.depth > maxNesting:
	case text == "@" && !strings.Contains(s.target, "%"):
		return s.target
	case isCall:
		if value, ok := s.call(function, splitArguments(args)); ok {
			return value
		}
	default:
		if value, ok := s.getenv(s.expand(text)); ok {
			return value
		}
	}
	return unknown.Value(text)
}

func (s makeScope) getenv(name string) (string, bool) {
	if value, ok := s.local[name]; ok {
		return value, true
	}
	value, ok := s.ofRule[s.target][name]
	if !ok {
		value, ok = s.vars[name]
	}
	return s.expand(value), ok
}

// splitArguments splits at the commas that stand outside brackets.
func splitArguments(text string) (args []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '(', '{':
			i += closingIndex(text[i:])
		case ',':
			args, start = append(args, text[start:i]), i+1
		}
	}
	return append(args, text[start:])
}

// call returns the value of one of make's functions, if it can be worked out.
func (s makeScope) call(function string, args []string) (value string, ok bool) {
	first := strings.TrimSpace(s.expand(args[0]))
	inner := makeScope{s.makefile, s.target, map[string]string{}, s.depth}
	maps.Copy(inner.local, s.local)
	s.budget -= stepCost * len(s.local)
	switch {
	case function == "strip":
		return first, true
	case function == "abspath" || function == "realpath":
		return shell.Resolve(workspace, first), true
	case function == "shell":
		return workspace, first == "pwd" || first == "git rev-parse --show-toplevel"
	case function == "if" && len(args) > 1:
		// What a caller may ask for counts, unless the file has another default.
		if first != "" && (!unknown.In(first) || len(args) == 2) {
			return s.expand(args[1]), true
		}
		return s.expand(strings.Join(args[2:], ",")), true
	case function == "call":
		for i, arg := range args[1:] {
			inner.local[strconv.Itoa(i+1)] = s.expand(arg)
		}
		return inner.getenv(first)
	case function == "foreach" && len(args) == 3:
		var values []string
		for word := range strings.FieldsSeq(s.expand(args[1])) {
			if inner.local[first] = word; s.budget > 0 {
				values = append(values, inner.expand(args[2]))
			}
		}
		return strings.Join(values, " "), true
	}
	return "", false
}
