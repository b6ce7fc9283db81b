package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/detect/fleet"
)

func (a *app) printSweep(s fleet.Summary) {
	var table term.Table
	for _, row := range []struct {
		name string
		n    int
	}{
		{"repositories", s.Counts.Repositories},
		{"  broken", s.Counts.Broken},
		{"  with images", s.Counts.WithImages},
		{"  with a deploy", s.Counts.WithDeploy},
		{"  with a package", s.Counts.WithPackage},
		{"  with a config file", s.Counts.WithConfig},
		{"    that is not all derived", s.Counts.NeedConfig},
		{"images", s.Counts.Images},
		{"  that need a step first", s.Counts.ImagesWithNeeds},
		{"workflow files", s.Counts.WorkflowFiles},
	} {
		table.Row(term.Plain(row.name), term.Plain(strconv.Itoa(row.n)))
	}
	a.stdout.Table(&table)
	a.printCrossings(s)
}

// printCrossings prints what ties one repository to another.
func (a *app) printCrossings(s fleet.Summary) {
	duplicates, edges := term.Table{Indent: 2}, term.Table{Indent: 2}
	for _, d := range s.Duplicates {
		image := d.Image
		for _, b := range d.Builds {
			duplicates.Row(term.Red(image), term.Plain(b.Repo), term.Dim(b.Dockerfile))
			image = ""
		}
	}
	for _, e := range s.Edges {
		edges.Row(term.Plain(e.Repo), term.Dim(place(e.Path, e.Line)), term.Plain("uses "+e.Base), term.Plain("of "+e.BaseRepo))
	}
	a.printFleetSection("Images that several repositories push", &duplicates)
	a.printFleetSection("Images that come from another repository", &edges)
}

func (a *app) printFleetSection(title string, table *term.Table) {
	if table.Len() > 0 {
		a.stdout.Blank()
		a.stdout.Linef("%s", term.Bold(title))
		a.stdout.Table(table)
	}
}

func (a *app) printAudit(result *fleet.AuditResult) {
	for _, r := range result.Reports {
		if r.Declared != nil {
			a.printAuditReport(r)
			a.stdout.Blank()
		}
	}
	if result.Counts.WithConfig == 0 {
		a.stdout.Linef("No hanzo.yml was read, so there is nothing to compare.")
		a.stdout.Blank()
	}
	a.printSweep(result.Summary)
}

func (a *app) printAuditReport(r fleet.Report) {
	a.stdout.Linef("%s %s", term.Bold(r.Repo), term.Dim(r.ConfigFile))
	table := term.Table{Indent: 2}
	fleetConfigRows(&table, "derived", r.Derived)
	fleetConfigRows(&table, "declared", r.Declared)
	a.stdout.Table(&table)
	for _, d := range r.Irreducible {
		a.stdout.Linef("  %s %s", term.Yellow(place(d.Path, d.Line)+":"), d.String())
	}
	if len(r.Gains) > 0 {
		a.stdout.Linef("  merge mode would add to what it gets today, and no file can decline: %s", term.Yellow(strings.Join(r.Gains, ", ")))
	}
	if r.Smallest == "" {
		a.stdout.Linef("  %s", term.Green("the file says nothing that is not derived"))
		return
	}
	a.stdout.Linef("  in merge mode, this is all that the file has to say:")
	for line := range strings.Lines(r.Smallest) {
		fmt.Fprintln(a.stdout, strings.TrimRight("    "+term.EscapeExcept(line, "\t\n"), " \n"))
	}
}

// fleetConfigRows adds a row for each part of a config, the first under a label.
func fleetConfigRows(table *term.Table, label string, c *detect.PlatformConfig) {
	row := func(kind, value, detail string) {
		table.Row(term.Plain(label), term.Dim(kind), term.Plain(value), term.Dim(detail))
		label = ""
	}
	for _, b := range c.Builds {
		row("image", b.Image, b.Dockerfile+" in "+b.Context)
	}
	if c.Deploy != nil {
		t := c.Deploy.Target
		row("deploy", fmt.Sprintf("%s %s/%s", t.CRD, t.Namespace, t.Name), "on "+t.Cluster)
	}
	if c.E2E != nil {
		row("e2e", c.E2E.Spec, "")
	}
	if c.Publish != nil {
		row("publish", detectRegistries(c.Publish), "")
	}
	if label != "" {
		row("nothing", "", "")
	}
}

// fleetProgress is a progress bar, which only a terminal gets.
type fleetProgress struct {
	out   *term.Printer
	drawn time.Time // zero while there is no bar
}

func (p *fleetProgress) show(done, total int) {
	const width, pause = 30, 50 * time.Millisecond
	if !p.out.IsTerminal() || time.Since(p.drawn) < pause {
		return
	}
	p.drawn = time.Now()
	p.draw(fmt.Sprintf("[%-*s] %d/%d", width, strings.Repeat("=", done*width/total), done, total))
}

func (p *fleetProgress) clear() {
	if !p.drawn.IsZero() {
		p.drawn = time.Time{}
		p.draw("")
	}
}

func (p *fleetProgress) draw(line string) {
	fmt.Fprint(p.out, "\r", line, "\x1b[K")
	_ = p.out.Flush() // progress is not worth failing for
}
