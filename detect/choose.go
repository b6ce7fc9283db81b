package detect

import (
	"fmt"
	"slices"

	"github.com/treewise/treewise/detect/internal/evidence"
)

// maxGuessed is how many nested images are built with no evidence.
const maxGuessed = 4

// choose decides which candidates are production images, and defers the rest.
// Those that a chosen one is built from are added later: see [Result.undefer].
func (s *scanner) choose() {
	all := s.viable()
	isChosen := func(c *candidate) bool { return c.verdict == chosen }
	isMainPrimary := func(c *candidate) bool { return c.isPrimary() && c.isMain() }

	chooseShipped(all, false)
	for _, c := range all {
		if !isChosen(c) && isMainPrimary(c) && !c.isGoReleasers() {
			c.choose("it is the repository's main Dockerfile", c.path, 0)
		}
	}
	if !slices.ContainsFunc(where(all, isChosen), isMainPrimary) {
		chooseShipped(all, true)
	}
	because := "another Dockerfile is built, and nothing shows that this one ships"
	if !slices.ContainsFunc(all, isChosen) {
		because = guess(where(all, (*candidate).isSearched))
	}
	for _, c := range all {
		if _, ships := c.shipment(true); ships && !isChosen(c) {
			c.decide(deferred, "it is GoReleaser's, and the main Dockerfile is built in its place")
		} else if !isChosen(c) {
			c.decide(deferred, because)
		}
	}
	s.mergeLinks(where(all, isChosen))
	s.resolveClashes()
}

// mergeLinks refuses a link that does not ship if the file that it leads to is built
// in the same context. A main Dockerfile that is such a link passes on its name.
func (s *scanner) mergeLinks(all []*candidate) {
	for _, link := range all {
		name, err := s.view.RealPath(link.path)
		if !s.ok(err) || name == link.path || link.ships() {
			continue
		}
		if file := s.candidate(name); file != nil && file.verdict == chosen && file.context == link.context {
			link.decide(refused, "it is a link to "+name+", which is built")
			if link.isPrimary() && link.isMain() {
				file.name = link.name
				file.provenance = where(file.provenance, func(p Provenance) bool { return p.Field != "name" })
				file.explain("name", "the main Dockerfile is a link to it", SourceTree, link.path, 0)
			}
		}
	}
}

func chooseShipped(all []*candidate, goReleaser bool) {
	for _, c := range all {
		if claim, ok := c.shipment(goReleaser); ok && c.verdict != chosen {
			c.choose(claim.Tool.String()+" ships it", claim.Path, claim.Line)
		}
	}
}

// guess chooses among candidates for which nothing speaks. It returns why the others are not.
func guess(all []*candidate) (because string) {
	const nothingShows = "nothing shows that it ships"
	for _, tier := range []struct {
		what  string
		limit int
		holds func(*candidate) bool
	}{
		{"there is no main Dockerfile, so each variant is an image", len(all), func(c *candidate) bool { return c.isPrimary() && c.variant != "" }},
		{"there is no main Dockerfile, and it is one of few components", maxGuessed, func(c *candidate) bool { return !c.isPrimary() && c.isMain() }},
		{"there is no plain Dockerfile, and it is one of few variants", maxGuessed, func(c *candidate) bool { return !c.isPrimary() }},
	} {
		picked := where(all, tier.holds)
		if images := len(byName(picked)); images > tier.limit {
			return fmt.Sprintf("%s, and %d nested images are too many to guess", nothingShows, images)
		}
		for _, c := range picked {
			c.choose(tier.what, c.path, 0)
		}
		if len(picked) > 0 {
			break
		}
	}
	return nothingShows
}

func (c *candidate) choose(because, path string, line int) {
	c.decide(chosen, because)
	c.explain("dockerfile", because, SourceTree, path, line)
}

func (c *candidate) isGoReleasers() bool {
	return slices.ContainsFunc(c.claims, func(claim evidence.Claim) bool { return claim.Tool == evidence.GoReleaser })
}
