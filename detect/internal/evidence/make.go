package evidence

import (
	"regexp"
	"strings"

	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/tree/decode"
)

// makefile is a Makefile's variables and recipes. Every branch of a condition
// counts, and included files are not read.
type makefile struct {
	vars    map[string]string            // unexpanded, by name
	ofRule  map[string]map[string]string // those of one target, by target
	recipes []recipeLine
	budget  int
}

type recipeLine struct {
	target, text string
	line         int
}

// Makefile reads the Makefile at the root.
func (Repo) Makefile(name string, data []byte) (Findings, error) {
	text := decode.Text(data)
	if !containsAny(strings.ToLower(text), "docker", "podman", "buildah", "nerdctl") {
		return Findings{}, nil
	}
	m := &makefile{vars: map[string]string{"CURDIR": workspace, "PWD": workspace}, ofRule: map[string]map[string]string{}, budget: maxWork}
	m.parse(text)
	var s session
	for _, r := range m.recipes {
		x := makeScope{m, r.target, nil, 0}
		env := shell.Env{Dir: workspace, Lookup: x.getenv}
		for _, script := range recipeScripts(x.expand(r.text)) {
			for _, c := range shell.Commands(script, env, &m.budget) {
				s.add(c, Make, name, r.line)
			}
		}
	}
	if m.budget < 0 || len(s.builds) > maxClaims {
		return Findings{}, errTooMuch
	}
	return Findings{Claims: claims(s.settle(), workspace)}, nil
}

// recipeScripts returns the lines of an expanded recipe that may matter. Each has a shell of its own.
func recipeScripts(text string) []string {
	var scripts []string
	for line := range strings.Lines(text) {
		if containsAny(line, "build", "push", "tag", "bud") {
			scripts = append(scripts, strings.TrimLeft(line, " \t@-+"))
		}
	}
	return scripts
}

var (
	makeAssignment = regexp.MustCompile(`^(?:(?:export|override)\s+)*([^\s:=?+!#]+)\s*(:{0,3}=|[?+!]=)\s*(.*)$`)
	makeComment    = regexp.MustCompile(`(^|[^\\])#.*`)
)

func (m *makefile) parse(text string) {
	var (
		target, defining string
		joined, body     strings.Builder
		number, start    int
	)
	for line := range strings.Lines(text + "\n\n") {
		if number++; joined.Len() == 0 {
			start = number
		} else {
			line = strings.TrimLeft(line, " \t")
		}
		line, continued := strings.CutSuffix(strings.TrimRight(line, " \t\n"), `\`)
		if joined.WriteString(line); continued {
			joined.WriteByte(' ')
			continue
		}
		line = joined.String()
		joined.Reset()
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch {
		case defining != "" && first == "endef":
			m.vars[defining], defining = strings.TrimSuffix(body.String(), "\n"), ""
			body.Reset()
		case defining != "":
			body.WriteString(line + "\n")
		case target != "" && strings.HasPrefix(line, "\t"):
			m.recipes = append(m.recipes, recipeLine{target, line, start})
		case first == "define":
			defining = strings.Trim(rest, " :=")
		case first == "" || first[0] == '#' || first == "else" || first == "endif" || strings.HasPrefix(first, "if") && !strings.Contains(first, ":"):
		default:
			target = m.statement(line, start)
		}
	}
}

// statement reads an assignment or a rule. It returns the rule's first target.
func (m *makefile) statement(line string, number int) (target string) {
	if strings.Contains(line, "#") {
		line = makeComment.ReplaceAllString(line, "$1")
	}
	if m.assign(m.vars, line) {
		return ""
	}
	targets, rest, isRule := strings.Cut(line, ":")
	names := strings.Fields(makeScope{m, "", nil, 0}.expand(targets))
	if !isRule || len(names) == 0 {
		return ""
	}
	if m.ofRule[names[0]] == nil {
		m.ofRule[names[0]] = map[string]string{}
	}
	if _, recipe, ok := strings.Cut(rest, ";"); !m.assign(m.ofRule[names[0]], rest) && ok {
		m.recipes = append(m.recipes, recipeLine{names[0], recipe, number})
	}
	return names[0]
}

// assign sets a variable in vars, and reports whether line is an assignment.
func (m *makefile) assign(vars map[string]string, line string) bool {
	if !strings.Contains(line, "=") {
		return false
	}
	parts := makeAssignment.FindStringSubmatch(strings.TrimSpace(line))
	if parts == nil {
		return false
	}
	name, operator, value := parts[1], parts[2], parts[3]
	old, set := vars[name]
	if !set {
		old, set = m.vars[name]
	}
	switch operator {
	case "=":
	case "?=":
		if set {
			value = old
		}
	case "+=":
		if m.budget -= len(old); m.budget > 0 {
			value = strings.TrimSpace(old + " " + value)
		}
	case "!=":
		value = "$(shell " + value + ")"
	default:
		value = strings.ReplaceAll(makeScope{m, "", nil, 0}.expand(value), "$", "$$")
	}
	vars[name] = value
	return true
}
