package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// skillFacts has one fact for each real SKILL.md, whichever agents reach it.
func skillFacts(r *Result) []fact {
	type uses struct {
		skill              skillres.Skill
		agents, shadowedBy []string
	}
	var order []*uses
	byFile := map[string]*uses{}
	of := func(s skillres.Skill) *uses {
		if byFile[s.RealPath] == nil {
			byFile[s.RealPath] = &uses{skill: s}
			order = append(order, byFile[s.RealPath])
		}
		return byFile[s.RealPath]
	}
	for _, agent := range append([]Agent{{Skillres: r.Skillres}}, r.Agents...) {
		for _, s := range agent.Skillres.Skills {
			if u := of(s); agent.Name != "" {
				u.agents = append(u.agents, agent.Name)
			}
		}
		for _, s := range agent.Skillres.Shadowed {
			if u := of(s.Skill); !slices.Contains(u.shadowedBy, s.By) {
				u.shadowedBy = append(u.shadowedBy, s.By)
			}
		}
	}

	var facts []fact
	for _, u := range order {
		file := u.skill.RealPath
		content := path.Dir(file) // its scripts are a part of it
		if content == "." {
			content = file
		}
		facts = append(facts, fact{kind: KindSkill, name: u.skill.Name, id: file, path: file, content: content, properties: []property{
			{"loaded by", list(u.agents), remark},
			{fieldShadowedBy, list(u.shadowedBy), major},
			{"description", u.skill.Description, minor},
		}})
	}
	return facts
}

// ruleFacts has the rules of every profile, and the instructions of the tools
// that have none.
func ruleFacts(s *side) ([]fact, error) {
	var files []string
	for _, loaded := range s.loaded() {
		for _, rule := range loaded.Rules {
			files = append(files, rule.Path)
		}
	}
	for _, t := range s.AIDiscover.Tools {
		if t.Agent == nil {
			continue
		}
		for _, name := range t.Agent.InstructionFiles {
			file, err := s.view.RealPath(path.Join(s.dir, name))
			if err == nil {
				files = append(files, file)
			} else if isFailedRead(err) {
				return nil, err
			}
		}
	}
	return fileFacts(KindRule, files), nil
}

// hookFacts has the hook files of every profile, and the hooks that agents keep
// among their settings.
func hookFacts(s *side) ([]fact, error) {
	var files []string
	for _, loaded := range s.loaded() {
		for _, hook := range loaded.Hooks {
			files = append(files, hook.Path)
		}
	}
	facts := fileFacts(KindHook, files)
	for _, agent := range knownAgents {
		for _, name := range agent.hooks {
			file := path.Join(s.dir, name)
			data, err := s.view.ReadFile(file)
			if isFailedRead(err) {
				return nil, err
			}
			settings, _ := decode.JSON(data) // an agent runs no hook of a file that is absent or broken
			for _, event := range settings.Get("hooks").Map() {
				facts = append(facts, fact{kind: KindHook, name: event.Key, id: file, path: file, line: event.Line, properties: []property{
					{"run by", agent.name, remark},
					{"content", canonical(event.Value), secret},
				}})
			}
		}
	}
	return facts, nil
}

func isFailedRead(err error) bool {
	return err != nil && !errors.Is(err, fs.ErrNotExist) && !tree.IsBadFile(err)
}

func fileFacts(kind Kind, files []string) []fact {
	slices.Sort(files)
	var facts []fact
	for _, file := range slices.Compact(files) {
		facts = append(facts, fact{kind: kind, name: file, path: file, content: file})
	}
	return facts
}

// canonical returns a text that two values share only if they mean the same.
func canonical(n *decode.Node) string {
	var b strings.Builder
	var write func(*decode.Node)
	write = func(n *decode.Node) {
		fmt.Fprintf(&b, "%d%q(", n.Kind, n.Text)
		for _, item := range n.Items {
			write(item)
		}
		byKey := func(a, b decode.Field) int { return cmp.Compare(a.Key, b.Key) }
		for _, field := range slices.SortedStableFunc(slices.Values(n.Fields), byKey) {
			fmt.Fprintf(&b, "%q:", field.Key)
			write(field.Value)
		}
		b.WriteByte(')')
	}
	write(n)
	return b.String()
}
