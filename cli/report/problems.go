package report

import (
	"cmp"
	"slices"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
)

// Problems are the parts of a [Result] that fail a check, each once.
type Problems struct {
	Conflicts     []discover.Conflict // but for those that are among ImageVersions
	ImageVersions []Finding           // those with [CodeImageVersion]
	Risks         []aidiscover.Risk
	SkillErrors   []skillres.Fault // under any of the profiles
	UntidyFiles   []string         // those that are not canonical, or do not parse
}

// Len returns the number of problems. A check passes if it is zero.
func (p Problems) Len() int {
	return len(p.Conflicts) + len(p.ImageVersions) + len(p.Risks) + len(p.SkillErrors) + len(p.UntidyFiles)
}

// Problems returns what fails a check, in the concerns that have an answer.
func (r *Result) Problems() Problems {
	p := Problems{SkillErrors: skillErrors(r.loaded()), UntidyFiles: untidyFiles(r.Tidy)}
	for _, f := range r.Findings {
		if f.Code == CodeImageVersion {
			p.ImageVersions = append(p.ImageVersions, f)
		}
	}
	if r.Discover != nil {
		p.Conflicts = slices.DeleteFunc(slices.Clone(r.Discover.Conflicts), func(c discover.Conflict) bool {
			return slices.ContainsFunc(p.ImageVersions, func(f Finding) bool { return opposes(c, f.Evidence[0]) })
		})
	}
	if r.AIDiscover != nil {
		p.Risks = slices.Clone(r.AIDiscover.Risks)
	}
	return p
}

func skillErrors(profiles []*skillres.Result) []skillres.Fault {
	var faults []skillres.Fault
	seen := map[tree.Warning]bool{}
	for _, loaded := range profiles {
		realPath := map[string]string{} // two agents may reach one file through links
		for _, skill := range loaded.Skills {
			realPath[skill.Path] = skill.RealPath
		}
		for _, f := range loaded.Faults {
			id := tree.Warning{Code: f.Code, Path: cmp.Or(realPath[f.Path], f.Path), Line: f.Line}
			if f.Severity == skillres.SeverityError && !seen[id] {
				seen[id] = true
				faults = append(faults, f)
			}
		}
	}
	return faults
}

func untidyFiles(r *tidy.Result) []string {
	if r == nil {
		return nil
	}
	var paths []string
	for _, d := range r.Diagnostics {
		if d.Severity == tidy.SeverityError {
			paths = append(paths, d.Path)
		}
	}
	for _, step := range r.Plan.Steps {
		paths = append(paths, step.Label)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
