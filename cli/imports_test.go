package cli_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/treewise/treewise/"

// dependencies returns all that each package of the module links.
func dependencies(t *testing.T) map[string][]string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...")
	cmd.Env = append(os.Environ(), "GOPROXY=off")
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	deps := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		deps[strings.TrimPrefix(names[0], module)] = names[1:]
	}
	return deps
}

func area(pkg string) string {
	top, _, _ := strings.Cut(pkg, "/")
	return top
}

func TestImportsPointOneWay(t *testing.T) {
	for pkg, deps := range dependencies(t) {
		if area(pkg) == "cli" || area(pkg) == "examples" {
			continue
		}
		for _, dep := range deps {
			if dep, ours := strings.CutPrefix(dep, module); ours && area(dep) != area(pkg) && area(dep) != "tree" {
				t.Errorf("%s links %s", pkg, dep)
			}
		}
	}
}

func TestLibrariesLinkOnlyWhatTheyUse(t *testing.T) {
	const markdown, watcher, commandLine = "goldmark", "fsnotify", "urfave"
	deps := dependencies(t)
	for pkg, unwanted := range map[string][]string{
		"tree":       {markdown, watcher, commandLine, "yaml", "toml"},
		"detect":     {markdown, watcher, commandLine},
		"discover":   {markdown, watcher, commandLine},
		"aidiscover": {markdown, watcher, commandLine},
		"skillres":   {markdown, watcher, commandLine},
		"tidy":       {watcher, commandLine},
		"cli/report": {watcher, commandLine, module + "cli/internal"},
	} {
		if len(deps[pkg]) == 0 {
			t.Errorf("there is no package %s", pkg)
		}
		for _, dep := range deps[pkg] {
			has := func(part string) bool { return strings.Contains(dep, part) }
			if slices.ContainsFunc(unwanted, has) || dep == "net/http" || dep == "testing" || dep == "runtime/cgo" {
				t.Errorf("%s links %s", pkg, dep)
			}
		}
	}
}

// Every importer inherits the whole graph. Each module in it has a line in go.sum.
func TestModuleGraphStaysSmall(t *testing.T) {
	sums, err := os.ReadFile("../go.sum")
	if err != nil {
		t.Fatal(err)
	}
	modules := map[string]bool{}
	for line := range strings.Lines(string(sums)) {
		modules[strings.Fields(line)[0]] = true
	}
	if len(modules) == 0 || len(modules) >= 40 {
		t.Errorf("the graph has %d modules, want under 40", len(modules))
	}
}
