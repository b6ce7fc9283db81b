package cli

import (
	"io"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
)

// tidyPrint prints a result, and returns the failure that came with it.
// A file that was written is announced with the word done.
func (a *app) tidyPrint(c *urfave.Context, r *tidy.Result, failure error, done string) error {
	a.warn(r.Warnings)
	switch {
	case wantsJSON(c):
		if err := a.stdout.JSON(r); err != nil {
			return err
		}
	case r.Plan == nil:
		for _, step := range r.Steps {
			if step.Outcome == tidy.OutcomeOK {
				a.stdout.Linef("%s %s", term.Green(done), step.Label)
			}
		}
	case r.OK:
		for _, step := range r.Plan.Steps {
			if c.Bool("dry-run") {
				a.tidyPrintDiff(step.Diff)
			} else {
				a.stdout.Linef("%s", step.Label)
			}
		}
	}
	// The failure's own line names one fault, and an interrupt fails every read.
	faults := slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d tidy.Diagnostic) bool { return d.Severity != tidy.SeverityError })
	if len(faults) > 1 && c.Err() == nil {
		for _, d := range faults {
			a.note("%s %s", term.Red("error:"), d.String())
		}
	}
	return failure
}

// tidyPrintDiff prints a diff byte for byte, so that it can be applied. On a
// terminal it spells out control characters instead.
func (a *app) tidyPrintDiff(diff string) {
	if !a.stdout.IsTerminal() {
		_, _ = io.WriteString(a.stdout, diff) // Run reports a failure
		return
	}
	const headerLines = 2
	for i, line := range strings.Split(strings.TrimSuffix(diff, "\n"), "\n") {
		style := term.Plain
		switch {
		case i < headerLines:
			style, line = term.Bold, strings.TrimSuffix(line, "\t")
		case strings.HasPrefix(line, "@"):
			style = term.Dim
		case strings.HasPrefix(line, "-"):
			style = term.Red
		case strings.HasPrefix(line, "+"):
			style = term.Green
		}
		a.stdout.Linef("%s", style(line))
	}
}

// tidySummary ends a run that succeeded. It goes to stderr, so that stdout is a
// list of paths or a patch.
func (a *app) tidySummary(c *urfave.Context, r *tidy.Result, typ tidy.Type) {
	files := term.Count(r.Files, "file")
	switch {
	case !r.Adopted:
		a.note("nothing to tidy: this folder has no discern.toml; to start, run 'treewise tidy init --map DIR' at the repository's root, with the folder of your Markdown")
	case wantsJSON(c):
	case r.Files == 0 && typ == tidy.TypeMarkdown:
		a.note("no Markdown is in scope; set [map].dir in discern.toml to its folder")
	case r.Plan != nil && len(r.Plan.Steps) > 0:
		a.note("%d of %s would change; 'treewise tidy' formats them", len(r.Plan.Steps), files)
	case len(r.Steps) > 0:
		a.note("%d of %s changed", len(r.Steps), files)
	default:
		a.note("%s in scope, nothing to change", files)
	}
}

func (a *app) tidyInitSummary(c *urfave.Context, r *tidy.Result) {
	switch {
	case wantsJSON(c) || r.Plan != nil && len(r.Plan.Steps) > 0:
	case len(r.Steps) == 0:
		a.note("discern.toml lacks nothing")
	case r.Files == 1 && c.IsSet("map"):
		a.note("no Markdown is in scope yet: the folder that [map].dir names has none")
	case r.Files == 1:
		a.note("no Markdown is in scope yet; [map].dir names its folder, and 'treewise tidy init --map DIR' adds that")
	default:
		a.note("%s in scope; run 'treewise tidy', and commit what it changes apart from other work", term.Count(r.Files, "file"))
	}
}

func (a *app) tidyPrintCheck(check *tidy.Check) {
	status := term.Green(string(check.Status))
	if !check.OK {
		status = term.Red(string(check.Status))
	}
	detail := tree.Warning{Path: check.Path, Line: check.Line, Message: check.Detail}
	a.stdout.Linef("%s  %s  %s", status, term.Bold(check.Name), detail.String())
	if check.Fix != "" {
		a.stdout.Linef("fix: %s", check.Fix)
	}
}
