package inline

// A run is the part of a run of "*", "_" or "~" that no span has yet taken.
type run struct {
	char              byte
	canOpen, canClose bool
	start, end        int32 // narrow, since a text may hold millions
	size              int32 // of the whole run
}

func (s *scanner) delimiters(start int) int {
	end := skipRun(s.text, start)
	before, after := classOf(runeBefore(s.text, start)), classOf(runeAt(s.text, end))
	left := after == word || after == punct && before != word
	right := before == word || before == punct && after != word

	r := run{char: s.text[start], canOpen: left, canClose: right, start: int32(start), end: int32(end), size: int32(end - start)}
	if r.char == '_' {
		r.canOpen, r.canClose = left && before != word, right && after != word
	}
	if (r.canOpen || r.canClose) && (r.char != '~' || r.size <= 2) {
		s.runs = append(roomy(s.runs), r)
	}
	return end
}

// closes reports whether r may end a span that open starts.
func (r run) closes(open run) bool {
	switch {
	case r.char != open.char:
		return false
	case r.char == '~':
		return r.size == open.size
	case r.canOpen || open.canClose: // CommonMark's rule of three
		return (open.size+r.size)%3 != 0 || r.size%3 == 0
	}
	return true
}

// families is the number of values that [run.family] returns.
const families = 3 * 6

// family is the same for runs that close the same openers.
func (r run) family() int32 {
	f := r.size % 3
	if r.canOpen {
		f += 3
	}
	switch r.char {
	case '_':
		f += 6
	case '~':
		f += 12
	}
	return f
}

// matchRuns pairs the runs from index first on into spans, and drops them.
func (s *scanner) matchRuns(first int) {
	var searched [families]int32 // no opener for the family starts before this offset
	open := s.runs[first:first]
	for _, r := range s.runs[first:] {
		for i := len(open) - 1; r.canClose && r.start < r.end; {
			if i < 0 || open[i].start < searched[r.family()] {
				searched[r.family()] = r.start
				break
			}
			if !r.closes(open[i]) {
				i--
				continue
			}
			s.addSpan(&open[i], &r, i < len(open)-1)
			if open[i].start == open[i].end {
				i--
			}
			open = open[:i+1]
		}
		if r.canOpen && r.start < r.end {
			open = append(open, r)
		}
	}
	s.runs = s.runs[:first]
}

// addSpan takes the delimiters of one span from the inner ends of two runs.
func (s *scanner) addSpan(left, right *run, crosses bool) {
	size := min(2, left.end-left.start, right.end-right.start)
	left.end -= size
	s.tokens = append(roomy(s.tokens),
		token{opener, crosses, int(left.end), int(left.end + size), int(right.start)},
		token{closer, crosses, int(right.start), int(right.start + size), int(left.end)})
	right.start += size
}
