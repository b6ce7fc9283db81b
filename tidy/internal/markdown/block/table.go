package block

import (
	"bytes"
	"iter"
)

// tableHead makes the last line of the paragraph b the header of a table, if
// delimiter is a delimiter row with as many cells.
func (p *plugin) tableHead(b *Block, delimiter []byte) bool {
	if !bytes.ContainsAny(delimiter, "|:") || p.doc.indent(b.Last) >= codeIndent {
		return false
	}
	columns := 0
	for cell := range Cells(delimiter) {
		dashes := bytes.TrimSuffix(bytes.TrimPrefix(cell, []byte(":")), []byte(":"))
		if len(dashes) == 0 || len(bytes.TrimLeft(dashes, "-")) > 0 {
			return false
		}
		columns++
	}
	header := 0
	for range Cells(p.doc.Line(b.Last).Text) {
		header++
	}
	if columns == 0 || header != columns {
		return false
	}
	if b.First == b.Last {
		b.Kind = Table
	} else {
		p.leaf = p.add(b.Parent, Table, b.Last)
		b.Last--
	}
	return true
}

// Cells yields the cells of a table row, without the blanks around them.
func Cells(row []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		row := bytes.TrimPrefix(bytes.Trim(row, blanks), []byte("|"))
		for len(row) > 0 {
			end := cellEnd(row)
			if !yield(bytes.Trim(row[:end], blanks)) {
				return
			}
			row = row[min(end+1, len(row)):]
		}
	}
}

func cellEnd(row []byte) int {
	for i := 0; ; i++ {
		n := bytes.IndexByte(row[i:], '|')
		if n < 0 {
			return len(row)
		}
		if i += n; i == 0 || row[i-1] != '\\' {
			return i
		}
	}
}
