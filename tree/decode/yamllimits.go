package decode

import "github.com/goccy/go-yaml/token"

// maxYAMLMarks bounds the punctuation and lines of a file, and so its tokens,
// each of which takes hundreds of bytes.
const maxYAMLMarks = 100_000

// checkYAMLText refuses text that would be costly even to split into tokens.
// It cannot tell syntax from the inside of a string, so it is generous.
func checkYAMLText(text string) error {
	line, marks, brackets := 1, 0, 0
	for i := range len(text) {
		switch text[i] {
		case '\n':
			line++
			marks++
		case '[', '{':
			brackets++
			marks++
		case ']', '}':
			brackets = max(brackets-1, 0)
			marks++
		case ',', '&', '!':
			marks++
		case '-', '?', ':':
			if i+1 < len(text) && text[i+1] <= ' ' {
				marks++
			}
		}
		if brackets > 50*maxDepth {
			return tooDeep(line)
		}
		if marks > maxYAMLMarks {
			return beyondLimit(line, "more than %d lines and marks of YAML", maxYAMLMarks)
		}
	}
	return nil
}

// checkYAMLTokens refuses a document that is too deep or too wide for the
// parser, which is quadratic in both.
func checkYAMLTokens(tokens token.Tokens, linesAbove int) error {
	var (
		keys, flow int
		columns    []int // of the block lists and maps that are open
	)
	open := func(column int) {
		for len(columns) > 0 && columns[len(columns)-1] >= column {
			columns = columns[:len(columns)-1]
		}
		columns = append(columns, column)
	}
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow++
		case token.SequenceEndType, token.MappingEndType:
			flow = max(flow-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			open(t.Position.Column)
		case token.MappingValueType:
			if keys++; flow == 0 && t.Prev != nil {
				open(t.Prev.Position.Column)
			}
		}
		if flow+len(columns) > maxDepth {
			return tooDeep(linesAbove + t.Position.Line)
		}
		if keys > maxKeys {
			return beyondLimit(linesAbove+t.Position.Line, "more than %d keys in a document", maxKeys)
		}
	}
	return nil
}
