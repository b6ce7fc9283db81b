package skillres

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
)

// match is a regular file that a [FilePlace] names.
type match struct {
	route
	file    node
	pattern string
}

// matcher finds the files of one place.
type matcher struct {
	*scan
	kind    Kind
	matches []match
	failed  bool // a read failed, so there may be more
}

// matchPlaces calls take with the files of each place, in order.
func (s *scan) matchPlaces(kind Kind, places []FilePlace, take func(FilePlace, []match)) {
	previous := false
	for _, place := range places {
		if place.Fallback && previous {
			continue
		}
		m := matcher{scan: s, kind: kind}
		for _, at := range s.starts(place.Base) {
			m.matchFolder(at, place)
		}
		previous = len(m.matches) > 0 || m.failed
		take(place, m.matches)
	}
}

func (m *matcher) matchFolder(at start, place FilePlace) {
	failedBefore, before := m.failed, len(m.matches)
	m.failed = false
	for _, pattern := range place.Paths {
		// Climbing past the home finds the user's own files, whose place is later.
		if config := m.paths.Config; place.Base == BaseAncestors && config != "" &&
			within(config, tree.Join(at.dir, pattern)) && !within(config, at.dir) {
			continue
		}
		m.matchPattern(at, pattern)
		if !place.OnePerFolder {
			continue
		}
		kept := slices.DeleteFunc(m.matches[before:], m.isEmpty)
		if m.matches = m.matches[:before+min(len(kept), 1)]; len(kept) > 0 || m.failed {
			break
		}
	}
	m.failed = m.failed || failedBefore
}

func (m *matcher) matchPattern(at start, pattern string) {
	dir, glob := path.Split(pattern)
	if !strings.ContainsAny(glob, "*?[") {
		file, err := m.find(at.route, tree.Join(at.dir, pattern))
		switch {
		case err != nil && path.Base(file.path) == glob && file.typ == fs.ModeSymlink:
			m.refuse(at.route, m.kind, glob, file, warningFor(at.route, file.path, err))
		case err != nil:
		case file.typ.IsRegular():
			m.matches = append(m.matches, match{at.route, file, pattern})
		default:
			m.add(tree.WarningFor(file.path, tree.ErrNotRegular))
		}
		m.failed = m.failed || isFailedRead(err)
		return
	}
	dir, deep := strings.CutSuffix(dir, "**/")
	top, err := m.find(at.route, tree.Join(at.dir, path.Clean(dir)))
	if m.failed = m.failed || isFailedRead(err); err == nil && top.typ.IsDir() {
		before := len(m.matches)
		m.walk(at.route, top, pattern, deep)
		slices.SortFunc(m.matches[before:], func(a, b match) int { return strings.Compare(a.file.path, b.file.path) })
	}
}

// walk adds the files of top whose names match, and with deep set those below.
func (m *matcher) walk(from route, top node, pattern string, deep bool) {
	entered := map[string]bool{top.real: true}
	for queue := []node{top}; len(queue) > 0; queue = queue[1:] {
		if len(entered) > maxFolders {
			m.warn(tree.CodeTooLarge, top.path, 0, fmt.Sprintf("the search for %ss stopped at %d folders", m.kind, maxFolders))
			return
		}
		entries, err := m.list(from, queue[0])
		m.failed = m.failed || err != nil
		for _, e := range entries {
			wanted, _ := path.Match(path.Base(pattern), e.Name) // the profile was validated
			if !wanted && (!deep || !mayBeFolder(e)) {
				continue
			}
			switch n, err := from.enter(queue[0], e); {
			case err != nil:
				w := warningFor(from, n.path, err)
				m.add(w)
				m.refuse(from, m.kind, e.Name, n, w)
				m.failed = m.failed || isFailedRead(err)
			case wanted && n.typ.IsRegular():
				m.consultNode(from, n)
				m.matches = append(m.matches, match{from, n, pattern})
			case deep && n.typ.IsDir() && !entered[n.real]:
				m.consultNode(from, n)
				entered[n.real] = true
				queue = append(queue, n)
			}
		}
	}
}

// isEmpty reports whether a file holds nothing but white space.
func (m *matcher) isEmpty(found match) bool {
	data, err := m.files.view.ReadHead(found.file.real, usualHead)
	if err != nil {
		m.add(warningFor(found.route, found.file.path, err))
		return false
	}
	if len(data) == usualHead || !isBlank(data) {
		return false
	}
	m.skip(found.route, m.kind, path.Base(found.file.path), found.file, Verdict{Fate: FateBroken, Reason: "the file is empty"})
	return true
}

// admit reports whether a file is new and may load.
func (s *scan) admit(kind Kind, m match) bool {
	if s.isTaken(m.route, kind, m.file) {
		return false
	}
	if m.bar != nil {
		s.skip(m.route, kind, path.Base(m.file.path), m.file, *m.bar)
	}
	return m.bar == nil
}
