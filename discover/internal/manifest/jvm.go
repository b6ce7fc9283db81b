package manifest

import (
	"regexp"
	"slices"
	"strings"
)

var (
	mavenArchive  = regexp.MustCompile(`\bapache-maven-([^/]+)-bin\.(?:zip|tar\.gz)`)
	gradleArchive = regexp.MustCompile(`\bgradle-(\d[^/]*)-(?:bin|all)\.zip`)
)

func mavenWrapper(data []byte) ([]Claim, error)  { return wrapper("maven", mavenArchive, data), nil }
func gradleWrapper(data []byte) ([]Claim, error) { return wrapper("gradle", gradleArchive, data), nil }

// wrapper keeps only the version of distributionUrl, which may hold a password.
func wrapper(tool string, archive *regexp.Regexp, data []byte) []Claim {
	claims := Claim{Tool: tool, Rank: RankOwnFile}.property(data, "distributionUrl")
	for i, c := range claims {
		claims[i].Text = ""
		if m := archive.FindStringSubmatch(c.Text); m != nil {
			claims[i].Text = m[1]
		}
	}
	return claims
}

func sdkmanrc(data []byte) (claims []Claim, _ error) {
	for _, tool := range []string{"java", "maven", "gradle"} {
		claims = append(claims, Claim{Tool: tool, Rank: RankOwnFile}.property(data, tool)...)
	}
	return claims, nil
}

func systemProperties(data []byte) ([]Claim, error) {
	return Claim{Tool: "java", Rank: RankOwnFile}.property(data, "java.runtime.version"), nil
}

func sbtProperties(data []byte) ([]Claim, error) {
	return Claim{Tool: "sbt", Rank: RankOwnFile}.property(data, "sbt.version"), nil
}

func pom(data []byte) (claims []Claim, _ error) {
	properties := map[string]Claim{}
	err := eachElement(data, func(names []string, line int, text string) {
		if len(names) == 3 && names[1] == "properties" {
			c := orLater("java")
			c.Line, c.Text = line, text
			properties[names[2]] = c
		}
	})
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"maven.compiler.release", "java.version", "maven.compiler.source"} {
		if c, ok := properties[name]; ok {
			claims = append(claims, followed(c, properties))
		}
	}
	return claims, nil
}

// followed returns c with each "${name}" filled in, at the line of the last
// property that had a say. A name that the file does not set stays.
func followed(c Claim, properties map[string]Claim) Claim {
	const maxSteps = 10
	for range maxSteps {
		before, rest, _ := strings.Cut(c.Text, "${")
		name, after, closed := strings.Cut(rest, "}")
		next, ok := properties[name]
		if !closed || !ok {
			break
		}
		c.Line, c.Text = next.Line, before+next.Text+after
	}
	return c
}

var (
	languageVersion     = regexp.MustCompile(`JavaLanguageVersion\.of\(\s*["']?(\d+)["']?\s*\)`)
	jvmToolchain        = regexp.MustCompile(`jvmToolchain[( ]\s*(?:jdkVersion\s*=\s*)?(\d+)\b`)
	sourceCompatibility = regexp.MustCompile(`sourceCompatibility(?:[ \t]*[=(]\s*|[ \t]+)\(?(?:[\w.]*targetCompatibility[ \t=]+)?` +
		`(?:[\w.]*JavaVersion\.(?:toVersion\()?)?["']?(VERSION_\d[\d_]*|\d[\d.]*)`)
	// taskToolchain is launcherFor, compilerFor or javadocToolFor. Each gives one
	// task a JDK of its own, which is not the project's.
	taskToolchain = regexp.MustCompile(`For[\s(]*\{[^{}]*\}`)

	scalaVersion = regexp.MustCompile(`scalaVersion\s*(?:in\s+\w+\s*)?:=\s*("[^"\n]*")`)
)

func gradleBuild(data []byte) ([]Claim, error) {
	build, pin := readCode(data, jvm), Claim{Tool: "java", Rank: RankPin}
	bare := []byte(build.bare)
	for _, at := range taskToolchain.FindAllStringIndex(build.bare, -1) {
		blank(bare[at[0]:at[1]])
	}
	build.bare = string(bare)
	return slices.Concat(
		pin.first(build, languageVersion),
		pin.first(build, jvmToolchain),
		orLater("java").first(build, sourceCompatibility),
	), nil
}

func sbtBuild(data []byte) ([]Claim, error) {
	return Claim{Tool: "scala", Rank: RankPin}.first(readCode(data, jvm), scalaVersion), nil
}
