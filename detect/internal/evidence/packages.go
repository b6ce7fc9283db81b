package evidence

import (
	"slices"
	"strings"

	"github.com/treewise/treewise/tree/decode"
)

// Registry is a package registry.
type Registry string

// The registries.
const (
	NPM   Registry = "npm"
	PyPI  Registry = "pypi"
	Cargo Registry = "cargo"
)

func (r *workflowReader) publishes(registry Registry) {
	if registry != "" && !slices.Contains(r.Publishes, registry) {
		r.Publishes = append(r.Publishes, registry)
	}
}

// commandRegistry returns where a command publishes the package in its folder, or "".
func commandRegistry(args []string) Registry {
	if !slices.Contains(args, "publish") && !slices.Contains(args, "upload") || slices.ContainsFunc(args, publishesNothingHere) {
		return ""
	}
	for _, arg := range args {
		switch arg {
		case "echo":
			return ""
		case "npm", "pnpm", "yarn", "bun", "npx":
			return NPM
		case "twine", "uv", "poetry", "hatch", "flit", "pdm", "rye", "maturin":
			return PyPI
		case "cargo":
			return Cargo
		}
	}
	return ""
}

// publishesNothingHere reports a flag that makes a rehearsal, or names another package.
func publishesNothingHere(arg string) bool {
	flag, _, _ := strings.Cut(arg, "=")
	return slices.Contains([]string{"--dry-run", "--workspace", "-w", "--filter", "--prefix", "--manifest-path", "--directory"}, flag)
}

// actionRegistry returns where a step publishes the package at the root, or "".
func actionRegistry(step *decode.Node) Registry {
	with := step.Get("with")
	if with.Get("dry-run").Scalar() == "true" {
		return ""
	}
	switch actionName(step) {
	case "pypa/gh-action-pypi-publish", "jrubics/poetry-publish":
		return PyPI
	case "katyo/publish-crates":
		return Cargo
	case "js-devtools/npm-publish":
		if dir := strings.TrimSuffix(with.Get("package").Scalar(), "package.json"); strings.Trim(dir, "./") == "" {
			return NPM
		}
	case "changesets/action":
		if with.Get("publish") != nil {
			return NPM
		}
	}
	return ""
}
