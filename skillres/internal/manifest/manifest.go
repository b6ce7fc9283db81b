// Package manifest parses skills.json and plugins.json, which share one form.
package manifest

import (
	"fmt"

	"golang.org/x/text/unicode/norm"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// maxText bounds a path or a pattern.
const maxText = 4096

// Manifest is one file. Other tools use the same file name, so keys that it
// does not know are no fault.
type Manifest struct {
	Inherits []Item
	Entries  []Item
	Filter   Filter // the top-level "exclude"
	Faults   []Fault
}

// Item names a folder, or another manifest.
type Item struct {
	Path   string
	Line   int
	Filter Filter
}

// Fault is a part of a manifest that was left out.
type Fault struct {
	Line    int
	Message string
}

// Object reads JSON that must be an object. Its error is a [tree.ParseError].
func Object(data []byte) (*decode.Node, error) {
	doc, err := decode.JSON(data)
	if err == nil && !doc.Is(decode.Map) {
		return nil, &tree.ParseError{Line: doc.Line, Message: "not a JSON object"}
	}
	return doc, err
}

// Parse reads a manifest. It fails only for what is not a JSON object.
func Parse(data []byte) (*Manifest, error) {
	doc, err := Object(data)
	if err != nil {
		return nil, err
	}
	m := &Manifest{}
	m.Inherits = m.items(doc, "inherits")
	m.Entries = m.items(doc, "entries")
	m.Filter.exclude, _ = m.patterns(doc, "exclude")
	return m, nil
}

// Patterns returns every pattern of the file.
func (m *Manifest) Patterns() []*Pattern {
	all := m.Filter.patterns()
	for _, items := range [][]Item{m.Inherits, m.Entries} {
		for _, item := range items {
			all = append(all, item.Filter.patterns()...)
		}
	}
	return all
}

func (m *Manifest) fault(line int, format string, args ...any) {
	m.Faults = append(m.Faults, Fault{line, fmt.Sprintf(format, args...)})
}

func (m *Manifest) items(doc *decode.Node, key string) []Item {
	list := doc.Get(key)
	if list != nil && !list.Is(decode.List) && !list.Is(decode.Null) {
		m.fault(list.Line, "%q must be a list", key)
	}
	var items []Item
	for i, n := range list.List() {
		name := n
		if n.Is(decode.Map) {
			name = n.Get("path")
		}
		if !isText(name) {
			m.fault(n.Line, `item %d of %q must be a path, or an object with a "path"`, i+1, key)
			continue
		}
		item := Item{Path: name.Text, Line: name.Line}
		item.Filter.include, item.Filter.includeLine = m.patterns(n, "include_only")
		item.Filter.exclude, _ = m.patterns(n, "exclude")
		items = append(items, item)
	}
	return items
}

// patterns reads a list of patterns, or one. The line is 0 if the key is
// missing or empty. It is set even if no pattern could be read, so that a broken
// "include_only" lets in nothing rather than all.
func (m *Manifest) patterns(object *decode.Node, key string) (patterns []*Pattern, line int) {
	value := object.Get(key)
	list := value.List()
	switch {
	case value == nil || value.Is(decode.Null) || value.Is(decode.String) && value.Text == "":
	case !value.Is(decode.List):
		list = []*decode.Node{value}
	}
	for _, n := range list {
		if line = value.Line; isText(n) {
			patterns = append(patterns, &Pattern{Text: norm.NFC.String(n.Text), Line: n.Line, written: n.Text})
		} else {
			m.fault(n.Line, "%q must be a pattern, or a list of patterns", key)
		}
	}
	return patterns, line
}

func isText(n *decode.Node) bool {
	return n.Is(decode.String) && n.Text != "" && len(n.Text) <= maxText
}
