package manifest

import (
	"strings"

	"github.com/treewise/treewise/discover/internal/version"
)

// orLater is a bare version in a manifest that means that one or a later.
func orLater(tool string) Claim { return Claim{Tool: tool, Rank: RankFloor, Dialect: version.Floor} }

// goMod reads go.mod and go.work.
func goMod(data []byte) (claims []Claim, _ error) {
	inBlock := false
	for number, line := range lines(data, "//") {
		verb, rest := cutWord(line)
		c := orLater("go")
		switch {
		case inBlock || strings.HasSuffix(line, "("):
			inBlock = line != ")"
			continue
		case verb == "toolchain":
			c.Rank, c.Dialect = RankPin, version.Plain
		case verb != "go":
			continue
		}
		c.Line, c.Text = number, rest
		if claims = append(claims, c); len(claims) > MaxClaims {
			break
		}
	}
	return claims, nil
}
