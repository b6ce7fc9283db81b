package inline

import (
	"bytes"
	"strings"
)

// htmlSections are the forms of raw HTML that run to a fixed closer, which may
// overlap the opener from its third byte on, as in "<!-->".
var htmlSections = [...]struct{ open, close string }{
	{"<!--", "-->"},
	{"<![CDATA[", "]]>"},
	{"<?", "?>"},
	{"<!", ">"}, // only before a letter
}

func (s *scanner) angle(i int) int {
	if end := autolinkEnd(s.text, i); end > 0 {
		return s.add(opaque, i, end)
	}
	if end := max(TagEnd(s.text, i), s.sectionEnd(i)); end > 0 {
		return s.add(rawHTML, i, end)
	}
	return i + 1
}

// sectionAt returns the index in htmlSections of what starts text, or -1.
func sectionAt(text []byte) int {
	for n, section := range htmlSections {
		if bytes.HasPrefix(text, []byte(section.open)) && (section.open != "<!" || isLetter(at(text, 2))) {
			return n
		}
	}
	return -1
}

// SectionCloser returns what ends the comment, declaration, CDATA section or
// processing instruction that starts text, or "" if none does.
func SectionCloser(text []byte) string {
	if n := sectionAt(text); n >= 0 {
		return htmlSections[n].close
	}
	return ""
}

func (s *scanner) sectionEnd(i int) int {
	n := sectionAt(s.text[i:])
	if n < 0 || s.unclosed[n] {
		return -1
	}
	closer := htmlSections[n].close
	size := bytes.Index(s.text[i+2:], []byte(closer))
	if size < 0 {
		s.unclosed[n] = true
		return -1
	}
	return i + 2 + size + len(closer)
}

// alnumOr returns a test for ASCII letters, digits and the bytes of others.
func alnumOr(others string) func(byte) bool {
	return func(c byte) bool { return isAlnum(c) || strings.IndexByte(others, c) >= 0 }
}

// autolinkEnd returns the end of the "<scheme:…>" or "<name@host>" at i, or -1.
func autolinkEnd(text []byte, i int) int {
	start := i + 1
	end := skip(text, start, alnumOr("+.-"))
	if size := end - start; at(text, end) == ':' && isLetter(text[start]) && size >= 2 && size <= 32 {
		end = skip(text, end, func(c byte) bool { return c > ' ' && c != '<' && c != '>' })
	} else {
		end = skip(text, end, alnumOr(".!#$%&'*+/=?^_`{|}~-"))
		if end == start || at(text, end) != '@' {
			return -1
		}
		end = hostEnd(text, end+1)
	}
	if at(text, end) != '>' {
		return -1
	}
	return end + 1
}

func hostEnd(text []byte, start int) int {
	end := skip(text, start, alnumOr(".-"))
	for name := range bytes.SplitSeq(text[start:end], []byte(".")) {
		if len(name) == 0 || len(name) > 63 || name[0] == '-' || name[len(name)-1] == '-' {
			return -1
		}
	}
	return end
}

// TagEnd returns the end of the HTML start tag or end tag at i, or -1.
func TagEnd(text []byte, i int) int {
	name := i + 1
	closing := at(text, name) == '/'
	if closing {
		name++
	}
	if at(text, i) != '<' || !isLetter(at(text, name)) {
		return -1
	}
	end := skip(text, name, alnumOr("-"))
	for !closing {
		next := attributeEnd(text, end)
		if next < 0 {
			break
		}
		end = next
	}
	if end = skipSpace(text, end); !closing && at(text, end) == '/' {
		end++
	}
	if at(text, end) != '>' {
		return -1
	}
	return end + 1
}

// attributeEnd reads white space and one attribute at i.
func attributeEnd(text []byte, i int) int {
	name := skipSpace(text, i)
	if c := at(text, name); name == i || !isLetter(c) && c != '_' && c != ':' {
		return -1
	}
	end := skip(text, name, alnumOr("_.:-"))
	equals := skipSpace(text, end)
	if at(text, equals) != '=' {
		return end
	}
	value := skipSpace(text, equals+1)
	if quote := at(text, value); quote == '"' || quote == '\'' {
		size := bytes.IndexByte(text[value+1:], quote)
		if size < 0 {
			return -1
		}
		return value + size + 2
	}
	end = skip(text, value, func(c byte) bool { return strings.IndexByte(spaces+"\"'=<>`", c) < 0 })
	if end == value {
		return -1
	}
	return end
}

// Preformatted reports whether an element in which white space counts is open
// after html, given whether one was open before it.
func Preformatted(html []byte, open bool) bool {
	for {
		_, rest, found := bytes.Cut(html, []byte("<"))
		if !found {
			return open
		}
		rest, closing := bytes.CutPrefix(rest, []byte("/"))
		name := rest[:skip(rest, 0, alnumOr("-"))]
		if bytes.EqualFold(name, []byte("pre")) || bytes.EqualFold(name, []byte("textarea")) {
			open = !closing
		}
		html = rest
	}
}

// Comment returns the text of the one HTML comment that html is, without the
// white space around it. It is empty if html is anything else.
func Comment(html []byte) []byte {
	text, opened := bytes.CutPrefix(bytes.Trim(html, spaces), []byte("<!--"))
	text, closed := bytes.CutSuffix(text, []byte("-->"))
	if !opened || !closed {
		return nil
	}
	return bytes.Trim(text, spaces)
}

// The texts of the comments that turn formatting off.
const (
	IgnoreNext  = "dprint-ignore"
	IgnoreStart = "dprint-ignore-start"
	IgnoreEnd   = "dprint-ignore-end"
	IgnoreFile  = "dprint-ignore-file"
)
