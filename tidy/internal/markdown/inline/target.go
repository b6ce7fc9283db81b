package inline

import "bytes"

const (
	maxLabel  = 999 // CommonMark's bound, which we count in bytes
	maxParens = 32  // how deep a destination may nest them, as on GitHub
)

// A target is where a link or a definition points, as written.
type target struct {
	destination []byte // with its angle brackets, if it has them
	gap         []byte
	title       []byte // with its quotes; empty if there is none
}

// A Definition is a link reference definition.
type Definition struct {
	Label []byte // as written between the brackets
	target
}

// ParseDefinition reads the definition that starts text, and returns its size
// up to the end of its last line. The size is 0 if there is none.
func ParseDefinition(text []byte) (d Definition, size int) {
	start := skipSpace(text, 0)
	colon := labelEnd(text, start)
	if colon < 0 || at(text, colon) != ':' {
		return d, 0
	}
	t, end := parseTarget(text, skipSpace(text, colon+1))
	if len(t.destination) == 0 {
		return d, 0
	}
	if !endsLine(text, end) { // What looked like a title may start a paragraph.
		end -= len(t.gap) + len(t.title)
		t.gap, t.title = nil, nil
	}
	if !endsLine(text, end) {
		return d, 0
	}
	return Definition{text[start+1 : colon-1], t}, skip(text, end, isBlank)
}

func endsLine(text []byte, i int) bool {
	i = skip(text, i, isBlank)
	return i == len(text) || text[i] == '\n'
}

// Append appends the definition in canonical form.
func (d Definition) Append(dst []byte) []byte {
	dst = append(dst, '[')
	dst = appendCollapsedBreaks(dst, bytes.Trim(d.Label, spaces))
	return d.appendAsWritten(append(dst, "]: "...))
}

// Equal reports whether d and other are written alike, but for layout.
func (d Definition) Equal(other Definition) bool {
	return bytes.Equal(appendLabel(nil, d.Label), appendLabel(nil, other.Label)) &&
		bytes.Equal(d.destination, other.destination) &&
		bytes.Equal(appendCollapsedBreaks(nil, d.title), appendCollapsedBreaks(nil, other.title))
}

// appendAsWritten is the rule for images and definitions: only the gap before
// the title may change.
func (t target) appendAsWritten(dst []byte) []byte {
	dst = append(dst, t.destination...)
	if at(t.title, 0) == '"' || bytes.IndexByte(t.gap, '\n') >= 0 {
		dst = append(dst, ' ')
	} else {
		dst = append(dst, t.gap...)
	}
	return append(dst, t.title...)
}

// appendPlain is the rule for links: no angle brackets, no escapes, no empty
// title, and double quotes. The result may well point somewhere else.
func (t target) appendPlain(dst []byte) []byte {
	dst = appendUnescaped(dst, t.bareDestination())
	if title := t.bareTitle(); len(title) > 0 {
		dst = append(appendUnescaped(append(dst, ` "`...), title), '"')
	}
	return dst
}

// appendMeaning appends bytes that are equal for targets that mean the same.
func (t target) appendMeaning(dst []byte) []byte {
	dst = append(appendUnescaped(dst, t.bareDestination()), mark)
	title := t.bareTitle()
	if bytes.IndexByte(title, '\n') >= 0 {
		title = appendCollapsedBreaks(nil, title)
	}
	return appendUnescaped(dst, title)
}

func (t target) bareDestination() []byte {
	if at(t.destination, 0) == '<' {
		return t.destination[1 : len(t.destination)-1]
	}
	return t.destination
}

func (t target) bareTitle() []byte {
	if len(t.title) == 0 {
		return nil
	}
	return t.title[1 : len(t.title)-1]
}

// appendUnescaped drops the backslash of each escape. Text that may hold an
// entity keeps them all, since one could be what stops it from being read so.
func appendUnescaped(dst, text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 || bytes.IndexByte(text, '&') >= 0 && bytes.IndexByte(text, ';') >= 0 {
		return append(dst, text...)
	}
	for i := 0; i < len(text); i++ {
		if isEscape(text, i) {
			i++
		}
		dst = append(dst, text[i])
	}
	return dst
}

// parseInlineTail reads "](destination title)" at i. The end is -1 if it is
// not there, as for the functions below.
func parseInlineTail(text []byte, i int) (t target, end int) {
	if at(text, i+1) != '(' {
		return t, -1
	}
	t, end = parseTarget(text, skipSpace(text, i+2))
	if end = skipSpace(text, end); at(text, end) != ')' {
		return t, -1
	}
	return t, end + 1
}

// parseTarget reads as much of a target as there is at i.
func parseTarget(text []byte, i int) (t target, end int) {
	if end = destinationEnd(text, i); end <= i {
		return t, i
	}
	t.destination = text[i:end]
	if start := skipSpace(text, end); start > end {
		if after := titleEnd(text, start); after > 0 {
			t.gap, t.title, end = text[end:start], text[start:after], after
		}
	}
	return t, end
}

func destinationEnd(text []byte, i int) int {
	if at(text, i) == '<' {
		return closedAt(text, i+1, '>', '<', '\n')
	}
	depth := 0
	for ; i < len(text) && text[i] > ' ' && text[i] != 0x7f; i++ {
		switch {
		case isEscape(text, i):
			i++
		case text[i] == '(':
			if depth++; depth > maxParens {
				return -1
			}
		case text[i] == ')' && depth == 0:
			return i
		case text[i] == ')':
			depth--
		}
	}
	if depth > 0 {
		return -1
	}
	return i
}

func titleEnd(text []byte, i int) int {
	switch c := at(text, i); c {
	case '"', '\'':
		return closedAt(text, i+1, c)
	case '(':
		return closedAt(text, i+1, ')', '(')
	}
	return -1
}

func labelEnd(text []byte, i int) int {
	if at(text, i) != '[' {
		return -1
	}
	end := closedAt(text[:min(len(text), i+maxLabel+2)], i+1, ']', '[')
	if end < 0 || skipSpace(text, i+1) == end-1 {
		return -1
	}
	return end
}

// FootnoteLabelEnd returns the end of the "[^label]" at i, or -1.
func FootnoteLabelEnd(text []byte, i int) int {
	if at(text, i+1) != '^' || at(text, i+2) == ']' {
		return -1
	}
	end := labelEnd(text, i)
	if end < 0 || bytes.ContainsAny(text[i:end], spaces) {
		return -1
	}
	return end
}

// closedAt returns the index after the first unescaped closer from i on, or -1
// if a banned byte comes first.
func closedAt(text []byte, i int, closer byte, banned ...byte) int {
	for ; i < len(text); i++ {
		switch {
		case isEscape(text, i):
			i++
		case text[i] == closer:
			return i + 1
		case bytes.IndexByte(banned, text[i]) >= 0:
			return -1
		}
	}
	return -1
}
