package detect

import (
	"cmp"
	"slices"
	"strings"
)

// provenance returns the provenance of what Config holds, and of the stack.
func (r *Result) provenance() []Provenance {
	all := []Provenance{}
	declared := func(field string) {
		all = append(all, Provenance{field, "declared", SourceTree, r.Declared.Path, r.Declared.Lines[field]})
	}
	for _, b := range r.Config.Builds {
		if r.declares("builds") {
			declared(buildField(b.Name))
		} else {
			all = append(all, r.buildProvenance(b)...)
		}
	}
	for _, block := range blocks()[1:] {
		switch {
		case !r.Config.has(block):
		case r.declares(block):
			declared(block)
		default:
			all = append(all, r.derivedProvenance(block)...)
		}
	}
	return append(all, r.derivedProvenance("stack")...)
}

func (r *Result) derivedProvenance(block string) []Provenance {
	all := slices.DeleteFunc(slices.Clone(r.Derived.Provenance), func(p Provenance) bool { return blockOf(p.Field) != block })
	if block == "publish" && r.Config.Publish.DryRun {
		all = append(all, Provenance{Field: "publish.dryRun", Because: whyDryRun, Source: SourcePolicy})
	}
	return all
}

const whyDryRun = "the repository is also an image or an action, and nothing shows that it means to publish"

func (r *Result) buildProvenance(b Build) []Provenance {
	file, _ := r.Dockerfile(b.Dockerfile)
	all := append(slices.Clone(file.Provenance),
		Provenance{Field: "image", Because: "the org's images lie in " + r.Namespace, Source: SourcePolicy},
		Provenance{Field: "tagPattern", Because: "the commit, the architecture and the name", Source: SourcePolicy},
		Provenance{Field: "push", Because: "a derived image is pushed", Source: SourcePolicy},
	)
	if !slices.ContainsFunc(all, func(p Provenance) bool { return p.Field == "matrix" }) {
		all = append(all, Provenance{Field: "matrix", Because: "the platform's default", Source: SourcePolicy})
	}
	if len(b.DependsOn) > 0 {
		because := "it uses the image of " + strings.Join(b.DependsOn, ", ")
		all = append(all, Provenance{Field: "dependsOn", Because: because, Source: SourceTree, Path: b.Dockerfile})
	}
	order := []string{"dockerfile", "context", "name", "image", "matrix", "tagPattern", "push", "dependsOn", "needs"}
	slices.SortStableFunc(all, func(a, b Provenance) int {
		return cmp.Compare(slices.Index(order, a.Field), slices.Index(order, b.Field))
	})
	for i := range all {
		all[i].Field = buildField(b.Name) + "." + all[i].Field
	}
	return all
}
