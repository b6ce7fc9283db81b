package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
)

// Duplicate is an image that several repositories would push, each over the other.
type Duplicate struct {
	Image  string    `json:"image"`
	Builds []Builder `json:"builds"`
}

// Builder is a Dockerfile in some repository.
type Builder struct {
	Repo       string `json:"repo"`
	Dockerfile string `json:"dockerfile"`
}

// Edge says that a Dockerfile uses, in FROM or COPY --from, an image that
// another repository builds.
type Edge struct {
	Repo     string `json:"repo"`
	Image    string `json:"image"` // that the Dockerfile builds
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Base     string `json:"base"`
	BaseRepo string `json:"baseRepo"`
}

// builders returns, for each image, the builds that push it.
func builders(records []Record) map[string][]Builder {
	byImage := map[string][]Builder{}
	for _, r := range records {
		for _, image := range r.Images {
			// One repository may push an image twice, under different tags.
			if known := byImage[image.Image]; image.Push && (known == nil || known[len(known)-1].Repo != r.Repo) {
				byImage[image.Image] = append(known, Builder{r.Repo, image.Dockerfile})
			}
		}
	}
	return byImage
}

func duplicates(byImage map[string][]Builder) []Duplicate {
	found := []Duplicate{}
	for _, image := range slices.Sorted(maps.Keys(byImage)) {
		if builds := byImage[image]; len(builds) > 1 {
			found = append(found, Duplicate{image, builds})
		}
	}
	return found
}

func (d Duplicate) warning() tree.Warning {
	var others []string
	for _, b := range d.Builds[1:] {
		others = append(others, b.Repo)
	}
	return tree.Warning{
		Code:    CodeDuplicateImage,
		Path:    d.Builds[0].Repo,
		Message: fmt.Sprintf("%s is also pushed by %s; give each a name of its own in hanzo.yml", d.Image, strings.Join(others, ", ")),
	}
}

func edges(records []Record, byImage map[string][]Builder) []Edge {
	found := []Edge{}
	for _, r := range records {
		for _, image := range r.Images {
			for _, base := range image.Bases {
				for _, b := range byImage[base.Image] {
					if b.Repo != r.Repo {
						found = append(found, Edge{r.Repo, image.Image, image.Dockerfile, base.Line, base.Image, b.Repo})
					}
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	return found
}
