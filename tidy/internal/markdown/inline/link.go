package inline

import (
	"bytes"

	"github.com/yuin/goldmark/util"
)

// Labels holds the labels that a document defines. Those of footnotes keep
// their "^".
type Labels map[string]bool

// Add records a label, given as written between its brackets.
func (l Labels) Add(label []byte) { l[util.ToLinkReference(label)] = true }

func (l Labels) has(label []byte) bool {
	return len(l) > 0 && l[util.ToLinkReference(label)]
}

// A bracket is a "[" or "![" that waits for its "]".
type bracket struct {
	kind     kind
	start    int32 // narrow, since a text may hold millions
	firstRun int32 // the index of the first delimiter run after it
}

func (b bracket) token() token {
	t := token{kind: b.kind, start: int(b.start), end: int(b.start) + 1}
	if b.kind == imageStart {
		t.end++
	}
	return t
}

func (s *scanner) openBracket(start int, k kind) int {
	end := start + 1
	if k == imageStart {
		end++
	} else if after := FootnoteLabelEnd(s.text, start); after > 0 && s.labels.has(s.text[end:after-1]) {
		return s.add(opaque, start, after)
	}
	s.brackets = append(roomy(s.brackets), bracket{k, int32(start), int32(len(s.runs))})
	return end
}

func (s *scanner) closeBracket(i int) int {
	top := len(s.brackets) - 1
	if top < 0 {
		return i + 1
	}
	open, firstRun := s.brackets[top].token(), int(s.brackets[top].firstRun)
	nested := open.kind == linkStart && top < s.linkFloor
	s.brackets, s.linkFloor = s.brackets[:top], min(s.linkFloor, top)
	if nested {
		return i + 1
	}
	k, end := s.tail(open.end-1, i)
	if end < 0 {
		return i + 1
	}
	if open.kind == linkStart {
		s.linkFloor = top
	}
	s.matchRuns(firstRun)
	open.mate = i
	s.tokens = append(roomy(s.tokens), open, token{kind: k, start: i, end: end, mate: open.start})
	return end
}

// tail reads what makes a link of the text between the brackets at left and
// right. The end is -1 if nothing does.
func (s *scanner) tail(left, right int) (k kind, end int) {
	if _, end := parseInlineTail(s.text, right); end > 0 {
		return inlineTail, end
	}
	if end := labelEnd(s.text, right+1); end > 0 {
		if !s.labels.has(s.text[right+2 : end-1]) {
			return 0, -1
		}
		return fullTail, end
	}
	if len(s.labels) == 0 || labelEnd(s.text, left) != right+1 || !s.labels.has(s.text[left+1:right]) {
		return 0, -1
	}
	if bytes.HasPrefix(s.text[right:], []byte("][]")) {
		return emptyTail, right + len("][]")
	}
	return shortTail, right + 1
}

// label returns the label by which a tail refers to its definition.
func (s *scanner) label(tail token) []byte {
	switch {
	case tail.kind == fullTail:
		return s.text[tail.start+2 : tail.end-1]
	case s.text[tail.mate] == '!':
		return s.text[tail.mate+2 : tail.start]
	}
	return s.text[tail.mate+1 : tail.start]
}
