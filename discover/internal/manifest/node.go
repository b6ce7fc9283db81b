package manifest

import (
	"slices"
	"strings"

	"github.com/treewise/treewise/discover/internal/version"
	"github.com/treewise/treewise/tree/decode"
)

var (
	nodeRuntimes = []string{"node", "bun", "deno"}
	nodeManagers = []string{"npm", "pnpm", "yarn", "bun"}
)

// jsonKeys reads only those fields at the top of a JSON document.
func jsonKeys(data []byte, wanted ...string) (*decode.Node, error) {
	return decode.JSONWhere(data, func(keys []string) bool { return slices.Contains(wanted, keys[0]) })
}

func packageJSON(data []byte) ([]Claim, error) {
	doc, err := jsonKeys(data, "volta", "devEngines", "packageManager", "engines")
	pin := Claim{Rank: RankPin, Dialect: version.NPM}
	declared := Claim{Rank: RankPin, Dialect: version.NPM, Declares: true}
	return slices.Concat(
		pin.each(doc.Get("volta"), "node"),
		devEngines(pin, doc.Get("devEngines", "runtime"), nodeRuntimes),
		packageManager(declared, doc.Get("packageManager")),
		devEngines(declared, doc.Get("devEngines", "packageManager"), nodeManagers),
		pin.each(doc.Get("volta"), "npm", "pnpm", "yarn"),
		Claim{Rank: RankFloor, Dialect: version.NPM}.each(doc.Get("engines"), "node"),
		Claim{Rank: RankFloor, Dialect: version.NPM, Weak: true}.each(doc.Get("engines"), nodeManagers...),
	), err
}

// each returns c for each of the tools that is a key of table.
func (c Claim) each(table *decode.Node, tools ...string) (claims []Claim) {
	for _, c.Tool = range tools {
		claims = append(claims, c.at(table.Get(c.Tool))...)
	}
	return claims
}

func packageManager(c Claim, field *decode.Node) []Claim {
	name, text, _ := strings.Cut(strings.TrimSpace(field.Scalar()), "@")
	if !slices.Contains(nodeManagers, name) {
		return nil
	}
	c.Tool, c.Line, c.Text = name, field.Line, withoutHash(text)
	return []Claim{c}
}

// devEngines reads one {name, version}, or a list of them.
func devEngines(c Claim, field *decode.Node, tools []string) (claims []Claim) {
	for _, engine := range append([]*decode.Node{field}, field.List()...) {
		name := engine.Get("name")
		if !slices.Contains(tools, name.Scalar()) {
			continue
		}
		c.Tool, c.Line, c.Text = name.Text, name.Line, ""
		if v := engine.Get("version"); v != nil {
			c.Line, c.Text = v.Line, withoutHash(v.Scalar())
		}
		claims = append(claims, c)
	}
	return claims
}

// withoutHash cuts the checksum that Corepack writes after a version.
func withoutHash(text string) string {
	text, _, _ = strings.Cut(text, "+")
	return text
}
