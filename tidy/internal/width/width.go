// Package width measures text in the columns that the tidy convention counts.
package width

import (
	"unicode"
	"unicode/utf8"

	east "golang.org/x/text/width"
)

// Of returns the width of s, as a sum over its code points and not over its
// graphemes: East Asian wide ones and those shown as emoji count 2; controls,
// combining marks, joiners and variation selectors count 0; the rest count 1.
// The locale plays no part, so that every machine pads a table alike.
func Of(s []byte) int {
	total := 0
	for i := 0; i < len(s); {
		if c := s[i]; c < utf8.RuneSelf {
			if ' ' <= c && c <= '~' {
				total++
			}
			i++
			continue
		}
		r, size := utf8.DecodeRune(s[i:])
		total += ofRune(r)
		i += size
	}
	return total
}

func ofRune(r rune) int {
	switch {
	case r == '\u00ad': // a soft hyphen, which terminals show
		return 1
	case '\u1160' <= r && r <= '\u11ff': // Hangul letters that join the one before
		return 0
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc):
		return 0
	}
	if kind := east.LookupRune(r).Kind(); kind == east.EastAsianWide || kind == east.EastAsianFullwidth {
		return 2
	}
	return 1
}
