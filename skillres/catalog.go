package skillres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Catalog is the list of skills for an agent's first prompt.
type Catalog struct {
	// Text is an <available_skills> element with the name, description and
	// location of each skill. It is empty if no skill is offered.
	Text string `json:"text"`

	// LeftOut has the skills that Text lacks, each with the reason.
	LeftOut []Candidate `json:"left_out"`
}

// CatalogOptions shape a [Catalog].
type CatalogOptions struct {
	// MaxBytes bounds the text; zero is no limit. Agents give it 1 to 2% of the
	// model's context, and a token is about four bytes of English.
	MaxBytes int

	// Outside also offers skills that are marked [Origin.Outside].
	// Set it for a trusted workspace only.
	Outside bool
}

const (
	catalogOpen  = "<available_skills>\n"
	catalogClose = "</available_skills>\n"
)

// NewCatalog returns the catalog of skills, in their order. Their text is
// escaped, so none can close an element or hold a character that a reviewer
// cannot see. A skill is offered whole or not at all. Where room is short,
// higher tiers get it first.
func NewCatalog(skills []Skill, opts CatalogOptions) Catalog {
	byTier := make([]int, len(skills))
	for i := range byTier {
		byTier[i] = i
	}
	tiers := []Tier{TierWorkspace, TierWorkspaceManifest, TierGlobal, TierBuiltin, TierGlobalManifest}
	slices.SortStableFunc(byTier, func(a, b int) int {
		return cmp.Compare(slices.Index(tiers, skills[a].Tier), slices.Index(tiers, skills[b].Tier))
	})
	c := Catalog{LeftOut: []Candidate{}}
	elements := make([]string, len(skills))
	size := len(catalogOpen) + len(catalogClose)
	for _, i := range byTier {
		skill := skills[i]
		element := catalogElement(skill)
		switch {
		case skill.DisableModelInvocation:
			c.leaveOut(skill, FateHidden, "only the user may start it")
		case skill.Description == "":
			c.leaveOut(skill, FateHidden, "it has no description")
		case skill.Outside && !opts.Outside:
			c.leaveOut(skill, FateUntrusted, "the workspace pulled it in from outside")
		case opts.MaxBytes != 0 && size+len(element) > opts.MaxBytes:
			c.leaveOut(skill, FateOverBudget, fmt.Sprintf("the catalog may take %d bytes", opts.MaxBytes))
		default:
			elements[i], size = element, size+len(element)
		}
	}
	if len(c.LeftOut) < len(skills) {
		c.Text = catalogOpen + strings.Join(elements, "") + catalogClose
	}
	return c
}

func (c *Catalog) leaveOut(skill Skill, fate Fate, reason string) {
	c.LeftOut = append(c.LeftOut, skill.candidate(Verdict{Fate: fate, Reason: reason}))
}

func (s Skill) candidate(v Verdict) Candidate {
	return Candidate{KindSkill, s.Name, s.Path, s.Line, s.Tier, v}
}

func catalogElement(s Skill) string {
	return fmt.Sprintf("<skill><name>%s</name><description>%s</description><location>%s</location></skill>\n",
		escape(s.Name), escape(strings.Join(strings.Fields(s.Description), " ")), escape(s.Path))
}

// escape returns text as XML character data on one line. It differs from
// package xml's in sparing quotes, which would cost tokens, and in spelling out
// invisible characters, which can carry instructions.
func escape(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '&':
			b.WriteString("&amp;")
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff: // XML has no way to write these
			b.WriteRune(unicode.ReplacementChar)
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, "&#x%X;", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
