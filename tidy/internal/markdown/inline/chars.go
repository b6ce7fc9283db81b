package inline

import (
	"bytes"
	"iter"
	"unicode"
	"unicode/utf8"
)

// spaces are the bytes that [isSpace] accepts.
const spaces = " \t\n"

// at returns text[i], or 0 outside text.
func at(text []byte, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return isBlank(c) || c == '\n' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isLetter(c) || '0' <= c && c <= '9' }

func isASCIIPunct(c byte) bool { return '!' <= c && c <= '~' && !isAlnum(c) }

// isEscape reports whether a backslash at i escapes the next byte.
func isEscape(text []byte, i int) bool {
	return text[i] == '\\' && isASCIIPunct(at(text, i+1))
}

// skip returns the first index from i on whose byte is not accepted.
func skip(text []byte, i int, accept func(byte) bool) int {
	for i < len(text) && accept(text[i]) {
		i++
	}
	return i
}

func skipSpace(text []byte, i int) int { return skip(text, i, isSpace) }

// skipRun returns the end of the run of equal bytes that starts at i.
func skipRun(text []byte, i int) int {
	first := text[i]
	return skip(text, i, func(c byte) bool { return c == first })
}

// tickRuns yields the start and end of each run of backticks from i on.
func tickRuns(text []byte, i int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for {
			n := bytes.IndexByte(text[i:], '`')
			if n < 0 {
				return
			}
			start := i + n
			if i = skipRun(text, start); !yield(start, i) {
				return
			}
		}
	}
}

// A class is what CommonMark's flanking rules see in a character.
type class uint8

const (
	space class = iota // also the start and the end of the text
	punct
	word
)

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf && isASCIIPunct(byte(r)):
		return punct
	case r == ' ' || r == '\t' || r == '\n' || r == '\f':
		return space
	case r < utf8.RuneSelf:
		return word
	case unicode.Is(unicode.Zs, r):
		return space
	case unicode.IsPunct(r) || unicode.IsSymbol(r):
		return punct
	}
	return word
}

// runeBefore returns the character that ends at i, or a space at the start.
func runeBefore(text []byte, i int) rune {
	if i == 0 {
		return ' '
	}
	r, _ := utf8.DecodeLastRune(text[:i])
	return r
}

// runeAt returns the character that starts at i, or a space at the end.
func runeAt(text []byte, i int) rune {
	if i >= len(text) {
		return ' '
	}
	r, _ := utf8.DecodeRune(text[i:])
	return r
}
