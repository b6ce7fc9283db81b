package cli

import (
	"io"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/cli/report"
	"github.com/treewise/treewise/tree"
)

func (a *app) diffCommand() *urfave.Command {
	return &urfave.Command{
		Name:        "diff",
		Usage:       "say what a change does to the answers of scan",
		ArgsUsage:   "REV [REV]",
		Description: "Compares two revisions, or one with the files on disk. Nothing is checked out.",
		Flags:       append([]urfave.Flag{dirFlag(), formatFlag("markdown")}, imageNameFlags()...),
		Action:      a.diff,
	}
}

func (a *app) diff(c *urfave.Context) error {
	dir := c.String("C")
	old, err := openRevision(c.Context, dir, c.Args().First())
	if err != nil {
		return err
	}
	defer old.close()
	var now *source
	if c.NArg() == 2 {
		now, err = openRevision(c.Context, dir, c.Args().Get(1))
	} else {
		now, err = openFolder(dir)
	}
	if err != nil {
		return err
	}
	defer now.close()

	var before, after tree.RepoTree
	var opts report.Options
	if before, _, err = old.repository(); err != nil {
		return err
	}
	if after, opts, err = reportInput(c, now); err != nil {
		return err
	}
	d, err := report.Diff(c.Context, before, after, opts)
	if d == nil {
		return oneLine(err)
	}
	switch c.String("format") {
	case "json":
		_ = a.stdout.JSON(d) // Run reports a failed write
	case "markdown":
		_, _ = io.WriteString(a.stdout, d.Markdown())
	default:
		a.printDelta(d)
	}
	a.warn(d.Warnings)
	return oneLine(err)
}

func (a *app) printDelta(d *report.Delta) {
	if len(d.Changes) == 0 && len(d.Failures) == 0 {
		a.stdout.Linef("No change to the toolchain, images, AI tools, skills, rules or hooks.")
	}
	for _, c := range d.Changes {
		mark := term.Yellow("~")
		switch c.Action {
		case report.ActionAdded:
			mark = term.Green("+")
		case report.ActionRemoved:
			mark = term.Red("-")
		}
		if at := place(c.Path, c.Line); at != "" && at != c.Name {
			a.stdout.Linef("%s %s %s  %s", mark, c.Kind.Noun(), term.Bold(c.Name), term.Dim(at))
		} else {
			a.stdout.Linef("%s %s %s", mark, c.Kind.Noun(), term.Bold(c.Name))
		}
		for _, detail := range c.Details {
			a.stdout.Linef("    %s", detail)
		}
	}
}
