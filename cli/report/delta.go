package report

import "github.com/treewise/treewise/tree"

// Delta is what a change does to the answers of a scan.
type Delta struct {
	Changes []Change `json:"changes"` // by kind, in the order of the constants, then by name

	// Failures names the concerns that failed on either side. They were not
	// compared, so that nothing seems to be gone that was only not read.
	Failures []Failure `json:"failures"`

	// Warnings has those that are new, and every failed read of either side.
	Warnings []tree.Warning `json:"warnings"`
}

// Change is one thing that came, went or differs.
type Change struct {
	Kind    Kind     `json:"kind"`
	Action  Action   `json:"action"`
	Name    string   `json:"name"`
	Path    string   `json:"path"` // its evidence after the change, or before it if it went
	Line    int      `json:"line,omitempty"`
	Details []Detail `json:"details"` // what differs; of what came or went, the main facts
}

// Detail is one property of a [Change], in words for people. Both values are
// empty for one that differs and is not shown, since it may hold a secret.
type Detail struct {
	Field  string `json:"field"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// String returns the detail as a phrase, such as "version: 20 → 22".
func (d Detail) String() string { return d.phrase(func(value string) string { return value }) }

func (d Detail) phrase(quote func(string) string) string {
	switch {
	case d.Before == "" && d.After == "":
		return d.Field + " changed"
	case d.Before == "":
		return d.Field + ": " + quote(d.After)
	case d.After == "":
		return d.Field + ": was " + quote(d.Before)
	}
	return d.Field + ": " + quote(d.Before) + " → " + quote(d.After)
}

// Kind is the kind of thing that a [Change] concerns.
type Kind string

// The kinds.
const (
	KindTool     Kind = "tool"
	KindConflict Kind = "conflict" // of the toolchain
	KindImage    Kind = "image"
	KindDeploy   Kind = "deploy"
	KindPublish  Kind = "publish"
	KindApp      Kind = "ai_tool"
	KindServer   Kind = "mcp_server"
	KindRisk     Kind = "risk"
	KindSkill    Kind = "skill"
	KindRule     Kind = "rule"
	KindHook     Kind = "hook"
	KindUntidy   Kind = "untidy_file"
	KindFinding  Kind = "finding"
)

var kinds = []struct {
	kind Kind
	noun string
}{
	{KindTool, "tool"},
	{KindConflict, "conflict"},
	{KindImage, "image"},
	{KindDeploy, "deploy"},
	{KindPublish, "publishing"},
	{KindApp, "AI tool"},
	{KindServer, "MCP server"},
	{KindRisk, "risk"},
	{KindSkill, "skill"},
	{KindRule, "rule"},
	{KindHook, "hook"},
	{KindUntidy, "untidy file"},
	{KindFinding, "finding"},
}

// Noun returns the kind in words for people.
func (k Kind) Noun() string {
	if i := k.rank(); i >= 0 {
		return kinds[i].noun
	}
	return string(k)
}

func (k Kind) rank() int {
	for i, known := range kinds {
		if known.kind == k {
			return i
		}
	}
	return -1
}

// Action is what became of the subject of a [Change].
type Action string

// The actions.
const (
	ActionAdded    Action = "added"
	ActionRemoved  Action = "removed"
	ActionChanged  Action = "changed"
	ActionShadowed Action = "shadowed" // a skill that another of its name now hides
)
