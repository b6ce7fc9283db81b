package toml

import (
	"strings"
	"testing"
)

func edited(t *testing.T, src string, edit func(*Document)) string {
	t.Helper()
	doc, err := Parse([]byte(src))
	if err != nil {
		t.Fatal(err)
	}
	edit(doc)
	out, err := doc.Bytes()
	if err != nil {
		t.Fatal(err)
	}
	if again, err := Format(out); err != nil || string(again) != string(out) {
		t.Errorf("%q is not canonical: %q, %v", out, again, err)
	}
	return string(out)
}

func TestAddPutsAKeyWhereItsTableIsWritten(t *testing.T) {
	for _, tt := range []struct{ name, in, want string }{
		{"no table", "", "[t]\nk = \"v\"\n"},
		{"another table", "[u]\nk=1\n#end", "[u]\nk = 1\n# end\n\n[t]\nk = \"v\"\n"},
		{"an empty table", "['t'] #t\n[u]", "['t'] # t\nk = \"v\"\n[u]\n"},
		{"after the last key", "[t]\na=1\nb.c={d=2}\n\n#u\n[u]", "[t]\na = 1\nb.c = { d = 2 }\nk = \"v\"\n\n# u\n[u]\n"},
		{"before a table below", "[t]\n[t.a]\nb=1", "[t]\nk = \"v\"\n[t.a]\nb = 1\n"},
		{"only a table below", "[t.a]\nb=1", "[t.a]\nb = 1\n\n[t]\nk = \"v\"\n"},
		{"dotted keys", "t.a=1\nu=2", "t.a = 1\nt.k = \"v\"\nu = 2\n"},
		{"an inline table", "t={a=1}", "t = { a = 1, k = \"v\" }\n"},
		{"an empty inline table", "t={}", "t = { k = \"v\" }\n"},
		{"an open inline table", "t={\na=1 #a\n}", "t = {\n  a = 1, # a\n  k = \"v\",\n}\n"},
		{"the name elsewhere", "[u]\nt.a=1", "[u]\nt.a = 1\n\n[t]\nk = \"v\"\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := edited(t, tt.in, func(d *Document) { d.Add([]string{"t", "k"}, "v") }); got != tt.want {
				t.Errorf("adding t.k to %q gives %q, want %q", tt.in, got, tt.want)
			}
		})
	}
}

func TestAddEscapesItsText(t *testing.T) {
	got := edited(t, "", func(d *Document) { d.Add([]string{"t", "k"}, "\"\n[x]", "\\\x1bé") })
	if want := "[t]\n" + `k = ["\"\u000A[x]", "\\\u001Bé"]` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInsertKeepsSpellingAndComments(t *testing.T) {
	long := "'" + strings.Repeat("x", 70) + "'"
	for _, tt := range []struct {
		name, in string
		index    int
		want     string
	}{
		{"after a string", "k='a' #k", 1, "k = ['a', \"v\"] # k\n"},
		{"before a string", "k='a'", 0, "k = [\"v\", 'a']\n"},
		{"an empty list", "k=[]", 0, "k = [\"v\"]\n"},
		{"a list that grows too wide", "k=[" + long + "]", 1, "k = [\n  " + long + ",\n  \"v\",\n]\n"},
		{"first", "k=[ #k\n#a\n'a']", 0, "k = [ # k\n  \"v\",\n  # a\n  'a',\n]\n"},
		{"between", "k=['a', #a\n#b\n'b']", 1, "k = [\n  'a', # a\n  \"v\",\n  # b\n  'b',\n]\n"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if got := edited(t, tt.in, func(d *Document) { d.Insert([]string{"k"}, tt.index, "v") }); got != tt.want {
				t.Errorf("inserting into %q gives %q, want %q", tt.in, got, tt.want)
			}
		})
	}
}
