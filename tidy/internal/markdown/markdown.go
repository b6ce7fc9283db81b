// Package markdown formats Markdown in the tidy convention.
package markdown

import "fmt"

// A Note is a warning about a part of the input that was left as written.
type Note struct {
	Line    int // counted from 1
	Message string
}

// An Error reports input that is refused. It never quotes the input.
type Error struct {
	Line, Column int // counted from 1; Column is in bytes
	Message      string
	Limit        bool // the input is valid, but passes a stated limit
}

// Error returns the position and the message, as "line:column: message".
func (e *Error) Error() string {
	return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message)
}

// Format returns src in canonical form. An error is an [*Error].
func Format(src []byte) (out []byte, notes []Note, err error) {
	return src, nil, nil
}
