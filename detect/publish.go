package detect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/evidence"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// pkg is a package at the root that may be published.
type pkg struct {
	registry evidence.Registry
	path     string
	line     int  // of its name
	meant    bool // its manifest says how to publish it
}

// packageKinds gives for each root manifest the name of its package, if that may be published.
var packageKinds = []struct {
	manifest string
	registry evidence.Registry
	decode   func([]byte) (*decode.Node, error)
	name     func(*decode.Node) *decode.Node
}{
	{"package.json", evidence.NPM, decode.JSON, npmName},
	{"pyproject.toml", evidence.PyPI, decode.TOML, pypiName},
	{"Cargo.toml", evidence.Cargo, decode.TOML, crateName},
}

func (s *scanner) packageManifests() (names []string) {
	for _, kind := range packageKinds {
		names = append(names, s.atRoot(kind.manifest)...)
	}
	return names
}

func (s *scanner) packages() (all []pkg) {
	s.view.Prefetch(s.packageManifests()...)
	for _, kind := range packageKinds {
		if len(s.atRoot(kind.manifest)) == 0 {
			continue
		}
		doc, err := kind.decode(s.read(kind.manifest))
		if !s.sound(kind.manifest, err) {
			continue
		}
		if name := kind.name(doc); name.Is(decode.String) && strings.TrimSpace(name.Text) != "" {
			all = append(all, pkg{kind.registry, kind.manifest, name.Line, kind.registry == evidence.NPM && doc.Get("publishConfig") != nil})
		}
	}
	return all
}

func npmName(doc *decode.Node) *decode.Node {
	if doc.Get("private").Scalar() == "true" {
		return nil
	}
	return doc.Get("name")
}

func pypiName(doc *decode.Node) *decode.Node {
	project, poetry := doc.Get("project"), doc.Get("tool", "poetry")
	isPrivate := func(classifier *decode.Node) bool { return strings.HasPrefix(classifier.Text, "Private ::") }
	if slices.ContainsFunc(slices.Concat(project.Get("classifiers").List(), poetry.Get("classifiers").List()), isPrivate) ||
		doc.Get("tool", "uv", "package").Scalar() == "false" || poetry.Get("package-mode").Scalar() == "false" {
		return nil
	}
	return cmp.Or(project.Get("name"), poetry.Get("name"))
}

func crateName(doc *decode.Node) *decode.Node {
	publish := doc.Get("package", "publish")
	if publish.Get("workspace").Scalar() == "true" {
		publish = doc.Get("workspace", "package", "publish")
	}
	isPublic := func(registry *decode.Node) bool { return registry.Text == "crates-io" }
	if publish.Scalar() == "false" || publish.Is(decode.List) && !slices.ContainsFunc(publish.Items, isPublic) {
		return nil
	}
	return doc.Get("package", "name")
}

// publish derives where the packages go. An upload cannot be taken back, and most
// services never say that they are private, so for what may be one it is a dry run.
func (s *scanner) publish(d *Derived, packages []pkg, byWorkflow []evidence.Registry) {
	if len(packages) == 0 {
		return
	}
	p := &Publish{CargoCrates: []string{}, PackageDir: "."}
	targets := map[evidence.Registry]*bool{evidence.NPM: &p.NPM, evidence.PyPI: &p.PyPI, evidence.Cargo: &p.Cargo}
	d.Config.Publish, d.PublishMeant = p, true
	for _, one := range packages {
		*targets[one.registry] = true
		d.PublishMeant = d.PublishMeant && (one.meant || slices.Contains(byWorkflow, one.registry))
		d.Provenance = append(d.Provenance, Provenance{"publish." + string(one.registry), "it names a package that is not private", SourceTree, one.path, one.line})
	}
	d.Provenance = append(d.Provenance, Provenance{Field: "publish.packageDir", Because: "only the root's manifests count", Source: SourcePolicy})
	// A deferred image counts: that no cluster was seen to run it does not make it a library.
	mayBeImage := func(c *candidate) bool {
		return c.verdict != impostor && c.whyDev() == "" && (c.isSearched() || c.ships())
	}
	p.DryRun = !d.PublishMeant && (slices.ContainsFunc(s.candidates, mayBeImage) || len(s.atRoot("action.yml", "action.yaml")) > 0)
}

// specFolders are where an e2e spec is looked for, in order.
var specFolders = []string{"e2e", "tests", "test"}

func (s *scanner) noteSpec(folder tree.Folder) {
	if !slices.Contains(specFolders, folder.Path) {
		return
	}
	for _, e := range folder.Entries {
		ext := path.Ext(e.Name)
		if !e.Type.IsDir() && strings.HasSuffix(e.Name, ".spec"+ext) && (ext == ".ts" || ext == ".js" || ext == ".mjs") {
			s.specs[folder.Path] = tree.Join(folder.Path, e.Name)
			return
		}
	}
}

func (s *scanner) e2e(d *Derived) {
	for _, folder := range specFolders {
		if d.E2ESpec = s.specs[folder]; d.E2ESpec != "" {
			d.Provenance = append(d.Provenance, Provenance{"e2e.spec", "the first spec in " + folder + "/", SourceTree, d.E2ESpec, 0})
			return
		}
	}
}
