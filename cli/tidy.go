package cli

import (
	"fmt"
	"io"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
)

func (a *app) tidyCommand() *urfave.Command {
	return &urfave.Command{
		Name:      "tidy",
		Usage:     "keep Markdown and TOML canonical",
		ArgsUsage: "[md|toml]",
		Description: "Formats the map, the todo file and the guidance that discern.toml names, and that file itself.\n" +
			"\"md\" or \"toml\" selects one type. If any file is broken, none is written.",
		Flags: []urfave.Flag{
			dirFlag(), revFlag(), formatFlag(), tidyDryRunFlag(),
			&urfave.BoolFlag{Name: "check", Usage: "write nothing; list the files that would change, and exit 1 if there are any"},
			&urfave.BoolFlag{Name: "stdin", Usage: "format standard input, as md or toml, to standard output"},
		},
		Action: a.tidy,
		Subcommands: []*urfave.Command{
			{
				Name:  "init",
				Usage: "create discern.toml, or add what it lacks",
				Flags: []urfave.Flag{
					dirFlag(), formatFlag(), tidyDryRunFlag(),
					&urfave.StringFlag{Name: "map", Usage: "keep the Markdown below `DIR` canonical", TakesFile: true},
					&urfave.StringFlag{Name: "formatter", Usage: "run the project's own formatter `CMD` before tidy"},
				},
				Action: a.tidyInit,
			},
			{
				Name:   "doctor",
				Usage:  "check that the format job invokes tidy",
				Flags:  []urfave.Flag{dirFlag(), revFlag(), formatFlag()},
				Action: a.tidyDoctor,
			},
		},
	}
}

func tidyDryRunFlag() urfave.Flag {
	return &urfave.BoolFlag{Name: "dry-run", Usage: "write nothing; print the changes as a unified diff"}
}

func (a *app) tidy(c *urfave.Context) error {
	opts := tidy.Options{Type: tidy.Type(c.Args().First()), Diff: c.Bool("dry-run")}
	if err := tidyUsage(c, opts.Type); err != nil {
		return a.tidyRefuse(c, err)
	}
	if c.Bool("stdin") {
		return a.tidyStdin(c, opts)
	}
	src, err := openSource(c)
	if err != nil {
		return a.tidyRefuse(c, err)
	}
	defer src.close()
	r, err := tidy.Scan(c.Context, src.tree, opts)
	if tidyWrites(c) {
		r, err = tidy.Apply(c.Context, src.disk, r)
	}
	if err := a.tidyPrint(c, r, err, "formatted"); err != nil {
		return err
	}
	a.tidySummary(c, r, opts.Type)
	return tidyVerdict(c, r)
}

// tidyUsage refuses a command line whose parts do not fit together.
func tidyUsage(c *urfave.Context, typ tidy.Type) error {
	switch {
	case c.Args().Present() && typ != tidy.TypeMarkdown && typ != tidy.TypeTOML:
		return usagef(c, "unknown type or command %q (there are md, toml, init, doctor)", typ)
	case c.Bool("stdin") && typ == "":
		return usagef(c, "--stdin needs a type, md or toml")
	case c.Bool("stdin"):
		return exclusive(c, "stdin", "rev")
	case c.IsSet("rev") && tidyWrites(c):
		return usagef(c, "a revision cannot be written to, so --rev needs --check or --dry-run")
	}
	return nil
}

func tidyWrites(c *urfave.Context) bool { return !c.Bool("check") && !c.Bool("dry-run") }

func tidyVerdict(c *urfave.Context, r *tidy.Result) error {
	if c.Bool("check") && len(r.Plan.Steps) > 0 {
		return errFound
	}
	return nil
}

// tidyRefuse returns an error that came before the library was called. A script
// that asked for JSON still gets an envelope.
func (a *app) tidyRefuse(c *urfave.Context, err error) error {
	return a.tidyPrint(c, &tidy.Result{
		Verb: "tidy", Error: tidy.FailureArguments, Message: err.Error(),
		Steps: []tidy.Step{}, Diagnostics: []tidy.Diagnostic{}, Warnings: []tree.Warning{},
	}, err, "")
}

func (a *app) tidyStdin(c *urfave.Context, opts tidy.Options) error {
	// One byte beyond the limit is enough for the text to be refused.
	src, err := io.ReadAll(io.LimitReader(a.stdin, tree.MaxFileSize+1))
	if err != nil {
		return a.tidyRefuse(c, fmt.Errorf("cannot read standard input: %w", err))
	}
	text, r, err := tidy.ScanText("stdin", src, opts)
	switch {
	case err != nil || !tidyWrites(c):
		if err := a.tidyPrint(c, r, err, ""); err != nil {
			return err
		}
		return tidyVerdict(c, r)
	case wantsJSON(c):
		a.warn(r.Warnings)
		return a.stdout.JSON(struct {
			*tidy.Result
			Text string `json:"text"`
		}{r, string(text)})
	}
	a.warn(r.Warnings)
	_, err = a.stdout.Write(text)
	return err
}

func (a *app) tidyInit(c *urfave.Context) error {
	src, err := openFolder(c.String("C"))
	if err != nil {
		return a.tidyRefuse(c, err)
	}
	defer src.close()
	opts := tidy.InitOptions{Map: c.String("map"), Formatter: c.String("formatter"), Diff: c.Bool("dry-run")}
	r, err := tidy.PlanInit(c.Context, src.tree, opts)
	if tidyWrites(c) {
		r, err = tidy.Apply(c.Context, src.disk, r)
	}
	if err := a.tidyPrint(c, r, err, "wrote"); err != nil {
		return err
	}
	a.tidyInitSummary(c, r)
	return nil
}

func (a *app) tidyDoctor(c *urfave.Context) error {
	src, err := openSource(c)
	if err != nil {
		return a.tidyRefuse(c, err)
	}
	defer src.close()
	check, err := tidy.Doctor(c.Context, src.tree)
	a.warn(check.Warnings)
	if wantsJSON(c) {
		if err := a.stdout.JSON(check); err != nil {
			return err
		}
	} else if err == nil {
		a.tidyPrintCheck(check)
	}
	if err == nil && !check.OK {
		return errFound
	}
	return err
}
