package evidence

import (
	"slices"
	"strconv"
	"strings"

	"github.com/treewise/treewise/detect/internal/expr"
	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

// scope is what the expressions at one place in a workflow can see.
type scope struct {
	*workflowReader
	path           string // of the file
	depth          int    // of calls to other files
	inputs, matrix *decode.Node
	env            []decode.Field
	steps          []decode.Field // the outputs of those that have an id
	deciding       bool           // see [scope.decider]
}

func (s *scope) Lookup(name string) *decode.Node {
	if name = strings.ToLower(name); s.deciding && name != "matrix" && name != "inputs" {
		return nil
	}
	switch name {
	case "env":
		s.budget -= len(s.env)
		return expr.OpenMap(s.env...)
	case "steps":
		s.budget -= len(s.steps)
		return expr.OpenMap(s.steps...)
	case "matrix":
		return s.matrix
	case "inputs":
		return s.inputs
	case "github", "gitea", "forgejo":
		return s.github
	}
	return nil
}

func (s *scope) Call(function string, args []*decode.Node) *decode.Node {
	if len(args) == 0 || unknown.In(expr.Text(args[0])) {
		return nil
	}
	switch text := args[0].Text; strings.ToLower(function) {
	case "format":
		for i, arg := range args[1:] {
			place, value := "{"+strconv.Itoa(i)+"}", expr.Text(arg)
			if s.budget -= len(text) + strings.Count(text, place)*len(value); s.budget < 0 {
				return nil
			}
			text = strings.ReplaceAll(text, place, value)
		}
		return expr.String(text)
	case "fromjson":
		s.budget -= len(text)
		value, _ := decode.JSON([]byte(text)) // nil is unknown
		return value
	}
	return nil
}

// value returns n with the expressions in it worked out.
func (s *scope) value(n *decode.Node) *decode.Node {
	if s.budget -= stepCost; n == nil || s.budget < 0 {
		return n
	}
	if strings.Contains(n.Text, "${{") {
		filled := expr.Fill(n.Text, s)
		if s.budget -= len(n.Text) + len(filled.Scalar()); filled == nil {
			return expr.String(unknown.Value(""))
		}
		return filled
	}
	filled := decode.Node{Kind: n.Kind, Line: n.Line, Text: n.Text}
	for _, item := range n.Items {
		filled.Items = append(filled.Items, s.value(item))
	}
	for _, f := range n.Fields {
		filled.Fields = append(filled.Fields, decode.Field{Key: f.Key, Value: s.value(f.Value)})
	}
	return &filled
}

// text returns the value of n as a string, which is empty if n is missing.
func (s *scope) text(n *decode.Node) string {
	if n == nil {
		return ""
	}
	return strings.TrimSpace(expr.Text(s.value(n)))
}

// decider returns the scope in which a condition is worked out. It knows only what
// is the same in every run: a fork has another name, and a script may set a
// variable either way.
func (s *scope) decider() *scope {
	inner := *s
	inner.deciding = true
	return &inner
}

// runs reports whether a job or step may run, as far as its "if" says.
func (s *scope) runs(n *decode.Node) bool {
	condition := n.Get("if").Scalar()
	if condition == "" {
		return true
	}
	if !strings.Contains(condition, "${{") {
		condition = "${{" + condition + "}}"
	}
	value, known := expr.Truth(s.decider().value(expr.String(condition)))
	return value || !known
}

// with returns the scope inside a workflow, job or step, which has that one's "env".
func (s *scope) with(n *decode.Node) *scope {
	inner := *s
	inner.env, inner.steps = slices.Clip(s.env), slices.Clip(s.steps)
	for _, f := range n.Get("env").Map() {
		inner.env = append(inner.env, decode.Field{Key: f.Key, Value: inner.value(f.Value)})
	}
	return &inner
}

// getenv returns a variable as a step's shell sees it.
func (s *scope) getenv(name string) (string, bool) {
	s.budget -= len(s.env)
	value := expr.Map(s.env...).Get(name)
	if key, ok := strings.CutPrefix(name, "GITHUB_"); ok && value == nil {
		value = s.github.Get(strings.ToLower(key))
	}
	return value.Scalar(), value != nil
}

func field(key, text string) decode.Field { return decode.Field{Key: key, Value: expr.String(text)} }
