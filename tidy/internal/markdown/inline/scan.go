// Package inline formats the text of one paragraph, heading or table cell.
//
// A scanner finds the byte range of each piece of markup, by the rules of
// CommonMark 0.31.2 and GitHub's extensions. The convention then proposes
// edits to those ranges, and only edits that keep the meaning are made.
//
// The scanner is our own because goldmark's inline parser does not say where
// markup ends, and takes quadratic time on brackets and delimiters.
package inline

import (
	"bytes"
	"slices"
)

type kind uint8

const (
	softBreak kind = iota // with the blanks on both sides
	hardBreak             // likewise
	codeSpan
	rawHTML
	opaque // an autolink in angle brackets, or a footnote call
	bareURL
	taskBox
	opener // of emphasis, strong emphasis or strikethrough
	closer
	linkStart  // "["
	imageStart // "!["
	inlineTail // "](destination)"
	fullTail   // "][label]"
	emptyTail  // "][]"
	shortTail  // "]"
)

// A token is a piece of markup. What lies between tokens is plain text.
type token struct {
	kind       kind
	crosses    bool // its span holds a run that was still waiting for a closer
	start, end int
	mate       int // for each half of a span or link, the start of the other
}

// A scanner keeps its buffers from one text to the next.
type scanner struct {
	labels Labels
	text   []byte

	tokens  []token // in order once scan returns; they never overlap
	dollars []int   // each "$" outside a token
	ats     []int   // each "@" outside a token

	sorter    sorter[token]
	runs      []run
	brackets  []bracket
	linkFloor int // links cannot nest: brackets below this index start none

	// Failed searches are remembered, so that no text is searched twice.
	lastTicks map[int]int // by length, the start of the last run of backticks
	unclosed  [len(htmlSections)]bool
	urlFloor  int
}

// special holds the bytes at which markup may be recognised.
var special = func() (set [256]bool) {
	for _, c := range []byte("\\\n`<*_~![]$@:.") {
		set[c] = true
	}
	return set
}()

// scan finds the markup in text. If task is set, it may open with a task box.
func (s *scanner) scan(text []byte, task bool) {
	*s = scanner{
		labels: s.labels, text: text,
		tokens: s.tokens[:0], dollars: s.dollars[:0], ats: s.ats[:0],
		sorter: s.sorter, runs: s.runs[:0], brackets: s.brackets[:0],
	}
	i := 0
	if task && hasTaskBox(text) {
		i = s.add(taskBox, 0, len("[x]"))
	}
	for i < len(text) {
		if special[text[i]] {
			i = s.markup(i)
		} else {
			i++
		}
	}
	s.matchRuns(0)
	s.tokens = s.sorter.sort(s.tokens, len(text), func(t *token) int { return t.start })
}

// markup reads what starts at i, and returns where scanning goes on. So do
// the methods that it calls.
func (s *scanner) markup(i int) int {
	switch s.text[i] {
	case '\\':
		return s.backslash(i)
	case '\n':
		return s.lineEnd(i)
	case '`':
		return s.backticks(i)
	case '<':
		return s.angle(i)
	case '*', '_', '~':
		return s.delimiters(i)
	case '[':
		return s.openBracket(i, linkStart)
	case '!':
		if at(s.text, i+1) == '[' {
			return s.openBracket(i, imageStart)
		}
	case ']':
		return s.closeBracket(i)
	case ':', '.':
		return s.url(i)
	case '$':
		s.dollars = append(s.dollars, i)
	case '@':
		s.ats = append(s.ats, i)
	}
	return i + 1
}

func (s *scanner) add(k kind, start, end int) int {
	s.tokens = append(roomy(s.tokens), token{kind: k, start: start, end: end})
	return end
}

func (s *scanner) backslash(i int) int {
	switch next := at(s.text, i+1); {
	case next == '\n':
		start := s.blanksBefore(i)
		if n := len(s.tokens) - 1; n >= 0 && s.tokens[n].kind == softBreak && s.tokens[n].end == i {
			start, s.tokens = s.tokens[n].start, s.tokens[:n] // The backslash is alone on its line.
		}
		return s.add(hardBreak, start, skipSpace(s.text, i+1))
	case isASCIIPunct(next):
		return i + 2
	}
	return i + 1
}

func (s *scanner) lineEnd(i int) int {
	k := softBreak
	if bytes.HasSuffix(s.text[:i], []byte("  ")) {
		k = hardBreak
	}
	return s.add(k, s.blanksBefore(i), skipSpace(s.text, i))
}

// blanksBefore returns the start of the blanks that end at i and that no
// token has taken.
func (s *scanner) blanksBefore(i int) int {
	floor := 0
	if n := len(s.tokens); n > 0 {
		floor = s.tokens[n-1].end
	}
	for i > floor && isBlank(s.text[i-1]) {
		i--
	}
	return i
}

func (s *scanner) backticks(start int) int {
	after := skipRun(s.text, start)
	size := after - start
	if s.lastTicks != nil && s.lastTicks[size] < after {
		return after
	}
	for from, to := range tickRuns(s.text, after) {
		if to-from == size {
			return s.add(codeSpan, start, to)
		}
	}
	s.lastTicks = map[int]int{}
	for from, to := range tickRuns(s.text, after) {
		s.lastTicks[to-from] = from
	}
	return after
}

func hasTaskBox(text []byte) bool {
	return len(text) > 4 && text[0] == '[' && text[2] == ']' && isSpace(text[3]) &&
		(isSpace(text[1]) || text[1] == 'x' || text[1] == 'X')
}

// roomy doubles the capacity of a list that is about to run out. Left to itself,
// append grows a long list by a quarter, and so copies it five times over.
func roomy[T any](list []T) []T {
	if cap(list)-len(list) < 2 {
		return slices.Grow(list, len(list))
	}
	return list
}
