package manifest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/treewise/treewise/discover/internal/version"
)

func globalJSON(data []byte) ([]Claim, error) {
	doc, err := jsonKeys(data, "sdk")
	claims := Claim{Tool: "dotnet", Rank: RankOwnFile}.at(doc.Get("sdk", "version"))
	if claims == nil {
		return nil, err
	}
	c := &claims[0]
	var major, minor, patch uint32
	if _, err := fmt.Sscanf(c.Text, "%d.%d.%d", &major, &minor, &patch); err != nil {
		return claims, nil
	}
	switch policy := strings.ToLower(doc.Get("sdk", "rollForward").Scalar()); strings.TrimPrefix(policy, "latest") {
	case "disable":
	case "major":
		c.Dialect = version.Floor
	case "minor":
		c.Meaning = "^" + c.Text
	case "feature":
		c.Meaning = "~" + c.Text
	default: // the hundreds of the last part are a feature band
		c.Meaning = fmt.Sprintf(">=%s, <%d.%d.%d", c.Text, major, minor, patch-patch%100+100)
	}
	return claims, nil
}

// targetFramework matches .NET 5 and later. Older names say nothing of the SDK.
var targetFramework = regexp.MustCompile(`(?i)^net((?:[5-9]|[1-9]\d)\.\d+)(?:-|$)`)

func msbuild(data []byte) (claims []Claim, _ error) {
	named := 0
	err := eachElement(data, func(names []string, line int, text string) {
		if len(names) < 2 || names[len(names)-2] != "PropertyGroup" ||
			!strings.EqualFold(strings.TrimSuffix(names[len(names)-1], "s"), "TargetFramework") {
			return
		}
		named = line
		for target := range strings.SplitSeq(text, ";") {
			if m := targetFramework.FindStringSubmatch(strings.TrimSpace(target)); m != nil && len(claims) <= MaxClaims {
				c := orLater("dotnet")
				c.Line, c.Text = line, m[1]
				claims = append(claims, c)
			}
		}
	})
	switch {
	case err != nil:
		return nil, err
	case claims == nil && named > 0:
		return []Claim{{Tool: "dotnet", Rank: RankFloor, Line: named}}, nil
	}
	return claims, nil
}
