package report

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/skillres"
)

// Agent is what one coding agent loads from a repository.
type Agent struct {
	App      string           `json:"app"`  // an [aidiscover.App.ID]
	Name     string           `json:"name"` // for people
	Skillres *skillres.Result `json:"skillres"`
}

// knownAgent ties an app of aidiscover to a profile of skillres.
type knownAgent struct {
	app, name, profile string
	skills             string   // a folder that is made for this agent alone
	hooks              []string // JSON files whose member "hooks" it runs
}

var knownAgents = []knownAgent{
	{"claude_code", "Claude Code", "claude", ".claude/skills", []string{".claude/settings.json", ".claude/settings.local.json"}},
	{"codex", "Codex", "codex", ".codex/skills", []string{".codex/hooks.json"}},
	{"gemini_cli", "Gemini CLI", "gemini", ".gemini/skills", []string{".gemini/settings.json"}},
	{"cursor", "Cursor", "cursor", ".cursor/skills", []string{".cursor/hooks.json"}},
	{"opencode", "OpenCode", "opencode", ".opencode/skills", nil},
	{"antigravity", "Antigravity", "antigravity", "", nil},
}

// scanAgents resolves the profile of each agent that the repository is set up
// for. The inventory is that of the scanned folder, and is nil if it failed.
func (s *scan) scanAgents(ctx context.Context, inventory *aidiscover.Result) ([]Agent, error) {
	known, err := s.agentsSetUp(ctx, inventory)
	if err != nil {
		return nil, err
	}
	agents := make([]Agent, len(known))
	var group errgroup.Group
	for i, agent := range known {
		group.Go(func() error {
			profile, _ := skillres.LookupProfile(agent.profile) // a test holds that it exists
			loaded, err := skillres.Scan(ctx, s.whole, skillres.Options{Profile: profile, Dir: s.dir})
			agents[i] = Agent{App: agent.app, Name: agent.name, Skillres: loaded}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return agents, nil
}

// agentsSetUp looks in the scanned folder and at the root, since an agent that
// starts in the one also loads from the other.
func (s *scan) agentsSetUp(ctx context.Context, inventory *aidiscover.Result) ([]knownAgent, error) {
	var apps []string
	if inventory != nil {
		apps = inventory.ProjectApps()
	}
	if s.dir != "." {
		root, err := aidiscover.Scan(ctx, s.whole, aidiscover.Options{})
		if err != nil {
			return nil, err
		}
		apps = append(apps, root.ProjectApps()...)
	}
	var found []knownAgent
	for _, agent := range knownAgents {
		if slices.Contains(apps, agent.app) || agent.skills != "" && (s.mayHave(agent.skills) || s.mayHave(path.Join(s.dir, agent.skills))) {
			found = append(found, agent)
		}
	}
	return found, nil
}

// mayHave reports whether name is not known to be absent. If it cannot be read,
// the scan that this leads to gives the warning.
func (s *scan) mayHave(name string) bool {
	_, err := s.view.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// loaded returns the answer of every profile that was resolved.
func (r *Result) loaded() []*skillres.Result {
	var all []*skillres.Result
	if r.Skillres != nil {
		all = append(all, r.Skillres)
	}
	for _, agent := range r.Agents {
		all = append(all, agent.Skillres)
	}
	return all
}
