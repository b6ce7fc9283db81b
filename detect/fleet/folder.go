package fleet

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/git"
)

// maxCloneDepth is how far down a clone may lie: HOST/ORG/NAME.
const maxCloneDepth = 3

// layout is the way that a folder holds a repository.
type layout uint8

const (
	unpacked layout = iota // files alone
	workTree
	bare
)

// folder is a folder that holds one repository.
type folder struct {
	dir    string // on this machine
	place  string // its path in the fleet's folder
	layout layout
	alone  bool // no other repository lies beside it
}

func (f folder) isClone() bool { return f.layout != unpacked }

func loadFolder(ctx context.Context, dir, rev string) ([]placed, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	folders, err := findFolders(folder{dir: dir, place: "."}, 1)
	if err != nil {
		return nil, err
	}
	// A clone is a fleet only if clones lie right in it, as its submodules may.
	isMember := func(f folder) bool { return f.isClone() && !strings.Contains(f.place, "/") }
	if self := layoutOf(dir); self != unpacked && !slices.ContainsFunc(folders, isMember) {
		folders = []folder{{dir: dir, place: filepath.Base(dir), layout: self}}
	}
	repos := make([]placed, 0, len(folders))
	for r := range inOrder(ctx, folders, 0, func(ctx context.Context, f folder) Repo { return f.repo(ctx, rev) }) {
		repos = append(repos, placed{r, folders[len(repos)].place})
	}
	return repos, ctx.Err()
}

// findFolders returns the repositories in parent, whose children are at depth.
func findFolders(parent folder, depth int) ([]folder, error) {
	entries, err := os.ReadDir(parent.dir)
	if err != nil {
		return nil, err
	}
	var found []folder
	for _, e := range entries {
		f := folder{dir: filepath.Join(parent.dir, e.Name()), place: path.Join(parent.place, e.Name())}
		if e.Name() == ".git" || !isFolder(f.dir, e) {
			continue
		}
		switch f.layout = layoutOf(f.dir); {
		case f.isClone():
		case strings.HasPrefix(e.Name(), "."), e.Name() == "lost+found":
			continue
		case depth < maxCloneDepth:
			// A folder that cannot be listed stays, and is counted as broken later.
			if below, _ := findFolders(f, depth+1); slices.ContainsFunc(below, folder.isClone) {
				found = append(found, below...)
				continue
			}
		}
		found = append(found, f)
	}
	if len(found) == 1 && path.Dir(found[0].place) == parent.place {
		found[0].alone = true
	}
	return found, nil
}

// isFolder follows links: the fleet's folder is the caller's own, not a
// repository. A link that leads nowhere counts, so that it is reported.
func isFolder(name string, e fs.DirEntry) bool {
	if e.Type() != fs.ModeSymlink {
		return e.IsDir()
	}
	info, err := os.Stat(name)
	return err != nil || info.IsDir()
}

func layoutOf(dir string) layout {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	switch {
	case has(".git"):
		return workTree
	case has("HEAD") && (has("objects") || has("refs")), has("objects") && has("refs"):
		return bare // damaged, if one of the three is missing
	}
	return unpacked
}

func (f folder) repo(ctx context.Context, rev string) Repo {
	r := Repo{Open: func(ctx context.Context) (tree.RepoTree, error) { return f.open(ctx, rev) }}
	r.Org, r.Name = f.names()
	if !f.isClone() {
		return r
	}
	remote, err := git.Origin(ctx, f.dir)
	if err != nil {
		r.Open = broken(r.Name, err).Open
	}
	if r.DefaultBranch = remote.DefaultBranch; remote.Name != "" {
		r.Org, r.Name = remote.Owner, remote.Name
	}
	return r
}

// names returns the org and the name that the folder's path spells.
func (f folder) names() (org, name string) {
	above, name := path.Split(f.place)
	if above != "" {
		org = path.Base(above)
	}
	if holder := filepath.Base(filepath.Dir(f.dir)); f.alone && strings.Contains(holder, "+") { // ORG+NAME holds the clone
		name = holder
	}
	if owner, rest, ok := strings.Cut(name, "+"); ok && owner != "" && rest != "" && rest[0] != '+' {
		org, name = owner, rest
	}
	return org, strings.TrimSuffix(name, ".git")
}

func (f folder) open(ctx context.Context, rev string) (tree.RepoTree, error) {
	switch {
	case rev != "" && !f.isClone():
		return nil, git.ErrNotRepository
	case rev != "":
		return asTree(git.Open(ctx, f.dir, rev))
	case f.layout == bare, f.layout == workTree && !isCheckedOut(f.dir):
		return asTree(git.Open(ctx, f.dir, "HEAD"))
	}
	return asTree(tree.OpenDisk(f.dir))
}

// isCheckedOut reports whether a work tree holds more than .git, which after
// "git clone --no-checkout" it does not.
func isCheckedOut(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err != nil || len(entries) > 1 // an error is reported when the tree is read
}

// asTree keeps a nil pointer from becoming a tree that is not nil.
func asTree[T tree.RepoTree](t T, err error) (tree.RepoTree, error) {
	if err != nil {
		return nil, err
	}
	return t, nil
}
