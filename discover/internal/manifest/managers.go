package manifest

import (
	"regexp"
	"strings"

	"github.com/treewise/treewise/tree/decode"
)

func mise(data []byte) ([]Claim, error) {
	doc, err := decode.TOML(data)
	var claims []Claim
	for _, f := range doc.Get("tools").Map() {
		c := entry(f.Key, RankMise, f.Line)
		value := f.Value
		if items := value.List(); len(items) > 0 {
			value = items[0]
		}
		for _, n := range []*decode.Node{value, value.Get("version"), value.Get("prefix")} {
			if stated := c.at(n); stated != nil {
				c = stated[0]
				break
			}
		}
		c.Text = firstVersion(strings.TrimSpace(c.Text))
		claims = append(claims, c)
	}
	return claims, err
}

func toolVersions(data []byte) (claims []Claim, _ error) {
	for number, line := range lines(data, "#") {
		key, rest := cutWord(line)
		c := entry(key, RankToolVersions, number)
		c.Text = firstVersion(rest)
		if claims = append(claims, c); len(claims) > MaxClaims {
			break
		}
	}
	return claims, nil
}

// goMajorSuffix ends the path of a Go module, and is not its command's name.
var goMajorSuffix = regexp.MustCompile(`^(go:.*)/v\d+$`)

// entry returns the claim of a key such as "nodejs", "npm:prettier" or "ubi:cli/cli[exe=gh]".
func entry(key string, rank Rank, line int) Claim {
	c := Claim{Rank: rank, Line: line}
	name, _, _ := strings.Cut(key, "[")
	if strings.Contains(name, ":") {
		c.Backend, name = name, goMajorSuffix.ReplaceAllString(name, "$1")
	}
	switch c.Tool = name[strings.LastIndexAny(name, ":/")+1:]; c.Tool {
	case "nodejs":
		c.Tool = "node"
	case "golang":
		c.Tool = "go"
	case "dotnet-core":
		c.Tool = "dotnet"
	}
	return c
}
