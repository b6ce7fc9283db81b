package discover

import (
	"fmt"
	"slices"

	"github.com/treewise/treewise/discover/internal/manifest"
	"github.com/treewise/treewise/discover/internal/version"
	"github.com/treewise/treewise/tree"
)

// conflicts returns where a folder contradicts itself. Two folders never conflict.
func (s *scan) conflicts(folders []*folder) []Conflict {
	all := []Conflict{}
	jobs := folders[0].readWorkflows(folders)
	for _, f := range folders {
		for _, tool := range f.tools {
			claims := f.claims[tool]
			for i, c := range claims {
				all = append(all, f.against(tool, claims[:i], side{c.place, c.spec.Set, "says", c.Backend})...)
			}
		}
		for _, w := range f.images {
			place := Evidence{tree.Join(f.dir, dockerfile), w.Line, w.Value}
			all = append(all, f.against(w.Tool, f.claims[w.Tool], side{place: place, set: w.Set, verb: "builds on"})...)
		}
		for _, job := range jobs[f.dir] {
			all = append(all, f.against(job.tool, f.claims[job.tool], job.side)...)
		}
		all = append(all, f.lockfileConflicts()...)
	}
	return all
}

// side is a statement that is held against those of higher precedence.
type side struct {
	place   Evidence
	set     version.Set
	verb    string
	backend string
}

// against returns the conflict of s with the first of claims that it does not meet.
func (f *folder) against(tool string, claims []claim, s side) []Conflict {
	i := slices.IndexFunc(claims, func(c claim) bool {
		// The keys "npm:@angular/cli" and "aqua:cli/cli" share only a name.
		namesakes := c.Backend != "" && s.backend != "" && c.Backend != s.backend
		return !namesakes && !c.spec.Set.Meets(s.set)
	})
	if i < 0 || !f.needs(tool) {
		return nil
	}
	first := claims[i].place
	says := first.Value
	if claims[i].spec.Kind == version.Minimum && says == claims[i].spec.Version {
		says += " or later"
	}
	return []Conflict{{
		Tool: tool, Dir: f.dir, Evidence: []Evidence{first, s.place},
		Message: fmt.Sprintf("%s says %s, but %s %s %s", first, says, s.place, s.verb, s.place.Value),
	}}
}

// binds reports whether the folder says which releases of a tool will do.
func (f *folder) binds(tool string) bool {
	return f.needs(tool) && slices.ContainsFunc(f.claims[tool], func(c claim) bool { return c.spec.Set != nil })
}

const dockerfile = "Dockerfile"

func (f *folder) readDockerfile() {
	if !slices.ContainsFunc(f.tools, func(tool string) bool { return manifest.HasImage(tool) && f.binds(tool) }) {
		return
	}
	if name := f.file(dockerfile); name != "" {
		data, err := f.scan.view.ReadLimited(name, maxFileSize)
		if err == nil {
			f.images, err = manifest.Dockerfile(data)
		}
		f.warn(name, err)
	}
}

// job is a version that a job of a workflow sets up.
type job struct {
	side
	tool string
}

// readWorkflows returns the jobs of the root f, by the folder that each works in.
func (f *folder) readWorkflows(folders []*folder) map[string][]job {
	bound := map[string]bool{}
	for _, each := range folders {
		for _, tool := range each.tools {
			if each.binds(tool) {
				bound[tool] = true
			}
		}
	}
	if len(bound) == 0 {
		return nil
	}
	names := slices.Collect(f.find([]string{".github", "workflows", "*.{yml,yaml}"}, false))
	f.scan.view.Prefetch(names...)
	jobs := map[string][]job{}
	for _, name := range names {
		var witnesses []manifest.Witness
		data, err := f.scan.view.ReadLimited(name, maxFileSize)
		if err == nil {
			witnesses, err = manifest.Workflow(data, func(tool string) bool { return bound[tool] })
		}
		f.warn(name, err)
		for _, w := range witnesses {
			jobs[w.Dir] = append(jobs[w.Dir], job{side{place: Evidence{name, w.Line, w.Value}, set: w.Set, verb: "sets up"}, w.Tool})
		}
	}
	return jobs
}
