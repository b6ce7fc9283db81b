package evidence

import (
	"cmp"
	"path"
	"strings"

	"github.com/treewise/treewise/detect/internal/expr"
	"github.com/treewise/treewise/tree/decode"
)

type workflowReader struct {
	Repo
	Findings
	github *decode.Node
	called map[string]*decode.Node // nil for a file that says nothing
	budget int
}

// Workflow reads one workflow, with the local workflows and actions that it calls.
func (repo Repo) Workflow(name string, data []byte) (Findings, error) {
	r := &workflowReader{Repo: repo, called: map[string]*decode.Node{}, budget: maxWork}
	doc, err := r.parse(data, false)
	if doc == nil {
		return Findings{}, err
	}
	r.github = expr.OpenMap(field("workspace", workspace), field("env", envFile), field("output", outputFile))
	if repo.Org != "" && repo.Name != "" {
		repository := decode.Field{Key: "repository", Value: expr.OpenMap(field("name", repo.Name))}
		r.github.Fields = append(r.github.Fields, field("repository", repo.Org+"/"+repo.Name), field("repository_owner", repo.Org),
			decode.Field{Key: "event", Value: expr.OpenMap(repository)})
	}
	(&scope{workflowReader: r, path: name}).workflow(doc)
	if r.budget < 0 || len(r.Claims) > maxClaims {
		return Findings{}, errTooMuch
	}
	return r.Findings, nil
}

// The files through which a step sets variables and outputs for later ones.
const (
	envFile    = "/\x02env"
	outputFile = "/\x02output"
)

// callee returns the local workflow or action that a "uses" names, if it matters.
func (r *workflowReader) callee(uses string) (name string, doc *decode.Node) {
	names := []string{path.Clean(uses)}
	switch ext := path.Ext(uses); {
	case !strings.HasPrefix(uses, "./") || len(r.called) > maxCombinations:
		return "", nil
	case ext == ".yml" || ext == ".yaml":
	case containsAny(strings.ToLower(uses), "docker", "image", "container", "build", "push", "publish", "release"):
		names = []string{path.Join(uses, "action.yml"), path.Join(uses, "action.yaml")}
	default:
		return "", nil // not worth a read
	}
	for _, name := range names {
		if _, seen := r.called[name]; !seen {
			r.called[name] = nil
			r.called[name], _ = r.parse(r.Read(name), true) // a broken file says nothing
		}
		if doc := r.called[name]; doc != nil {
			return name, doc
		}
	}
	return "", nil
}

// call returns the scope inside another file, which declares those inputs.
func (s *scope) call(name string, declared, given *decode.Node) *scope {
	inner := &scope{workflowReader: s.workflowReader, path: name, depth: s.depth + 1}
	inputs := expr.Map()
	for _, input := range declared.Map() {
		if preset := input.Value.Get("default"); preset != nil {
			inputs.Fields = append(inputs.Fields, decode.Field{Key: input.Key, Value: inner.value(preset)})
		}
	}
	inputs.Fields = append(inputs.Fields, s.value(given).Map()...)
	inner.inputs = inputs
	return inner
}

func (s *scope) spent() bool {
	return s.budget < 0 || s.depth > maxNesting || len(s.Claims) > maxClaims
}

func (s *scope) workflow(doc *decode.Node) {
	s = s.with(doc)
	for _, f := range doc.Get("jobs").Map() {
		if s.spent() || !s.runs(f.Value) {
			continue
		}
		matrix := s.value(f.Value.Get("strategy", "matrix"))
		for _, s.matrix = range combinations(matrix) {
			s.budget -= stepCost * len(matrix.Get("include").List())
			inner := s.with(f.Value)
			dir := cmp.Or(f.Value.Get("defaults", "run", "working-directory"), doc.Get("defaults", "run", "working-directory"))
			(&job{root: workspace, dir: inner.text(dir)}).run(inner, f.Value)
		}
		s.matrix = nil
	}
}
