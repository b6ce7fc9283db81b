package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/discover"
)

// report prints a result for people. A section that is empty is left out.
func (d *discovery) report(r *discover.Result) {
	if len(r.Detections) == 0 {
		if d.opts.Depth == 0 {
			d.stdout.Linef("No tools detected at the root. --depth 2 also looks below it.")
		} else {
			d.stdout.Linef("No tools detected.")
		}
		return
	}
	required, recommended := "Required (would be added):", "Recommended companions:"
	if r.Applied {
		required = "Required:"
	}
	d.stdout.Linef("%s\n================\n", term.Bold("Project Analysis"))
	d.section("Detected Technologies:", detectionTable(r.Detections))
	d.section("Conflicts:", discoverTable(r.Conflicts, func(c discover.Conflict) []term.Text {
		return []term.Text{term.Red(c.Tool), term.Plain(c.Message)}
	}))
	d.section(required, discoverTable(r.Required, suggestionRow))
	d.section(recommended, discoverTable(r.Recommended, suggestionRow))
	d.section("Already in "+r.File+":", discoverTable(r.AlreadyConfigured, func(name string) []term.Text {
		return []term.Text{term.Plain(name)}
	}))
	d.section("Detected but jarvy has no first-party installer for these:", discoverTable(r.Uninstallable, func(u discover.Uninstallable) []term.Text {
		return []term.Text{term.Plain(u.Name), term.Dim("(from " + u.Source + ")"), term.Plain(u.Reason)}
	}))
	d.stdout.Linef("%s", d.nextStep(r))
}

func (d *discovery) section(title string, rows *term.Table) {
	if rows.Len() > 0 {
		d.stdout.Linef("%s", term.Bold(title))
		d.stdout.Table(rows)
		d.stdout.Blank()
	}
}

func discoverTable[T any](items []T, row func(T) []term.Text) *term.Table {
	t := &term.Table{Indent: 2}
	for _, item := range items {
		t.Row(row(item)...)
	}
	return t
}

func suggestionRow(s discover.Suggestion) []term.Text {
	if s.Pinned != "" {
		return []term.Text{term.Yellow(s.String()), term.Dim("# " + s.Reason)}
	}
	return []term.Text{term.Plain(s.String()), term.Dim("# " + s.Reason)}
}

// detectionTable has one row for the folders that ask the same of a tool.
func detectionTable(detections []discover.Detection) *term.Table {
	type ask struct{ tool, version string }
	var asks []ask
	places := map[ask][]discover.Evidence{}
	var winner discover.Detection
	for _, d := range detections {
		if d.Tool != winner.Tool {
			winner = d
		} else if d.Kind == discover.KindNone && (d.Dir == "." || strings.HasPrefix(winner.Dir, d.Dir+"/")) {
			continue // a solution, say, whose projects state the version
		}
		a := ask{d.Tool, cmp.Or(string(d.Version), "latest")}
		if d.Kind == discover.KindMinimum || d.Kind == discover.KindRange {
			a.version = d.Constraint
		}
		if places[a] == nil {
			asks = append(asks, a)
		}
		places[a] = append(places[a], discover.Evidence{Path: d.Source, Line: d.Line})
	}
	return discoverTable(asks, func(a ask) []term.Text {
		from := places[a][0].String()
		if more := len(places[a]) - 1; more == 1 {
			from += " and " + places[a][1].String()
		} else if more > 1 {
			from += fmt.Sprintf(" and %d more", more)
		}
		return []term.Text{term.Plain(a.tool), term.Green(a.version), term.Dim("(from " + from + ")")}
	})
}

// nextStep returns the report's last line.
func (d *discovery) nextStep(r *discover.Result) string {
	var byHand []string
	for _, s := range r.Required {
		if s.Pinned != "" {
			byHand = append(byHand, s.Name)
		}
	}
	var sentences []string
	switch toAdd := len(r.Required) + len(r.Recommended) - len(byHand); {
	case len(r.Added) > 0:
		sentences = append(sentences, fmt.Sprintf("Added %s to %s.", term.Count(len(r.Added), "tool"), r.File))
	case toAdd == 0:
		sentences = append(sentences, fmt.Sprintf("There is nothing to add to %s.", r.File))
	case d.c.IsSet("rev"):
		sentences = append(sentences, fmt.Sprintf("In a checkout, `treewise discover --apply` updates %s.", r.File))
	case slices.ContainsFunc([]string{"C", "file", "rules", "depth"}, d.c.IsSet):
		sentences = append(sentences, fmt.Sprintf("Run this again with --apply to update %s.", r.File))
	default:
		sentences = append(sentences, fmt.Sprintf("Run `treewise discover --apply` to update %s.", r.File))
	}
	if byHand != nil {
		sentences = append(sentences, "A pin is never changed, so edit "+strings.Join(byHand, ", ")+" by hand.")
	}
	return strings.Join(sentences, " ")
}

// noteConflicts prints conflicts to stderr, beside output that has no room for them.
func (d *discovery) noteConflicts(r *discover.Result) {
	for _, c := range r.Conflicts {
		d.note("%s %s: %s", term.Yellow("conflict:"), c.Tool, c.Message)
	}
}
