package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/cli/internal/term"
)

// aiPrint prints an inventory as a table, and then its risks.
func aiPrint(p *term.Printer, result *aidiscover.Result, home string) {
	if len(result.Tools) == 0 {
		p.Linef("No AI tools found.")
		return
	}
	var tools term.Table
	tools.Row(term.Bold("TYPE"), term.Bold("NAME"), term.Bold("APP"), term.Bold("SCOPE"), term.Bold("PATH"), term.Bold("DETAIL"))
	for _, t := range result.Tools {
		tools.Row(term.Plain(string(t.Type)), term.Plain(t.Name), term.Plain(t.App), term.Plain(string(t.Scope)),
			term.Dim(aiPlace(t.Path, t.Line, home)), term.Plain(aiDetail(t)))
	}
	p.Table(&tools)
	if len(result.Risks) == 0 {
		return
	}
	p.Blank()
	p.Linef("%s", term.Bold(term.Count(len(result.Risks), "risk")))
	risks := term.Table{Indent: 2}
	for _, r := range result.Risks {
		paint := term.Yellow
		switch r.Severity {
		case aidiscover.SeverityHigh:
			paint = term.Red
		case aidiscover.SeverityLow:
			paint = term.Dim
		}
		risks.Row(paint(string(r.Severity)), term.Plain(string(r.Flag)), term.Dim(aiPlace(r.Path, r.Line, home)), term.Plain(r.Message))
	}
	p.Table(&risks)
}

// aiPlace spells a path and a line, with "~" for the home.
func aiPlace(path string, line int, home string) string {
	if inHome, ok := strings.CutPrefix(path, home+"/"); ok && home != "" {
		path = "~/" + inHome
	}
	return place(path, line)
}

// aiDetail returns the DETAIL cell of a row.
func aiDetail(t aidiscover.Tool) string {
	var parts []string
	add := func(format, value string) {
		if value != "" {
			parts = append(parts, fmt.Sprintf(format, value))
		}
	}
	if t.Disabled() {
		parts = append(parts, "(disabled)")
	}
	switch t.Metadata[aidiscover.MetaAgentInstalled] {
	case "false":
		parts = append(parts, "(config only)")
	case "true":
		add("installed (%s)", t.Metadata[aidiscover.MetaAgentEvidence])
	}
	if s := t.Server; s != nil {
		add("%s:", string(s.Transport))
		add("%s", strings.TrimSpace(s.Command+" "+aiJoinArgs(s.Args)))
		add("%s", s.URL)
	}
	add("(for %s)", t.Metadata[aidiscover.MetaProjectPath])
	add("%s", t.Metadata[aidiscover.MetaBinaryVersion])
	add("%s", t.Metadata[aidiscover.MetaExtensionVersion])
	add("in %s", t.Metadata[aidiscover.MetaExtensionIDE])
	if t.Agent != nil {
		add("%s", aiAgentDetail(t))
	}
	return strings.Join(parts, " ")
}

func aiAgentDetail(t aidiscover.Tool) string {
	var parts []string
	if t.Agent.Model != "" {
		parts = append(parts, "model "+t.Agent.Model)
	}
	if t.Agent.PermissionMode != "" {
		parts = append(parts, "mode "+t.Agent.PermissionMode)
	}
	switch files := t.Agent.InstructionFiles; {
	case len(files) > 1:
		parts = append(parts, term.Count(len(files), "instruction file"))
	case len(files) == 1 && files[0] != t.Path:
		parts = append(parts, files[0])
	}
	return strings.Join(parts, ", ")
}

// aiJoinArgs joins arguments, with quotes around those that have blanks.
func aiJoinArgs(args []string) string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "" || strings.Contains(arg, " ") {
			args[i] = "'" + arg + "'"
		}
	}
	return strings.Join(args, " ")
}
