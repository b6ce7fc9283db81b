package version

import (
	"math"
	"slices"

	"github.com/Masterminds/semver/v3"
)

// Set is the releases that a value allows. A pre-release counts as its release.
// A nil Set stands for a value that says nothing about numbers.
type Set []span

// span is the releases from low up to, but without, high.
type span struct{ low, high *semver.Version }

// The ends of the line of releases.
var (
	first = semver.New(0, 0, 0, "", "")
	never = semver.New(math.MaxUint64, 0, 0, "", "")
)

// Meets reports whether some release lies in both sets, or either is nil.
func (s Set) Meets(other Set) bool {
	return s == nil || other == nil || slices.ContainsFunc(s, func(a span) bool {
		return slices.ContainsFunc(other, func(b span) bool { return a.low.LessThan(b.high) && b.low.LessThan(a.high) })
	})
}

// Compare orders sets by their lowest release. A nil set comes first.
func (s Set) Compare(other Set) int { return s.lowest().Compare(other.lowest()) }

func (s Set) intersect(other Set) Set {
	both := Set{}
	for _, a := range s {
		for _, b := range other {
			if b.low.LessThan(a.low) {
				b.low = a.low
			}
			if a.high.LessThan(b.high) {
				b.high = a.high
			}
			if b.low.LessThan(b.high) {
				both = append(both, b)
			}
		}
	}
	return both
}

func (s Set) lowest() *semver.Version {
	if len(s) == 0 {
		return first
	}
	return slices.MinFunc(s, func(a, b span) int { return a.low.Compare(b.low) }).low
}

// reaches reports whether s holds the last releases below high.
func (s Set) reaches(high *semver.Version) bool {
	return slices.ContainsFunc(s, func(p span) bool { return p.low.LessThan(high) && !p.high.LessThan(high) })
}
