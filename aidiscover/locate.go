package aidiscover

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
)

// place is a machine or a project that is being scanned.
type place struct {
	*inventory
	scope Scope
	view  *tree.View
	host  *tree.Host // nil in a project
}

// locate returns the paths that exist of those that l stands for.
func (p *place) locate(l Location) []string {
	paths, rest := []string{"."}, l.Path
	if p.host != nil {
		var start string
		start, rest = cutStart(l.Path)
		if paths[0] = p.folder(start); paths[0] == "" || l.OS != "" && l.OS != p.host.OS() {
			return nil
		}
	}
	for strings.Contains(rest, "*") {
		start := strings.LastIndexByte(rest[:strings.IndexByte(rest, '*')], '/') + 1
		pattern, after, _ := strings.Cut(rest[start:], "/")
		var matches []string
		for _, dir := range paths {
			matches = append(matches, p.matches(path.Join(dir, rest[:start]), pattern)...)
		}
		paths, rest = matches, after
	}
	for i := range paths {
		paths[i] = path.Join(paths[i], rest)
	}
	return slices.DeleteFunc(paths, func(name string) bool { return !p.exists(name) })
}

// cutStart splits a path on a machine after the folder that it starts from.
// The start is empty if the path has none.
func cutStart(name string) (start, rest string) {
	switch {
	case strings.HasPrefix(name, "${"), strings.HasPrefix(name, "{config}"):
		end := strings.IndexByte(name, '}') + 1
		return name[:end], name[end:]
	case name == "~", strings.HasPrefix(name, "~/"), strings.HasPrefix(name, "/"):
		return name[:1], name[1:]
	case len(name) > 2 && name[1:3] == ":/":
		return name[:2], name[2:]
	}
	return "", name
}

// folder returns the absolute path that a start stands for, or "".
func (p *place) folder(start string) string {
	switch {
	case start == "~":
		return p.host.Home()
	case start == "{config}":
		return p.host.ConfigDir()
	case !strings.HasPrefix(start, "${"):
		if p.host.IsAbs(start) {
			return start
		}
		return ""
	}
	variable, preset, _ := strings.Cut(start[2:len(start)-1], ":-")
	if value := p.host.Getenv(variable); p.host.IsAbs(value) {
		return p.host.Clean(value)
	}
	start, rest := cutStart(preset)
	if dir := p.folder(start); dir != "" {
		return path.Join(dir, rest)
	}
	return ""
}

// matches returns the paths in dir whose names match a pattern, in which only
// "*" is special.
func (p *place) matches(dir, pattern string) []string {
	entries, err := p.view.List(dir)
	p.failed(dir, err)
	pattern = strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`).Replace(pattern)
	var paths []string
	for _, e := range entries {
		if ok, _ := path.Match(pattern, e.Name); ok && e.Name != "node_modules" {
			paths = append(paths, path.Join(dir, e.Name))
		}
	}
	return paths
}

// exists reports whether there is something at name. A link that cannot be
// followed is something, but says nothing of the names below it.
func (p *place) exists(name string) bool {
	_, err := p.view.Stat(name)
	if !tree.IsBadFile(err) {
		return !p.failed(name, err)
	}
	for at := name; at != path.Dir(at); at = path.Dir(at) {
		if _, unreached := p.view.Lstat(at); unreached == nil {
			p.failed(at, err)
			return at == name
		}
	}
	return false
}

// failed reports whether there was an error, and warns of any but absence.
func (p *place) failed(name string, err error) bool {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		p.warnings = append(p.warnings, tree.WarningFor(name, err))
	}
	return err != nil
}

// checkHome warns if the machine has no home, as all the user's tools are then missed.
func (p *place) checkHome() {
	home := p.host.Home()
	if home != "" {
		if _, err := p.view.Stat(home); !errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
	p.warnings = append(p.warnings, tree.Warning{Code: CodeNoHome, Path: home, Message: "no home folder, so only system-wide files are read"})
}

// instructionFiles returns the file name, or the files below the folder name.
func (p *place) instructionFiles(name string) []string {
	if info, err := p.view.Stat(name); err != nil || !info.IsDir() {
		return []string{name}
	}
	var names []string
	for folder, err := range p.view.Walk(name, tree.WalkOptions{Ignored: true}) {
		p.failed(folder.Path, err)
		for _, e := range folder.Entries {
			if !e.Type.IsDir() && e.Name != ".DS_Store" && e.Name != ".gitkeep" && e.Name != ".gitignore" {
				names = append(names, tree.Join(folder.Path, e.Name))
			}
		}
	}
	return names
}

func folderName(file string) string { return path.Base(path.Dir(file)) }
