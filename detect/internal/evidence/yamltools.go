package evidence

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

// ReadSkaffold reads every document of a skaffold.yaml, but for its profiles.
// With an error it returns what the sound documents say.
func ReadSkaffold(name string, data []byte) ([]Claim, error) {
	docs, err := decode.YAMLDocuments(data)
	var builds []build
	for _, doc := range docs {
		for _, artifact := range doc.Get("build", "artifacts").List() {
			if slices.ContainsFunc([]string{"ko", "jib", "buildpacks", "bazel", "custom"}, func(key string) bool { return artifact.Get(key) != nil }) {
				continue
			}
			builder := cmp.Or(artifact.Get("docker"), artifact.Get("kaniko"))
			b := inContext(Skaffold, name, artifact.Line, artifact.Get("context").Scalar(), builder.Get("dockerfile").Scalar())
			b.ships, b.stage, b.tags = true, builder.Get("target").Scalar(), []string{artifact.Get("image").Scalar()}
			builds = append(builds, b)
		}
	}
	return claims(builds, workspace), err
}

// ReadCompose reads a Compose file.
func ReadCompose(name string, data []byte) ([]Claim, error) {
	if lacks(data, "build") {
		return nil, nil
	}
	doc, err := decode.YAML(data)
	var builds []build
	for _, service := range doc.Get("services").Map() {
		spec := service.Value.Get("build")
		if spec == nil || spec.Is(decode.Null) || spec.Get("dockerfile_inline") != nil {
			continue
		}
		b := inContext(Compose, name, spec.Line, interpolate(cmp.Or(spec.Get("context"), spec)), interpolate(spec.Get("dockerfile")))
		image := interpolate(service.Value.Get("image"))
		b.ships, b.stage, b.tags = strings.Contains(image, "/"), interpolate(spec.Get("target")), []string{image}
		builds = append(builds, b)
	}
	return claims(builds, workspace), err
}

// interpolate fills in the defaults of a Compose file's variables.
func interpolate(n *decode.Node) string {
	text, _ := new(decode.Recipe).Expand(n.Scalar(), func(name string) (string, bool) { return workspace, name == "PWD" })
	return strings.ReplaceAll(text, "${", unknown.Value(""))
}

// ReadGoReleaser reads a GoReleaser file. Its real context is a folder of
// binaries that it has built, for which the root stands.
func ReadGoReleaser(name string, data []byte) ([]Claim, error) {
	if lacks(data, "dockers") {
		return nil, nil
	}
	doc, err := decode.YAML(data)
	fill := func(n *decode.Node) string {
		return goTemplate.ReplaceAllStringFunc(n.Scalar(), func(action string) string {
			if project := doc.Get("project_name").Scalar(); strings.Trim(action, "{} ") == ".ProjectName" && len(project) < stepCost {
				return cmp.Or(project, unknown.Value(action))
			}
			return unknown.Value(action)
		})
	}
	var builds []build
	for _, item := range slices.Concat(doc.Get("dockers").List(), doc.Get("dockers_v2").List()) {
		b := inContext(GoReleaser, name, item.Line, ".", fill(item.Get("dockerfile")))
		b.ships = item.Get("skip_push").Scalar() != "true" && item.Get("disable").Scalar() != "true"
		for _, image := range cmp.Or(item.Get("image_templates"), item.Get("images")).List() {
			b.tags = append(b.tags, fill(image))
		}
		builds = append(builds, b)
	}
	return claims(builds, workspace), err
}

var goTemplate = regexp.MustCompile(`{{.*?}}`)

// lacks reports whether a file surely does not hold word, which saves parsing it.
func lacks(data []byte, word string) bool {
	return !bytes.Contains(data, []byte(word)) && bytes.IndexByte(data, 0) < 0 // UTF-16 hides it
}
