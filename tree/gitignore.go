package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"

	"github.com/treewise/treewise/tree/internal/gitindex"
)

const (
	maxIgnoreFile = 1 << 20
	maxIndexFile  = 512 << 20
)

// IgnoreFilter implements [Ignorer]. It leaves out what git ignores and does
// not track, and the content of submodules and other nested repositories.
//
// It reads the index itself, since git would run the repository's
// core.fsmonitor command. With no index nothing is tracked, and the rules apply
// as written. The user's global excludes are not read: they would make answers
// differ between machines.
func (d *Disk) IgnoreFilter(ctx context.Context) (Filter, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w, dir := d.workTree()
	return subFilter(w.filter, dir), nil
}

// Repository returns the top of the git work tree that holds d, as a path on
// this machine, and the path of d in it. A folder that lies in no work tree, or
// that its work tree ignores, is its own top.
func (d *Disk) Repository() (top, dir string) {
	w, dir := d.workTree()
	return w.top, dir
}

func (d *Disk) workTree() (*workTree, string) {
	for top, dir := d.dir, "."; ; {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			if w := newWorkTree(top, true); dir == "." || w.holds(dir) {
				return w, dir
			}
			break
		}
		parent := filepath.Dir(top)
		if parent == top {
			break
		}
		top, dir = parent, Join(filepath.Base(top), dir)
	}
	return newWorkTree(d.dir, false), "."
}

// workTree reads the ignore rules and the index of one work tree, each when it
// is first needed.
type workTree struct {
	top    string
	hasGit bool
	gitDir func() string
	index  func() (gitindex.Names, []Warning)
	rules  memo[ruleSet]
}

// ruleSet is the ignore rules that are in force in one folder.
type ruleSet struct {
	files    []ruleFile // weakest first
	matcher  *gitignore.Matcher
	warnings []Warning
}

type ruleFile struct {
	dir  string
	data []byte
}

func newWorkTree(top string, hasGit bool) *workTree {
	w := &workTree{top: top, hasGit: hasGit}
	w.gitDir = sync.OnceValue(func() string { return follow(top, ".git", "gitdir:") })
	w.index = sync.OnceValues(w.readIndex)
	return w
}

// holds reports whether the folder dir belongs to the repository.
func (w *workTree) holds(dir string) bool {
	kept, _ := w.filter(path.Dir(dir), []Entry{{path.Base(dir), fs.ModeDir}})
	return len(kept) > 0
}

func (w *workTree) filter(dir string, entries []Entry) ([]Entry, []Warning) {
	index, warnings := w.index()
	tracked := index.In(dir)
	if _, nested := Find(entries, ".git"); nested && w.hasGit && dir != "." && tracked.Empty() {
		return nil, warnings
	}
	var rules *ruleSet
	ignored := func(e Entry) bool {
		if e.Name == ".git" {
			return true
		}
		if tracked.Has(e.Name, e.Type.IsDir()) {
			return false
		}
		if rules == nil {
			rules = w.rulesIn(dir)
			warnings = slices.Concat(warnings, rules.warnings)
		}
		return rules.matcher != nil && rules.matcher.MatchPath(Join(dir, e.Name), e.Type.IsDir())
	}
	if slices.ContainsFunc(entries, ignored) {
		entries = slices.DeleteFunc(slices.Clone(entries), ignored)
	}
	return entries, warnings
}

// rulesIn returns the rules of dir and of all the folders above it.
func (w *workTree) rulesIn(dir string) *ruleSet {
	rules, _ := w.rules.get(context.Background(), dir, func() (*ruleSet, error) {
		above := &ruleSet{}
		switch {
		case dir != ".":
			above = w.rulesIn(path.Dir(dir))
		case w.hasGit:
			exclude := filepath.Join(follow(w.gitDir(), "commondir", ""), "info", "exclude")
			above = above.with(exclude, ".git/info/exclude", ".")
		}
		name := Join(dir, ".gitignore")
		return above.with(filepath.Join(w.top, name), name, dir), nil
	})
	return rules
}

// with returns r and the rules that file, which warnings call name, sets for dir.
func (r *ruleSet) with(file, name, dir string) *ruleSet {
	data, err := readRegular(file, maxIgnoreFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrNotRegular) {
		return r // git, too, follows no link here
	}
	more := *r
	if err != nil {
		more.warnings = append(slices.Clip(r.warnings), WarningFor(name, err))
		return &more
	}
	if dir == "." {
		dir = ""
	}
	more.files = append(slices.Clip(r.files), ruleFile{dir, data})
	more.matcher = gitignore.New("") // with a root, it would run git
	for _, f := range more.files {
		more.matcher.AddPatterns(f.data, f.dir)
	}
	return &more
}

func (w *workTree) readIndex() (gitindex.Names, []Warning) {
	if !w.hasGit {
		return gitindex.Names{}, nil
	}
	names, err := gitindex.Read(func(name string) ([]byte, error) {
		return readRegular(filepath.Join(w.gitDir(), name), maxIndexFile)
	})
	if err != nil {
		return gitindex.Names{}, []Warning{{
			Code:    CodeUnreadable,
			Path:    ".git/index",
			Message: "could not be read, so tracked files that match an ignore rule are left out",
		}}
	}
	return names, nil
}

// follow returns the folder that the file name in dir points to, after prefix.
// That is how git finds the repository of a linked work tree or a submodule.
// A name that is a folder stands for itself, and one that is missing for dir.
func follow(dir, name, prefix string) string {
	file := filepath.Join(dir, name)
	data, err := readRegular(file, maxLinkSize)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return dir
	case err != nil:
		return file
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(data), prefix))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// readRegular reads a file of this machine that is no link.
func readRegular(file string, limit int64) ([]byte, error) {
	typ, err := entryType(osFiles{}, file)
	if err != nil {
		return nil, err
	}
	if !typ.IsRegular() {
		return nil, ErrNotRegular
	}
	r, err := openEntry(osFiles{}, file)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	got, err := readContent(r, limit, true)
	if err != nil {
		return nil, err
	}
	if !got.complete {
		return nil, tooLarge(limit)
	}
	return got.data, nil
}
