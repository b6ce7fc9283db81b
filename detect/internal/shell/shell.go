// Package shell lists the commands of a short script, with the words and the folder
// that each would have. It runs nothing.
//
// It follows quotes, variables, cd, subshells and loops over words. It takes every
// branch of a condition, one after the other. What it cannot work out is marked:
// see package unknown.
package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
)

const (
	maxDepth = 32      // of quotes, substitutions and loops inside each other
	maxWork  = 1 << 20 // bytes that one script may expand to
)

// Env is where a script starts.
type Env struct {
	Dir    string // absolute
	Lookup func(name string) (value string, ok bool)
}

// Command is one simple command.
type Command struct {
	Args   []string // never empty
	Dir    string
	Output string // the file that it writes or appends to, if any
	Line   int    // in the script, from 0
}

// Commands returns the commands of a script, in order. It takes what the script
// expands to out of budget, and stops when that is spent.
func Commands(script string, env Env, budget *int) []Command {
	allowed := min(*budget, maxWork)
	r := runner{Env: env, dir: env.Dir, vars: map[string]string{}, fuel: allowed - len(script)}
	if r.fuel > 0 {
		r.run(lex(script), 0)
	}
	*budget -= allowed - r.fuel
	return r.commands
}

type runner struct {
	Env
	dir, previous string
	stack         []string // the folders that ")" and popd return to
	vars          map[string]string
	fuel          int
	commands      []Command
}

func (r *runner) run(tokens []token, depth int) {
	for len(tokens) > 0 && r.fuel > 0 {
		n := 1
		switch t := tokens[0]; {
		case t.operator && t.text == "(":
			r.stack = append(r.stack, r.dir)
		case t.operator && t.text == ")":
			r.pop()
		case endsCommand(t) || isKeyword(t.text):
		case t.text == "for" && depth < maxDepth:
			n = r.loop(tokens, depth)
		default:
			n = commandLength(tokens)
			r.command(tokens[:n])
		}
		tokens, r.fuel = tokens[n:], r.fuel-n
	}
}

func endsCommand(t token) bool { return t.operator && !strings.ContainsAny(t.text, "<>") }

func commandLength(tokens []token) int {
	if n := slices.IndexFunc(tokens, endsCommand); n >= 0 {
		return n
	}
	return len(tokens)
}

func isKeyword(word string) bool {
	switch word {
	case "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!":
		return true
	}
	return false
}

// loop runs a "for", and returns how many tokens it has.
func (r *runner) loop(tokens []token, depth int) int {
	head := tokens[:commandLength(tokens)]
	if len(head) < len([]string{"for", "name", "in"}) {
		return len(head)
	}
	end := len(head)
	for open := 0; end < len(tokens); end++ {
		if word := tokens[end].text; word == "do" && endsCommand(tokens[end-1]) {
			open++
		} else if word == "done" && endsCommand(tokens[end-1]) {
			if open--; open <= 0 {
				break
			}
		}
	}
	for _, t := range head[3:] {
		for _, value := range r.expand(t.text, 0) {
			r.vars[head[1].text] = value
			r.run(tokens[len(head):end], depth+1)
		}
	}
	return end
}

func (r *runner) command(tokens []token) {
	c := Command{Dir: r.dir, Line: tokens[0].line}
	for i := 0; i < len(tokens); i++ {
		t := tokens[i]
		r.fuel -= len(t.text)
		switch {
		case t.operator:
			if i++; i < len(tokens) && (t.text == ">" || t.text == ">>") {
				c.Output = r.text(tokens[i].text, 0)
			}
		case len(c.Args) == 0 && (isPrefix(t.text) || r.assign(t.text)):
		default:
			c.Args = append(c.Args, r.expand(t.text, 0)...)
		}
	}
	if len(c.Args) == 0 || r.fuel < 0 {
		return
	}
	switch to := c.Args[len(c.Args)-1]; c.Args[0] {
	case "pushd":
		r.stack = append(r.stack, r.dir)
		r.cd(to)
	case "cd":
		r.cd(to)
	case "popd":
		r.pop()
	default:
		r.commands = append(r.commands, c)
	}
}

// isPrefix reports whether word only leads up to a command or an assignment.
func isPrefix(word string) bool {
	switch word {
	case "export", "local", "readonly", "declare", "env", "sudo", "time", "exec":
		return true
	}
	return false
}

// assign sets a variable, and reports whether word is an assignment.
func (r *runner) assign(word string) bool {
	n := nameLength(word)
	name := word[:n]
	rest, appends := strings.CutPrefix(word[n:], "+")
	rest, ok := strings.CutPrefix(rest, "=")
	if n == 0 || !ok {
		return false
	}
	if items, isArray := strings.CutPrefix(rest, "("); isArray {
		rest = " " + strings.TrimSuffix(items, ")")
	}
	if appends {
		rest = "${" + name + "-}" + rest
	}
	r.vars[name] = strings.TrimLeft(r.text(rest, 0), " ")
	return true
}

func (r *runner) cd(to string) {
	if to == "-" {
		to = r.previous
	}
	r.previous, r.dir = r.dir, Resolve(r.dir, to)
	r.fuel -= len(r.dir)
}

func (r *runner) pop() {
	if last := len(r.stack) - 1; last >= 0 {
		r.dir, r.stack = r.stack[last], r.stack[:last]
	}
}

// Resolve returns the path that name has in the folder dir.
// It is unknown as a whole if any part of it is.
func Resolve(dir, name string) string {
	switch {
	case unknown.In(name) || unknown.In(dir) && !path.IsAbs(name):
		return unknown.Value("")
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(dir, name)
}
