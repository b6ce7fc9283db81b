package report

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/discover"
)

// comparisons turn the answers of a side into facts. Each is made only if all
// the concerns that it needs have an answer on both sides.
var comparisons = []struct {
	needs []Concern
	facts func(*side) ([]fact, error)
}{
	{[]Concern{ConcernDiscover}, fromAnswers(toolFacts)},
	{[]Concern{ConcernDetect}, fromAnswers(imageFacts)},
	{[]Concern{ConcernAIDiscover}, fromAnswers(aiFacts)},
	{[]Concern{ConcernSkillres, ConcernAIDiscover}, fromAnswers(skillFacts)},
	{[]Concern{ConcernSkillres, ConcernAIDiscover}, ruleFacts},
	{[]Concern{ConcernSkillres, ConcernAIDiscover}, hookFacts},
	{[]Concern{ConcernTidy}, fromAnswers(tidyFacts)},
	{[]Concern{ConcernDiscover, ConcernDetect, ConcernAIDiscover, ConcernSkillres}, fromAnswers(findingFacts)},
}

// fromAnswers adapts a function that reads no file.
func fromAnswers(facts func(*Result) []fact) func(*side) ([]fact, error) {
	return func(s *side) ([]fact, error) { return facts(s.Result), nil }
}

func toolFacts(r *Result) []fact {
	var facts []fact
	for _, d := range r.Discover.Detections {
		facts = append(facts, fact{kind: KindTool, name: d.Tool, id: d.Dir, path: d.Source, line: d.Line, properties: []property{
			{"version", versionOf(d), major},
		}})
	}
	for _, c := range r.Discover.Conflicts {
		first, second := c.Evidence[0], c.Evidence[1]
		facts = append(facts, fact{kind: KindConflict, name: c.Tool, id: first.Path + "\n" + second.Path, path: second.Path, line: second.Line, properties: []property{
			{"reason", c.Message, remark}, // it has lines, which may move
			{"versions", first.Value + " against " + second.Value, minor},
		}})
	}
	return facts
}

func imageFacts(r *Result) []fact {
	config := r.Detect.Config
	var facts []fact
	for i, b := range allBuilds(r.Detect) {
		var state string
		if i >= len(config.Builds) {
			state = "deferred"
		}
		var platforms []string
		for _, p := range b.Matrix {
			platforms = append(platforms, p.String())
		}
		var bases []string
		for _, image := range baseImages(r.Detect, b) {
			bases = append(bases, image.Ref)
		}
		arguments, _ := json.Marshal(b.BuildArgs) // strings always encode, and keys are sorted
		facts = append(facts, fact{kind: KindImage, name: b.Image, path: b.Dockerfile, properties: []property{
			{"state", state, major},
			{"dockerfile", b.Dockerfile, minor},
			{"context", b.Context, major},
			{"from", list(bases), major},
			{"needs", list(b.Needs), major},
			{"platforms", list(platforms), minor},
			{"tag", b.TagPattern, minor},
			{"push", strconv.FormatBool(b.Push), minor},
			{"build secrets", list(b.BuildSecrets), minor},
			{"build arguments", string(arguments), secret},
		}})
	}
	if d := config.Deploy; d != nil {
		facts = append(facts, configFact(r.Detect, KindDeploy, d.Target.Name, []property{
			{"cluster", d.Target.Cluster, major},
			{"namespace", d.Target.Namespace, major},
			{"resource", string(d.Target.CRD), minor},
			{"branches", list(d.On), major},
		}))
	}
	if p := config.Publish; p != nil {
		for registry, on := range map[string]bool{"npm": p.NPM, "PyPI": p.PyPI, "crates.io": p.Cargo} {
			if on {
				facts = append(facts, configFact(r.Detect, KindPublish, registry, []property{
					{"folder", p.PackageDir, minor},
					{"dry run", strconv.FormatBool(p.DryRun), major},
				}))
			}
		}
	}
	return facts
}

// baseImages returns the images that a build names in FROM, each once.
func baseImages(r *detect.Result, b detect.Build) []detect.Image {
	file, _ := r.Dockerfile(b.Dockerfile)
	var bases []detect.Image
	for _, image := range file.Images {
		if image.Base && !slices.ContainsFunc(bases, func(seen detect.Image) bool { return seen.Ref == image.Ref }) {
			bases = append(bases, image)
		}
	}
	return bases
}

// configFact returns the fact of the block of the config that is named like kind.
func configFact(r *detect.Result, kind Kind, name string, properties []property) fact {
	f := fact{kind: kind, name: name, properties: properties}
	for _, p := range r.Provenance {
		if strings.HasPrefix(p.Field, string(kind)) && p.Path != "" {
			f.path, f.line = p.Path, p.Line
			break
		}
	}
	return f
}

func aiFacts(r *Result) []fact {
	var facts []fact
	for _, t := range r.AIDiscover.Tools {
		switch {
		case t.Server != nil:
			facts = append(facts, serverFact(t))
		case t.Agent != nil:
			facts = append(facts, fact{kind: KindApp, name: t.Name, path: t.Path, properties: []property{
				{"permission mode", t.Agent.PermissionMode, major},
				{"model", t.Agent.Model, minor},
			}})
		}
	}
	for _, risk := range r.AIDiscover.Risks {
		facts = append(facts, fact{kind: KindRisk, name: risk.Message, id: risk.Path, path: risk.Path, line: risk.Line, properties: []property{
			{"severity", string(risk.Severity), major},
		}})
	}
	return facts
}

func serverFact(t aidiscover.Tool) fact {
	s := t.Server
	var state string
	if t.Disabled() {
		state = "disabled"
	}
	return fact{kind: KindServer, name: t.Name, id: t.Path, path: t.Path, line: t.Line, properties: []property{
		{"command", commandLine(s), major},
		{"url", s.URL, major},
		{"state", state, major},
		{"transport", string(s.Transport), minor},
		{"variables", list(s.EnvVarNames), major},
		{"headers", list(s.HeaderNames), major},
		{"allowed tools", list(s.AllowedTools), minor},
	}}
}

// commandLine quotes what must be, so that two commands never read alike.
func commandLine(s *aidiscover.Server) string {
	if s.Command == "" {
		return ""
	}
	words := append([]string{s.Command}, s.Args...)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"") {
			words[i] = strconv.Quote(word)
		}
	}
	return strings.Join(words, " ")
}

func tidyFacts(r *Result) []fact {
	var facts []fact
	for _, file := range untidyFiles(r.Tidy) {
		facts = append(facts, fact{kind: KindUntidy, name: file, path: file})
	}
	return facts
}

func findingFacts(r *Result) []fact {
	var facts []fact
	for _, f := range r.Findings {
		at, reason := f.Evidence[0], property{"reason", f.Message, major}
		if f.Code == CodeImageVersion {
			if slices.ContainsFunc(r.Discover.Conflicts, func(c discover.Conflict) bool { return opposes(c, at) }) {
				continue // it is compared as a conflict
			}
			reason.role = remark // it has lines, which may move
		}
		facts = append(facts, fact{kind: KindFinding, name: f.Subject, id: string(f.Code), path: at.Path, line: at.Line, properties: []property{reason}})
	}
	return facts
}

func list(items []string) string { return strings.Join(items, ", ") }
