package discover

import (
	"fmt"
	"slices"

	"github.com/treewise/treewise/discover/internal/manifest"
	"github.com/treewise/treewise/discover/internal/version"
)

// conflicts returns where a folder contradicts itself. Two folders never conflict.
func (s *scan) conflicts(folders []*folder) []Conflict {
	all := []Conflict{}
	jobs := folders[0].readWorkflows(folders)
	for _, f := range folders {
		witnesses := slices.Concat(f.images, jobs[f.dir])
		for _, tool := range f.tools {
			if f.binds(tool) && len(f.claims[tool])+len(witnesses) > 1 {
				all = append(all, f.versionConflicts(tool, witnesses)...)
			}
		}
		all = append(all, f.lockfileConflicts()...)
	}
	return all
}

// side is one statement about the releases of a tool.
type side struct {
	tool    string
	place   Evidence
	set     version.Set
	says    string // such as "builds on node:18"
	backend string
}

func (c claim) side() side {
	s := side{c.Tool, c.place, c.spec.Set, "says " + c.place.Value, c.Backend}
	if c.Dialect == version.Floor {
		s.says += " or later"
	}
	return s
}

func witnessSide(path, verb string, w manifest.Witness) side {
	return side{tool: w.Tool, place: Evidence{path, w.Line, w.Value}, set: w.Set, says: verb + " " + w.Value}
}

func (s side) contradicts(other side) bool {
	// The keys "npm:@angular/cli" and "aqua:cli/cli" share only a name.
	namesakes := s.backend != "" && other.backend != "" && s.backend != other.backend
	return s.tool == other.tool && !namesakes && !s.set.Meets(other.set)
}

// maxRivals bounds how many sources a statement is held against. Only a tool with
// a source in each of many files has more, and those are ordered by their floors.
const maxRivals = 20

// versionConflicts holds each source and each witness against the sources of
// higher precedence. Places that say the same make one conflict.
func (f *folder) versionConflicts(tool string, witnesses []side) (conflicts []Conflict) {
	var sources []side
	for _, c := range f.claims[tool] {
		sources = append(sources, c.side())
	}
	index := map[string]int{}
	for i, s := range slices.Concat(sources, witnesses) {
		rival := slices.IndexFunc(sources[:min(i, len(sources), maxRivals)], s.contradicts)
		if rival < 0 {
			continue
		}
		at, known := index[s.says]
		if !known {
			first := sources[rival]
			at, index[s.says] = len(conflicts), len(conflicts)
			conflicts = append(conflicts, Conflict{
				Tool: tool, Dir: f.dir, Evidence: []Evidence{first.place},
				Message: fmt.Sprintf("%s %s, but %s %s", first.place, first.says, s.place, s.says),
			})
		}
		conflicts[at].Evidence = append(conflicts[at].Evidence, s.place)
	}
	for i, c := range conflicts {
		switch more := c.Evidence[2:]; {
		case len(more) == 1:
			conflicts[i].Message += fmt.Sprintf(", as does %s", more[0])
		case len(more) > 1:
			conflicts[i].Message += fmt.Sprintf(", as do %d more places", len(more))
		}
	}
	return conflicts
}

// binds reports whether the folder says which releases of a tool will do.
func (f *folder) binds(tool string) bool {
	return f.needs(tool) && slices.ContainsFunc(f.claims[tool], func(c claim) bool { return c.spec.Set != nil })
}

func (f *folder) readDockerfile() {
	if !slices.ContainsFunc(f.tools, func(tool string) bool { return manifest.HasImage(tool) && f.binds(tool) }) {
		return
	}
	name := f.file("Dockerfile")
	if name == "" {
		return
	}
	var witnesses []manifest.Witness
	data, err := f.scan.view.ReadLimited(name, maxFileSize)
	if err == nil {
		witnesses, err = manifest.Dockerfile(data)
	}
	f.warn(name, err)
	for _, w := range witnesses {
		f.images = append(f.images, witnessSide(name, "builds on", w))
	}
}

// readWorkflows returns what the jobs of the root f set up, by the folder that each works in.
func (f *folder) readWorkflows(folders []*folder) map[string][]side {
	stated := map[string][]claim{}
	for _, each := range folders {
		for _, tool := range each.tools {
			if each.binds(tool) {
				claims := each.claims[tool]
				stated[tool] = append(stated[tool], claims[:min(len(claims), maxRivals)]...)
			}
		}
	}
	if len(stated) == 0 {
		return nil
	}
	disputed := func(tool string, set version.Set) bool {
		return slices.ContainsFunc(stated[tool], func(c claim) bool { return !c.spec.Set.Meets(set) })
	}
	names := slices.Collect(f.find([]string{".github", "workflows", "*.{yml,yaml}"}, false))
	f.scan.view.Prefetch(names...)
	jobs := map[string][]side{}
	for _, name := range names {
		var witnesses []manifest.Witness
		data, err := f.scan.view.ReadLimited(name, maxFileSize)
		if err == nil {
			witnesses, err = manifest.Workflow(data, disputed)
		}
		f.warn(name, err)
		for _, w := range witnesses {
			jobs[w.Dir] = append(jobs[w.Dir], witnessSide(name, "sets up", w))
		}
	}
	return jobs
}
