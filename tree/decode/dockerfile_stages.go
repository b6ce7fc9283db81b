package decode

import "strings"

// Stage is a FROM instruction and those that follow it.
type Stage struct {
	Name string // from "AS name", in lower case; may be empty
	Line int    // of the FROM

	// Base is an image, "scratch" or an earlier stage's name, with the defaults
	// of [Recipe.Args] filled in.
	Base string

	// Unresolved reports that Base still holds a variable, as "${NAME}",
	// because no ARG gives it a default.
	Unresolved bool

	// Parent is the index of the earlier stage that Base names, or -1.
	Parent int

	Instructions []Instruction // after the FROM
}

func (r *Recipe) findStages() error {
	lookup := func(name string) (string, bool) {
		value, ok := r.Args[name]
		return value, ok
	}
	byName := map[string]int{}
	first := 0 // the index of the current stage's first instruction
	for i, in := range r.Instructions {
		switch {
		case in.Name == "FROM" && isFrom(in.Args):
			base, known := r.Expand(in.Args[0], lookup)
			stage := Stage{Line: in.Line, Base: base, Unresolved: !known, Parent: -1}
			if parent, ok := byName[strings.ToLower(base)]; ok {
				stage.Parent = parent
			}
			if len(in.Args) > 1 {
				stage.Name = strings.ToLower(in.Args[2])
				byName[stage.Name] = len(r.Stages)
			}
			r.Stages, first = append(r.Stages, stage), i+1
		case len(r.Stages) > 0 && in.Name == "FROM":
			return malformed(in.Line, 0, "FROM takes an image, and then AS and a name or nothing")
		case len(r.Stages) > 0:
			r.Stages[len(r.Stages)-1].Instructions = r.Instructions[first : i+1 : i+1]
		case in.Name == "ARG":
			r.defineArgs(in.Args, lookup)
		default:
			return nil
		}
	}
	return nil
}

func isFrom(args []string) bool {
	return len(args) == 1 || len(args) == 3 && strings.EqualFold(args[1], "AS")
}

func (r *Recipe) defineArgs(args []string, lookup func(string) (string, bool)) {
	for _, arg := range args {
		if name, word, ok := strings.Cut(arg, "="); ok {
			// A default that rests on an unknown value keeps its "${NAME}".
			r.Args[name], _ = r.Expand(word, lookup)
		}
	}
}
