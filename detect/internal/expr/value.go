// Package expr evaluates the expressions of GitHub's workflows and of HCL, which
// share most of a grammar, as far as a file states their values.
//
// A value is a [decode.Node], and nil is one that cannot be worked out.
// A string may be known in part: see package unknown.
package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

// maxText bounds a string, since each variable could double the one before it.
const maxText = 64 << 10

// Expr is an expression that has been parsed.
type Expr func(Scope) *decode.Node

// Scope gives names their values, or nil.
type Scope interface {
	Lookup(name string) *decode.Node
	Call(function string, args []*decode.Node) *decode.Node
}

// Constant returns the expression whose value is n.
func Constant(n *decode.Node) Expr { return func(Scope) *decode.Node { return n } }

// String returns text as a value.
func String(text string) *decode.Node {
	if len(text) > maxText {
		return nil
	}
	return &decode.Node{Kind: decode.String, Text: text}
}

// Bool returns b as a value.
func Bool(b bool) *decode.Node { return &decode.Node{Kind: decode.Bool, Text: strconv.FormatBool(b)} }

// Map returns a map that has just these fields. Any other key of it is null.
func Map(fields ...decode.Field) *decode.Node { return &decode.Node{Kind: decode.Map, Fields: fields} }

// OpenMap returns a map that may have further keys, whose values are unknown.
func OpenMap(fields ...decode.Field) *decode.Node {
	return Map(append([]decode.Field{{Key: unknown.Value("")}}, fields...)...)
}

// Text returns a value as it stands in a string.
func Text(n *decode.Node) string {
	if n == nil || n.Kind == decode.List || n.Kind == decode.Map {
		return unknown.Value("")
	}
	return n.Text
}

// Truth reports whether a value counts as true, and whether that is known.
func Truth(n *decode.Node) (value, known bool) {
	if b, ok := n.Bool(); ok {
		return b, true
	}
	switch {
	case n == nil || unknown.Starts(n.Text):
		return false, false
	case n.Kind == decode.Number:
		return n.Text != "0", true
	}
	return n.Kind == decode.List || n.Kind == decode.Map || n.Text != "", true
}

// Equal returns whether two values are the same scalar.
func Equal(a, b *decode.Node) *decode.Node {
	x, y := Text(a), Text(b)
	if unknown.In(x) || unknown.In(y) {
		return nil
	}
	return Bool(strings.EqualFold(x, y))
}

// Not returns the opposite of a value.
func Not(n *decode.Node) *decode.Node {
	if value, known := Truth(n); known {
		return Bool(!value)
	}
	return nil
}

// member returns the value under a key of a map, or at an index of a list.
func member(n, key *decode.Node) *decode.Node {
	name := Text(key)
	switch {
	case n == nil || unknown.In(name) || unknown.In(n.Text):
		return nil
	case n.Kind == decode.List:
		if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(n.Items) {
			return n.Items[i]
		}
		return nil
	}
	for _, f := range slices.Backward(n.Fields) {
		if strings.EqualFold(f.Key, name) || unknown.In(f.Key) {
			return f.Value
		}
	}
	return &decode.Node{}
}

func binary(operator string, a, b *decode.Node) *decode.Node {
	left, known := Truth(a)
	switch operator {
	case "==":
		return Equal(a, b)
	case "!=":
		return Not(Equal(a, b))
	case "&&", "||":
		switch decides := operator == "||"; {
		case known && left == decides:
			return a
		case known:
			return b
		case b.Is(decode.Bool) && !decides:
			if right, _ := Truth(b); !right {
				return b
			}
		}
	}
	return nil
}
