package jarvy

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestMerge(t *testing.T) {
	const line, table = "go = \"1\"  # why\n", "# Added by jarvy discover\n[provisioner]\n"
	// The text between « and » is what a merge inserts.
	for name, marked := range map[string]string{
		"no file":                     "«" + table + line + "»",
		"no table":                    "[hooks]\n«\n" + table + line + "»",
		"no table and no line end":    "a = 1«\n\n" + table + line + "»",
		"only a mark":                 "\uFEFF«" + table + line + "»",
		"before the next section":     "[provisioner]\na = 1 # b\n«" + line + "»\n# next\n[hooks]\n",
		"a comment of the next":       "[provisioner]\na = 1\n«" + line + "»# next\n[hooks]\n",
		"a comment of its own":        "[provisioner]\na = 1\n# b = 2\n«" + line + "»\n[hooks]\n",
		"a last comment":              "[provisioner]\n# none yet«\n" + line + "»",
		"blanks and quotes":           "[ 'provisioner' ] # ours\n«" + line + "»",
		"an escape in the header":     "[\"provisi\\u006fner\"]\n«" + line + "»[a]\n",
		"a mark and CRLF":             "\uFEFF[provisioner]\r\na = 1\r\n«go = \"1\"  # why\r\n»\r\n[b]\r\n",
		"a header inside a string":    "a = '''\n[provisioner]\n'''\n«\n" + table + line + "»",
		"a bracket that starts a row": "[provisioner]\na = [\n[1],\n# c\n] # d\n«" + line + "»[b]\n",
		"a string that ends a table":  "[provisioner]\na = \"\"\"\n[b]\n\"\"\"\n«" + line + "»",
		"sub-tables after":            "[provisioner]\n«" + line + "»[provisioner.node]\nversion = '20'\n",
		"sub-tables alone":            "[provisioner.node]\nversion = '20'\n«\n" + table + line + "»",
		"dotted keys":                 "provisioner.a = '1'\n«provisioner." + line + "»b = 2\n[provisioner.c]\n",
		"another table's key":         "[a]\nprovisioner.b = 1\n[a.provisioner.c]\n«\n" + table + line + "»",
		"inline":                      "provisioner = { a = { version = '1' }«, go = \"1\"» } # b\n",
		"inline and empty":            "provisioner = {«go = \"1\"»}\n",
		"inline over lines":           "provisioner = {\n a = [1]«, go = \"1\"», # b\n}\n",
		"already there":               "[provisioner.go]\n«»",
	} {
		t.Run(name, func(t *testing.T) {
			head, rest, _ := strings.Cut(marked, "«")
			inserted, tail, _ := strings.Cut(rest, "»")
			got, _, err := Merge([]byte(head+tail), []Entry{{"go", "1", "why"}})
			if want := head + inserted + tail; err != nil || string(got) != want {
				t.Errorf("got %q, %v\nwant %q", got, err, want)
			}
		})
	}
}

func TestMergeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"[[provisioner]]":      "must be a table",
		"[provisioner":         "not valid TOML",
		"\xff\xfe#\x00":        "UTF-16",
		"# caf\xe9\n":          "UTF-8",
		"[provisioner]\ra = 1": "CR alone",
	} {
		if got, _, err := Merge([]byte(text), []Entry{{Name: "go"}}); got != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

var entries = []Entry{{"node", "20", "a\n[b]"}, {"pre-commit", "latest", ""}, {"pre_commit", "1", ""}, {"a.b", "\"\\\n\x1b", "\x00"}}

// checkMerge holds a merge to its promises, with the TOML library as the judge.
func checkMerge(t *testing.T, before, after []byte, added []Entry) {
	t.Helper()
	shared := 0
	for shared < len(before) && before[shared] == after[shared] {
		shared++
	}
	if !bytes.HasSuffix(after[shared:], before[shared:]) {
		t.Fatalf("%q is not %q with text inserted", after, before)
	}
	var old, merged map[string]any
	for into, data := range map[*map[string]any][]byte{&old: before, &merged: after} {
		*into = map[string]any{}
		if err := toml.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), into); err != nil {
			t.Fatalf("%q: %v", data, err)
		}
	}
	if old[provisioner] == nil {
		old[provisioner] = map[string]any{}
	}
	for _, e := range added {
		old[provisioner].(map[string]any)[e.Name] = e.Version
	}
	if !reflect.DeepEqual(old, merged) && !bytes.Contains(before, []byte("nan")) {
		t.Fatalf("%q became %q", before, after)
	}
	if again, more, err := Merge(after, entries); err != nil || more != nil || !bytes.Equal(again, after) {
		t.Fatalf("a second merge of %q gave %q, %v", after, again, err)
	}
}

func TestMergeOnlyInserts(t *testing.T) {
	pieces := []string{
		"", "", "# [provisioner]", "  # note", "[provisioner]", "[ \"provisioner\" ] # x", "[provisioner.node]", "[provisioner.go.x]",
		"[hooks]", "[[steps]]", "[hooks.provisioner]", "provisioner.rust = '1'", "'provisioner' . \"pre_commit\" = '3'", "provisioner = {}",
		"provisioner = { node = '18' }", "node = { version = '18' } # pin", "version = 1.20", "s = '''\n[provisioner]\n# x\n'''",
		"t = \"\"\"\\\n[x]\"\"\"", "list = [\n  ['provisioner'], # x\n[1]\n]", "when = 2026-01-01", "'é' = 'é'",
	}
	random, merges := rand.New(rand.NewPCG(3, 4)), 0
	for range 3000 {
		lines := []string{[]string{"", byteOrderMark}[random.IntN(2)] + pieces[random.IntN(len(pieces))]}
		for range random.IntN(8) {
			lines = append(lines, pieces[random.IntN(len(pieces))])
		}
		text, crlf := strings.Join(lines, "\n"), random.IntN(2) == 0
		if crlf {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if _, err := Parse([]byte(text)); err != nil {
			continue
		}
		after, added, err := Merge([]byte(text), entries)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		checkMerge(t, []byte(text), after, added)
		if strings.Contains(text, "\r") && bytes.Count(after, []byte("\r\n")) != bytes.Count(after, []byte("\n")) {
			t.Fatalf("%q has mixed line ends", after)
		}
		merges++
	}
	if merges < 1000 {
		t.Fatalf("only %d of the files were valid", merges)
	}
}

func FuzzMerge(f *testing.F) {
	for _, seed := range []string{"", "[provisioner]\r\na = [\n1]\n# b\n[c]", "provisioner = { a.b = 1 }", "provisioner.a = '''\n'''\n[provisioner.b]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, before []byte) {
		if after, added, err := Merge(before, entries); err == nil && added != nil {
			checkMerge(t, before, after, added)
		}
	})
}
