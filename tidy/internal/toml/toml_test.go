package toml

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/treewise/treewise/tree"
)

var update = flag.Bool("update", false, "rewrite the golden files; this changes the convention")

// samples returns the text of each input in testdata, by its path.
func samples(tb testing.TB) map[string][]byte {
	tb.Helper()
	names, err := filepath.Glob("testdata/*.toml")
	if err != nil || len(names) == 0 {
		tb.Fatalf("no samples: %v", err)
	}
	texts := map[string][]byte{}
	for _, name := range names {
		if texts[name], err = os.ReadFile(name); err != nil {
			tb.Fatal(err)
		}
	}
	return texts
}

func TestConventionIsPinned(t *testing.T) {
	for name, src := range samples(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			got, err := Format(src)
			if err != nil {
				t.Fatal(err)
			}
			golden := strings.TrimSuffix(name, ".toml") + ".golden"
			if *update {
				if err := os.WriteFile(golden, got, 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(golden); err != nil || !bytes.Equal(got, want) {
				t.Errorf("the output differs from %s (%v):\n%s", golden, err, got)
			}
		})
	}
}

func TestWhiteSpace(t *testing.T) {
	for _, tt := range []struct{ name, in, want string }{
		{"an empty file stays", "", ""},
		{"a blank file becomes empty", " \n\t\n", ""},
		{"the last line is ended", "a=1", "a = 1\n"},
		{"a byte-order mark goes", "\uFEFFa=1\n", "a = 1\n"},
		{"CRLF becomes LF, in strings too", "a='''\r\nb'''\r\n", "a = '''\nb'''\n"},
		{"a string keeps its trailing blanks", "a='''b  \n\t\n'''  \n", "a = '''b  \n\t\n'''\n"},
		{"a comment loses its trailing blanks", "#a \t\u00a0\n#:schema x \n#  \n", "# a\n#:schema x\n#\n"},
		{"a tab counts as a comment's space", "#\ta\n", "#\ta\n"},
		{"only a letter makes a directive", "#:1\n#:\n##:a\n", "# :1\n# :\n## :a\n"},
		{"only the first #! opens a comment", "#!!a\n##!a\n#!\n", "#! !a\n## !a\n#!\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got, err := Format([]byte(tt.in)); err != nil || string(got) != tt.want {
				t.Errorf("Format(%q) = %q, %v; want %q", tt.in, got, err, tt.want)
			}
		})
	}
}

// invalid holds the word hunter2, which no error may repeat.
var invalid = []struct {
	name, in     string
	line, column int
}{
	{"open string", "a = 1\nb = \"hunter2\n", 2, 13},
	{"no value", "hunter2 =", 1, 9},
	{"bare value", "a = hunter2\n", 1, 5},
	{"open array", "a = [\n1,\n", 2, 3},
	{"lone CR", "a = 1\r\nb = 2\rc = 3\n", 2, 6},
	{"CR before CRLF", "a = 1\r\r\n", 1, 6},
	{"second byte-order mark", "\uFEFF\uFEFFa = 1\n", 1, 1},
	{"no such day", "a = [\n  2025-02-30,\n]\n", 2, 3},
	{"no such hour", "a = 24:00:00\n", 1, 5},
	{"integer too large", "a = 9223372036854775808\n", 1, 5},
	{"hexadecimal too large", "a = 0x8000000000000000\n", 1, 5},
	{"key twice", "hunter2 = 1\n  'hunter2' = 2\n", 2, 3},
	{"key twice in an inline table", "a = { b = 1, b = 2 }\n", 1, 14},
	{"table twice", "[a]\n[b]\n[a]\n", 3, 1},
	{"implied table twice", "[a.b]\n[a]\n[a]\n", 3, 1},
	{"header for dotted keys", "a.b = 1\n[a]\n", 2, 1},
	{"dotted key into a table", "[a.b]\n[a]\nb.c = 1\n", 3, 1},
	{"dotted key into a value", "a = {}\na.b = 1\n", 2, 1},
	{"table in a value", "a = [{}]\n[a.b]\n", 2, 1},
	{"array of tables after an array", "a = []\n[[a]]\n", 2, 1},
	{"array of tables after a table", "[a]\n[[a]]\n", 2, 1},
	{"table after an array of tables", "[[a]]\n[a]\n", 2, 1},
}

func TestInvalidTOMLIsRefusedWithItsPosition(t *testing.T) {
	for _, tt := range invalid {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Format([]byte(tt.in))
			pe, ok := errors.AsType[*tree.ParseError](err)
			if !ok || pe.Line != tt.line || pe.Column != tt.column || strings.Contains(pe.Message, "hunter2") {
				t.Errorf("Format(%q) gives %#v, want an error at %d:%d", tt.in, err, tt.line, tt.column)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	nest := func(depth int, inner string) string {
		return "a = " + strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
	}
	if _, err := Format([]byte(nest(maxDepth, "1"))); err != nil {
		t.Errorf("the deepest nesting is refused: %v", err)
	}
	for name, in := range map[string]string{
		"depth":              nest(maxDepth+1, "1"),
		"the parser's depth": nest(20_000, ""),
		"input":              strings.Repeat("\n", maxSize+1),
		"output":             nest(maxDepth, strings.Repeat("1,", maxSize/maxDepth/indentWidth)),
	} {
		if _, err := Format([]byte(in)); !errors.Is(err, tree.ErrTooLarge) {
			t.Errorf("beyond the limit of %s: got %v, want ErrTooLarge", name, err)
		}
	}
}

func TestSelfCheckSeesDamage(t *testing.T) {
	const src = "#top\n[t]\na=[[1],2, #two\n]\nb={c='''x\ny'''}\n"
	if !sameContent(new(unstable.Parser), []byte(src), []byte("# top\n[t]\na = [[1], 2] # two\nb = { c = \"x\\ny\" }")) {
		t.Error("a change of layout is taken for damage")
	}
	for _, change := range [][2]string{
		{"#top\n", ""}, {" #two", ""}, {"#two", "#too"}, {"[t]", "[[t]]"}, {"a=", "A="},
		{"[[1],2,", "[[1,2],"}, {"2,", "'2',"}, {"x\ny", "xy"}, {"}", ""},
	} {
		if damaged := strings.Replace(src, change[0], change[1], 1); sameContent(new(unstable.Parser), []byte(src), []byte(damaged)) {
			t.Errorf("%q passes for %q", damaged, src)
		}
	}
}
