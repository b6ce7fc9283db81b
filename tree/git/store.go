package git

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"sync"
)

var errMissingObject = errors.New("the clone lacks this object: it is partial or damaged, so fetch it in full")

// store finds the objects of one commit by path, and keeps its folders.
type store struct {
	repo  repository
	batch *batch
	root  string // the raw id of the commit's tree

	mu     sync.RWMutex
	byPath map[string]*folder
	byID   map[string]*folder // a few objects can spell a million paths
}

func newStore(repo repository) *store {
	return &store{repo: repo, batch: startBatch(repo), byPath: map[string]*folder{}, byID: map[string]*folder{}}
}

// find returns the object at name.
func (s *store) find(ctx context.Context, name string) (object, error) {
	if name == "." {
		return object{typ: fs.ModeDir, id: s.root}, nil
	}
	if !fs.ValidPath(name) {
		return object{}, fs.ErrInvalid
	}
	dir := path.Dir(name)
	s.mu.RLock()
	parent := s.byPath[dir]
	s.mu.RUnlock()
	if parent == nil {
		parent = s.folders(ctx, []string{dir})[0]
	}
	if parent.err != nil {
		return object{}, parent.err
	}
	obj, ok := parent.find(path.Base(name))
	if !ok {
		return object{}, fs.ErrNotExist
	}
	return obj, nil
}

// folders returns the folder at each of dirs. Where their parents are known, as
// in a walk, that takes one round trip.
func (s *store) folders(ctx context.Context, dirs []string) []*folder {
	found := make([]*folder, len(dirs))
	ids := make([]string, len(dirs))
	for i, dir := range dirs {
		switch obj, err := s.find(ctx, dir); {
		case ctx.Err() != nil:
			found[i] = &folder{err: ctx.Err()}
		case err != nil:
			found[i] = &folder{err: err}
		case !obj.typ.IsDir():
			found[i] = &folder{err: fs.ErrNotExist}
		case obj.submodule:
			found[i] = &folder{}
		default:
			ids[i] = obj.id
		}
	}
	failed := s.load(ctx, ids)
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, id := range ids {
		if id == "" {
			continue
		}
		if found[i] = s.byID[id]; found[i] == nil {
			found[i] = &folder{err: failed}
			continue
		}
		s.byPath[dirs[i]] = found[i]
	}
	return found
}

// load adds the tree objects that byID lacks; an empty id stands for none.
// The error is that of any which are still missing.
func (s *store) load(ctx context.Context, ids []string) error {
	var wanted, names []string
	asked := make(map[string]bool, len(ids))
	s.mu.RLock()
	for _, id := range ids {
		if id != "" && s.byID[id] == nil && !asked[id] {
			asked[id] = true
			wanted, names = append(wanted, id), append(names, object{id: id}.hexID())
		}
	}
	s.mu.RUnlock()
	if len(wanted) == 0 {
		return nil
	}
	answers, err := s.batch.ask(ctx, "contents", names)
	for i, a := range answers {
		if a.kind != "tree" {
			err = errMissingObject
			continue
		}
		f := parseFolder(a.data, len(s.root))
		s.mu.Lock()
		s.byID[wanted[i]] = f
		s.mu.Unlock()
	}
	return err
}
