package decode

import (
	"bytes"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8BOM = "\xef\xbb\xbf"

// Text returns data as UTF-8 with LF line ends and no byte-order mark. It reads
// UTF-16 that has such a mark. A byte that is not UTF-8 becomes U+FFFD, so a
// comment in an older encoding costs nothing else.
func Text(data []byte) string {
	text := string(toUTF8(data))
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	if utf8.ValidString(text) { // many times faster than the repair's own check
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// CheckUTF8 returns an error that names the encoding of data, unless that is
// UTF-8, with or without a byte-order mark. A writer calls it, to refuse a file
// that it could not write back as it was.
func CheckUTF8(data []byte) error {
	if isUTF16(data) {
		return malformed(0, 0, "the encoding is UTF-16: save the file as UTF-8")
	}
	if utf8.Valid(data) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			line, column := position(data, at)
			return malformed(line, column, "the encoding is not UTF-8, perhaps Windows-1252: save the file as UTF-8")
		}
		at += size
	}
}

func isUTF16(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

// toUTF8 drops a byte-order mark and decodes UTF-16. It copies only for that.
func toUTF8(data []byte) []byte {
	if isUTF16(data) {
		// The decoder replaces what is invalid, and so does not fail.
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	return bytes.TrimPrefix(data, []byte(utf8BOM))
}

// position returns the line and column of an offset, from 1.
func position(data []byte, offset int) (line, column int) {
	before := data[:max(0, min(offset, len(data)))]
	return bytes.Count(before, []byte("\n")) + 1, len(before) - bytes.LastIndexByte(before, '\n')
}

// lineIndex holds the offset of each line end of a text.
type lineIndex []int

func indexLines(data []byte) lineIndex {
	var ends lineIndex
	for i, b := range data {
		if b == '\n' {
			ends = append(ends, i)
		}
	}
	return ends
}

func (x lineIndex) lineOf(offset int) int { return sort.SearchInts(x, offset) + 1 }
