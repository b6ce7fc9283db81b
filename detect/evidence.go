package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/treewise/treewise/detect/internal/evidence"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// Where a repository's tools say what they build.
var (
	workflowFolders = []string{".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".hanzo/workflows"}
	bakeFiles       = []string{"docker-bake.json", "docker-bake.hcl", "docker-bake.override.json", "docker-bake.override.hcl"}
	evidenceFiles   = []struct {
		names []string
		read  evidenceReader
	}{
		{[]string{"skaffold.yaml", "skaffold.yml"}, evidence.Repo.Skaffold},
		{[]string{"GNUmakefile", "Makefile", "makefile"}, evidence.Repo.Makefile},
		{[]string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"}, evidence.Repo.Compose},
		{[]string{"package.json"}, evidence.Repo.PackageScripts},
		{[]string{
			".goreleaser.yaml", ".goreleaser.yml", "goreleaser.yaml", "goreleaser.yml",
			".config/goreleaser.yaml", ".config/goreleaser.yml", ".config/.goreleaser.yaml", ".config/.goreleaser.yml",
		}, evidence.Repo.GoReleaser},
	}
)

type evidenceReader func(repo evidence.Repo, name string, data []byte) (evidence.Findings, error)

// ownPipeline is the workflow for which the platform stands back.
const ownPipeline = ".hanzo/workflows/cicd.yml"

// evidence reads the files in which a repository says what it builds.
func (s *scanner) evidence() (found evidence.Findings) {
	var (
		mu    sync.Mutex
		repo  = evidence.Repo{Org: s.Org, Name: s.Repo, Packages: len(s.packageManifests()) > 0, Read: s.readNamed}
		baked []evidence.Claim
		tasks = []func(){func() { baked = s.bakeClaims(where(bakeFiles, s.rootHas)) }}
	)
	add := func(name string, read evidenceReader) {
		tasks = append(tasks, func() {
			more, err := read(repo, name, s.read(name))
			s.sound(name, err)
			mu.Lock()
			defer mu.Unlock()
			found.Add(more)
		})
	}
	for _, row := range evidenceFiles {
		for _, name := range row.names {
			if top, _, _ := strings.Cut(name, "/"); s.rootHas(top) {
				add(name, row.read)
			}
		}
	}
	for _, name := range s.workflows() {
		add(name, evidence.Repo.Workflow)
	}
	together(tasks...)
	slices.Sort(found.BakeFiles)
	named := where(slices.Compact(found.BakeFiles), func(name string) bool {
		return !slices.Contains(bakeFiles, name) && (path.Ext(name) == ".hcl" || path.Ext(name) == ".json") && s.exists(name)
	})
	found.Claims = slices.Concat(found.Claims, baked, s.bakeClaims(named))
	return found
}

func (s *scanner) workflows() (names []string) {
	for _, dir := range workflowFolders {
		for _, e := range s.list(dir) {
			name := tree.Join(dir, e.Name)
			if ext := path.Ext(name); (ext == ".yml" || ext == ".yaml") && !e.Type.IsDir() {
				names = append(names, name)
			}
		}
	}
	if slices.Contains(names, ownPipeline) {
		s.warnf(CodeOwnPipeline, ownPipeline, 0, "the repository runs its own pipeline, so the platform stands back")
	}
	return names
}

// readNamed reads a file that another one names.
func (s *scanner) readNamed(name string) []byte {
	if !s.exists(name) || s.isFolder(name) {
		return nil
	}
	return s.read(name)
}

func (s *scanner) bakeClaims(names []string) []evidence.Claim {
	var files evidence.BakeDefinition
	if len(names) == 0 {
		return nil
	}
	s.view.Prefetch(names...)
	for _, name := range names {
		if data := s.read(name); data != nil {
			s.sound(name, files.Add(name, data))
		}
	}
	claims, err := files.Claims()
	s.sound(names[0], err)
	return claims
}

// attach gives each candidate the claims that name it and a folder that exists.
// A claim may name a file that the walk did not find.
func (s *scanner) attach(claims []evidence.Claim) {
	slices.SortStableFunc(claims, func(a, b evidence.Claim) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), trueFirst(a.Ships, b.Ships), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Context, b.Context), cmp.Compare(a.Stage, b.Stage), slices.Compare(a.Images, b.Images))
	})
	claims = where(claims, func(c evidence.Claim) bool {
		return !isOneOf(path.Ext(c.Dockerfile), neverEndings) && s.isFolder(c.Context)
	})
	var names []string
	for _, claim := range claims {
		names = append(names, claim.Dockerfile)
	}
	s.discover(names, s.load)
	for _, claim := range claims {
		if c := s.candidate(claim.Dockerfile); c != nil {
			c.claims = append(c.claims, claim)
		}
	}
	for _, c := range s.viable() {
		if len(c.claims) == 0 && !c.isSearched() {
			c.decide(refused, "it lies in a dot folder, and nothing in the repository builds it")
		}
	}
}

// shipment returns the first claim by which a candidate ships: GoReleaser's, or another tool's.
func (c *candidate) shipment(goReleaser bool) (evidence.Claim, bool) {
	for _, claim := range c.claims {
		if claim.Ships && (claim.Tool == evidence.GoReleaser) == goReleaser {
			return claim, true
		}
	}
	return evidence.Claim{}, false
}

func (c *candidate) ships() bool {
	return slices.ContainsFunc(c.claims, func(claim evidence.Claim) bool { return claim.Ships })
}

// checkStage warns when a stage other than the last one ships,
// since the platform cannot ask for one.
func (c *candidate) checkStage() {
	earlier := c.recipe.Stages[:len(c.recipe.Stages)-1]
	for _, claim := range c.claims {
		if claim.Ships && claim.Stage != "" && slices.ContainsFunc(earlier, func(s decode.Stage) bool { return s.Name == claim.Stage }) {
			c.warnings.addf(CodeStageTarget, claim.Path, claim.Line, "ships the stage %q of %s, but the platform builds its last stage", claim.Stage, c.path)
			return
		}
	}
}
