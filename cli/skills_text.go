package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/treewise/treewise/cli/internal/term"
	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tree"
)

// printResult prints what loads, and then what does not.
func (t skillsTarget) printResult(p *term.Printer, r *skillres.Result) {
	p.Linef("%s %s", term.Bold(r.Profile), skillsHeadline(r))
	var skills, rules, hooks, plugins, leftOut term.Table
	for _, s := range r.Skills {
		skills.Row(term.Plain(s.Name), skillsOrigin(s.Origin), term.Dim(t.short(s.Dir)), term.Plain(skillsSummary(s.Description)))
	}
	for _, rule := range r.Rules {
		rules.Row(term.Plain(t.short(rule.Path)), skillsOrigin(rule.Origin), t.foundAt(rule.Path, rule.FoundAt))
	}
	for _, hook := range r.Hooks {
		hooks.Row(term.Plain(t.short(hook.Path)), skillsOrigin(hook.Origin), t.foundAt(hook.Path, hook.FoundAt))
	}
	for _, plugin := range r.Plugins {
		origin := skillres.Origin{Tier: plugin.Tier, Outside: plugin.Outside}
		plugins.Row(term.Plain(plugin.Name), skillsFate(plugin.Fate), skillsOrigin(origin),
			term.Dim(t.short(plugin.Path)), term.Plain(t.why(plugin.Verdict)))
	}
	for _, s := range r.Shadowed {
		leftOut.Row(term.Plain(s.Name), skillsFate(skillres.FateShadowed), term.Dim(t.short(s.Path)), term.Plain("by "+t.short(s.By)))
	}
	for _, c := range r.Skipped {
		leftOut.Row(term.Plain(c.Name), skillsFate(c.Fate), term.Dim(t.place(c.Path, c.Line)), term.Plain(t.why(c.Verdict)))
	}
	skillsSection(p, "Skills", &skills)
	skillsSection(p, "Rules", &rules)
	skillsSection(p, "Hooks", &hooks)
	skillsSection(p, "Plugins", &plugins)
	skillsSection(p, "Left out", &leftOut)
}

// skillsHeadline counts what loads, and names what was not looked at.
func skillsHeadline(r *skillres.Result) string {
	skills, rules := term.Count(len(r.Skills), "skill"), term.Count(len(r.Rules), "rule")
	text := fmt.Sprintf("loads %s, %s and %s.", skills, rules, term.Count(len(r.Hooks), "hook file"))
	if slices.Contains(r.NotSearched, skillres.KindHook) {
		text = fmt.Sprintf("loads %s and %s.", skills, rules)
	}
	if len(r.NotSearched) == 0 {
		return text
	}
	var kinds []string
	for _, kind := range r.NotSearched {
		kinds = append(kinds, string(kind)+"s")
	}
	return fmt.Sprintf("%s Its %s were not looked at.", text, strings.Join(kinds, " and "))
}

func (t skillsTarget) printExplanation(p *term.Printer, e *skillres.Explanation) {
	verb := term.Red("does not load")
	if e.Loaded {
		verb = term.Green("loads")
	}
	p.Linef("%s %s %s.", e.Profile, verb, term.Bold(e.Name))
	if len(e.Candidates) == 0 {
		p.Linef("No skill or folder of that name was found.")
	}
	if len(e.Similar) > 0 {
		p.Linef("Did you mean %s?", strings.Join(e.Similar, ", "))
	}

	var candidates, faults, searched term.Table
	for _, c := range e.Candidates {
		place := t.place(c.Path, c.Line)
		if c.Tier != "" {
			place += " (" + string(c.Tier) + ")"
		}
		candidates.Row(skillsFate(c.Fate), term.Plain(place))
		if why := t.why(c.Verdict); why != "" {
			candidates.Row(term.Plain(""), term.Dim(why))
		}
	}
	for _, f := range e.Faults {
		told := slices.ContainsFunc(e.Candidates, func(c skillres.Candidate) bool { return c.Path == f.Path && c.Reason == f.Message })
		if !told {
			faults.Row(skillsSeverity(f.Severity), term.Plain(t.place(f.Path, f.Line)+": "+f.Message))
		}
	}
	if len(e.Candidates) == 0 {
		for _, c := range e.Searched {
			if c.Exists {
				searched.Row(term.Plain(t.short(c.Path)))
			}
		}
		if absent := len(e.Searched) - searched.Len(); absent > 0 {
			first := e.Searched[slices.IndexFunc(e.Searched, func(c skillres.Consulted) bool { return !c.Exists })]
			searched.Row(term.Dim(fmt.Sprintf("absent: %s, such as %s", term.Count(absent, "place"), t.short(first.Path))))
		}
	}
	skillsSection(p, "Candidates", &candidates)
	skillsSection(p, "Faults", &faults)
	skillsSection(p, "Searched", &searched)
}

// skillsOtherWarnings returns the warnings that may bear on an explanation, and
// that it does not show: not those about the text of other skills.
func skillsOtherWarnings(e *skillres.Explanation) []tree.Warning {
	return slices.DeleteFunc(slices.Clone(e.Warnings), func(w tree.Warning) bool {
		shown := slices.ContainsFunc(e.Faults, func(f skillres.Fault) bool { return f.Path == w.Path })
		return shown || strings.HasSuffix(w.Path, "/SKILL.md") && w.Code != tree.CodeUnreadable
	})
}

func (t skillsTarget) printCheck(p *term.Printer, r *skillres.Result) {
	for _, f := range r.Faults {
		p.Linef("%s: %s: %s %s", t.place(f.Path, f.Line), skillsSeverity(f.Severity), f.Message, term.Dim("["+f.Code+"]"))
	}
	checked := len(r.Skills) + len(r.Shadowed)
	for _, c := range r.Skipped {
		if c.Kind == skillres.KindSkill && c.Fate == skillres.FateBroken {
			checked++
		}
	}
	p.Linef("Checked %s: %s, %s.", term.Count(checked, "skill"),
		term.Count(r.Count(skillres.SeverityError), "error"), term.Count(r.Count(skillres.SeverityNote), "note"))
}

func skillsSection(p *term.Printer, title string, rows *term.Table) {
	if rows.Len() > 0 {
		rows.Indent = 2
		p.Blank()
		p.Linef("%s", term.Bold(title))
		p.Table(rows)
	}
}

// skillsSummary returns the start of a description, on one line.
func skillsSummary(description string) string {
	const width = 50
	measure := runewidth.Condition{StrictEmojiNeutral: true}
	return measure.Truncate(strings.Join(strings.Fields(description), " "), width, "…")
}

func skillsOrigin(o skillres.Origin) term.Text {
	text := string(o.Tier)
	if o.Plugin != "" {
		text += ", plugin " + o.Plugin
	}
	if o.Outside {
		return term.Yellow(text + ", outside")
	}
	return term.Plain(text)
}

func skillsFate(fate skillres.Fate) term.Text {
	text := strings.ReplaceAll(string(fate), "_", " ")
	switch fate {
	case skillres.FateLoaded:
		return term.Green(text)
	case skillres.FateBroken:
		return term.Red(text)
	}
	return term.Yellow(text)
}

func skillsSeverity(severity skillres.Severity) term.Text {
	if severity == skillres.SeverityError {
		return term.Red(string(severity))
	}
	return term.Dim(string(severity))
}

func (t skillsTarget) why(v skillres.Verdict) string {
	if v.By == "" {
		return v.Reason
	}
	return v.Reason + " (" + t.place(v.By, v.ByLine) + ")"
}

func (t skillsTarget) foundAt(realPath, found string) term.Text {
	if found == realPath {
		return term.Plain("")
	}
	return term.Dim("through " + t.short(found))
}

func (t skillsTarget) place(name string, line int) string {
	if line == 0 {
		return t.short(name)
	}
	return fmt.Sprintf("%s:%d", t.short(name), line)
}

// short returns a path of the repository from the folder, and any other from the
// home. Those of a revision stay as they are, from the top of the repository.
func (t skillsTarget) short(name string) string {
	if t.inRevision {
		return name
	}
	if rel, err := filepath.Rel(t.dir, name); err == nil && strings.HasPrefix(name, t.top+"/") {
		return filepath.ToSlash(rel)
	}
	if rest, ok := strings.CutPrefix(name, t.home+"/"); ok && t.home != "" {
		return "~/" + rest
	}
	return name
}

func (t skillsTarget) shortWarnings(warnings []tree.Warning) []tree.Warning {
	warnings = slices.Clone(warnings)
	for i, w := range warnings {
		warnings[i].Path = t.short(w.Path)
	}
	return warnings
}
