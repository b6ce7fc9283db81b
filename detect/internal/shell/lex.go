package shell

import "strings"

// token is a word as written, with its quotes, or an operator.
type token struct {
	text     string
	operator bool
	line     int // from 0
}

// lex splits a script, and drops its comments and the bodies of its heredocs.
// It takes any text: what is left open ends with the script.
func lex(script string) []token {
	var (
		tokens   []token
		heredocs []string
		line     int
	)
	for rest := script; rest != ""; {
		n := 1
		switch c := rest[0]; {
		case c == ' ' || c == '\t':
		case strings.HasPrefix(rest, "\\\n"):
			n = 2
		case c == '#':
			n = lineLength(rest)
		case c == '\n':
			tokens = append(tokens, token{";", true, line})
			n, heredocs = 1+bodiesLength(rest[1:], heredocs), nil
		case strings.IndexByte(";&|()", c) >= 0:
			tokens = append(tokens, token{rest[:1], true, line})
		case redirectLength(rest) > 0:
			n = redirectLength(rest)
			tokens = append(tokens, token{strings.TrimLeft(rest[:n], digits), true, line})
		default:
			n = wordLength(rest)
			if i := len(tokens) - 1; i >= 0 && tokens[i].operator && strings.TrimSuffix(tokens[i].text, "-") == "<<" {
				heredocs = append(heredocs, strings.Trim(rest[:n], `"'\`))
			}
			tokens = append(tokens, token{rest[:n], false, line})
		}
		line += strings.Count(rest[:n], "\n")
		rest = rest[n:]
	}
	return tokens
}

const digits = "0123456789"

func lineLength(text string) int {
	if i := strings.IndexByte(text, '\n'); i >= 0 {
		return i
	}
	return len(text)
}

// bodiesLength returns the length of the heredocs that end with those names.
func bodiesLength(text string, names []string) (n int) {
	for line := range strings.Lines(text) {
		if len(names) == 0 {
			break
		}
		if n += len(line); strings.TrimSpace(line) == names[0] {
			names = names[1:]
		}
	}
	return n
}

// redirectLength returns the length of an operator such as "2>&" or ">>", or 0.
func redirectLength(text string) int {
	rest := text
	if strings.IndexByte(digits, text[0]) >= 0 {
		rest = text[1:]
	}
	for _, operator := range [...]string{"<<<", "<<-", "<<", ">>", ">&", "<&", "<", ">"} {
		if strings.HasPrefix(rest, operator) {
			return len(text) - len(rest) + len(operator)
		}
	}
	return 0
}

func wordLength(text string) int {
	i := 0
	for i < len(text) && strings.IndexByte(" \t\n;&|()<>", text[i]) < 0 {
		if strings.HasPrefix(text[i:], "=(") { // an array
			i += 1 + closedLength(text[i+1:], ')', 0)
		} else {
			i += partLength(text[i:], 0)
		}
	}
	return i
}

// partLength returns the length of the quotation, substitution, escape or plain
// byte that text starts with.
func partLength(text string, depth int) int {
	switch {
	case text[0] == '\\':
		return min(2, len(text))
	case depth > maxDepth:
		return 1
	case text[0] == '\'' || text[0] == '"' || text[0] == '`':
		return closedLength(text, text[0], depth)
	case strings.HasPrefix(text, "$("):
		return 1 + closedLength(text[1:], ')', depth)
	case strings.HasPrefix(text, "${"):
		return 1 + closedLength(text[1:], '}', depth)
	}
	return 1
}

// closedLength returns the length of text up to the byte that closes its first.
func closedLength(text string, closing byte, depth int) int {
	for i, open := 1, 0; i < len(text); {
		switch c := text[i]; {
		case c == closing && open == 0:
			return i + 1
		case closing == ')' && c == '(':
			i, open = i+1, open+1
		case c == closing:
			i, open = i+1, open-1
		case closing == '\'' || closing == '"' && c == '\'':
			i++
		default:
			i += partLength(text[i:], depth+1)
		}
	}
	return len(text)
}
