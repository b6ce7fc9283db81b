package skillres

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/treewise/treewise/tree"
)

// workspace is a folder in which work starts. Its paths are free of links.
type workspace struct {
	dir       string
	root      string   // the top of its repository, or dir if it is in none
	inRepo    bool     // root is the top of a repository
	ancestors []string // dir and all its parents, nearest first
}

func (s *scan) openWorkspace(name string) (workspace, error) {
	dir, err := s.files.view.RealPath(name)
	if err != nil {
		return workspace{}, fmt.Errorf("open the workspace: %w", err)
	}
	info, err := s.files.view.Stat(dir)
	if err != nil {
		return workspace{}, fmt.Errorf("open the workspace: %w", err)
	}
	if !info.IsDir() {
		return workspace{}, fmt.Errorf("%s is not a folder", name)
	}
	w := workspace{dir: dir, ancestors: s.ancestors(dir)}
	if w.root, w.inRepo, err = s.repositoryTop(dir); err != nil {
		return workspace{}, fmt.Errorf("find the top of the repository: %w", err)
	}
	return w, nil
}

func (s *scan) ancestors(dir string) []string {
	var all []string
	for ok := true; ok; dir, ok = s.files.parent(dir) {
		all = append(all, dir)
	}
	return all
}

// repositoryTop returns the nearest folder at or above dir that has an entry
// named ".git", of any type, or else dir and false.
func (s *scan) repositoryTop(dir string) (top string, found bool, err error) {
	for _, top := range s.ancestors(dir) {
		if top == "." { // a commit has no ".git"
			return top, true, nil
		}
		mark := tree.Join(top, ".git")
		_, err := s.files.view.Lstat(mark)
		if s.files.onHost && err != nil { // a watcher has no use for the busy one that exists
			s.consulted = append(s.consulted, Consulted{mark, false})
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return top, true, err
		}
	}
	return dir, false, nil
}

func (w workspace) folders(base Base) []string {
	switch {
	case base == BaseAncestors || base == BaseUpward && !w.inRepo:
		return w.ancestors
	case base == BaseWorkDir:
		return w.ancestors[:1]
	}
	return w.ancestors[:slices.Index(w.ancestors, w.root)+1]
}

// moveTo makes dir the only workspace, under the root of the one that holds it.
// It leaves none if none does. Of a folder that does not exist yet, the nearest
// parent counts.
func (s *scan) moveTo(dir string) error {
	for _, name := range s.ancestors(dir) {
		found, err := s.files.view.RealPath(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if isFailedRead(err) {
			return err
		}
		if i := slices.IndexFunc(s.workspaces, func(w workspace) bool { return within(w.root, found) }); i >= 0 && err == nil {
			w := s.workspaces[i]
			w.dir, w.ancestors = found, s.ancestors(found)
			s.workspaces = []workspace{w}
			return nil
		}
		break
	}
	s.workspaces = nil
	return nil
}

// start is a folder in which the paths of a place start.
type start struct {
	route
	dir string
}

// starts returns the folders of a base, in order of priority.
func (s *scan) starts(base Base) []start {
	if s.only != nil && !s.only(base) {
		return nil
	}
	var dirs []string
	from := route{files: s.files, tier: TierGlobal}
	switch {
	case base.inWorkspace():
		return s.workspaceStarts(base)
	case base == BasePlugins:
		return s.pluginStarts()
	case base == BaseGlobal:
		dirs = append([]string{s.paths.Config}, s.paths.ExtraRoots...)
	case base == BaseData:
		dirs, from.tier = []string{s.paths.Data}, TierBuiltin
	case base == BaseAdmin:
		dirs = []string{s.paths.Admin}
	case base == BaseHome && s.host != nil:
		dirs = []string{s.host.Home()}
	}
	var starts []start
	for _, dir := range dirs {
		if dir != "" {
			starts = append(starts, start{from, dir})
		}
	}
	return starts
}

func (s *scan) workspaceStarts(base Base) []start {
	var starts []start
	for _, w := range s.workspaces {
		for _, dir := range w.folders(base) {
			root := w.root
			if !within(root, dir) {
				// A folder above may be a stranger's too, and has a top of its own.
				var err error
				if root, _, err = s.repositoryTop(dir); err != nil {
					s.add(tree.WarningFor(dir, err))
					continue
				}
			}
			if !slices.ContainsFunc(starts, func(old start) bool { return old.dir == dir }) {
				starts = append(starts, start{s.workspaceRoute(dir, root), dir})
			}
		}
	}
	return starts
}

// startAt returns the start in a folder that the caller names. Its links are
// confined to its repository, or else to the workspace that holds it, or to itself.
func (s *scan) startAt(dir string) (start, error) {
	w, err := s.openWorkspace(dir)
	if err != nil {
		return start{}, err
	}
	if i := slices.IndexFunc(s.workspaces, func(own workspace) bool { return within(own.root, w.root) }); i >= 0 && !w.inRepo {
		w.root = s.workspaces[i].root
	}
	return start{s.workspaceRoute(w.dir, w.root), w.dir}, nil
}

// workspaceRoute returns the route from one folder of a workspace.
// What the home itself holds is the user's own, and needs no trust.
func (s *scan) workspaceRoute(dir, root string) route {
	from := route{files: s.files, tier: TierWorkspace}
	if dir == s.home {
		return from
	}
	if root == s.home {
		root = dir // a home that is kept in git is not open to each download in it
	}
	from.root, from.follow = root, s.opts.Trust == TrustFull
	if s.opts.Trust == TrustNone {
		return from.barred(Verdict{Fate: FateUntrusted, Reason: "the workspace is not trusted"})
	}
	return from
}
