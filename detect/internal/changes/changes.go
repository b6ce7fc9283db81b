// Package changes says whether the files that a build reads differ between two trees.
// When in doubt, they do.
package changes

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// Literal returns patterns that match just those paths.
func Literal(names []string) []string {
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name)
	}
	return patterns
}

// InContext reports whether anything differs that the patterns of a COPY match in
// the folder context, but for what the .dockerignore with that content leaves out.
func (d *Diff) InContext(context string, patterns []string, dockerignore []byte) (bool, error) {
	c := comparison{Diff: d, context: context}
	if rules, err := ignorefile.ReadAll(strings.NewReader(decode.Text(dockerignore))); err == nil && len(rules) > 0 {
		c.ignore, _ = patternmatcher.New(rules) // rules that are wrong leave out nothing
	}
	var wanted [][]string
	for _, pattern := range patterns {
		wanted = append(wanted, elements(pattern))
	}
	differs, err := c.folder(context, wanted)
	if errors.Is(err, fs.ErrNotExist) || tree.IsBadFile(err) {
		return true, nil
	}
	return differs, err
}

func elements(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(name, "/")
}

// maxLinks bounds the links that one comparison follows, since they may form a loop.
const maxLinks = 1000

type comparison struct {
	*Diff
	context string
	ignore  *patternmatcher.PatternMatcher
	links   int // followed so far
}

// folder compares what the rests of some patterns match in a folder that both trees
// have. A pattern with no rest matches everything.
func (c *comparison) folder(dir string, wanted [][]string) (bool, error) {
	sides, err := ofBoth(c.Diff, dir, tracked)
	if err != nil {
		return false, err
	}
	var names []string
	for _, e := range slices.Concat(sides[0], sides[1]) {
		names = append(names, e.Name)
	}
	if len(names) == 0 && len(wanted) > 0 { // a submodule, which only its id describes
		ids, err := c.ids(dir)
		return ids[0] != ids[1], err
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		rests, named := narrow(wanted, name)
		if len(rests) == 0 {
			continue
		}
		before, had := tree.Find(sides[0], name)
		after, has := tree.Find(sides[1], name)
		name = tree.Join(dir, name)
		var (
			differs bool
			err     error
		)
		switch {
		case had && has && before.Type == after.Type:
			differs, err = c.entry(name, after.Type, rests, named)
		default:
			if had {
				differs, err = c.holdsAny(c.views[0], name, before.Type, rests)
			}
			if has && !differs && err == nil {
				differs, err = c.holdsAny(c.views[1], name, after.Type, rests)
			}
		}
		if differs || err != nil {
			return differs, err
		}
	}
	return false, nil
}

// narrow returns the rests of the patterns that match name, and whether one names
// it, as opposed to a folder above it.
func narrow(wanted [][]string, name string) (rests [][]string, named bool) {
	all := false
	for _, pattern := range wanted {
		if len(pattern) == 0 || pattern[0] == "**" {
			all = true
		} else if ok, _ := path.Match(pattern[0], name); ok || pattern[0] == name {
			rests, named = append(rests, pattern[1:]), true
		}
	}
	if all {
		rests = append(rests, nil)
	}
	return rests, named
}

func endsHere(rests [][]string) bool {
	return slices.ContainsFunc(rests, func(rest []string) bool { return len(rest) == 0 })
}

// ignored reports whether the context leaves out name, and all that is below it.
func (c *comparison) ignored(name string, typ fs.FileMode) bool {
	if c.ignore == nil || typ.IsDir() && c.ignore.Exclusions() {
		return false
	}
	if c.context != "." {
		inside, ok := strings.CutPrefix(name, c.context+"/")
		if name = inside; !ok {
			return false
		}
	}
	ignored, err := c.ignore.MatchesOrParentMatches(name)
	return ignored && err == nil
}

// holdsAny reports whether the patterns match a file in what only one tree has.
func (c *comparison) holdsAny(v *tree.View, name string, typ fs.FileMode, rests [][]string) (bool, error) {
	if c.ignored(name, typ) {
		return false, nil
	}
	if !typ.IsDir() {
		return endsHere(rests) || typ == fs.ModeSymlink, nil
	}
	entries, err := tracked(v, name)
	for _, e := range entries {
		if deeper, _ := narrow(rests, e.Name); len(deeper) > 0 {
			if found, err := c.holdsAny(v, tree.Join(name, e.Name), e.Type, deeper); found || err != nil {
				return found, err
			}
		}
	}
	return false, err
}

// tracked returns the entries of a folder that a clean checkout has.
func tracked(v *tree.View, dir string) ([]tree.Entry, error) {
	for folder, err := range v.Walk(dir, tree.WalkOptions{}) {
		return folder.Entries, err
	}
	return nil, nil
}

// entry compares something that both trees have, with one type.
func (c *comparison) entry(name string, typ fs.FileMode, rests [][]string, named bool) (bool, error) {
	if c.ignored(name, typ) || typ.IsRegular() && !endsHere(rests) {
		return false, nil
	}
	if typ == fs.ModeSymlink {
		return c.link(name, rests, named)
	}
	if !typ.IsDir() {
		return c.file(name)
	}
	// Under an equal id, a pattern that goes deeper may still name a link that leads elsewhere.
	ids, err := c.ids(name)
	if err != nil || ids[0] != "" && ids[0] == ids[1] && !slices.ContainsFunc(rests, func(rest []string) bool { return len(rest) > 0 }) {
		return false, err
	}
	return c.folder(name, rests)
}

// link compares a link. One that a pattern names is followed; any other is copied as it is.
func (c *comparison) link(name string, rests [][]string, named bool) (bool, error) {
	read := (*tree.View).ReadLink
	if named {
		read = (*tree.View).RealPath
	}
	targets, err := ofBoth(c.Diff, name, read)
	if err != nil || targets[0] != targets[1] || !named {
		return targets[0] != targets[1], err
	}
	if c.links++; c.links > maxLinks {
		return true, nil
	}
	var wanted [][]string
	for _, rest := range rests {
		wanted = append(wanted, slices.Concat(Literal(elements(targets[0])), rest))
	}
	return c.folder(".", wanted)
}
