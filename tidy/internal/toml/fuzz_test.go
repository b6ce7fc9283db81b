package toml

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	gotoml "github.com/pelletier/go-toml/v2"

	"github.com/treewise/treewise/tree"
)

func FuzzFormat(f *testing.F) {
	for _, src := range samples(f) {
		f.Add(src)
	}
	for _, tt := range invalid {
		f.Add([]byte(tt.in))
	}
	g := generator{rand.New(rand.NewPCG(1, 1))}
	for range 40 {
		f.Add([]byte(g.layout()))
		f.Add([]byte(g.definitions()))
	}
	f.Fuzz(checkProperties)
}

func TestGeneratedDocuments(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(2, 2))}
	for range 3000 {
		checkProperties(t, []byte(g.layout()))
		checkProperties(t, []byte(g.definitions()))
	}
}

// checkProperties checks that Format refuses what go-toml refuses and no more,
// keeps the values and the comments, and settles in one pass.
func checkProperties(t *testing.T, src []byte) {
	original := bytes.Clone(src)
	out, err := Format(src)
	if !bytes.Equal(src, original) {
		t.Fatalf("Format changed its argument %q", original)
	}
	if errors.Is(err, tree.ErrTooLarge) {
		return
	}
	text := bytes.TrimPrefix(src, []byte("\uFEFF"))
	if _, want := decoded(text); (err == nil) != (want == nil) {
		t.Fatalf("Format(%q) gives the error %v, and go-toml %v", src, err, want)
	}
	if err != nil {
		return
	}
	before, _ := decoded(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	if after, err := decoded(out); err != nil || after != before {
		t.Fatalf("Format(%q) = %q, which decodes to %s (%v), not %s", src, out, after, err, before)
	}
	if bytes.Count(out, []byte("#")) != bytes.Count(src, []byte("#")) {
		t.Fatalf("Format(%q) = %q, which has other comments", src, out)
	}
	if again, err := Format(out); err != nil || !bytes.Equal(again, out) {
		t.Fatalf("Format(%q) = %q, and then %q, %v", src, out, again, err)
	}
}

// decoded returns the values of a document as text, in which NaN equals itself.
func decoded(src []byte) (string, error) {
	values := map[string]any{}
	err := gotoml.Unmarshal(src, &values)
	return fmt.Sprintf("%#v", values), err
}

// generator writes the documents that mutation of bytes is slow to find.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// layout returns a valid key with nested values, and anything between their tokens.
func (g generator) layout() string { return "a=" + g.value(0) + g.pick("", " #c", " #"+g.letters()) }

func (g generator) letters() string { return strings.Repeat("x", g.IntN(70)) }

func (g generator) value(depth int) string {
	if depth > g.IntN(5) {
		return g.pick("1", "'''a\nb'''", "'"+g.letters()+"'", "'"+g.letters()+"'")
	}
	loose := g.IntN(2) == 0
	gap := func() string {
		if !loose {
			return ""
		}
		return g.pick("", "", "", " ", "\n", "\n\n", "#c\n", "\n#"+g.letters()+"\n", "#c\n\n#d\n\n#e\n")
	}
	brackets := g.pick("[]", "[]", "{}")
	var text strings.Builder
	text.WriteString(brackets[:1] + gap())
	for i := g.IntN(4); i > 0; i-- {
		if brackets == "{}" {
			fmt.Fprintf(&text, "k%d=", i)
		}
		text.WriteString(g.value(depth+1) + gap())
		if i > 1 || g.IntN(2) == 0 {
			text.WriteString("," + gap())
		}
	}
	return text.String() + brackets[1:]
}

// definitions returns headers and keys with so few names that many collide.
func (g generator) definitions() string {
	key := func() string {
		return g.pick("a", "b", "'a'") + g.pick("", "", ".a", ".b", ".a.b", ".b.a")
	}
	var lines []string
	for range 1 + g.IntN(4) {
		lines = append(lines, g.pick("["+key()+"]", "[["+key()+"]]", key()+"="+g.pick("1", "[{}]", "{"+key()+"=1,"+key()+"={}}")))
	}
	return strings.Join(lines, "\n")
}
