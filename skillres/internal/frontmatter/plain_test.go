package frontmatter

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/treewise/treewise/tree/decode"
)

var plainBlocks = []string{
	"name: pdf\ndescription: Reads PDFs, and fills in forms (v2).\n",
	"\nname: \"pdf\"\nversion: 1.10\ncount: 12\nrelease: 1.2.3\nhidden: true\nempty:\n",
	"description: >-\n  One\n  line.\n\n  Two.\nbody: |\n  a\n\n  b\n",
	"tools: [Read, 'Grep']\nnone: []\npaths:\n- a\n- b\nmetadata:\n  needs:\n    bins:\n      - git\n  by: 技能\n",
}

func TestCommonBlocksArePlain(t *testing.T) {
	for _, text := range plainBlocks {
		if _, ok := readPlain(text); !ok {
			t.Errorf("readPlain gives up on %q", text)
		}
	}
}

func FuzzPlain(f *testing.F) {
	for _, text := range plainBlocks {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { compareReaders(t, decode.Text([]byte(text+"\n"))) })
}

func TestPlainAgreesWithYAML(t *testing.T) {
	starts := []string{"a: ", "b: ", "a:", "  c: ", "  d:", "    e: ", "- ", "  - ", "  ", "    ", ""}
	words := append(strings.Fields(`x x x x Word 1 0 1.5 1.2.3 2026-01-02 1e3 é true No ~ > >- | |- [ ] [x] , " ' "q" 'q' : # - --- ... ? * & ! % @ { } = \`), " ", " ", " ", "")
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 100_000 {
		var b strings.Builder
		for range 1 + random.IntN(4) {
			b.WriteString(starts[random.IntN(len(starts))])
			for range random.IntN(4) {
				b.WriteString(words[random.IntN(len(words))])
			}
			b.WriteByte('\n')
		}
		if compareReaders(t, b.String()) {
			taken++
		}
	}
	if taken < 2000 {
		t.Errorf("only %d blocks were plain", taken)
	}
}

// compareReaders reports whether text is plain, and holds both readers to one answer if so.
func compareReaders(t *testing.T, text string) bool {
	t.Helper()
	plain, ok := readPlain(text)
	if !ok {
		return false
	}
	full, err := readYAML(text)
	if got, want := describe(plain), describe(full); err != nil || got != want {
		t.Errorf("%q\nreadPlain: %s\nreadYAML:  %s, %v", text, got, want, err)
	}
	return true
}

func describe(fields []decode.Field) string {
	var b strings.Builder
	for _, f := range fields {
		fmt.Fprintf(&b, "%d:%q=%s ", f.Line, f.Key, describeNode(f.Value))
	}
	return b.String()
}

func describeNode(n *decode.Node) string {
	text := fmt.Sprintf("%v(%q %s", n.Kind, n.Text, describe(n.Fields))
	var items []string
	for _, item := range n.Items {
		items = append(items, describeNode(item))
	}
	return text + strings.Join(items, ",") + ")"
}

func BenchmarkRead(b *testing.B) {
	text := plainBlocks[0]
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			readPlain(text)
		}
	})
	b.Run("yaml", func(b *testing.B) {
		for b.Loop() {
			if _, err := readYAML(text); err != nil {
				b.Fatal(err)
			}
		}
	})
}
