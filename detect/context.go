package detect

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/evidence"
	"github.com/treewise/treewise/detect/internal/recipe"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// locate finds a candidate's context, and what that lacks.
func (s *scanner) locate(c *candidate) {
	if len(c.claims) > 0 {
		s.contextFromEvidence(c)
	} else {
		why := s.proveContext(c.path, c.inputs.Sources)
		c.context = why.context
		c.explain("context", why.because, SourceTree, why.path, why.line)
	}
	c.checkStage()
	missing := s.missing(c.context, c.inputs.Sources)
	for _, source := range missing {
		c.needs = append(c.needs, source.Path)
		c.warnings.addf(CodeNeeds, c.path, source.Line, "copies %s, which a clean checkout lacks: something must build it first", tree.Join(c.context, source.Path))
	}
	if len(missing) > 0 {
		c.explain("needs", "a clean checkout lacks what the Dockerfile copies", SourceTree, c.path, missing[0].Line)
	}
	if arch := c.arch(); arch != defaultArch {
		c.explain("matrix", "the file's name says "+arch, SourceTree, c.path, 0)
		c.warnings.addf(CodeUnbuiltArch, c.path, 0, "the platform builds only %s today, and passes over this %s image", defaultArch, arch)
	}
}

func (s *scanner) contextFromEvidence(c *candidate) {
	first := c.claims[0]
	c.context = first.Context
	because := first.Tool.String() + " builds it there"
	if first.Tool == evidence.GoReleaser {
		because = "GoReleaser builds it in a folder of binaries, for which the root stands"
	}
	c.explain("context", because, SourceTree, first.Path, first.Line)
	if i := slices.IndexFunc(c.claims, func(other evidence.Claim) bool { return other.Context != c.context }); i >= 0 {
		other := c.claims[i]
		c.warnings.addf(CodeContextConflict, other.Path, other.Line, "builds %s in %s, but %s:%d builds it in %s, which is taken",
			c.path, other.Context, first.Path, first.Line, c.context)
	}
}

// proof is a context, with the reason for it.
type proof struct {
	context, because, path string
	line                   int
}

// proveContext returns the folder, at or above a Dockerfile, that holds most of its sources.
func (s *scanner) proveContext(dockerfile string, sources []recipe.Source) proof {
	if path.Dir(dockerfile) == "." {
		return proof{".", "the Dockerfile is at the root", dockerfile, 0}
	}
	var (
		tied []string // deepest first
		best []recipe.Source
	)
	for dir := dockerfile; dir != "."; {
		dir = path.Dir(dir)
		if held := s.held(dir, sources); len(held) > len(best) {
			tied, best = []string{dir}, held
		} else if len(held) == len(best) {
			tied = append(tied, dir)
		}
	}
	if len(tied) == 1 {
		return proof{tied[0], fmt.Sprintf("it holds %d of the %d sources that the Dockerfile copies, and no other folder does", len(best), len(sources)), dockerfile, best[0].Line}
	}
	const undecided = "the Dockerfile's sources do not decide, and "
	for _, dir := range tied {
		if name := path.Base(dir); !isHolder(name) || strings.EqualFold(name, "src") {
			if manifest := s.ownManifest(dir); manifest != "" {
				return proof{dir, undecided + "it is the nearest folder with a manifest of its own", manifest, 0}
			}
		}
	}
	i := max(slices.IndexFunc(tied, func(dir string) bool { return !isHolder(path.Base(dir)) }), 0)
	return proof{tied[i], undecided + "it is the nearest folder that may be a project", dockerfile, 0}
}

// held returns the sources that exist in a context.
func (s *scanner) held(context string, sources []recipe.Source) []recipe.Source {
	return where(sources, func(source recipe.Source) bool { return s.matches(context, source.Path) })
}

// missing returns the sources for whose lack a build would fail.
func (s *scanner) missing(context string, sources []recipe.Source) []recipe.Source {
	return where(sources, func(source recipe.Source) bool {
		fixed, _ := source.Fixed()
		return source.Used && fixed != "." && !s.exists(tree.Join(context, fixed))
	})
}

// manifests are the files that make a folder a project. A pattern finds the words
// with which one reaches above its folder.
var manifests = map[string]*regexp.Regexp{
	"go.mod":           regexp.MustCompile(`(?m)^[ \t]*["\w].*=>\s*"?\.\.(/|\s|$)`),
	"Cargo.toml":       tomlReaches,
	"pyproject.toml":   tomlReaches,
	"package.json":     regexp.MustCompile(`"(workspace:|(file|link):\.\./)`),
	"requirements.txt": nil, "setup.py": nil, "pom.xml": nil, "build.gradle": nil, "build.gradle.kts": nil,
	"Gemfile": nil, "composer.json": nil, "mix.exs": nil, "index.html": nil,
	".csproj": regexp.MustCompile(`<ProjectReference\s+Include="\.\.[\\/]`),
}

var (
	tomlReaches = regexp.MustCompile(`(?m)^[^#\n]*\b(workspace\s*=\s*true|path\s*=\s*["']\.\.[/"'])`)

	// ownWorkspace finds a manifest that is the root of the workspace that it names.
	ownWorkspace = regexp.MustCompile(`(?m)^\s*\[(tool\.uv\.)?workspace[\].]|"workspaces"\s*:`)
)

// companions gives, for a manifest, the files that belong to the same project, and so
// reach as far as it does: a bundler's index.html cannot be built without its package.
var companions = map[string][]string{
	"package.json":   {"index.html"},
	"Cargo.toml":     {"index.html"},
	"pyproject.toml": {"requirements.txt", "setup.py"},
}

// ownManifest returns a manifest in dir that does not reach above it, or "".
func (s *scanner) ownManifest(dir string) string {
	var own, reaching []string
	entries := s.list(dir)
	_, isWorkspace := tree.Find(entries, "pnpm-workspace.yaml")
	for _, e := range entries {
		reaches, ok := manifests[e.Name]
		if !ok {
			reaches, ok = manifests[path.Ext(e.Name)]
		}
		name := tree.Join(dir, e.Name)
		if !ok || e.Type.IsDir() || !s.exists(name) {
			continue
		}
		if reaches != nil && dir != "." && !isWorkspace {
			if text := decode.Text(s.read(name)); reaches.MatchString(text) && !ownWorkspace.MatchString(text) {
				reaching = append(reaching, companions[e.Name]...)
				continue
			}
		}
		own = append(own, e.Name)
	}
	for _, name := range own {
		if !slices.Contains(reaching, name) {
			return tree.Join(dir, name)
		}
	}
	return ""
}
