package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	urfave "github.com/urfave/cli/v2"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/edit"
)

func (a *app) aiCommand() *urfave.Command {
	return &urfave.Command{
		Name:  "ai",
		Usage: "list the AI tools of a repository and a machine",
		Subcommands: []*urfave.Command{{
			Name:  "discover",
			Usage: "list agents, MCP servers, programs, extensions and instruction files, with their risks",
			Description: "Values of variables and headers are never shown, and secrets in commands and URLs are hidden.\n" +
				"On this machine, known programs on PATH are run with their version flag.",
			Flags: []urfave.Flag{
				dirFlag("D"),
				revFlag(),
				formatFlag("cyclonedx"),
				choiceFlag("scope", "look only in `SCOPE`", "all", "all", "system", "project"),
				&urfave.StringFlag{Name: "report-json", Usage: "also write the JSON to `FILE`, which only you can read", TakesFile: true},
				&urfave.BoolFlag{Name: "silent", Usage: "print only warnings"},
				&urfave.BoolFlag{Name: "check", Usage: "exit 1 if there is any risk"},
				&urfave.BoolFlag{Name: "no-exec", Usage: "run no program"},
				&urfave.StringFlag{Name: "root", Usage: "take the disk or image mounted at `DIR` for the machine, and run nothing", TakesFile: true},
				&urfave.StringFlag{Name: "home", Usage: "with --root: the user's home is `PATH` inside it"},
				choiceFlag("os", "with --root: its system is `NAME`", "linux", "linux", "darwin", "windows"),
			},
			Action: a.aiDiscover,
		}},
	}
}

func (a *app) aiDiscover(c *urfave.Context) error {
	if err := aiCheckFlags(c); err != nil {
		return err
	}
	result, home, err := aiScan(c)
	if err != nil {
		return err
	}
	if c.IsSet("report-json") {
		if err := aiWriteReport(c.String("report-json"), result); err != nil {
			return err
		}
	}
	switch {
	case c.Bool("silent"):
	case wantsJSON(c):
		err = a.stdout.JSON(result)
	case c.String("format") == "cyclonedx":
		err = a.stdout.JSON(json.RawMessage(result.CycloneDX()))
	default:
		aiPrint(a.stdout, result, home)
	}
	a.warn(result.Warnings)
	if err == nil && c.Bool("check") && len(result.Risks) > 0 {
		return errFound
	}
	return err
}

// aiCheckFlags refuses flags that would have no effect.
func aiCheckFlags(c *urfave.Context) error {
	for _, name := range []string{"home", "os"} {
		if c.IsSet(name) && !c.IsSet("root") {
			return usagef(c, "--%s describes the machine at --root, which is missing", name)
		}
	}
	for _, name := range []string{"root", "report-json"} {
		if c.IsSet(name) && c.String(name) == "" {
			return usagef(c, "--%s needs a value", name)
		}
	}
	if c.String("scope") == "system" && c.IsSet("rev") {
		return usagef(c, "--rev names a project's revision, and --scope system reads no project")
	}
	return nil
}

// aiScan scans what the flags name. It also returns the machine's home, if any.
func aiScan(c *urfave.Context) (result *aidiscover.Result, home string, err error) {
	opts := aidiscover.Options{NoExec: c.Bool("no-exec")}
	if c.String("scope") != "system" {
		project, err := openSource(c)
		if err != nil {
			return nil, "", err
		}
		defer project.close()
		if c.String("scope") == "project" {
			result, err = aidiscover.Scan(c.Context, project.tree, opts)
			return result, "", err
		}
		opts.Project = project.tree
	}
	if opts.ProjectDir, err = filepath.Abs(c.String("C")); err != nil {
		return nil, "", err
	}
	host := tree.LocalHost()
	if c.IsSet("root") {
		root, err := tree.OpenDisk(c.String("root"))
		if pe, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("cannot open the folder %s: %w; name another with --root", c.String("root"), pe.Err)
		}
		if err != nil {
			return nil, "", err
		}
		defer root.Close()
		if host, err = tree.NewHost(root, tree.HostOptions{OS: c.String("os"), Home: c.String("home")}); err != nil {
			return nil, "", usagef(c, "--home is a path inside --root, such as /home/me: %s", err)
		}
		opts.ProjectDir = aiPathInside(root, opts.ProjectDir)
	}
	result, err = aidiscover.ScanHost(c.Context, host, opts)
	return result, host.Home(), err
}

// aiPathInside returns the path that dir has on the machine at root, or "".
func aiPathInside(root *tree.Disk, dir string) string {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return ""
	}
	inside, err := filepath.Rel(root.Dir(), dir)
	if err != nil || !filepath.IsLocal(inside) {
		return ""
	}
	return "/" + filepath.ToSlash(inside)
}

func aiWriteReport(name string, result *aidiscover.Result) error {
	var buf bytes.Buffer
	report := term.NewPrinter(&buf)
	if err := errors.Join(report.JSON(result), report.Flush()); err != nil {
		return err
	}
	if err := edit.WriteFile(name, buf.Bytes(), 0o600); err != nil {
		return fmt.Errorf("%w; name another file with --report-json", err)
	}
	return nil
}
