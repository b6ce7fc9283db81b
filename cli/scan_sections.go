package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/tidy"
)

// Each section adds its rows to body, and returns what stands beside its title.

// toolchain gives a row to each tool that has a version, and one line to the rest.
func (s *screen) toolchain(body *rows) string {
	if len(s.Discover.Detections) == 0 {
		return "none found"
	}
	stated, bare := groupByVersion(s.Discover.Detections)
	const command = "discover --depth all"
	list(body, stated, maxRows, s.rest("version", command), func(same []discover.Detection) []term.Text {
		d := same[0]
		from := place(d.Source, d.Line)
		if len(same) > 1 {
			from += fmt.Sprintf(" and %d more", len(same)-1)
		}
		return []term.Text{term.Plain(d.Tool), term.Green(clip(cmp.Or(d.Constraint, string(d.Version)))), term.Dim(from)}
	})
	if len(bare) > 0 {
		body.line(term.Plain(strings.Join(bare, ", ")), term.Dim("(no version stated)"))
	}
	list(body, s.problems.Conflicts, maxFaultRows, s.rest("conflict", command), func(c discover.Conflict) []term.Text {
		return []term.Text{term.Red("conflict"), term.Plain(c.Tool + ": " + c.Message)}
	})
	return ""
}

// groupByVersion returns the detections that ask the same of a tool, and the tools
// of which no folder asks a version. If the groups do not fit, each tool's first
// one comes before any second.
func groupByVersion(detections []discover.Detection) (stated [][]discover.Detection, bare []string) {
	type ask struct{ tool, version string }
	index, rank, versions := map[ask]int{}, map[string]int{}, map[string]int{}
	for _, d := range detections {
		if d.Kind == discover.KindNone {
			continue
		}
		a := ask{d.Tool, cmp.Or(d.Constraint, string(d.Version))}
		if _, ok := index[a]; !ok {
			index[a], stated = len(stated), append(stated, nil)
			rank[d.Source+d.Tool] = versions[d.Tool]
			versions[d.Tool]++
		}
		stated[index[a]] = append(stated[index[a]], d)
	}
	for _, d := range detections {
		if versions[d.Tool] == 0 && !slices.Contains(bare, d.Tool) {
			bare = append(bare, d.Tool)
		}
	}
	if shown(len(stated), maxRows) < len(stated) {
		slices.SortStableFunc(stated, func(a, b []discover.Detection) int {
			return cmp.Compare(rank[a[0].Source+a[0].Tool], rank[b[0].Source+b[0].Tool])
		})
	}
	return stated, bare
}

func (s *screen) images(body *rows) string {
	config := s.Detect.Config
	list(body, config.Builds, maxRows, s.rest("image", "detect"), func(b detect.Build) []term.Text {
		from := b.Dockerfile
		if b.Context != "." {
			from += " in " + b.Context
		}
		needs, _ := some(b.Needs)
		if needs != "" {
			needs = "needs " + needs
		}
		return []term.Text{term.Plain(b.Image), term.Dim(from), term.Yellow(needs)}
	})
	var notes []string
	if d := config.Deploy; d != nil {
		notes = append(notes, fmt.Sprintf("deploys to %s/%s on %s", d.Target.Namespace, d.Target.Name, d.Target.Cluster))
	}
	var deferred []string
	for _, d := range s.Detect.Deferred {
		deferred = append(deferred, d.Path)
	}
	if len(deferred) > 0 {
		files, _ := some(deferred)
		body.line(term.Plain("not shown to ship:"), term.Dim(files))
	}
	if n := len(s.Detect.Skipped); n > 0 {
		notes = append(notes, fmt.Sprintf("%s not built; for why: %s", term.Count(n, "Dockerfile"), s.command("detect")))
	}
	if len(*body) == 0 {
		return strings.Join(append([]string{"none"}, notes...), "; ")
	}
	for _, note := range notes {
		body.line(term.Dim(note))
	}
	return ""
}

func (s *screen) aiTools(body *rows) string {
	if len(s.AIDiscover.Tools) == 0 {
		return "none"
	}
	var apps []string
	var servers [][]aidiscover.Tool // the entries that are alike, in the files of several apps
	index := map[[2]string]int{}
	for _, t := range s.AIDiscover.Tools {
		if t.Server == nil {
			apps = append(apps, t.Name)
			continue
		}
		key := [2]string{t.Name, serverTarget(t)}
		if _, ok := index[key]; !ok {
			index[key], servers = len(servers), append(servers, nil)
		}
		servers[index[key]] = append(servers[index[key]], t)
	}
	const command = "ai discover --scope project"
	list(body, servers, maxFaultRows, s.rest("MCP server", command), func(same []aidiscover.Tool) []term.Text {
		t := same[0]
		from := place(t.Path, t.Line)
		if len(same) > 1 {
			from += fmt.Sprintf(" and %d more", len(same)-1)
		}
		return []term.Text{term.Plain("MCP " + clip(t.Name)), term.Dim(from), term.Plain(clip(serverTarget(t)))}
	})
	gravity := map[aidiscover.Severity]int{aidiscover.SeverityHigh: 2, aidiscover.SeverityMedium: 1}
	risks := slices.SortedStableFunc(slices.Values(s.problems.Risks), func(a, b aidiscover.Risk) int {
		return cmp.Compare(gravity[b.Severity], gravity[a.Severity])
	})
	list(body, risks, maxFaultRows, s.rest("risk", command), func(r aidiscover.Risk) []term.Text {
		paint := term.Yellow
		if r.Severity == aidiscover.SeverityHigh {
			paint = term.Red
		}
		return []term.Text{paint(string(r.Severity) + " risk"), term.Plain(place(r.Path, r.Line) + ": " + r.Message)}
	})
	return strings.Join(apps, ", ")
}

// serverTarget returns what a server runs, or where it is reached.
func serverTarget(t aidiscover.Tool) string {
	target := cmp.Or(t.Server.URL, strings.TrimSpace(t.Server.Command+" "+aiJoinArgs(t.Server.Args)))
	if t.Disabled() {
		return "(disabled) " + target
	}
	return target
}

func (s *screen) docs(body *rows) string {
	r, untidy := s.Tidy, s.problems.UntidyFiles
	switch {
	case !r.Adopted:
		return "not kept by tidy; 'treewise tidy init' starts that"
	case len(untidy) == 0:
		return "tidy (" + term.Count(r.Files, "file") + ")"
	}
	list(body, untidy, maxFaultRows, s.rest("file", "tidy --check"), func(file string) []term.Text {
		for _, d := range r.Diagnostics {
			if d.Path == file && d.Severity == tidy.SeverityError {
				return []term.Text{term.Red("broken"), term.Plain(d.String())}
			}
		}
		return []term.Text{term.Yellow("untidy"), term.Plain(file)}
	})
	return ""
}
