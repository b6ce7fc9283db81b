package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

// GoReleaser reads a GoReleaser file. Its real context is a folder of
// binaries that it has built, for which the root stands.
func (Repo) GoReleaser(name string, data []byte) (Findings, error) {
	if lacks(data, "dockers") {
		return Findings{}, nil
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
	return Findings{Claims: claims(builds, workspace)}, err
}

var goTemplate = regexp.MustCompile(`{{.*?}}`)
