// Package unknown marks the parts of a text that cannot be worked out, so that the
// rest stays of use: an image's name is known though its tag is a commit's id.
package unknown

import "strings"

// No path, image or stage holds these.
const (
	start = "\x00"
	end   = "\x01"
)

// maxName keeps a mark short, whatever it stands for.
const maxName = 64

// Value returns the mark for the value of an expression. It is one word to a
// shell and one element of a path, and equal expressions give equal marks.
func Value(expression string) string {
	return start + strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, expression[:min(len(expression), maxName)]) + end
}

// In reports whether text holds a mark.
func In(text string) bool { return strings.Contains(text, start) }

// Starts reports whether text starts with a mark.
func Starts(text string) bool { return strings.HasPrefix(text, start) }
