package toml

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Add gives the key at path, which must be missing, one string or else a list
// of them. The path is that of a table and a key in it, all of them bare keys.
// The key goes where its table is written, or else under a new header.
func (d *Document) Add(path []string, texts ...string) {
	value := stringNode(texts[0])
	if len(texts) > 1 {
		value = node{kind: array}
		for _, text := range texts {
			value.children = append(value.children, stringNode(text))
		}
	}
	parent := path[:len(path)-1]
	var after entry
	for e := range d.entries() {
		isSibling := e.node().kind != header && len(e.path) > len(parent) && e.base <= len(parent)
		switch {
		case !hasPrefix(e.path, parent):
		case isSibling:
			after = e
		case len(e.path) == len(parent) && e.node().kind == header:
			after, after.base = e, len(parent)
		case len(e.path) == len(parent): // an inline table
			after = entry{list: &e.node().children, index: -1, base: len(parent)}
		}
	}
	if after.list == nil {
		text := "[" + strings.Join(parent, ".") + "]"
		d.lines = append(d.lines, node{kind: header, text: []byte(text), names: parent, blank: true})
		after = entry{list: &d.lines, index: len(d.lines) - 1, base: len(parent)}
	}
	if after.index < 0 {
		after.index = len(*after.list) - 1
	}
	value.names = path[after.base:]
	value.key = []byte(strings.Join(value.names, "."))
	*after.list = slices.Insert(*after.list, after.index+1, value)
	measureAll(d.lines)
}

// Insert makes text the element at index of the list of strings at path. A
// single string there becomes a list first.
func (d *Document) Insert(path []string, index int, text string) {
	for e := range d.entries() {
		if !slices.Equal(e.path, path) {
			continue
		}
		n := e.node()
		if n.kind == scalar {
			n.kind, n.children, n.text = array, []node{{kind: scalar, text: n.text}}, nil
		}
		// It goes right after the element before it, so a comment stays with the next.
		at := 0
		for ; at < len(n.children) && (index > 0 || n.children[at].hangs); at++ {
			if n.children[at].kind != comment {
				index--
			}
		}
		n.children = slices.Insert(n.children, at, stringNode(text))
		break
	}
	measureAll(d.lines)
}

// entry is a header or a key, and where it stands.
type entry struct {
	list  *[]node
	index int
	path  []string // from the root
	base  int      // how much of the path is not written in the key itself
}

func (e entry) node() *node { return &(*e.list)[e.index] }

// entries yields the headers and keys of d in order, but none inside an array.
func (d *Document) entries() iter.Seq[entry] {
	return func(yield func(entry) bool) { yieldEntries(&d.lines, nil, yield) }
}

func yieldEntries(list *[]node, base []string, yield func(entry) bool) bool {
	for i := range *list {
		n := &(*list)[i]
		e := entry{list, i, slices.Concat(base, n.names), len(base)}
		if n.kind == header {
			base, e.path, e.base = n.names, n.names, 0
		}
		if n.kind != comment && !yield(e) || n.kind == table && !yieldEntries(&n.children, e.path, yield) {
			return false
		}
	}
	return true
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

func measureAll(nodes []node) {
	for i := range nodes {
		if n := &nodes[i]; n.kind != comment && n.kind != header {
			measureAll(n.children)
			n.measure()
		}
	}
}

// stringNode returns text as a string that TOML 1.0 reads too.
func stringNode(text string) node {
	quoted := []byte{'"'}
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case unicode.IsControl(r):
			quoted = fmt.Appendf(quoted, `\u%04X`, r)
		default:
			quoted = append(quoted, string(r)...)
		}
	}
	return node{kind: scalar, text: append(quoted, '"')}
}
