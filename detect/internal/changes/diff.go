package changes

import (
	"bytes"
	"sync"

	"github.com/treewise/treewise/tree"
)

// maxCompared is the size of the largest file whose content is compared.
const maxCompared = 64 << 20

// Diff compares two trees. It is safe for concurrent use.
type Diff struct {
	views [2]*tree.View

	mu    sync.Mutex
	files map[string]func() (bool, error) // many builds may share a context
}

// Between returns the comparison of two trees.
func Between(before, after *tree.View) *Diff {
	return &Diff{views: [2]*tree.View{before, after}, files: map[string]func() (bool, error){}}
}

// file reports whether a file that both trees have differs in its content or mode.
func (d *Diff) file(name string) (bool, error) {
	d.mu.Lock()
	compare := d.files[name]
	if compare == nil {
		compare = sync.OnceValues(func() (bool, error) { return d.compareFile(name) })
		d.files[name] = compare
	}
	d.mu.Unlock()
	return compare()
}

func (d *Diff) compareFile(name string) (bool, error) {
	perms, err := ofBoth(d, name, (*tree.View).Perm)
	if err != nil || perms[0] != 0 && perms[1] != 0 && perms[0] != perms[1] {
		return true, err
	}
	ids, err := d.ids(name)
	if err != nil || ids[0] != "" && ids[1] != "" {
		return ids[0] != ids[1], err
	}
	content, err := ofBoth(d, name, func(v *tree.View, name string) ([]byte, error) { return v.ReadLimited(name, maxCompared) })
	return !bytes.Equal(content[0], content[1]), err
}

func (d *Diff) ids(name string) ([2]string, error) { return ofBoth(d, name, (*tree.View).ObjectID) }

// ofBoth returns what read gives for name in each tree.
func ofBoth[T any](d *Diff, name string, read func(*tree.View, string) (T, error)) (values [2]T, err error) {
	for i, v := range d.views {
		if values[i], err = read(v, name); err != nil {
			break
		}
	}
	return values, err
}
