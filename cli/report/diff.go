package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/treewise/treewise/tree"
)

// Diff scans two states of a repository, and returns what differs. A line that
// only moved is no change. Of a work tree it leaves out what git ignores and
// does not track, which is no part of any commit.
//
// As with [Scan], a concern that fails gives an error beside a result for the
// other concerns.
func Diff(ctx context.Context, before, after tree.RepoTree, opts Options) (*Delta, error) {
	var old, now side
	var wg sync.WaitGroup
	wg.Go(func() { old.read(ctx, before, opts, "before the change") })
	wg.Go(func() { now.read(ctx, after, opts, "after the change") })
	wg.Wait()
	errs := []error{old.err, now.err}
	if old.Result == nil || now.Result == nil {
		return nil, errors.Join(errs...)
	}

	d := &Delta{
		Changes:  []Change{},
		Failures: append(old.Failures, now.Failures...),
		Warnings: newWarnings(old.Warnings, now.Warnings),
	}
	for _, c := range comparisons {
		if slices.ContainsFunc(d.Failures, func(f Failure) bool { return slices.Contains(c.needs, f.Concern) }) {
			continue
		}
		changes, err := compare(c.facts, &old, &now)
		if err != nil {
			d.Failures = append(d.Failures, Failure{c.needs[0], describe(err)})
			errs = append(errs, fmt.Errorf("%s: %w", c.needs[0], err))
		}
		d.Changes = append(d.Changes, changes...)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(d.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Kind.rank(), b.Kind.rank()), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	})
	return d, errors.Join(errs...)
}

// side is one of the two states.
type side struct {
	*scan
	*Result
	err error
}

func (s *side) read(ctx context.Context, t tree.RepoTree, opts Options, when string) {
	t, err := withoutIgnored(ctx, t)
	if err == nil {
		s.scan, err = newScan(ctx, t, opts)
	}
	if err == nil {
		s.Result, err = s.run(ctx)
	}
	if err != nil {
		s.err = fmt.Errorf("%s: %w", when, err)
	}
	if s.Result != nil {
		for i, f := range s.Failures {
			s.Failures[i].Message = when + ": " + f.Message
		}
	}
}

func newWarnings(old, now []tree.Warning) []tree.Warning {
	anywhere := func(w tree.Warning) tree.Warning { w.Line = 0; return w }
	var found []tree.Warning
	known := map[tree.Warning]bool{}
	for _, w := range old {
		if w.Code == tree.CodeUnreadable {
			found = append(found, w)
		} else {
			known[anywhere(w)] = true
		}
	}
	for _, w := range now {
		if !known[anywhere(w)] {
			found = append(found, w)
		}
	}
	return tree.MergeWarnings(found)
}

// fact is one thing that a side holds, in a form that can be compared.
type fact struct {
	kind       Kind
	name       string
	id         string // tells it from others of that kind and name
	path       string
	line       int
	properties []property // the same fields in each fact of a kind
	content    string     // a file or folder of the whole tree, whose bytes count too
}

// property is one field of a fact.
type property struct {
	field, value string
	role         role
}

// role says when a property is compared, and when it is shown.
type role int

const (
	major  role = iota // compared, and shown also when its fact comes or goes
	minor              // compared, and shown when it differs
	secret             // compared, and never shown
	remark             // only shown, when its fact comes or goes
)

// fieldShadowedBy is the property whose arrival is [ActionShadowed].
const fieldShadowedBy = "shadowed by"

func compare(factsOf func(*side) ([]fact, error), old, now *side) ([]Change, error) {
	before, err := factsOf(old)
	if err != nil {
		return nil, err
	}
	after, err := factsOf(now)
	if err != nil {
		return nil, err
	}
	type key struct {
		kind     Kind
		name, id string
	}
	unmatched := map[key][]fact{}
	for _, f := range before {
		k := key{f.kind, f.name, f.id}
		unmatched[k] = append(unmatched[k], f)
	}
	var changes []Change
	for _, f := range after {
		k := key{f.kind, f.name, f.id}
		if len(unmatched[k]) == 0 {
			changes = append(changes, f.summary(ActionAdded))
			continue
		}
		c := f.since(unmatched[k][0])
		unmatched[k] = unmatched[k][1:]
		if f.content != "" {
			files, err := changedFiles(old.view, now.view, f.content)
			if err != nil {
				return nil, err
			}
			c.addContent(files)
		}
		if len(c.Details) > 0 {
			changes = append(changes, c)
		}
	}
	for _, f := range before {
		k := key{f.kind, f.name, f.id}
		for _, gone := range unmatched[k] {
			changes = append(changes, gone.summary(ActionRemoved))
		}
		delete(unmatched, k)
	}
	return changes, nil
}

func (f fact) change(action Action) Change {
	return Change{Kind: f.kind, Action: action, Name: f.name, Path: f.path, Line: f.line, Details: []Detail{}}
}

// summary returns the change of a fact that came or went.
func (f fact) summary(action Action) Change {
	c := f.change(action)
	for _, p := range f.properties {
		switch {
		case p.value == "" || p.role == minor || p.role == secret:
		case action == ActionAdded:
			c.Details = append(c.Details, Detail{Field: p.field, After: p.value})
		default:
			c.Details = append(c.Details, Detail{Field: p.field, Before: p.value})
		}
	}
	return c
}

// since returns the change of a fact that stayed. It has no details if none differs.
func (f fact) since(old fact) Change {
	c := f.change(ActionChanged)
	for i, p := range f.properties {
		was := old.properties[i].value
		switch {
		case was == p.value || p.role == remark:
		case p.role == secret:
			c.Details = append(c.Details, Detail{Field: p.field})
		default:
			c.Details = append(c.Details, Detail{p.field, was, p.value})
			if p.field == fieldShadowedBy && was == "" {
				c.Action = ActionShadowed
			}
		}
	}
	return c
}

// addContent adds the result of [changedFiles].
func (c *Change) addContent(files []string) {
	switch {
	case slices.Equal(files, []string{"."}):
		c.Details = append(c.Details, Detail{Field: "content"})
	case len(files) > 0:
		c.Details = append(c.Details, Detail{Field: "edited", After: strings.Join(files, ", ")})
	}
}
