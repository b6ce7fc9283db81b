package tree

import (
	"context"
	"sync"
	"sync/atomic"
)

// BatchLister is a [RepoTree] that lists many folders in one call.
// A walk asks it for a level of the tree at a time.
type BatchLister interface {
	RepoTree

	// ListMany returns one Listing for each of dirs, in their order.
	ListMany(ctx context.Context, dirs []string) []Listing
}

// Listing is what [RepoTree.List] would return for one folder.
type Listing struct {
	Entries []Entry
	Err     error
}

// ListMany lists dirs in one call if t is a [BatchLister], and else in parallel.
func ListMany(ctx context.Context, t RepoTree, dirs []string) []Listing {
	if b, ok := t.(BatchLister); ok {
		return b.ListMany(ctx, dirs)
	}
	listings := make([]Listing, len(dirs))
	inParallel(len(dirs), func(i int) {
		listings[i].Entries, listings[i].Err = t.List(ctx, dirs[i])
	})
	return listings
}

// maxParallel is how many reads one call keeps in flight.
const maxParallel = 16

// inParallel calls do for each index below n, and waits for all.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var wg sync.WaitGroup
	for range min(n, maxParallel) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}
