// Package recipe says what a Dockerfile takes in: files of its context, and images.
package recipe

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/treewise/treewise/tree/decode"
)

// Inputs is what a Dockerfile takes in.
type Inputs struct {
	Sources []Source // each once, in order
	Images  []Image

	// Whole reports that it may read any file of its context: it copies ".",
	// or something that cannot be worked out.
	Whole bool

	// OnBuild reports that it leaves instructions for those built from it.
	OnBuild bool
}

// Source is a file, folder or wildcard in the context.
type Source struct {
	Path string // clean, and never "."
	Line int

	// Used reports that the last stage rests on it. BuildKit skips other stages.
	Used bool
}

// Image is an image that a stage starts from, or takes files from.
type Image struct {
	Ref   string
	Line  int
	Stage string
	Base  bool
}

// Read returns the inputs of r when it is built with those arguments, which
// include the platform's, such as TARGETARCH.
func Read(r *decode.Recipe, args map[string]string) Inputs {
	x := reader{Recipe: r, args: args, global: map[string]string{}, stages: make([]stage, len(r.Stages)), named: map[string]int{}}
	for name, value := range args {
		if strings.HasPrefix(name, "TARGET") {
			x.global[name] = value
		}
	}
	predefined := maps.Clone(x.global)
	for _, in := range r.Instructions {
		if in.Name != "ARG" {
			break
		}
		x.declare(x.global, in.Args)
	}
	for i, s := range slices.Backward(r.Stages) {
		x.named[s.Name] = i
	}
	delete(x.named, "")
	i := 0
	for _, in := range r.Instructions {
		if in.Name == "FROM" && i < len(r.Stages) {
			x.stage(i, in, predefined)
			i++
		}
	}
	x.gather()
	return x.Inputs
}

type reader struct {
	*decode.Recipe
	Inputs
	args, global map[string]string
	stages       []stage
	named        map[string]int
}

type stage struct {
	vars    map[string]string
	sources []Source
	uses    []int // other stages
	anyUse  bool  // it names a stage or an image that cannot be worked out
	used    bool
}

// maxVars bounds what each stage inherits.
const maxVars = 256

func (x *reader) expand(word string, vars map[string]string) (string, bool) {
	return x.Expand(word, func(name string) (string, bool) {
		value, ok := vars[name]
		return value, ok
	})
}

// declare applies the words of an ARG.
func (x *reader) declare(vars map[string]string, words []string) {
	for _, word := range words {
		name, preset, hasPreset := strings.Cut(word, "=")
		if value, given := x.args[name]; given {
			vars[name] = value
		} else if hasPreset {
			vars[name], _ = x.expand(preset, vars)
		} else if value, ok := x.global[name]; ok {
			vars[name] = value
		}
	}
}

func (x *reader) stage(i int, from decode.Instruction, inherited map[string]string) {
	s := &x.stages[i]
	if parent := x.use(i, from.Args[0], x.global, Image{Line: from.Line, Base: true}); parent >= 0 && len(x.stages[parent].vars) < maxVars {
		inherited = x.stages[parent].vars
	}
	s.vars = maps.Clone(inherited)
	for _, in := range x.Stages[i].Instructions {
		switch in.Name {
		case "ARG":
			x.declare(s.vars, in.Args)
		case "ENV":
			for _, word := range in.Args {
				name, value, _ := strings.Cut(word, "=")
				s.vars[name], _ = x.expand(value, s.vars)
			}
		case "COPY", "ADD":
			x.copy(i, in)
		case "RUN":
			x.mounts(i, in)
		case "ONBUILD":
			x.OnBuild = true
		}
	}
}

// use notes that stage i names a stage or an image. It returns that stage, or -1.
func (x *reader) use(i int, word string, vars map[string]string, image Image) int {
	s := &x.stages[i]
	ref, known := x.expand(word, vars)
	other, isStage := x.named[strings.ToLower(ref)]
	if n, err := strconv.Atoi(ref); err == nil && !image.Base && 0 <= n && n < len(x.stages) {
		other, isStage = n, true
	}
	if isStage && (other < i || !image.Base) {
		s.uses = append(s.uses, other)
		return other
	}
	s.anyUse = s.anyUse || !known && !strings.ContainsAny(ref, "/:")
	if ref != "scratch" && ref != "" {
		image.Ref, image.Stage = ref, x.Stages[i].Name
		x.Images = append(x.Images, image)
		x.Whole = x.Whole || image.Base && strings.Contains(ref, "onbuild")
	}
	return -1
}

func (x *reader) copy(i int, in decode.Instruction) {
	if from, ok := in.Flag("from"); ok {
		x.use(i, from, x.stages[i].vars, Image{Line: in.Line})
		return
	}
	for _, word := range in.Args[:max(len(in.Args)-1, 0)] {
		if !strings.HasPrefix(word, "<<") {
			x.source(i, word, in.Line)
		}
	}
}

func (x *reader) mounts(i int, in decode.Instruction) {
	for _, flag := range in.Flags {
		spec, ok := strings.CutPrefix(flag, "--mount=")
		if !ok {
			continue
		}
		kind, source, from := "bind", ".", ""
		for option := range strings.SplitSeq(spec, ",") {
			switch key, value, _ := strings.Cut(option, "="); strings.ToLower(key) {
			case "type":
				kind = strings.ToLower(value)
			case "source", "src":
				source = value
			case "from":
				from = value
			}
		}
		if from != "" {
			x.use(i, from, x.stages[i].vars, Image{Line: in.Line})
		} else if kind == "bind" {
			x.source(i, source, in.Line)
		}
	}
}

func (x *reader) source(i int, word string, line int) {
	s := &x.stages[i]
	text, known := x.expand(word, s.vars)
	if strings.Contains(text, "://") || strings.HasPrefix(text, "git@") {
		return
	}
	// Nothing lies above a context, so "/x" and "../x" are both "x".
	// A backslash that is left is that of a Windows path.
	if name := path.Clean("/" + strings.ReplaceAll(text, `\`, "/"))[1:]; known && name != "" {
		s.sources = append(s.sources, Source{Path: name, Line: line})
	} else {
		x.Whole = true
	}
}

// gather lists the sources of all stages, and marks those that the last one rests on.
func (x *reader) gather() {
	all := false
	for todo := []int{len(x.stages) - 1}; len(todo) > 0 && todo[0] >= 0; todo = todo[1:] {
		if s := &x.stages[todo[0]]; !s.used {
			s.used, all, todo = true, all || s.anyUse, append(todo, s.uses...)
		}
	}
	index := map[string]int{}
	for _, s := range x.stages {
		for _, source := range s.sources {
			source.Used = s.used || all
			if i, seen := index[source.Path]; !seen {
				index[source.Path], x.Sources = len(x.Sources), append(x.Sources, source)
			} else if !x.Sources[i].Used && source.Used {
				x.Sources[i] = source
			}
		}
	}
}

// Fixed returns the folder before the source's first wildcard, and whether it has
// one. A source with none is returned whole.
func (s Source) Fixed() (name string, wild bool) {
	i := strings.IndexAny(s.Path, "*?[")
	if i < 0 {
		return s.Path, false
	}
	return path.Dir(s.Path[:i] + "x"), true
}
