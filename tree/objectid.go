package tree

import "context"

// Identifier is a [RepoTree] that can name content without reading it.
type Identifier interface {
	RepoTree

	// ObjectID returns the git object id of a file, link or folder,
	// or "" if it does not know one.
	ObjectID(ctx context.Context, path string) (string, error)
}

// ObjectID returns the git object id of path, or "" if t knows none.
// Two paths with one id hold the same content, in whichever trees they lie.
func ObjectID(ctx context.Context, t RepoTree, path string) (string, error) {
	if i, ok := t.(Identifier); ok {
		return i.ObjectID(ctx, path)
	}
	return "", nil
}
