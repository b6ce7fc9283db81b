package inline

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSorterAgreesWithComparison(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var s sorter[int]
	for range 500 {
		size := 1 + random.IntN(300)
		starts := random.Perm(size)[:random.IntN(size+1)]
		want := slices.Sorted(slices.Values(starts))
		if got := s.sort(starts, size, func(n *int) int { return *n }); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
