package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/detect"
)

// printDetected prints the builds in their order, the other blocks, and what was left out.
func (a *app) printDetected(r *detect.Result, explain bool) {
	if r.Deployable {
		a.printBuilds(r.Config.Builds)
	} else {
		a.stdout.Linef("nothing to build: %s", r.Reason)
	}
	a.printDetectSection("", detectBlocks(r.Config))
	skipped := &term.Table{Indent: 2}
	for _, s := range r.Skipped {
		skipped.Row(term.Plain(s.Path), term.Dim(s.Because))
	}
	a.printDetectSection("not built", skipped)
	if explain {
		why := &term.Table{Indent: 2}
		for _, p := range r.Provenance {
			why.Row(term.Plain(p.Field), term.Plain(p.Because), term.Dim(cmp.Or(place(p.Path, p.Line), string(p.Source))))
		}
		a.printDetectSection("why", why)
	}
}

func (a *app) printBuilds(builds []detect.Build) {
	var table term.Table
	table.Row(term.Bold("DOCKERFILE"), term.Bold("CONTEXT"), term.Bold("IMAGE"))
	for _, b := range builds {
		var notes []string
		if len(b.DependsOn) > 0 {
			notes = append(notes, "after "+strings.Join(b.DependsOn, ", "))
		}
		if len(b.Needs) > 0 {
			notes = append(notes, "needs "+strings.Join(b.Needs, ", "))
		}
		if !b.Push {
			notes = append(notes, "not pushed")
		}
		table.Row(term.Plain(b.Dockerfile), term.Plain(b.Context), term.Green(b.Image), term.Yellow(strings.Join(notes, "; ")))
	}
	a.stdout.Table(&table)
}

func detectBlocks(c detect.PlatformConfig) *term.Table {
	var table term.Table
	if d := c.Deploy; d != nil {
		t := d.Target
		table.Row(term.Bold("deploy"), term.Plain(fmt.Sprintf("%s %s/%s on %s, from %s", t.CRD, t.Namespace, t.Name, t.Cluster, strings.Join(d.On, ", "))))
	}
	if c.E2E != nil {
		table.Row(term.Bold("e2e"), term.Plain(c.E2E.Spec))
	}
	if c.Publish != nil {
		table.Row(term.Bold("publish"), term.Plain(detectRegistries(c.Publish)))
	}
	return &table
}

// detectRegistries returns where packages are published, as "npm, pypi (dry run)".
func detectRegistries(p *detect.Publish) string {
	var names []string
	if p.NPM {
		names = append(names, "npm")
	}
	if p.PyPI {
		names = append(names, "pypi")
	}
	if p.Cargo {
		names = append(names, "cargo")
	}
	if p.DryRun {
		return strings.Join(names, ", ") + " (dry run)"
	}
	return strings.Join(names, ", ")
}

func (a *app) printDetectSection(title string, table *term.Table) {
	if table.Len() == 0 {
		return
	}
	a.stdout.Blank()
	if title != "" {
		a.stdout.Linef("%s", term.Bold(title))
	}
	a.stdout.Table(table)
}
