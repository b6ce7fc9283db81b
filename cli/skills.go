package cli

import (
	"path"
	"path/filepath"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tree"
)

func (a *app) skillsCommand() *urfave.Command {
	return &urfave.Command{
		Name:  "skills",
		Usage: "list the skills, rules and hooks that an agent loads",
		Description: "Shows what an agent loads when it starts work in the folder, and what it passes over.\n" +
			"With --rev it reads the repository alone, and none of the user's own files.",
		Flags:  skillsFlags(),
		Action: a.withSkills(a.skillsList),
		Subcommands: []*urfave.Command{
			{
				Name:      "explain",
				Usage:     "say why a skill loads, or why it does not",
				ArgsUsage: "NAME",
				Flags:     skillsFlags(),
				Action:    a.withSkills(a.skillsExplain),
			},
			{
				Name:      "check",
				Usage:     "validate against the Agent Skills specification, and exit 1 on an error",
				ArgsUsage: "[PATH...]",
				Description: "Checks what the agent loads. Given folders or SKILL.md files, it checks every skill\n" +
					"at or below them instead. Notes do not fail the check.",
				Flags:  skillsFlags(),
				Action: a.withSkills(a.skillsCheck),
			},
		},
	}
}

func skillsFlags() []urfave.Flag {
	names := skillsProfileNames()
	return []urfave.Flag{
		dirFlag(), revFlag(), formatFlag(),
		choiceFlag("profile", "resolve as `AGENT` does", names[0], names...),
		&urfave.BoolFlag{Name: "trust", Usage: "follow links that lead out of the workspace"},
	}
}

func skillsProfileNames() []string {
	var names []string
	for _, p := range skillres.DefaultProfiles() {
		names = append(names, p.Name)
	}
	return names
}

// skillsTarget is the folder that -C names, on this machine or in a revision.
type skillsTarget struct {
	*skillres.Resolver
	inRevision bool
	dir        string // in the form of the resolver's paths
	top, home  string // of the repository and of the user, on this machine
}

// withSkills returns an action that opens what the flags name.
func (a *app) withSkills(action func(*urfave.Context, skillsTarget) error) urfave.ActionFunc {
	return func(c *urfave.Context) error {
		if err := exclusive(c, "rev", "trust"); err != nil {
			return err
		}
		src, err := openSource(c)
		if err != nil {
			return err
		}
		defer src.close()
		profile, _ := skillres.LookupProfile(c.String("profile")) // the flag takes no other name
		opts := skillres.Options{Profile: profile}
		if src.git != nil {
			whole, dir := src.git.Repository()
			opts.Dir = dir
			return action(c, skillsTarget{Resolver: skillres.ForTree(whole, opts), inRevision: true, dir: dir})
		}
		host := tree.LocalHost()
		opts.Workspaces = []string{host.Clean(src.disk.Dir())}
		if c.Bool("trust") {
			opts.Trust = skillres.TrustFull
		}
		top, _ := src.disk.Repository()
		return action(c, skillsTarget{
			Resolver: skillres.ForHost(host, opts), dir: opts.Workspaces[0], top: host.Clean(top), home: host.Home(),
		})
	}
}

func (a *app) skillsList(c *urfave.Context, t skillsTarget) error {
	r, err := t.Scan(c.Context)
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		a.warn(r.Warnings)
		return a.stdout.JSON(r)
	}
	t.printResult(a.stdout, r)
	a.warn(t.shortWarnings(r.Warnings))
	if len(r.Skills) == 0 && !c.IsSet("profile") {
		a.note("Other agents look in other folders: see --profile, or 'treewise skills explain NAME'.")
	}
	return nil
}

func (a *app) skillsExplain(c *urfave.Context, t skillsTarget) error {
	e, err := t.Explain(c.Context, c.Args().First())
	if err != nil {
		return err
	}
	if wantsJSON(c) {
		a.warn(e.Warnings)
		return a.stdout.JSON(e)
	}
	t.printExplanation(a.stdout, e)
	a.warn(t.shortWarnings(skillsOtherWarnings(e)))
	return nil
}

func (a *app) skillsCheck(c *urfave.Context, t skillsTarget) error {
	r, err := t.check(c)
	if err != nil {
		return err
	}
	if !wantsJSON(c) {
		t.printCheck(a.stdout, r)
		if len(r.Skills)+len(r.Faults) == 0 && !c.Args().Present() {
			a.note("To check skills that %s does not load, name their folder: 'treewise skills check .'", r.Profile)
		}
	} else if err := a.stdout.JSON(r); err != nil {
		return err
	}
	if r.Count(skillres.SeverityError) > 0 {
		return errFound
	}
	return nil
}

func (t skillsTarget) check(c *urfave.Context) (*skillres.Result, error) {
	if !c.Args().Present() {
		return t.Scan(c.Context)
	}
	paths := c.Args().Slice()
	for i, name := range paths {
		if !filepath.IsAbs(name) {
			paths[i] = path.Join(t.dir, filepath.ToSlash(name))
		}
	}
	return t.Collect(c.Context, paths...)
}
