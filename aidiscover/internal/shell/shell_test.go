package shell

import (
	"strings"
	"testing"
)

var lines = []struct{ name, in, want string }{
	{"blanks separate", " a\tb  c ", "a¦b¦c"},
	{"quotes join", `a"b c"'d e' ""`, "ab cd e¦"},
	{"operators need no blanks", "a;b&&c|d\ne", "a¦;¦b¦&&¦c¦|¦d¦\n¦e"},
	{"a backslash escapes", `a\ b "c\"d" \;`, `a b¦c"d¦;`},
	{"a caret escapes", "a^&b & c", "a^&b¦&¦c"},
	{"a Windows path keeps its backslashes", `C:\a\b.exe "D:\c d"`, `C:\a\b.exe¦D:\c d`},
	{"a line continues", "a \\\nb", "a¦b"},
	{"a substitution is one word", "$(a $(b) c) ${A:-b c} `d e`", "$(a $(b) c)¦${A:-b c}¦`d e`"},
	{"a URL keeps its separators", "a://h?b=1&c=2;d && e", "a://h?b=1&c=2;d¦&&¦e"},
	{"a redirection is one word", "a 2>&1", "a¦2>&1"},
}

func TestSplit(t *testing.T) {
	for _, tt := range lines {
		t.Run(tt.name, func(t *testing.T) {
			words, ok := Split(tt.in)
			var texts []string
			for _, w := range words {
				texts = append(texts, w.Text)
			}
			if got := strings.Join(texts, "¦"); !ok || got != tt.want {
				t.Errorf("Split(%q) = %q, %v, want %q", tt.in, got, ok, tt.want)
			}
		})
	}
}

func TestSplitRefusesWhatIsLeftOpen(t *testing.T) {
	for _, line := range []string{`a "b`, "a 'b", "a $(b", "a ${b", "a `b"} {
		if words, ok := Split(line); ok {
			t.Errorf("Split(%q) = %v", line, words)
		}
	}
}

// Words stand in order, and nothing but blanks is left between them.
func FuzzSplit(f *testing.F) {
	for _, tt := range lines {
		f.Add(tt.in)
	}
	f.Fuzz(func(t *testing.T, line string) {
		words, ok := Split(line)
		if !ok {
			words = Fields(line)
		}
		at := 0
		for _, w := range append(words, Word{Start: len(line), End: len(line) + 1}) {
			if w.Start < at || w.End <= w.Start || strings.Trim(line[at:w.Start], Blanks+`\`) != "" {
				t.Fatalf("the words of %q are %v", line, words)
			}
			at = w.End
		}
	})
}
