package evidence

import (
	"cmp"
	"path"
	"slices"

	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/tree/decode"
)

// Skaffold reads every document of a skaffold.yaml, but for its profiles, and the
// configs in the repository that it requires.
func (repo Repo) Skaffold(name string, data []byte) (Findings, error) {
	docs, err := decode.YAMLDocuments(data)
	var builds []build
	type config struct {
		path string
		doc  *decode.Node
	}
	var todo []config
	for _, doc := range docs {
		todo = append(todo, config{name, doc})
	}
	for seen := map[string]bool{name: true}; len(todo) > 0; todo = todo[1:] {
		c := todo[0]
		builds = append(builds, artifacts(c.path, c.doc)...)
		for _, required := range c.doc.Get("requires").List() {
			if other := requiredFile(c.path, required); other != "" && !seen[other] && len(seen) < maxCombinations {
				seen[other] = true
				more, _ := decode.YAMLDocuments(repo.Read(other)) // a broken one says nothing
				for _, doc := range more {
					todo = append(todo, config{other, doc})
				}
			}
		}
	}
	if len(builds) > maxClaims {
		return Findings{}, errTooMuch
	}
	return Findings{Claims: claims(builds, workspace)}, err
}

// requiredFile returns the local file that an entry of "requires" names, or "".
// A config that is there for tests ships nothing.
func requiredFile(from string, required *decode.Node) string {
	name := required.Get("path").Scalar()
	if name == "" || containsAny(path.Base(name), "e2e", "test") {
		return ""
	}
	if ext := path.Ext(name); ext != ".yaml" && ext != ".yml" {
		name += "/skaffold.yaml"
	}
	return fromRoot(workspace, shell.Resolve(path.Join(workspace, path.Dir(from)), name))
}

func artifacts(name string, doc *decode.Node) (builds []build) {
	for _, artifact := range doc.Get("build", "artifacts").List() {
		if slices.ContainsFunc([]string{"ko", "jib", "buildpacks", "bazel", "custom"}, func(key string) bool { return artifact.Get(key) != nil }) {
			continue
		}
		builder := cmp.Or(artifact.Get("docker"), artifact.Get("kaniko"))
		context := shell.Resolve(path.Join(workspace, path.Dir(name)), artifact.Get("context").Scalar())
		b := inContext(Skaffold, name, artifact.Line, context, builder.Get("dockerfile").Scalar())
		b.ships, b.stage, b.tags = true, builder.Get("target").Scalar(), []string{artifact.Get("image").Scalar()}
		builds = append(builds, b)
	}
	return builds
}
