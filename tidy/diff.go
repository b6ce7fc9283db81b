package tidy

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"
)

// unifiedDiff returns the change to a file as "git apply" and "patch -p1" take
// it. A nil before is a new file.
func unifiedDiff(path string, before, after []byte) string {
	from := diffName("a/" + path)
	if before == nil {
		from = "/dev/null"
	}
	// An anchored diff stays short and quick when a sweep changes hundreds of lines.
	patch := diff.Diff(from, before, diffName("b/"+path), after)
	_, unified, _ := strings.Cut(string(patch), "\n") // after the line "diff a b"
	return unified
}

// diffName spells a file's name as git does, so that it cannot end its line.
func diffName(name string) string {
	special := func(r rune) bool { return unicode.IsControl(r) || r == '"' || r == '\\' }
	if !strings.ContainsFunc(name, special) {
		if strings.Contains(name, " ") {
			return name + "\t" // or patch would end the name at the space
		}
		return name
	}
	quoted := []byte{'"'}
	for _, b := range []byte(name) {
		if b > unicode.MaxASCII || special(rune(b)) {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}
