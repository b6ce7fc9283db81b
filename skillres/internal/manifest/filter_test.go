package manifest

import "testing"

func TestPatterns(t *testing.T) {
	for _, tt := range []struct {
		pattern    string
		match, not []string
	}{
		{"c++", []string{"c++"}, []string{"c", "cc"}},
		{"go-*", []string{"go-", "go-test"}, []string{"go", "cargo-test", "Go-test"}},
		{"go-.*", []string{"go-test"}, []string{"go"}},
		{"lint|fmt", []string{"lint", "fmt"}, []string{"linter", "gofmt"}},
		{"*-old", []string{"db-old"}, []string{"db-older"}},
		{"draft-?", []string{"draft-1", "draft"}, []string{"draft-10"}},
		{"v[0-9]*", []string{"v", "v12", "v1-beta"}, []string{"vx"}},
		{"(ab)*", []string{"abab"}, []string{"aba"}},
		{"a)|(b", nil, []string{"ax", "xb"}},
		{"sec/scan", []string{"sec/scan"}, []string{"scan", "sec"}},
		{"scan", []string{"sec/scan"}, []string{"scan/sec"}},
	} {
		p := &Pattern{Text: tt.pattern}
		for _, name := range tt.match {
			if !p.matches(name) {
				t.Errorf("%q does not match %q", tt.pattern, name)
			}
		}
		for _, name := range tt.not {
			if p.matches(name) {
				t.Errorf("%q matches %q", tt.pattern, name)
			}
		}
	}
}

func TestFormsOfIncludeOnly(t *testing.T) {
	for value, keeps := range map[string]bool{
		`null`: true, `[]`: true, `""`: true, `"a"`: true, `["b", "a"]`: true,
		`"b"`: false, `7`: false, `[{}]`: false,
	} {
		m, err := Parse([]byte(`{"entries": [{"path": "x", "include_only": ` + value + `}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if reason, _ := m.Entries[0].Filter.Drops("a"); (reason == "") != keeps {
			t.Errorf("include_only %s drops a for %q, want kept = %t", value, reason, keeps)
		}
	}
}
