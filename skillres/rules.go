package skillres

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

func (s *scan) findRules() { s.findRulesNamed(s.ruleNames()) }

// findRulesNamed finds the rules, under other file names if it is given any.
func (s *scan) findRulesNamed(names []string) {
	places := slices.Clone(s.profile.Rules)
	if len(names) > 0 {
		for i := range places {
			places[i].Paths = names
		}
	}
	s.matchPlaces(KindRule, places, func(place FilePlace, matches []match) {
		before := len(s.rules)
		for _, m := range matches {
			// A workspace may have chosen the names, and so vouches for no ending.
			if s.admit(KindRule, m) && s.isMarkdown(m, len(names) == 0) {
				rule := &Rule{Path: m.file.real, FoundAt: m.file.path, Origin: m.origin(m.file)}
				s.rules, s.taken[m.identity(KindRule, m.file)] = append(s.rules, rule), &rule.Origin
			}
		}
		if place.Budget > 0 {
			s.rules = append(s.rules[:before], s.fitRules(s.rules[before:], place.Budget)...)
		}
	})
}

// isMarkdown keeps a link to a file such as .env out of a prompt. With asPattern
// set it also takes the ending that the profile asked for, such as ".mdc".
func (s *scan) isMarkdown(m match, asPattern bool) bool {
	ext := path.Ext(m.file.real)
	if strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown") || asPattern && ext == path.Ext(m.pattern) {
		return true
	}
	w := tree.Warning{Code: CodeNotMarkdown, Path: m.file.path, Message: "left out: a rule must be, or link to, a .md or .markdown file"}
	s.add(w)
	s.refuse(m.route, KindRule, path.Base(m.file.path), m.file, w)
	return false
}

// fitRules spends a budget on rules, the farthest first. It cuts the one that
// passes the budget, and drops those that are nearer.
func (s *scan) fitRules(rules []*Rule, budget int) []*Rule {
	left, first := budget, 0
	for i, rule := range slices.Backward(rules) {
		over := fmt.Sprintf("%s reads %d bytes of rules in all", s.profile.Name, budget)
		if left == 0 {
			first = max(first, i+1)
			s.warn(CodeRulesTruncated, rule.FoundAt, 0, "left out: "+over)
			s.taken[identity{KindRule, rule.Path}] = nil
			s.skip(route{files: s.files, tier: rule.Tier}, KindRule, path.Base(rule.FoundAt),
				node{path: rule.FoundAt, real: rule.Path}, Verdict{Fate: FateOverBudget, Reason: over})
			continue
		}
		data, err := s.files.view.ReadHead(rule.Path, left+1)
		if err != nil {
			s.add(tree.WarningFor(rule.FoundAt, err))
		}
		if len(data) > left {
			rule.Limit = left
			s.warn(CodeRulesTruncated, rule.FoundAt, 0, fmt.Sprintf("cut after %d bytes: %s", left, over))
		}
		left = max(left-len(data), 0)
	}
	return rules[first:]
}

// ruleNames returns the names that a setting gives to rule files, if one does.
func (s *scan) ruleNames() (names []string) {
	for _, place := range s.profile.RuleSettings {
		for _, at := range s.starts(place.Base) {
			for _, name := range place.Paths {
				if names == nil && at.bar == nil {
					names = s.readRuleNames(at.route, tree.Join(at.dir, name))
				}
			}
		}
	}
	return names
}

func (s *scan) readRuleNames(from route, name string) (names []string) {
	file, err := s.find(from, name)
	if err != nil {
		return nil
	}
	doc, _ := s.readObject(from, file) // it warns
	setting := doc.Get("context", "fileName")
	if setting == nil {
		setting = doc.Get("contextFileName") // its older spelling
	}
	items := setting.List()
	if setting != nil && !setting.Is(decode.List) {
		items = []*decode.Node{setting}
	}
	for _, item := range items {
		if name := path.Clean(item.Text); item.Is(decode.String) && name != "." && fs.ValidPath(name) && !strings.ContainsAny(name, `*?[\`) {
			names = append(names, name)
		} else {
			s.warn(CodeBadItem, file.path, item.Line, "the name of a rule file must be a plain relative path")
		}
	}
	return names
}

func (s *scan) findHooks() {
	s.matchPlaces(KindHook, s.profile.Hooks, func(_ FilePlace, matches []match) {
		for _, m := range matches {
			if !s.admit(KindHook, m) {
				continue
			}
			hook := &Hook{m.file.real, m.file.path, m.origin(m.file)}
			s.hooks, s.taken[m.identity(KindHook, m.file)] = append(s.hooks, hook), &hook.Origin
			s.checkHooks(m)
		}
	})
}

// checkHooks notes a hooks.json that an agent will not understand.
func (s *scan) checkHooks(m match) {
	if path.Ext(m.pattern) != ".json" {
		return
	}
	_, err := m.files.object(m.file)
	switch w := tree.WarningFor(m.file.path, err); {
	case isFailedRead(err):
		s.add(w)
	case err != nil:
		s.fault(SeverityNote, CodeBadHooks, w.Path, w.Line, w.Message)
	}
}
