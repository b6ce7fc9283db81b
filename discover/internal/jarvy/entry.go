package jarvy

import (
	"fmt"
	"strings"
	"unicode"
)

// Entry is one line to add. Whatever its fields hold, it stays one line of TOML.
type Entry struct {
	Name, Version string
	Comment       string // may be empty
}

// String returns the line, without an end.
func (e Entry) String() string {
	if e.Comment == "" {
		return e.pair()
	}
	return e.pair() + "  # " + strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, e.Comment)
}

func (e Entry) pair() string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	key := e.Name
	if key == "" || strings.Trim(key, bare) != "" {
		key = quote(key)
	}
	return key + " = " + quote(e.Version)
}

// quote returns a basic string of TOML 1.0.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case unicode.IsPrint(r):
			quoted = append(quoted, string(r)...)
		default:
			quoted = fmt.Appendf(quoted, `\U%08X`, r)
		}
	}
	return string(quoted) + `"`
}
