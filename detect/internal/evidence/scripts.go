package evidence

import (
	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/tree/decode"
)

// PackageScripts reads the scripts of the package.json at the root,
// which serve many projects as a Makefile.
func (Repo) PackageScripts(name string, data []byte) (Findings, error) {
	if lacks(data, "docker ") && lacks(data, "podman ") {
		return Findings{}, nil
	}
	doc, err := decode.JSON(data)
	var s session
	budget, env := maxWork, shell.Env{Dir: workspace, Lookup: func(string) (string, bool) { return "", false }}
	for _, script := range doc.Get("scripts").Map() {
		for _, c := range shell.Commands(script.Value.Text, env, &budget) {
			s.add(c, PackageScript, name, script.Line)
		}
	}
	if budget < 0 || len(s.builds) > maxClaims {
		return Findings{}, errTooMuch
	}
	return Findings{Claims: claims(s.settle(), workspace)}, err
}
