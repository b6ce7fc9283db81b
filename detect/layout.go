package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
)

// What the names of files and folders say. Case does not matter.
var (
	// Folders of other people's code, or of output.
	foreignFolders = []string{"node_modules", "vendor", "third_party", "target", "dist", "out", "coverage", "venv", "__pycache__"}

	devFolders = []string{
		"testdata", "fixtures", "example", "examples", "test", "tests", "testing", "e2e", "hack",
		"demo", "demos", "sample", "samples", ".devcontainer",
	}

	// Folders that hold a Dockerfile and do not say what it builds.
	holderFolders = []string{
		"docker", ".docker", "build", "deploy", "ci", "infra", "dockerfiles", "package", "packaging", "images", "src", ".github",
	}

	devWords        = []string{"dev", "devel", "development", "local", "test", "tests", "debug", "ci", "e2e", "lint", "example", "sample"}
	releaseVariants = []string{"production", "prod", "release"}

	// Endings of files that only look like Dockerfiles: those that never are one,
	// and those that are one only if their content says so.
	neverEndings  = []string{".dockerignore", ".bak", ".orig", ".old", ".tmpl", ".tpl", ".template", ".j2", ".in", ".md", ".txt"}
	sourceEndings = []string{
		".go", ".py", ".js", ".mjs", ".ts", ".tsx", ".rs", ".rb", ".java", ".kt", ".cs", ".c", ".h", ".php", ".lua", ".vim",
		".sh", ".json", ".yaml", ".yml", ".toml", ".xml", ".html", ".svg", ".png", ".snap", ".rst", ".mdx",
	}

	dockerfileStems = []string{"dockerfile", "containerfile"}
)

// maxDepth is how many folders deep a Dockerfile is looked for.
const maxDepth = 6

func isOneOf(name string, list []string) bool { return slices.Contains(list, strings.ToLower(name)) }

func isHolder(folder string) bool { return isOneOf(folder, holderFolders) }

// isSearched reports whether the Dockerfiles in a folder of that name count
// without evidence.
func isSearched(folder string) bool {
	return folder == ".docker" || folder[0] != '.' && !slices.Contains(foreignFolders, folder)
}

// variantOf returns the V of "Dockerfile.V", and whether name has such a form.
func variantOf(name string) (variant string, ok bool) {
	for _, stem := range dockerfileStems {
		n, rest := len(stem), len(name)-len(stem)
		switch {
		case rest < 0:
		case strings.EqualFold(name[:n], stem) && (rest == 0 || isSeparator(rune(name[n]))):
			return strings.ToLower(name[min(n+1, len(name)):]), !isOneOf(path.Ext(name), neverEndings)
		case rest > 0 && name[rest-1] == '.' && strings.EqualFold(name[rest:], stem):
			return strings.ToLower(name[:rest-1]), true
		}
	}
	return "", false
}

// walk finds the candidates, by their names alone.
func (s *scanner) walk() {
	enter := func(dir string, depth int) bool {
		// The last two often hold Dockerfiles, and a user will ask why those are not built.
		name := path.Base(dir)
		return depth <= maxDepth && (isSearched(name) || name == ".devcontainer" || dir == ".github")
	}
	for folder, err := range s.view.Walk(".", tree.WalkOptions{Enter: enter}) {
		if err != nil {
			s.fail(err)
			return
		}
		if folder.Depth == 0 {
			s.root = folder.Entries
		}
		s.noteSpec(folder)
		for _, e := range folder.Entries {
			if variant, ok := variantOf(e.Name); ok && !e.Type.IsDir() {
				s.candidates = append(s.candidates, newCandidate(tree.Join(folder.Path, e.Name), variant))
			}
		}
	}
	if len(s.root) == 0 {
		s.fail(ErrEmpty)
	}
	s.sortCandidates()
}

// atRoot returns those of names that the root holds.
func (s *scanner) atRoot(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		e, ok := tree.Find(s.root, name)
		return !ok || e.Type.IsDir()
	})
}

func (s *scanner) rootHas(name string) bool {
	_, ok := tree.Find(s.root, name)
	return ok
}
