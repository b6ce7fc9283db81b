package shell_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/detect/internal/unknown"
)

var env = shell.Env{Dir: "/w", Lookup: func(name string) (string, bool) { return "a B", name == "SET" }}

var scripts = map[string]string{
	`x "a b" 'c "$SET"' d\ e "" #f`:                             `/w ["x" "a b" "c \"$SET\"" "d e" ""]`,
	`x $SET "$SET" "${SET,,}" "it's $PWD"`:                      `/w ["x" "a" "B" "a B" "a b" "it's /w"]`,
	"x $NO ${NO:-d} ${SET%B} $(y ')' (z)) `y z` e":              `/w ["x" "?" "d" "?" "?" "?" "e"]`,
	`A=1; A+=2; env B=3 x $A`:                                   `/w ["x" "12"]`,
	"x 2>&1 >out \\\n a <in && y || z &":                        `/w ["x" "a"] /w ["y"] /w ["z"]`,
	"cd a; (cd /b; x); y; cd $NO; z":                            `/b ["x"] /w/a ["y"] ? ["z"]`,
	"x <<-A <<B\n\ta\n\tA\nb\nB\ny <<<c\nz":                     `/w ["x"] /w ["y"] /w ["z"]`,
	"for a in 1 2; do for b in $a; do x $b done; done; done; y": `/w ["x" "1" "done"] /w ["x" "2" "done"] /w ["y"]`,
}

func TestCommands(t *testing.T) {
	known := func(text string) string {
		if unknown.In(text) {
			return "?"
		}
		return text
	}
	for script, want := range scripts {
		var got []string
		for _, c := range shell.Commands(script, env, new(1000)) {
			for i, arg := range c.Args {
				c.Args[i] = known(arg)
			}
			got = append(got, fmt.Sprintf("%s %q", known(c.Dir), c.Args))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\ngives %s\nwant  %s", script, strings.Join(got, " "), want)
		}
	}
}

func FuzzCommands(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range shell.Commands(script, env, new(1<<16)) {
			if len(c.Args) == 0 || c.Line > strings.Count(script, "\n") {
				t.Errorf("got %+v", c)
			}
		}
	})
}
