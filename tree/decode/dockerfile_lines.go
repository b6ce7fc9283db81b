package decode

import "strings"

// blanks separate the words of an instruction.
const blanks = " \t\v\f"

// lineReader hands out the lines of a Dockerfile.
type lineReader struct {
	rest string
	line int // of the last one read
}

func (r *lineReader) next() (line string, ok bool) {
	if r.rest == "" {
		return "", false
	}
	line, r.rest, _ = strings.Cut(r.rest, "\n")
	r.line++
	return line, true
}

// escapeDirective returns the character that continues a line. Directives count
// only at the very top, above any other comment or empty line.
func escapeDirective(r lineReader) (byte, error) {
	for {
		line, _ := r.next()
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		key, value, _ := strings.Cut(comment, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		switch {
		case !isComment || value == "" || key != "escape" && key != "syntax" && key != "check":
			return '\\', nil
		case key != "escape":
		case value == "\\" || value == "`":
			return value[0], nil
		default:
			return 0, malformed(r.line, 0, "the escape directive takes a backslash or a backtick")
		}
	}
}

// instruction returns the next instruction with its lines joined, and the line
// where it starts, which is 0 at the end. Comments and empty lines may stand
// between continued lines.
func (r *lineReader) instruction(escape byte) (text string, start int) {
	var joined strings.Builder
	for line, ok := r.next(); ok; line, ok = r.next() {
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			continue
		}
		if start == 0 {
			start = r.line
		}
		part, continued := cutContinuation(line, escape)
		if !continued && joined.Len() == 0 {
			return strings.TrimSpace(part), start
		}
		if joined.WriteString(part); !continued {
			break
		}
	}
	if text = strings.TrimSpace(joined.String()); text == "" {
		return "", 0
	}
	return text, start
}

func cutContinuation(line string, escape byte) (string, bool) {
	trimmed := strings.TrimRight(line, " \t")
	last := len(trimmed) - 1
	if trimmed[last] != escape || last > 0 && trimmed[last-1] == escape {
		return line, false
	}
	return trimmed[:last], true
}

// heredoc returns the lines up to the end of a heredoc, and whether it has one.
func (r *lineReader) heredoc(marker heredocMarker) (body string, ok bool) {
	all, size := r.rest, 0
	for line, ok := r.next(); ok; line, ok = r.next() {
		if line == marker.name || marker.indented && strings.TrimLeft(line, "\t") == marker.name {
			return all[:size], true
		}
		size += len(line) + 1
	}
	return "", false
}

// cutWord splits text at its first run of blanks.
func cutWord(text string) (word, rest string) {
	if i := strings.IndexAny(text, blanks); i >= 0 {
		return text[:i], strings.TrimLeft(text[i:], blanks)
	}
	return text, ""
}

// firstWord returns text up to the first blank that is not quoted or escaped.
func firstWord(text string, escape byte) string {
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == escape && quote != '\'':
			i++
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(blanks, c) >= 0:
			return text[:i]
		}
	}
	return text
}

// quotedWords splits text into words that keep their quotes.
func quotedWords(text string, escape byte) []string {
	var words []string
	for text != "" {
		word := firstWord(text, escape)
		if word != "" {
			words = append(words, word)
		}
		text = strings.TrimLeft(text[len(word):], blanks)
	}
	return words
}

// unquote removes quotes and escapes from a word, and leaves its variables.
func unquote(word string, escape byte) string {
	x := expander{rest: word, escape: escape}
	return x.until(0, 0)
}
