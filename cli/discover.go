package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/discover/watch"
	"github.com/treewise/treewise/tree"
)

func (a *app) discoverCommand() *urfave.Command {
	return &urfave.Command{
		Name:  "discover",
		Usage: "say which tools a repository needs, and at which versions",
		Description: "Reads version files and manifests, shows where they contradict each other, and suggests\n" +
			"what jarvy.toml lacks. It writes nothing without --apply. Relative paths start from -C.",
		Flags: []urfave.Flag{
			dirFlag(), revFlag(), formatFlag(),
			&urfave.StringFlag{Name: "file", Value: "jarvy.toml", Usage: "read and update `FILE`, and scan the folder that holds it", TakesFile: true},
			&urfave.StringFlag{Name: "rules", Usage: "append the rules in `FILE`, in place of those that jarvy.toml names", TakesFile: true},
			&urfave.StringFlag{Name: "depth", Value: "0", Usage: "look for projects up to `N` folders below the root, or with \"all\" in every one"},
			&urfave.BoolFlag{Name: "apply", Usage: "add the required and recommended tools to jarvy.toml"},
			&urfave.BoolFlag{Name: "missing", Usage: "print only those tools, as name = \"version\""},
			&urfave.BoolFlag{Name: "check", Usage: "exit 1 on a conflict, or on a required tool that an existing jarvy.toml lacks"},
			&urfave.BoolFlag{Name: "advise", Usage: "print only a tip on what jarvy.toml lacks, if it lacks anything"},
			choiceFlag("export", "print the tools for another version manager, as `FORMAT`", "", string(discover.FormatMise), string(discover.FormatToolVersions)),
			&urfave.BoolFlag{Name: "watch", Usage: "run again after each change, until interrupted; once only with --format json"},
		},
		Action: a.discover,
	}
}

// discovery is one run of the command.
type discovery struct {
	*app
	c        *urfave.Context
	src      *source
	dir      string // the folder that is scanned, as the user named it
	opts     discover.Options
	warnings []tree.Warning // about --rules
}

func (a *app) discover(c *urfave.Context) (err error) {
	for _, flags := range [][]string{{"apply", "missing", "advise", "export"}, {"apply", "rev"}, {"watch", "rev"}, {"watch", "check", "advise"}} {
		if err := exclusive(c, flags...); err != nil {
			return err
		}
	}
	d := &discovery{app: a, c: c}
	if d.opts.Depth, err = discoverDepth(c); err != nil {
		return err
	}
	if err := d.open(); err != nil {
		return err
	}
	defer d.src.close()
	if c.IsSet("rules") {
		d.readRules(c.String("rules"))
	}
	switch {
	case c.Bool("advise"):
		return d.advise()
	case c.Bool("watch") && !wantsJSON(c):
		return d.watch()
	}
	return d.finish(discover.Scan(c.Context, d.src.tree, d.opts))
}

func discoverDepth(c *urfave.Context) (int, error) {
	if c.String("depth") == "all" {
		return discover.AnyDepth, nil
	}
	depth, err := strconv.Atoi(c.String("depth"))
	if err != nil || depth < 0 {
		return 0, usagef(c, "--depth is a number from 0, or all, not %q", c.String("depth"))
	}
	return depth, nil
}

// local returns the path on this machine of a name that is relative to -C.
func (d *discovery) local(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.c.String("C"), name)
}

// open opens the folder that holds --file.
func (d *discovery) open() (err error) {
	file := d.c.String("file")
	if _, d.opts.File = filepath.Split(file); !fs.ValidPath(d.opts.File) || d.opts.File == "." {
		return usagef(d.c, "--file names a file, such as DIR/jarvy.toml, not %q", file)
	}
	d.dir = filepath.Dir(d.local(file))
	if !d.c.IsSet("rev") {
		d.src, err = openFolder(d.dir)
		return err
	}
	if !filepath.IsLocal(file) {
		return usagef(d.c, "with --rev, --file is a path inside the folder that -C names, not %q", file)
	}
	if d.src, err = openSource(d.c); err != nil {
		return err
	}
	sub, err := tree.NewView(d.c.Context, d.src.tree).RealPath(path.Dir(filepath.ToSlash(file)))
	if err != nil {
		d.src.close()
		return fmt.Errorf("cannot open the folder of --file at %s: %w", d.c.String("rev"), err)
	}
	d.src.tree = tree.Sub(d.src.tree, sub)
	return nil
}

func (d *discovery) readRules(name string) {
	d.opts.NoRulesFile = true
	var data []byte
	f, err := os.Open(d.local(name))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(f, tree.MaxFileSize))
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		d.warnings = []tree.Warning{tree.WarningFor(name, err)}
		return
	}
	d.opts.Rules, d.warnings = discover.ParseRules(name, data)
}

// finish does with the outcome of a scan what the flags ask for.
func (d *discovery) finish(r *discover.Result, err error) error {
	if err == nil && d.c.Bool("apply") {
		r, err = discover.Apply(d.c.Context, d.src.disk, r)
	}
	if _, ok := errors.AsType[*tree.ParseError](err); ok {
		return fmt.Errorf("%w; mend the file, or name another with --file", err)
	}
	if err != nil {
		return err
	}
	r.ProjectDir, r.Warnings = filepath.ToSlash(d.dir), tree.MergeWarnings(r.Warnings, d.warnings)
	if err := d.print(r); err != nil {
		return err
	}
	if d.c.Bool("check") && !r.OK() {
		return errFound
	}
	return nil
}

func (d *discovery) print(r *discover.Result) error {
	if d.c.IsSet("export") {
		return d.export(r)
	}
	d.warn(r.Warnings)
	switch {
	case wantsJSON(d.c):
		return d.stdout.JSON(r)
	case d.c.Bool("missing"):
		for _, s := range slices.Concat(r.Required, r.Recommended) {
			d.stdout.Linef("%s", s)
		}
		d.noteConflicts(r)
	default:
		d.report(r)
	}
	return nil
}

func (d *discovery) export(r *discover.Result) error {
	text, warnings, err := r.Export(discover.Format(d.c.String("export")))
	if err != nil {
		return err
	}
	r.Warnings = tree.MergeWarnings(r.Warnings, warnings)
	d.warn(r.Warnings)
	if wantsJSON(d.c) {
		return d.stdout.JSON(struct {
			*discover.Result
			Text string `json:"text"`
		}{r, string(text)})
	}
	_, err = d.stdout.Write(text)
	d.noteConflicts(r)
	return err
}

func (d *discovery) advise() error {
	advice, err := discover.Advise(d.c.Context, d.src.tree, discover.AdviseOptions{Options: d.opts, Host: tree.LocalHost()})
	if err != nil {
		return d.finish(nil, err)
	}
	advice.Warnings = tree.MergeWarnings(advice.Warnings, d.warnings)
	d.warn(advice.Warnings)
	if wantsJSON(d.c) {
		return d.stdout.JSON(advice)
	}
	_, err = io.WriteString(d.stdout, advice.String())
	return err
}

// watch prints a report after each change. An interrupt is its normal end.
func (d *discovery) watch() error {
	for r, err := range watch.Scan(d.c.Context, d.src.disk, d.opts) {
		if errors.Is(err, watch.ErrEnded) {
			return err
		}
		if err := d.finish(r, err); err != nil {
			d.note("treewise: %s", err.Error())
		}
		if err := d.stdout.Flush(); err != nil {
			return err
		}
		d.note("watching %s; Ctrl-C ends\n", d.dir)
	}
	return nil
}
