package inline

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// url reads the bare URL, as GitHub links it, whose "http:" or "www." ends at
// i. Such a URL swallows markup that follows it without a space.
func (s *scanner) url(i int) int {
	start, host := urlStart(s.text, i)
	if start < s.urlFloor || len(s.brackets) > 0 {
		return i + 1
	}
	end, ok := domainEnd(s.text, host)
	if ok {
		end = s.add(bareURL, start, pathEnd(s.text, end))
		s.urlFloor = end
		return end
	}
	s.urlFloor = end
	return i + 1
}

// urlStart returns the start of a URL and of its host, or -1.
func urlStart(text []byte, i int) (start, host int) {
	if text[i] == '.' {
		start = i - len("www")
		if at(text, i-1)|0x20 != 'w' || start < 0 || i+1 == len(text) || !bytes.EqualFold(text[start:i], []byte("www")) ||
			start > 0 && strings.IndexByte(spaces+"(*_[]~", text[start-1]) < 0 {
			return -1, -1
		}
		return start, start
	}
	host = i + len("://")
	if !bytes.HasPrefix(text[i:], []byte("://")) || classOf(runeAt(text, host)) != word {
		return -1, -1
	}
	for start = i; isLetter(at(text, start-1)); {
		start--
	}
	if scheme := text[start:i]; !bytes.EqualFold(scheme, []byte("http")) && !bytes.EqualFold(scheme, []byte("https")) {
		return -1, -1
	}
	return start, host
}

// domainEnd also reports whether the domain is valid: its last two names may
// hold no underscore.
func domainEnd(text []byte, i int) (end int, ok bool) {
	var inLast, inPrevious bool
	for inside := i; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == '.' || r == '_' {
			if i >= inside {
				var trailing bool
				if inside, trailing = trailEnd(text, i); trailing {
					break
				}
			}
			if r == '.' {
				inPrevious = inLast
			}
			inLast = r == '_'
		} else if r != '-' && classOf(r) != word {
			break
		}
		i += size
	}
	return i, !inLast && !inPrevious
}

func pathEnd(text []byte, i int) int {
	parens := 0
	for inside := i; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if i >= inside && (r != ')' || parens <= 0) {
			var trailing bool
			if inside, trailing = trailEnd(text, i); trailing {
				break
			}
		}
		switch r {
		case '(':
			parens++
		case ')':
			parens--
		}
		i += size
	}
	return i
}

// trailEnd skips the punctuation at i, and reports whether it trails the URL
// and so is no part of it.
func trailEnd(text []byte, i int) (end int, trailing bool) {
	for ; i < len(text); i++ {
		switch text[i] {
		case '!', '"', '\'', ')', '*', ',', '.', ':', ';', '?', '_', '~':
		case ']':
			if next := at(text, i+1); next == '(' || next == '[' {
				return i, true
			}
		case '&':
			name := skip(text, i+1, isLetter)
			if name == i+1 || at(text, name) != ';' {
				return i, false
			}
			i = name
		default:
			return i, text[i] == '<' || classOf(runeAt(text, i)) == space
		}
	}
	return i, true
}

// email returns the bare address that GitHub links around the "@" at i, or nil.
func email(text []byte, i int) []byte {
	start := i
	for inName := alnumOr("+-._"); inName(at(text, start-1)); {
		start--
	}
	host := bytes.TrimRight(text[i+1:skip(text, i+1, alnumOr("-._"))], ".")
	if start == i || bytes.IndexByte(host, '.') < 0 || !isLetter(host[len(host)-1]) {
		return nil
	}
	return text[start : i+1+len(host)]
}
