package discover_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/treewise/treewise/discover"
)

func TestRulesFile(t *testing.T) {
	const buf = "[[rules]]\nname = 'buf'\ncategory = 'build'\n"
	const good = "\n[[rules]]\nname = 'good'\ncategory = 'dev'\ndetect = [{ file = 'Makefile' }]\n"
	repo := files{"Makefile": "", "a.yaml": "", "b.yaml": "kind: Buf", "proto/v1/a.proto": "", "versions.env": "A=1\nBUF=v1.47.2\n", "BUF": " 1.2\n"}
	for _, tt := range []struct{ name, rules, want, warnings string }{
		{"a file", buf + "[[rules.detect]]\nfile = 'none'\n[[rules.detect]]\nfile = './BUF'", "make; buf", ""},
		{"a folder", buf + "detect = [{ dir = 'proto/' }]", "make; buf", ""},
		{"globs", buf + "detect = [{ file = 'pro*/*/?.{proto,x}' }]", "make; buf", ""},
		{"text in any file", buf + "detect = [{ file = '*.yaml', containing = 'kind: Buf' }]", "make; buf", ""},
		{"text in none", buf + "detect = [{ file = '*.yaml', containing = 'kind: Tilt' }]", "make", ""},
		{"a version by pattern", buf + "detect = [{ dir = 'proto' }]\nversion_from = { file = 'versions.env', pattern = 'BUF=(.*)' }", "make; buf 1.47.2 pin versions.env:2", ""},
		{"a whole file", buf + "detect = [{ dir = 'proto' }]\nversion_from.file = 'BUF'", "make; buf 1.2 pin BUF:1", ""},
		{"a whole file that is no version", buf + "detect = [{ dir = 'proto' }]\nversion_from.file = 'versions.env'", "make; buf", "bad_version versions.env:1"},
		{"a version detects nothing", buf + "detect = [{ dir = 'none' }]\nversion_from.file = 'BUF'", "make", ""},
		{"a built-in name stays one detection", "[[rules]]\nname = 'make'\ncategory = 'ops'\ndetect = [{ dir = 'proto' }]\nversion_from.file = 'BUF'", "make 1.2 pin BUF:1", ""},

		{"a file that does not parse", good + "[[rules]", "make", "malformed rules.toml:6"},
		{"no list of rules", "[rule]\nname = 'x'", "make", "bad_rule rules.toml:1"},
		{"no pattern", buf + good, "make; good", "bad_rule rules.toml:1"},
		{"a wrong category", strings.Replace(good, "'dev'", "'fun'", 1), "make", "bad_rule rules.toml:2"},
		{"a name that is TOML", strings.Replace(good, "'good'", `"a = 1\n[b]"`, 1), "make", "bad_rule rules.toml:2"},
		{"a companion that is", good + `suggests = ["a b"]`, "make", "bad_rule rules.toml:2"},
		{"a misspelt condition", buf + "detect = [{ file = '*.yaml', contains = 'x' }]" + good, "make; good", "bad_rule rules.toml:1"},
		{"a misspelt key", good + "suggest = ['a']", "make; good", "bad_rule rules.toml:2"},
		{"a path that leaves", buf + "detect = [{ file = '../Makefile' }]", "make", "bad_rule rules.toml:1"},
		{"a costly glob", buf + "detect = [{ file = '" + strings.Repeat("{a,b}", 30) + "' }]", "make", "bad_rule rules.toml:1"},
		{"a bad expression", good + "version_from = { file = 'BUF', pattern = '(' }", "make; good", "bad_rule rules.toml:6"},
		{"a version in git's config", good + "version_from.file = '.git/config'", "make; good", "bad_rule rules.toml:6"},
		{"too many", strings.Repeat(good, 1001), "make; good", "bad_rule rules.toml:5002"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			all := files{"jarvy.toml": "[discover]\nrules = 'rules.toml'", "rules.toml": tt.rules}
			maps.Copy(all, repo)
			r := scan(t, all.Memory(), discover.Options{})
			expect(t, "detections", found(r), tt.want)
			expect(t, "warnings", warned(r.Warnings), tt.warnings)
		})
	}
}

func TestBadSettingOnlyWarns(t *testing.T) {
	for setting, want := range map[string]string{
		"rules = 'gone.toml'":     "unreadable gone.toml:0",
		"rules = '../rules.toml'": "bad_rule jarvy.toml:2",
		"rules = '/rules.toml'":   "bad_rule jarvy.toml:2",
		"rules = 3":               "bad_rule jarvy.toml:2",
		"ignore_dirs = 'vendor'":  "bad_rule jarvy.toml:2",
		"ignore_dirs = ['[', '']": "bad_rule jarvy.toml:2",
	} {
		r := scan(t, files{"Makefile": "", "jarvy.toml": "[discover]\n" + setting}.Memory(), discover.Options{})
		expect(t, setting, found(r)+", "+warned(r.Warnings), "make, "+want)
	}
}

func TestGlobThroughLinksEnds(t *testing.T) {
	repo := files{"a": "-> .", "b": "-> .", "c": "-> .", "d": "-> .", "e": "-> .", "f": "-> .", ".nvmrc": "20"}.Memory()
	rule := discover.Rule{Name: "x", Category: discover.CategoryDev, Detect: []discover.Pattern{{File: strings.Repeat("?/", 6) + "x"}}}
	r := scan(t, repo, discover.Options{Rules: []discover.Rule{rule}})
	expect(t, "result", found(r)+", "+warned(r.Warnings), "node 20 pin .nvmrc:1, too_large .:0")
}

func TestCallersRules(t *testing.T) {
	repo := files{
		"jarvy.toml": "discover.rules = 'rules.toml'",
		"rules.toml": "rules = [{ name = 'theirs', category = 'dev', detect = [{ file = 'X' }] }]",
		"X":          "22", ".nvmrc": "20",
	}.Memory()
	x := []discover.Pattern{{File: "X"}}
	opts := discover.Options{Rules: []discover.Rule{
		{Name: "ours", Category: discover.CategoryOps, Detect: x, Suggests: []string{"extra"}},
		{Name: "node", Category: discover.CategoryDev, Detect: x, VersionFrom: &discover.VersionSource{File: "X"}},
	}}
	expect(t, "both", buckets(scan(t, repo, opts)), "node; ours; theirs | extra |  | ")
	opts.NoRulesFile = true
	expect(t, "a built-in source still wins", found(scan(t, repo, opts)), "node 20 pin .nvmrc:1; ours")

	for _, opts := range []discover.Options{{Rules: []discover.Rule{{Name: "x"}}}, {IgnoreDirs: []string{"["}}, {File: "../jarvy.toml"}} {
		if _, err := discover.Scan(t.Context(), repo, opts); err == nil {
			t.Errorf("%+v gave no error", opts)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add("[[rules]]\nname = 'a'\ncategory = 'dev'\ndetect = [{ file = '*/{a,b}', containing = '1' }, { dir = 'd' }]\nversion_from = { file = 'd/a', pattern = '(.)' }")
	repo := files{"d/a": "1.2", "b": ""}.Memory()
	f.Fuzz(func(t *testing.T, text string) {
		rules, _ := discover.ParseRules("rules.toml", []byte(text))
		scan(t, repo, discover.Options{Rules: rules, Depth: 1}) // takes every rule that was parsed
	})
}
