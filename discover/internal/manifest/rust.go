package manifest

import (
	"slices"
	"strings"

	"github.com/treewise/treewise/tree/decode"
)

// rustToolchain reads the older file, which is one bare line or TOML.
func rustToolchain(data []byte) ([]Claim, error) {
	claims := firstLine("rust", data, func(string) bool { return false })
	if text := claims[0].Text; strings.HasPrefix(text, "[") || strings.HasPrefix(text, "toolchain") {
		return rustToolchainTOML(data)
	}
	return claims, nil
}

func rustToolchainTOML(data []byte) ([]Claim, error) {
	doc, err := decode.TOML(data)
	return Claim{Tool: "rust", Rank: RankOwnFile}.at(doc.Get("toolchain", "channel")), err
}

func cargoTOML(data []byte) ([]Claim, error) {
	doc, err := decode.TOML(data)
	return slices.Concat(
		orLater("rust").at(doc.Get("package", "rust-version")),
		orLater("rust").at(doc.Get("workspace", "package", "rust-version")),
	), err
}
