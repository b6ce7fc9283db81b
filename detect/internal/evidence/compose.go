package evidence

import (
	"cmp"
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

// Compose reads a Compose file.
func (Repo) Compose(name string, data []byte) (Findings, error) {
	if lacks(data, "build") {
		return Findings{}, nil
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
	return Findings{Claims: claims(builds, workspace)}, err
}

// interpolate fills in the defaults of a Compose file's variables.
func interpolate(n *decode.Node) string {
	text, _ := new(decode.Recipe).Expand(n.Scalar(), func(name string) (string, bool) {
		if name == "PWD" {
			return workspace, true
		}
		return "", false
	})
	return strings.ReplaceAll(text, "${", unknown.Value(""))
}
