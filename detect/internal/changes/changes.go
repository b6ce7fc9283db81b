// Package changes says whether the files that a build reads differ between two trees.
// When in doubt, they do.
package changes

import (
	"bytes"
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

// maxCompared is the size of the largest file whose content is compared.
const maxCompared = 64 << 20

// Diff compares two trees. It is safe for concurrent use.
type Diff struct{ views [2]*tree.View }

// Between returns the comparison of two trees.
func Between(before, after *tree.View) *Diff { return &Diff{[2]*tree.View{before, after}} }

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
	c := comparison{Diff: d, context: context, followed: map[string]bool{}}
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

type comparison struct {
	*Diff
	context  string
	ignore   *patternmatcher.PatternMatcher
	followed map[string]bool // links
}

// folder compares what the rests of some patterns match in a folder that both trees
// have. A pattern with no rest matches everything.
func (c *comparison) folder(dir string, wanted [][]string) (bool, error) {
	var sides [2][]tree.Entry
	for i, v := range c.views {
		var err error
		if sides[i], err = tracked(v, dir); err != nil {
			return false, err
		}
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

func (c *comparison) ids(name string) (ids [2]string, err error) {
	for i, v := range c.views {
		if ids[i], err = v.ObjectID(name); err != nil {
			break
		}
	}
	return ids, err
}

// entry compares something that both trees have, with one type.
func (c *comparison) entry(name string, typ fs.FileMode, rests [][]string, named bool) (bool, error) {
	if c.ignored(name, typ) || typ.IsRegular() && !endsHere(rests) {
		return false, nil
	}
	if typ == fs.ModeSymlink {
		return c.link(name, rests, named)
	}
	ids, err := c.ids(name)
	known := ids[0] != "" && ids[1] != ""
	switch {
	case err != nil:
		return false, err
	case typ.IsDir() && known && ids[0] == ids[1] && !slices.ContainsFunc(rests, func(rest []string) bool { return len(rest) > 0 }):
		return false, nil // a pattern that goes deeper may name a link that leads elsewhere
	case typ.IsDir():
		return c.folder(name, rests)
	case known && ids[0] != ids[1]:
		return true, nil
	}
	if differs, err := c.permsDiffer(name); differs || known || err != nil {
		return differs, err
	}
	before, err := c.views[0].ReadLimited(name, maxCompared)
	if err != nil {
		return false, err
	}
	after, err := c.views[1].ReadLimited(name, maxCompared)
	return !bytes.Equal(before, after), err
}

func (c *comparison) permsDiffer(name string) (bool, error) {
	before, err := c.views[0].Perm(name)
	if err != nil {
		return false, err
	}
	after, err := c.views[1].Perm(name)
	return before != 0 && after != 0 && before != after, err
}

// link compares a link. One that a pattern names is followed; any other is copied as it is.
func (c *comparison) link(name string, rests [][]string, named bool) (bool, error) {
	var targets [2]string
	for i, v := range c.views {
		read := v.ReadLink
		if named {
			read = v.RealPath
		}
		var err error
		if targets[i], err = read(name); err != nil {
			return false, err
		}
	}
	if targets[0] != targets[1] || !named || c.followed[name] {
		return targets[0] != targets[1] || named, nil
	}
	c.followed[name] = true
	defer delete(c.followed, name)
	var wanted [][]string
	for _, rest := range rests {
		wanted = append(wanted, slices.Concat(Literal(elements(targets[0])), rest))
	}
	return c.folder(".", wanted)
}
