package version

import (
	"slices"
	"strings"
)

// Dialect is one ecosystem's way to write a range.
type Dialect uint8

// The dialects. Each takes the operators of all, and they differ only where the
// same text means different releases.
const (
	// Plain is Cargo's, but a bare version means itself. It also takes "~>" and
	// "~=", and is the dialect of [Spec.Constraint].
	Plain Dialect = iota

	// NPM reads "~>" as "~".
	NPM

	// Padded fills a bound up with zeros, so ">3.8" allows 3.8.1. It is that of
	// Python, Ruby, Terraform and Elixir.
	Padded

	// Composer is Padded, and reads "~" as "~>".
	Composer

	// Floor is Plain, but a bare version means that one or a later.
	Floor
)

// maxConstraint bounds the length of a range, and so the work of comparing two.
const maxConstraint = 256

// operators lists each operator before those that it starts with.
var operators = []string{"===", "==", "=", "!=", ">=", "<=", ">", "<", "~>", "~=", "~", "^"}

var connectives = strings.NewReplacer("||", "|", " or ", "|", " and ", " ", ",", " ", "\t", " ")

// term is one operator and its version, in the Plain dialect.
type term struct {
	op string // "" for the version itself
	number
}

// parseConstraint reads alternatives, each a list of terms that must all hold.
func parseConstraint(text string, d Dialect) (spec Spec, ok bool) {
	if len(text) > maxConstraint {
		return Spec{}, false
	}
	var printed []string
	var terms []term
	for alternative := range strings.SplitSeq(connectives.Replace(text), "|") {
		if terms, ok = parseTerms(alternative, d); !ok {
			return Spec{}, false
		}
		set, floor := allOf(terms)
		if len(set) == 0 {
			continue
		}
		if order := set.Compare(spec.Set); spec.Set == nil || order < 0 || order == 0 && spec.Version == "" {
			spec.Version = floor
		}
		spec.Set = append(spec.Set, set...)
		printed = append(printed, printTerms(terms))
	}
	spec.Constraint = strings.Join(printed, " || ")
	switch {
	case spec.Set == nil:
		return Spec{}, false
	case spec.Constraint == "*":
		return Spec{}, true
	case spec.Version == "":
	case spec.Constraint == spec.Version:
		spec.Kind, spec.Constraint = Pin, ""
	case spec.Set.reaches(never):
		spec.Kind = Minimum
	default:
		spec.Kind = Range
	}
	return spec, true
}

func parseTerms(text string, d Dialect) (terms []term, ok bool) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var t term
		if i := slices.IndexFunc(operators, func(op string) bool { return strings.HasPrefix(text, op) }); i >= 0 {
			t.op, text = operators[i], text[len(operators[i]):]
		} else if rest, ok := strings.CutPrefix(text, "- "); ok && len(terms) == 1 && terms[0].op == "" {
			// "1.2 - 2.3" ends with the last 2.3 in every dialect.
			terms[0].op, t.op, text, d = ">=", "<=", rest, Plain
		}
		text = strings.TrimLeft(text, " ")
		end := strings.IndexAny(text, " <>")
		if end < 0 {
			end = len(text)
		}
		word := text[:end]
		if d == Composer {
			word, _, _ = strings.Cut(word, "@") // a stability flag
		}
		if t.number, ok = parseNumber(strings.TrimPrefix(word, "v")); !ok {
			return nil, false
		}
		terms, text = append(terms, t.in(d)), text[end:]
	}
	return terms, len(terms) > 0
}

// in returns the Plain term that means what t means in the dialect d.
func (t term) in(d Dialect) term {
	switch {
	case strings.HasPrefix(t.op, "="):
		t.op = ""
	case d == NPM && t.op == "~>":
		t.op = "~"
	case d == Composer && t.op == "~":
		t.op = "~>"
	case (d == Padded || d == Composer) && (t.op == ">" || t.op == "<=" || t.op == "!="):
		t.number = t.padded()
	}
	return t
}

// allOf returns the releases that all the terms allow, and the lowest of them as
// it was written, if it was.
func allOf(terms []term) (set Set, floor string) {
	set = Set{{first, never}}
	var bound term
	for _, t := range terms {
		set = set.intersect(t.set())
		if t.op == "!=" || strings.HasPrefix(t.op, "<") {
			continue
		}
		if order := t.set().Compare(bound.set()); order > 0 || order == 0 && (bound.text == "" || bound.op == ">") {
			bound = t
		}
	}
	switch {
	case bound.op == ">" || bound.text == "":
		return set, ""
	case set.Meets(bound.releases()):
		return set, bound.text
	}
	return set, set.lowest().String() // "!=" took the floor away
}

func (t term) set() Set {
	count := len(t.parts)
	switch t.op {
	case ">=":
		count = 0
	case ">":
		return Set{{t.after(count), never}}
	case "<":
		return Set{{first, t.low()}}
	case "<=":
		return Set{{first, t.after(count)}}
	case "!=":
		return Set{{first, t.low()}, {t.after(count), never}}
	case "~":
		count = min(count, 2)
	case "~>", "~=":
		if count > 1 && !t.wild {
			count--
		}
	case "^":
		if i := slices.IndexFunc(t.parts, func(part uint64) bool { return part != 0 }); i >= 0 {
			count = i + 1
		}
	}
	return Set{{t.low(), t.after(count)}}
}

func printTerms(terms []term) string {
	words := make([]string, len(terms))
	for i, t := range terms {
		words[i] = t.op + t.String()
	}
	return strings.Join(words, ", ")
}
