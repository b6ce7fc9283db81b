package evidence

import (
	"path"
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
	if !slices.Contains(args, "publish") && !slices.Contains(args, "upload") || publishesNothingHere(args) {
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

// publishesNothingHere reports a command that is a rehearsal, or names another package.
func publishesNothingHere(args []string) bool {
	for i, arg := range args {
		flag, value, hasValue := strings.Cut(arg, "=")
		if !hasValue && i+1 < len(args) {
			value = args[i+1]
		}
		switch flag {
		case "--dry-run", "-w", "--filter":
			return true
		case "--workspace": // to npm one member; to cargo all, with the root
			if !slices.Contains(args, "cargo") {
				return true
			}
		case "--prefix", "--directory", "--manifest-path":
			if path.Clean(strings.TrimSuffix(value, "Cargo.toml")) != "." {
				return true
			}
		}
	}
	return false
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
