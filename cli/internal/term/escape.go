package term

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// active reports whether a terminal, or a reader's eye, would act on r.
func active(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Escape returns text on one line, with each control character spelled out.
func Escape(text string) string { return EscapeExcept(text, "") }

// EscapeExcept is [Escape], but leaves the characters in keep as they are.
func EscapeExcept(text, keep string) string {
	if !strings.ContainsFunc(text, active) && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if active(r) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// JSON prints v as an indented JSON document.
func (p *Printer) JSON(v any) error { return p.encode(v, "  ") }

// JSONLine prints v as JSON on one line.
func (p *Printer) JSONLine(v any) error { return p.encode(v, "") }

func (p *Printer) encode(v any, indent string) error {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	if err := enc.Encode(v); err != nil {
		return err
	}
	// JSON lets the controls above ASCII's stand in a string unescaped.
	data := buf.Bytes()
	for {
		i := bytes.IndexFunc(data, func(r rune) bool { return r != '\n' && active(r) })
		if i < 0 {
			_, err := p.out.Write(data)
			return err
		}
		r, size := utf8.DecodeRune(data[i:])
		fmt.Fprintf(p.out, `%s\u%04x`, data[:i], r)
		data = data[i+size:]
	}
}
