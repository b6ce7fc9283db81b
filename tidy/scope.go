package tidy

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/treewise/treewise/tree"
)

// briefFile is the project brief, which its author owns. No setting moves it.
const briefFile = "discern/brief.md"

// target is a file in scope.
type target struct {
	typ  Type
	path string // as the settings lead to it
	real string // free of links
}

// scope collects the Markdown files that the settings name.
type scope struct {
	view    *tree.View
	owned   []string          // files that are not ours, by name and by real path
	skills  []string          // the folder of skills, likewise
	targets map[string]target // by real path, so that no file is written twice
	faults  []fault
}

// markdownTargets returns the Markdown files in scope, sorted by path.
func markdownTargets(v *tree.View, c config) ([]target, []fault) {
	s := scope{view: v, targets: map[string]target{}}
	// The agent files are generated. One that is a link does not take its target
	// out of scope, since that is the source.
	s.owned = slices.Concat(s.spellings(briefFile), s.spellings(configFile), []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md"})
	s.skills = s.spellings(c.skillsDir)

	s.addMap(c.mapDir)
	s.addFile(c.todo, true)
	for _, source := range c.guidance {
		s.addGuidance(source)
	}
	byPath := func(a, b target) int { return cmp.Compare(a.path, b.path) }
	return slices.SortedFunc(maps.Values(s.targets), byPath), s.faults
}

// spellings returns name, and its real path if it has one in the tree.
func (s *scope) spellings(name string) []string {
	resolved, err := s.view.RealPath(name)
	if err == nil {
		return []string{name, resolved}
	}
	if !tree.IsBadFile(err) {
		s.refuse(name, err)
	}
	return []string{name}
}

// refuse records an error, unless it says that name is missing.
func (s *scope) refuse(name string, err error) {
	if !errors.Is(err, fs.ErrNotExist) {
		s.faults = append(s.faults, fault{FailureParse, TypeMarkdown, name, err})
	}
}

// excludes reports whether a file or folder is out of scope, whatever names it.
func (s *scope) excludes(name string) bool {
	return slices.Contains(s.owned, name) || slices.ContainsFunc(s.skills, func(dir string) bool {
		rest, ok := strings.CutPrefix(name, dir)
		return dir == "." || ok && (rest == "" || rest[0] == '/')
	})
}

// resolve follows the links of a name. It returns no info if the name is out of
// scope, missing or refused.
func (s *scope) resolve(name string) (resolved string, info fs.FileInfo) {
	if s.excludes(name) {
		return "", nil
	}
	resolved, err := s.view.RealPath(name)
	if err == nil && !s.excludes(resolved) {
		info, err = s.view.Stat(resolved)
	}
	if err != nil {
		s.refuse(name, err)
	}
	return resolved, info
}

// addFile adds one file. A folder of that name is a fault if mustBeFile is set.
func (s *scope) addFile(name string, mustBeFile bool) {
	resolved, info := s.resolve(name)
	if info == nil || info.IsDir() && !mustBeFile {
		return
	}
	if !info.Mode().IsRegular() {
		s.refuse(name, tree.ErrNotRegular)
		return
	}
	if path.Ext(name) == ".toml" || path.Ext(resolved) == ".toml" {
		return // a wide glob has matched it, and joining its lines would break it
	}
	if _, known := s.targets[resolved]; !known || name == resolved {
		s.targets[resolved] = target{TypeMarkdown, name, resolved}
	}
}

func (s *scope) addMap(dir string) {
	resolved, info := s.resolve(dir)
	switch {
	case info == nil:
	case !info.IsDir():
		s.refuse(dir, &tree.ParseError{Message: "not a folder, which [map].dir must be"})
	default:
		s.walk(dir, resolved, -1, func(dir string, e tree.Entry) {
			if e.Type.IsRegular() && strings.HasSuffix(e.Name, ".md") {
				s.addFile(tree.Join(dir, e.Name), false)
			}
		})
	}
}

func (s *scope) addGuidance(source string) {
	// A path may look like a glob, as "app/[id]/notes.md" does.
	s.addFile(source, false)
	if !strings.ContainsAny(source, `*?[{\`) {
		return
	}
	base, pattern := doublestar.SplitPattern(source)
	resolved, info := s.resolve(base)
	if info == nil || !info.IsDir() {
		return
	}
	maxDepth := strings.Count(pattern, "/")
	if strings.Contains(pattern, "**") {
		maxDepth = -1
	}
	s.walk(base, resolved, maxDepth, func(dir string, e tree.Entry) {
		if !e.Type.IsRegular() && e.Type != fs.ModeSymlink {
			return
		}
		if name := tree.Join(dir, e.Name); doublestar.MatchUnvalidated(source, name) {
			s.addFile(name, false)
		}
	})
}

// walk visits the entries below root, as far as maxDepth if that is not negative.
// It leaves out what git ignores, unless that is root itself: the settings name it.
func (s *scope) walk(root, resolved string, maxDepth int, visit func(dir string, e tree.Entry)) {
	ignored, err := s.view.Ignored(resolved)
	if err != nil {
		s.refuse(root, err)
		return
	}
	enter := func(dir string, depth int) bool { return (maxDepth < 0 || depth <= maxDepth) && !s.excludes(dir) }
	for folder, err := range s.view.Walk(root, tree.WalkOptions{Enter: enter, Ignored: ignored}) {
		if err != nil {
			s.refuse(folder.Path, err)
		}
		for _, e := range folder.Entries {
			visit(folder.Path, e)
		}
	}
}
