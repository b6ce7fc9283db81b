package evidence

import (
	"maps"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/expr"
	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

// BakeDefinition is the bake files that are read together. The zero value holds none.
type BakeDefinition struct {
	variables map[string]expr.Expr
	functions map[string]expr.Block
	targets   map[string]*bakeTarget
	order     []string // of the targets
}

type bakeTarget struct {
	path       string
	line       int
	attributes map[string]expr.Expr
}

// Add reads a file, in HCL or JSON. What it sets overrides the files before it.
func (f *BakeDefinition) Add(name string, data []byte) error {
	parse := expr.HCL
	if strings.HasSuffix(name, ".json") {
		parse = bakeJSON
	}
	file, err := parse(data)
	if err != nil {
		return err
	}
	if f.targets == nil {
		f.variables, f.functions, f.targets = map[string]expr.Expr{}, map[string]expr.Block{}, map[string]*bakeTarget{}
	}
	for _, block := range file.Blocks {
		switch block.Type {
		case "variable":
			f.variables[block.Label] = block.Attributes["default"]
		case "function":
			f.functions[block.Label] = block
		case "target":
			if f.targets[block.Label] == nil {
				f.targets[block.Label] = &bakeTarget{name, block.Line, map[string]expr.Expr{}}
				f.order = append(f.order, block.Label)
			}
			maps.Copy(f.targets[block.Label].attributes, block.Attributes)
		}
	}
	maps.Copy(f.variables, file.Attributes)
	return nil
}

func bakeJSON(data []byte) (expr.Block, error) {
	doc, err := decode.JSON(data)
	file := expr.Block{Attributes: map[string]expr.Expr{}}
	for _, top := range doc.Map() {
		if top.Key != "variable" && top.Key != "target" {
			file.Attributes[top.Key] = expr.FromJSON(top.Value)
			continue
		}
		for _, f := range top.Value.Map() {
			block := expr.Block{Type: top.Key, Label: f.Key, Line: f.Line, Attributes: map[string]expr.Expr{}}
			for _, attribute := range f.Value.Map() {
				block.Attributes[attribute.Key] = expr.FromJSON(attribute.Value)
			}
			file.Blocks = append(file.Blocks, block)
		}
	}
	return file, err
}

// metadataTarget is the one whose tags docker/metadata-action supplies in a workflow.
const metadataTarget = "docker-metadata-action"

// Claims returns what the targets say.
func (f *BakeDefinition) Claims() ([]Claim, error) {
	top := bakeScope{baker: &baker{BakeDefinition: f, values: map[string]*decode.Node{}, budget: maxWork}}
	var builds []build
	inherited := map[string]bool{}
	for _, label := range f.order {
		for _, parent := range top.eval(f.targets[label].attributes["inherits"]).List() {
			inherited[parent.Scalar()] = true
		}
	}
	for _, label := range f.order {
		t := f.targets[label]
		if label == metadataTarget {
			continue
		}
		for _, combination := range product(top.eval(t.attributes["matrix"]).Map()) {
			values := map[string]*decode.Node{}
			bakeScope{top.baker, combination, 0}.inherit(label, values)
			if b := t.build(values); b.ships && !b.noImage || !inherited[label] { // else it is only part of others
				builds = append(builds, b)
			}
			if top.budget -= stepCost; top.budget < 0 || len(builds) > maxClaims {
				return nil, errTooMuch
			}
		}
	}
	return claims(builds, workspace), nil
}

func (t *bakeTarget) build(values map[string]*decode.Node) build {
	text := func(key string) string {
		if value, set := values[key]; set {
			return strings.TrimPrefix(expr.Text(value), "cwd://")
		}
		return ""
	}
	b := inContext(Bake, t.path, t.line, text("context"), text("dockerfile"))
	if _, inline := values["dockerfile-inline"]; inline {
		b.dockerfile = ""
	}
	b.stage = text("target")
	for _, tag := range values["tags"].List() {
		b.tags = append(b.tags, expr.Text(tag))
	}
	for _, output := range values["output"].List() {
		if output.Is(decode.Map) {
			b.output("type=" + output.Get("type").Scalar())
		} else {
			b.output(expr.Text(output))
		}
	}
	tags, tagged := values["tags"]
	b.ships = tagged && (!tags.Is(decode.List) || len(b.tags) > 0)
	if b.loads && len(b.tags) > 0 { // a name such as "docs:local" can be pushed nowhere
		b.ships = slices.ContainsFunc(b.tags, func(tag string) bool { return strings.Contains(tag, "/") || unknown.In(tag) })
	}
	return b
}

// baker evaluates one definition.
type baker struct {
	*BakeDefinition
	values map[string]*decode.Node // of the variables so far
	budget int
}

type bakeScope struct {
	*baker
	local []decode.Field // a matrix's values, or a function's arguments
	depth int
}

// maxNesting bounds variables, functions, targets and workflows that use each other.
const maxNesting = 32

func (s bakeScope) eval(e expr.Expr) *decode.Node {
	if s.budget -= stepCost; e == nil || s.budget < 0 || s.depth > maxNesting {
		return nil
	}
	value := e(s)
	s.budget -= len(value.Scalar()) + stepCost*len(value.List())
	return value
}

// inherit sets the attributes of a target, over those of the targets that it inherits.
func (s bakeScope) inherit(label string, values map[string]*decode.Node) {
	if label == metadataTarget {
		values["tags"] = nil
	}
	t := s.targets[label]
	if t == nil {
		return
	}
	for _, parent := range s.eval(t.attributes["inherits"]).List() {
		bakeScope{s.baker, s.local, s.depth + 1}.inherit(parent.Scalar(), values)
	}
	for _, key := range [...]string{"context", "dockerfile", "dockerfile-inline", "target", "tags", "output"} {
		if e := t.attributes[key]; e != nil {
			if value := s.eval(e); !value.Is(decode.Null) {
				values[key] = value
			}
		}
	}
}

func (s bakeScope) Lookup(name string) *decode.Node {
	if i := slices.IndexFunc(s.local, func(f decode.Field) bool { return f.Key == name }); i >= 0 {
		return s.local[i].Value
	}
	value, done := s.values[name]
	if !done {
		s.values[name] = nil // for a variable that uses itself
		value = bakeScope{s.baker, nil, s.depth + 1}.eval(s.variables[name])
		s.values[name] = value
	}
	s.budget -= len(value.Scalar())
	return value
}

func (s bakeScope) Call(name string, args []*decode.Node) *decode.Node {
	if function, ok := s.functions[name]; ok {
		inner := bakeScope{s.baker, nil, s.depth + 1}
		if params := function.Attributes["params"]; params != nil {
			for i, param := range params(ownNames{}).List() {
				if i < len(args) {
					inner.local = append(inner.local, decode.Field{Key: param.Scalar(), Value: args[i]})
				}
			}
		}
		return inner.eval(function.Attributes["result"])
	}
	switch {
	case name == "equal" && len(args) == 2:
		return expr.Equal(args[0], args[1])
	case name == "notequal" && len(args) == 2:
		return expr.Not(expr.Equal(args[0], args[1]))
	case name == "lower" && len(args) == 1:
		return expr.String(strings.ToLower(expr.Text(args[0])))
	}
	return nil
}

// ownNames is the scope of a list of parameters, in which a name stands for itself.
type ownNames struct{}

func (ownNames) Lookup(name string) *decode.Node          { return expr.String(name) }
func (ownNames) Call(string, []*decode.Node) *decode.Node { return nil }
