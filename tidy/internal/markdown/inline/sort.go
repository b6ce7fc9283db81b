package inline

import (
	"math/bits"
	"slices"
)

// A sorter orders the tokens or the edits of a text by where they start. It
// takes linear time, which a sort by comparison would not: no two start at the
// same byte, so an item's place is the number of starts before its own.
type sorter[T any] struct {
	starts []uint64 // a bit for each byte of the text
	before []int    // for each of starts, the bits set in the earlier ones
	spare  []T
}

// sort returns items in order, and keeps their old slice for the next call.
func (s *sorter[T]) sort(items []T, textSize int, start func(*T) int) []T {
	if len(items) < 2 {
		return items
	}
	words := textSize/64 + 1
	s.starts, s.before = slices.Grow(s.starts[:0], words)[:words], s.before[:0]
	clear(s.starts)
	for i := range items {
		n := start(&items[i])
		s.starts[n/64] |= 1 << (n % 64)
	}
	count := 0
	for _, set := range s.starts {
		s.before = append(s.before, count)
		count += bits.OnesCount64(set)
	}
	sorted := slices.Grow(s.spare[:0], len(items))[:len(items)]
	for i := range items {
		n := start(&items[i])
		sorted[s.before[n/64]+bits.OnesCount64(s.starts[n/64]&(1<<(n%64)-1))] = items[i]
	}
	s.spare = items
	return sorted
}
