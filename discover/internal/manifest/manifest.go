// Package manifest reads what version files, manifests, Dockerfiles and
// workflows say about tools. Its parsers take bytes and open nothing.
package manifest

import (
	"strings"

	"github.com/treewise/treewise/discover/internal/version"
	"github.com/treewise/treewise/tree/decode"
)

// Rank orders the sources of a version. The lowest wins.
type Rank uint8

// The ranks.
const (
	RankMise Rank = iota + 1
	RankToolVersions
	RankOwnFile
	RankPin   // in a manifest
	RankFloor // in a manifest
	RankCustom
)

// Claim is one thing that a file says about a tool.
type Claim struct {
	Tool    string
	Rank    Rank
	Line    int
	Text    string // the version as written; empty if the file only names the tool
	Dialect version.Dialect

	// Meaning is the range that Text stands for, where other keys decide that.
	Meaning string

	// Backend is the tool's key in mise, if that says where it comes from.
	Backend string

	Weak     bool // it holds only for a tool that something else detects
	Declares bool // it names the project's Node package manager
}

// MaxClaims is more than any real file makes. A parser may stop once it is passed.
const MaxClaims = 1000

// Source is a kind of file that states versions.
type Source struct {
	Path string // from the project's folder; the last element may be "*.ext"

	// Tool is the tool in whose evidence the file stays when it is broken.
	Tool string

	// Own is set if the file's name alone shows that Tool is in use.
	Own bool

	Parse func(data []byte) ([]Claim, error)
}

// Sources returns every source. Within a rank, an earlier one wins.
func Sources() []Source {
	return []Source{
		{Path: ".mise.toml", Parse: mise},
		{Path: "mise.toml", Parse: mise},
		{Path: "mise/config.toml", Parse: mise},
		{Path: ".mise/config.toml", Parse: mise},
		{Path: ".config/mise.toml", Parse: mise},
		{Path: ".config/mise/config.toml", Parse: mise},
		{Path: ".tool-versions", Parse: toolVersions},

		{Path: ".nvmrc", Tool: "node", Own: true, Parse: nvmrc},
		versionFile(".node-version", "node"),
		versionFile(".bun-version", "bun"),
		versionFile(".deno-version", "deno"),
		versionFile(".dvmrc", "deno"),
		{Path: "package.json", Tool: "node", Parse: packageJSON},

		versionFile(".python-version", "python"),
		{Path: "runtime.txt", Tool: "python", Parse: runtimeTxt},
		{Path: "Pipfile", Tool: "python", Parse: pipfile},
		{Path: "uv.toml", Tool: "uv", Parse: uvTOML},
		{Path: "pyproject.toml", Tool: "python", Parse: pyproject},
		{Path: "setup.cfg", Tool: "python", Parse: setupCfg},
		{Path: "setup.py", Tool: "python", Parse: setupPy},

		versionFile(".go-version", "go"),
		{Path: "go.work", Tool: "go", Parse: goMod},
		{Path: "go.mod", Tool: "go", Parse: goMod},

		{Path: "rust-toolchain", Tool: "rust", Own: true, Parse: rustToolchain},
		{Path: "rust-toolchain.toml", Tool: "rust", Own: true, Parse: rustToolchainTOML},
		{Path: "Cargo.toml", Tool: "rust", Parse: cargoTOML},

		versionFile(".ruby-version", "ruby"),
		{Path: "Gemfile", Tool: "ruby", Parse: gemfile},
		{Path: "Gemfile.lock", Tool: "ruby", Parse: gemfileLock},
		{Path: "*.gemspec", Tool: "ruby", Parse: gemspec},

		versionFile(".java-version", "java"),
		{Path: ".mvn/wrapper/maven-wrapper.properties", Tool: "maven", Own: true, Parse: mavenWrapper},
		{Path: "gradle/wrapper/gradle-wrapper.properties", Tool: "gradle", Own: true, Parse: gradleWrapper},
		{Path: ".sdkmanrc", Tool: "java", Parse: sdkmanrc},
		{Path: "system.properties", Tool: "java", Parse: systemProperties},
		{Path: "pom.xml", Tool: "java", Parse: pom},
		{Path: "build.gradle", Tool: "java", Parse: gradleBuild},
		{Path: "build.gradle.kts", Tool: "java", Parse: gradleBuild},
		{Path: "project/build.properties", Tool: "sbt", Parse: sbtProperties},
		{Path: "build.sbt", Tool: "scala", Parse: sbtBuild},

		{Path: "global.json", Tool: "dotnet", Parse: globalJSON},
		{Path: "*.csproj", Tool: "dotnet", Parse: msbuild},
		{Path: "*.fsproj", Tool: "dotnet", Parse: msbuild},
		{Path: "*.vbproj", Tool: "dotnet", Parse: msbuild},
		{Path: "Directory.Build.props", Tool: "dotnet", Parse: msbuild},

		versionFile(".terraform-version", "terraform"),
		versionFile(".opentofu-version", "opentofu"),
		{Path: "*.tofu", Tool: "opentofu", Parse: requiredVersion("opentofu")},
		{Path: "*.tf", Tool: "terraform", Parse: requiredVersion("terraform", "opentofu")},

		versionFile(".php-version", "php"),
		{Path: "composer.json", Tool: "php", Parse: composerJSON},
		versionFile(".exenv-version", "elixir"),
		versionFile(".elixir-version", "elixir"),
		versionFile(".erlang-version", "erlang"),
		{Path: "mix.exs", Tool: "elixir", Parse: mixExs},
		versionFile(".swift-version", "swift"),
		{Path: "Package.swift", Tool: "swift", Parse: packageSwift},
		versionFile(".zig-version", "zig"),
		{Path: "build.zig.zon", Tool: "zig", Parse: zigZon},
		{Path: "pubspec.yaml", Tool: "dart", Parse: pubspec},
		versionFile(".bazelversion", "bazel"),
		{Path: "CMakeLists.txt", Tool: "cmake", Parse: cmakeLists},
		{Path: ".pre-commit-config.yaml", Tool: "pre-commit", Parse: preCommit},
		versionFile(".lua-version", "lua"),
		versionFile(".crystal-version", "crystal"),
		versionFile(".terragrunt-version", "terragrunt"),
		versionFile(".perl-version", "perl"),
		versionFile(".packer-version", "packer"),
	}
}

// at returns c as a list of one with the value of n, or none if n is no scalar.
func (c Claim) at(n *decode.Node) []Claim {
	if !n.Is(decode.String) && !n.Is(decode.Number) {
		return nil
	}
	c.Text, c.Line = n.Text, n.Line
	return []Claim{c}
}

// lineAt returns the line, from 1, of an offset in text.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
