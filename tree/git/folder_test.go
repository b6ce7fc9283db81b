package git

import (
	"strings"
	"testing"
)

func record(mode, name string) string { return mode + " " + name + "\x00" + strings.Repeat("i", 20) }

func TestParseFolderRefusesWhatGitWouldNotCheckOut(t *testing.T) {
	for _, data := range []string{
		record("40000", ".."),
		record("40000", ".GIT"),
		record("100644", "a/b"),
		record("100644", ""),
		record("120000", "a") + record("100644", "a.b") + record("40000", "a"),
		record("100644", "a")[:15],
		record("9", "a"),
	} {
		if f := parseFolder(data, 20); f.err == nil {
			t.Errorf("%q gave %v", data, f.entries)
		}
	}
}

func FuzzParseFolder(f *testing.F) {
	f.Add(record("100644", "a.b") + record("40000", "a") + record("160000", "m"))
	f.Fuzz(func(t *testing.T, data string) {
		folder := parseFolder(data, 20)
		for _, e := range folder.entries {
			if obj, ok := folder.find(e.Name); !ok || obj.typ != e.Type || len(obj.id) != 20 {
				t.Errorf("%v is listed, but found as %v, %v", e, obj, ok)
			}
		}
	})
}
