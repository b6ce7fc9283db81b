package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/detect/fleet"
)

// detectSubcommands returns the commands that work on clusters and fleets.
func (a *app) detectSubcommands() []*urfave.Command {
	const fleetHelp = "DIR is a folder of clones, bare or not, or a snapshot file."
	return []*urfave.Command{
		{
			Name:        "audit",
			Usage:       "compare each hanzo.yml of a fleet with what is derived",
			Description: fleetHelp,
			ArgsUsage:   "DIR",
			Flags:       append(fleetFlags(formatFlag()), detectFlags()...),
			Action:      a.fleetAudit,
		},
		{
			Name:        "sweep",
			Usage:       "count what a fleet builds, deploys and publishes",
			Description: fleetHelp + " A shard prints one line of JSON for each repository.",
			ArgsUsage:   "DIR",
			Flags: append(fleetFlags(
				formatFlag("jsonl"),
				choiceFlag("mode", "what hanzo.yml counts for, as `MODE`", "merge", "derived", "fallback", "merge"),
				&urfave.BoolFlag{Name: "collect", Usage: "sum up the joined lines of all shards: DIR is their file, or - for stdin"},
			), detectFlags()...),
			Action: a.fleetSweep,
		},
		{
			Name:        "snapshot",
			Usage:       "freeze a fleet into one JSON file, for audit and sweep",
			Description: fleetHelp,
			ArgsUsage:   "DIR",
			Flags: fleetFlags(
				choiceFlag("format", "print as `FORMAT`", "json", "json"),
				&urfave.StringFlag{Name: "org", Usage: "take every repository to be of `ORG`"},
			),
			Action: a.fleetSnapshot,
		},
		a.clusterIndexCommand(),
	}
}

func fleetFlags(more ...urfave.Flag) []urfave.Flag {
	shard := &urfave.StringFlag{Name: "shard", Usage: "read only part `I/N` of the fleet; I counts from 1"}
	return append([]urfave.Flag{dirFlag(), revFlag(), shard}, more...)
}

// fleetRun is a fleet that the command line names, with the options for it.
type fleetRun struct {
	repos    []fleet.Repo
	opts     fleet.Options
	progress *fleetProgress
}

func (a *app) openFleet(c *urfave.Context) (run fleetRun, err error) {
	if c.IsSet("shard") {
		if run.opts.Shard, err = fleet.ParseShard(c.String("shard")); err != nil {
			return run, usagef(c, "%s", err.Error())
		}
	}
	if run.opts.Detect, err = detectOptions(c); err != nil {
		return run, err
	}
	run.progress = &fleetProgress{out: a.stderr}
	run.opts.Progress = run.progress.show
	run.repos, err = fleet.Load(c.Context, fleetPath(c, c.Args().First()), fleet.LoadOptions{Org: c.String("org"), Rev: c.String("rev")})
	return run, err
}

// fleetPath returns the path of a file that the user named, as seen from -C.
func fleetPath(c *urfave.Context, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.String("C"), name)
}

// fleetInput returns the content of a file that the user named; "-" is stdin.
func (a *app) fleetInput(c *urfave.Context, name string) ([]byte, error) {
	if name == "-" {
		return io.ReadAll(a.stdin)
	}
	return os.ReadFile(fleetPath(c, name))
}

func (a *app) fleetAudit(c *urfave.Context) error {
	run, err := a.openFleet(c)
	if err != nil {
		return err
	}
	result, err := fleet.Audit(c.Context, run.repos, run.opts)
	if run.progress.clear(); err != nil {
		return err
	}
	defer a.warn(result.Warnings)
	if wantsJSON(c) {
		return term.JSONEndingIn(a.stdout, fleet.AuditResult{Summary: result.Summary, Reports: []fleet.Report{}}, result.Reports)
	}
	a.printAudit(result)
	return nil
}

func (a *app) fleetSweep(c *urfave.Context) error {
	if c.Bool("collect") {
		return a.fleetCollect(c)
	}
	run, err := a.openFleet(c)
	if err != nil {
		return err
	}
	// Shards are made to be joined, so their JSON is lines too.
	if c.String("format") == "jsonl" || c.IsSet("shard") && (wantsJSON(c) || !c.IsSet("format")) {
		return a.fleetLines(c, run)
	}
	result, err := fleet.Sweep(c.Context, run.repos, run.opts)
	if run.progress.clear(); err != nil {
		return err
	}
	return a.fleetSummary(c, result)
}

// fleetLines prints each record as it comes.
func (a *app) fleetLines(c *urfave.Context, run fleetRun) error {
	defer run.progress.clear()
	if a.stdout.IsTerminal() {
		run.opts.Progress = nil // the lines would run into it
	}
	for record, err := range fleet.Records(c.Context, run.repos, run.opts) {
		if err != nil {
			return err
		}
		if err := a.stdout.JSONLine(record); err != nil {
			return err
		}
		if record.Error != "" {
			run.progress.clear()
			a.warn(fleet.Summarize([]fleet.Record{record}).Warnings)
		}
	}
	return nil
}

func (a *app) fleetCollect(c *urfave.Context) error {
	for _, flag := range []string{"shard", "rev", "mode", "org", "registry", "default-branch", "cluster"} {
		if err := exclusive(c, "collect", flag); err != nil {
			return err
		}
	}
	if c.String("format") == "jsonl" {
		return usagef(c, "--collect prints text or json")
	}
	data, err := a.fleetInput(c, c.Args().First())
	if err != nil {
		return err
	}
	records, err := fleet.ParseRecords(data)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Args().First(), err)
	}
	return a.fleetSummary(c, fleet.Summarize(records))
}

func (a *app) fleetSummary(c *urfave.Context, result *fleet.SweepResult) error {
	defer a.warn(result.Warnings)
	if wantsJSON(c) {
		return term.JSONEndingIn(a.stdout, fleet.SweepResult{Summary: result.Summary, Records: []fleet.Record{}}, result.Records)
	}
	a.printSweep(result.Summary)
	return nil
}

func (a *app) fleetSnapshot(c *urfave.Context) error {
	run, err := a.openFleet(c)
	if err != nil {
		return err
	}
	if a.stdout.IsTerminal() {
		run.opts.Progress = nil // the snapshot would run into it
	}
	warnings, err := fleet.WriteSnapshot(c.Context, a.stdout, run.repos, run.opts)
	run.progress.clear()
	a.warn(warnings)
	return err
}
