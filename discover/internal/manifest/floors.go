package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/treewise/treewise/discover/internal/version"
	"github.com/treewise/treewise/tree/decode"
)

func composerJSON(data []byte) ([]Claim, error) {
	doc, err := jsonKeys(data, "config", "require")
	return slices.Concat(
		Claim{Tool: "php", Rank: RankPin, Dialect: version.Composer}.at(doc.Get("config", "platform", "php")),
		Claim{Tool: "php", Rank: RankFloor, Dialect: version.Composer}.at(doc.Get("require", "php")),
	), err
}

func pubspec(data []byte) ([]Claim, error) {
	doc, err := decode.YAML(data)
	return Claim{Tool: "dart", Rank: RankFloor}.at(doc.Get("environment", "sdk")), err
}

func preCommit(data []byte) ([]Claim, error) {
	doc, err := decode.YAML(data)
	return orLater("pre-commit").at(doc.Get("minimum_pre_commit_version")), err
}

var (
	mixElixir  = regexp.MustCompile(`elixir:\s+("[^"\n]*")`)
	zigMinimum = regexp.MustCompile(`minimum_zig_version\s*=\s*("[^"\n]*")`)
	swiftTools = regexp.MustCompile(`(?im)^[ \t]*//[ \t]*swift-tools-version[ \t]*:[ \t]*([^\s;]+)`)
	cmakeFloor = regexp.MustCompile(`cmake_minimum_required\s*\(\s*(?:fatal_error\s+)?version\s+"?([^\s")]+)`)
)

func mixExs(data []byte) ([]Claim, error) {
	return floor("elixir").first(readCode(data, python), mixElixir), nil
}

func zigZon(data []byte) ([]Claim, error) {
	return orLater("zig").first(readCode(data, zig), zigMinimum), nil
}

// packageSwift reads the one comment that is evidence.
func packageSwift(data []byte) ([]Claim, error) {
	text := decode.Text(data)
	return orLater("swift").first(code{text, text}, swiftTools), nil
}

func cmakeLists(data []byte) ([]Claim, error) {
	lower := strings.ToLower(decode.Text(data))
	claims := orLater("cmake").first(readCode([]byte(lower), cmake), cmakeFloor)
	if claims != nil {
		// In "A...B", B is the newest release whose policies were tried, not a bound.
		claims[0].Text, _, _ = strings.Cut(claims[0].Text, "...")
	}
	return claims, nil
}
