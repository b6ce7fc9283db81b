package aidiscover

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/treewise/treewise/aidiscover/internal/probe"
	"github.com/treewise/treewise/tree"
)

// scanPrograms adds a row for each app that has a program on PATH.
func (p *place) scanPrograms(ctx context.Context, timeout time.Duration) {
	var queries []probe.Query
	var owners []App
	for _, app := range p.apps {
		for _, program := range app.Programs {
			q := probe.Query{Name: program.Name, Args: program.Args, Pattern: regexp.MustCompile(program.Pattern), RealHome: program.RealHome}
			if len(q.Args) == 0 {
				q.Args = []string{"--version"}
			}
			queries, owners = append(queries, q), append(owners, app)
		}
	}
	machine := probe.Machine{
		Env: p.host.Environ(), Getenv: p.host.Getenv, WSL: p.isWSL(), Timeout: timeout,
		Home: filepath.FromSlash(p.home), Project: filepath.FromSlash(cmp.Or(p.projectDir, p.host.WorkDir())),
	}
	for i, answer := range machine.Ask(ctx, queries) {
		for _, fault := range answer.Faults {
			p.warnings = append(p.warnings, tree.Warning{Code: CodeNotVerified, Path: filepath.ToSlash(fault.Path), Message: fault.Err.Error()})
		}
		if app := owners[i]; answer.Path != "" && !slices.Contains(p.evidence[app.ID], "binary") {
			p.addProgram(app, filepath.ToSlash(answer.Path), cleanLabel(answer.Version))
		}
	}
}

func (p *place) addProgram(app App, path, version string) {
	p.witness(app.ID, "binary")
	for _, r := range p.rows {
		if r.Type == TypeCodingAgent && r.App == app.ID {
			r.Agent.Version = version
		}
	}
	p.rows = append(p.rows, &row{Tool: Tool{
		Name: app.Name, Type: TypeCLITool, Scope: ScopeSystem, App: app.ID, Path: path,
		Metadata: map[string]string{MetaBinaryPath: path, MetaBinaryVersion: version, MetaBinaryVerified: "true"},
	}})
}

// isWSL reports whether the machine is Linux inside Windows, whose own programs
// are then on PATH too.
func (p *place) isWSL() bool {
	if p.host.OS() != "linux" {
		return false
	}
	return p.host.Getenv("WSL_DISTRO_NAME") != "" || p.host.Getenv("WSL_INTEROP") != "" || p.exists("/run/WSL")
}

// witness notes one kind of evidence that an app is installed.
func (inv *inventory) witness(app, kind string) { inv.evidence[app] = append(inv.evidence[app], kind) }

// addEvidence says of each agent what shows that it is installed.
func (p *place) addEvidence() {
	for _, r := range p.rows {
		if r.Type != TypeCodingAgent {
			continue
		}
		app := p.apps[slices.IndexFunc(p.apps, func(a App) bool { return a.ID == r.App })]
		if slices.ContainsFunc(app.Bundles, func(l Location) bool { return len(p.locate(l)) > 0 }) {
			p.witness(app.ID, "app_bundle")
		}
		evidence := sortedSet(append(p.evidence[app.ID], "config"))
		r.Metadata = map[string]string{
			MetaAgentEvidence:  strings.Join(evidence, ","),
			MetaAgentInstalled: strconv.FormatBool(len(evidence) > 1),
		}
	}
}
