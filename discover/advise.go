package discover

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/treewise/treewise/tree"
)

// AdviseOptions tune [Advise].
type AdviseOptions struct {
	Options

	// DryRun says that the caller is making a dry run, in which there is no advice.
	DryRun bool

	// Host is the caller's machine, if any. There is no advice if its environment
	// has JARVY_TEST_MODE=1.
	Host *tree.Host
}

// Advice is a tip to show after a machine was set up from jarvy.toml.
type Advice struct {
	// Tools are those that the repository requires and jarvy.toml does not name.
	Tools    []Suggestion   `json:"tools"`
	Warnings []tree.Warning `json:"warnings"`
}

// Advise scans t for tools that jarvy.toml has missed. It writes nothing.
// If there are any, it logs the event discover.setup_advisory.
func Advise(ctx context.Context, t tree.RepoTree, opts AdviseOptions) (*Advice, error) {
	advice := &Advice{Tools: []Suggestion{}, Warnings: []tree.Warning{}}
	if opts.DryRun || opts.Host != nil && opts.Host.Getenv("JARVY_TEST_MODE") == "1" {
		return advice, nil
	}
	r, err := Scan(ctx, t, opts.Options)
	if err != nil {
		return nil, err
	}
	advice.Warnings = r.Warnings
	var names []string
	for _, s := range r.Required {
		if s.Pinned == "" {
			advice.Tools, names = append(advice.Tools, s), append(names, s.Name)
		}
	}
	if names != nil && opts.Logger != nil {
		opts.Logger.LogAttrs(ctx, slog.LevelInfo, "discover.setup_advisory", slog.Int("new_tools", len(names)), slog.Any("tools", names))
	}
	return advice, nil
}

// String returns the tip as lines of text, or "" if there is nothing to say.
// A control character in a file's name is spelled out.
func (a *Advice) String() string {
	if len(a.Tools) == 0 {
		return ""
	}
	var tip strings.Builder
	fmt.Fprintf(&tip, "Tip: `treewise discover` found %d additional tool(s) implied by your project files\n", len(a.Tools))
	tip.WriteString("that aren't yet in [provisioner]:\n")
	for _, s := range a.Tools {
		reason := fmt.Sprintf("%q", s.Reason)
		fmt.Fprintf(&tip, "  - %s (%s)\n", s.Name, reason[1:len(reason)-1])
	}
	tip.WriteString("Run `treewise discover --apply` to pin them.\n")
	return tip.String()
}
