package manifest

import (
	"regexp"
	"strings"
)

const rubyStrings = `(` + literal + `(?:(?:\.freeze)?\s*,\s*` + literal + `)*)`

var (
	gemfileRuby  = regexp.MustCompile(`(?m)^[ \t]*ruby[ \t]*(?:\(\s*)?\[?` + rubyStrings)
	requiredRuby = regexp.MustCompile(`required_ruby_version\s*=\s*(?:Gem::Requirement\.(?:new|create)[( ]\s*)?\[?\s*` + rubyStrings)
)

func gemfile(data []byte) ([]Claim, error) {
	claims := floor("ruby").first(readCode(data, ruby), gemfileRuby)
	if claims != nil && !strings.ContainsAny(claims[0].Text, "<>~!") {
		claims[0].Rank = RankPin
	}
	return claims, nil
}

func gemfileLock(data []byte) ([]Claim, error) {
	previous := ""
	for number, line := range lines(data, "#") {
		if previous == "RUBY VERSION" && strings.HasPrefix(line, "ruby ") {
			return []Claim{{Tool: "ruby", Rank: RankPin, Line: number, Text: firstVersion(line)}}, nil
		}
		previous = line
	}
	return nil, nil
}

func gemspec(data []byte) ([]Claim, error) {
	return floor("ruby").first(readCode(data, ruby), requiredRuby), nil
}
