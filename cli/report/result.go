package report

import (
	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
)

// Result is what a repository holds. The answer of a concern is nil if, and only
// if, that concern is among the Failures.
type Result struct {
	Discover   *discover.Result   `json:"discover"`
	Detect     *detect.Result     `json:"detect"`
	AIDiscover *aidiscover.Result `json:"aidiscover"`
	Skillres   *skillres.Result   `json:"skillres"` // under the default profile
	Tidy       *tidy.Result       `json:"tidy"`     // not OK if a file in its scope is broken

	// Agents has the skills and rules of each agent that the repository is set
	// up for: one that has its own settings, instructions or skills there.
	Agents []Agent `json:"agents"`

	Findings []Finding      `json:"findings"`
	Failures []Failure      `json:"failures"`
	Warnings []tree.Warning `json:"warnings"` // of all the concerns, each once
}

// Concern names one of the five packages.
type Concern string

// The concerns.
const (
	ConcernDiscover   Concern = "discover"
	ConcernDetect     Concern = "detect"
	ConcernAIDiscover Concern = "aidiscover"
	ConcernSkillres   Concern = "skillres"
	ConcernTidy       Concern = "tidy"
)

// Failure says why a concern has no answer.
type Failure struct {
	Concern Concern `json:"concern"`
	Message string  `json:"message"` // never the text of a backend's error
}
