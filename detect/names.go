package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/evidence"
	"github.com/treewise/treewise/detect/internal/imageref"
)

// name gives each candidate a name. Two may still share one: see [scanner.resolveClashes].
func (s *scanner) name() {
	all, repo := s.viable(), repoName(s.Repo)
	options := map[*candidate][]string{}
	for _, c := range all {
		options[c] = c.names(repo)
		c.name = options[c][0]
	}
	taken := s.shippedNames(all)
	nested := where(all, func(c *candidate) bool { return !c.isPrimary() && taken[c].name == "" })
	for lengthen(nested, options) {
	}
	for _, c := range all {
		switch t := taken[c]; {
		case t.name != "":
			c.name = t.name
			c.explain("name", t.claim.Tool.String()+" pushes it under this name", SourceTree, t.claim.Path, t.claim.Line)
		case !c.isPrimary():
			c.explain("name", "named for its folder", SourceTree, c.path, 0)
		case c.isMain():
			c.explain("name", "the repository's own image", SourcePolicy, "", 0)
		default:
			c.explain("name", "named for its variant", SourceTree, c.path, 0)
		}
	}
}

// names returns the names that a candidate may have, from the shortest.
func (c *candidate) names(repo string) []string {
	variant := imageref.Component(c.variant)
	if c.isRelease() {
		variant = ""
	}
	folders := c.component()
	if len(folders) == 0 {
		return []string{prefixed(repo, variant)}
	}
	spell := func(folders []string) string {
		return prefixed(imageref.Component(strings.Join(folders, "-")), variant)
	}
	last := len(folders) - 1
	names := []string{prefixed(repo, spell(folders[last:]))}
	if own := spell(folders[last:]); last > 0 && folders[last-1] == "cmd" && own != "" {
		names[0] = own // a Go command has a name of its own
	}
	telling := where(folders, func(f string) bool { return !isHolder(f) && f != "cmd" })
	for _, list := range [][]string{telling, folders} {
		for i := len(list) - 2; i >= 0; i-- {
			names = append(names, prefixed(repo, spell(list[i:])))
		}
	}
	return names
}

// prefixed returns name with prefix as its first word.
func prefixed(prefix, name string) string {
	switch {
	case name == "":
		return prefix
	case prefix == "" || startsWithWord(name, prefix):
		return name
	}
	return prefix + "-" + name
}

func startsWithWord(text, word string) bool {
	rest, ok := strings.CutPrefix(text, word)
	return ok && (rest == "" || isSeparator(rune(rest[0])))
}

// lengthen gives its next name to each candidate that shares one with another
// folder's. It reports whether any changed.
func lengthen(nested []*candidate, options map[*candidate][]string) (changed bool) {
	for _, group := range byName(nested) {
		if !slices.ContainsFunc(group, func(c *candidate) bool { return !slices.Equal(c.component(), group[0].component()) }) {
			continue
		}
		for _, c := range group {
			if rest := options[c][1:]; len(rest) > 0 {
				c.name, options[c], changed = rest[0], rest, true
			}
		}
	}
	return changed
}

func byName(candidates []*candidate) map[string][]*candidate {
	groups := map[string][]*candidate{}
	for _, c := range candidates {
		groups[c.name] = append(groups[c.name], c)
	}
	return groups
}

// shippedName is the name under which evidence pushes an image.
type shippedName struct {
	name  string
	claim evidence.Claim
}

// shippedNames returns the candidates that are pushed to just one image in the
// org's namespace, to which no other is.
func (s *scanner) shippedNames(all []*candidate) map[*candidate]shippedName {
	found, pushers := map[*candidate]shippedName{}, map[string]int{}
	for _, c := range all {
		names := map[string]bool{}
		for _, claim := range c.claims {
			for _, image := range claim.Images {
				if name, ok := s.inNamespace(image); ok && claim.Ships && !names[name] {
					names[name], found[c] = true, shippedName{name, claim}
					pushers[name]++
				}
			}
		}
		if len(names) > 1 {
			delete(found, c)
		}
	}
	// Nor does a name cost another file that ships the only one that it has.
	for _, c := range all {
		if _, ships := c.shipment(false); ships && (found[c].name == "" || pushers[found[c].name] > 1) {
			pushers[c.name] += 2
		}
	}
	for c, t := range found {
		if pushers[t.name] > 1 {
			delete(found, c)
		}
	}
	return found
}

// inNamespace returns the name of an image that lies directly in the org's namespace.
func (s *scanner) inNamespace(image string) (name string, ok bool) {
	name, ok = strings.CutPrefix(image, s.namespace+"/")
	return name, ok && name != "" && name == imageref.Component(name)
}

// resolveClashes leaves each name to one candidate, and refuses the others.
func (s *scanner) resolveClashes() {
	repo := repoName(s.Repo)
	isDockerfile := func(c *candidate) bool { return !strings.Contains(strings.ToLower(path.Base(c.path)), "containerfile") }
	for name, group := range byName(s.viable()) {
		slices.SortFunc(group, func(a, b *candidate) int {
			return cmp.Or(
				trueFirst(a.verdict == chosen, b.verdict == chosen),
				trueFirst(a.ships(), b.ships()),
				trueFirst(a.isRelease(), b.isRelease()),
				trueFirst(startsWithWord(a.variant, repo), startsWithWord(b.variant, repo)),
				cmp.Compare(len(a.folders), len(b.folders)),
				trueFirst(isDockerfile(a), isDockerfile(b)),
				cmp.Compare(a.path, b.path),
			)
		})
		winner := group[0]
		for _, loser := range group[1:] {
			if claim, ships := loser.shipment(false); ships {
				winner.warnings.addf(CodeNameClash, claim.Path, claim.Line,
					"ships %s, which is not built because %s has its name, %s; declare both in hanzo.yml", loser.path, winner.path, name)
			}
			loser.decide(refused, winner.path+" has its name, "+name)
		}
	}
}

// hasWord reports whether one of words, which are in lower case, stands in text
// between dots, dashes or underscores.
func hasWord(text string, words ...string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}

func isSeparator(r rune) bool { return r == '.' || r == '-' || r == '_' }

// repoName returns the name of a repository's own image.
func repoName(repo string) string { return cmp.Or(imageref.Component(repo), "app") }
