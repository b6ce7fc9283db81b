package discover

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/treewise/treewise/discover/internal/jarvy"
	"github.com/treewise/treewise/discover/internal/version"
	"github.com/treewise/treewise/tree"
)

// Format is the file of another version manager.
type Format string

// The formats of [Result.Export].
const (
	FormatMise         Format = "mise"          // mise.toml
	FormatToolVersions Format = "tool-versions" // .tool-versions, of asdf and mise
)

// Export returns the detected tools as a file of that format, at the versions
// that [Apply] would pin, whatever jarvy.toml has. A tool that mise cannot install,
// such as docker, is a comment. A warning names each line that asdf would refuse.
func (r *Result) Export(format Format) ([]byte, []tree.Warning, error) {
	var text []byte
	warnings := []tree.Warning{}
	switch format {
	case FormatMise:
		text = []byte("[tools]\n")
	case FormatToolVersions:
	default:
		return nil, nil, fmt.Errorf("unknown format %q: there are %s and %s", format, FormatMise, FormatToolVersions)
	}
	for _, d := range r.winners() {
		switch install := d.toInstall(); {
		case d.isOptional():
		case !d.managed && slices.Contains(notInMise, d.Tool):
			text = fmt.Appendf(text, "# %s is needed too, and must be installed another way\n", d.Tool)
		case format == FormatMise:
			text = fmt.Appendln(text, jarvy.Entry{Name: cmp.Or(d.backend, d.Tool), Version: install})
		default:
			line := d.asdfName() + " " + install
			text = fmt.Appendln(text, line)
			if want := d.asdfWants(); want != "" {
				message := fmt.Sprintf("mise takes %q, but asdf wants %s", line, want)
				warnings = append(warnings, tree.Warning{Code: CodeExport, Path: d.Source, Line: d.Line, Message: message})
			}
		}
	}
	return text, warnings, nil
}

// notInMise are the built-in tools that mise's registry lacks. One line that names
// any of them makes "mise install" fail.
var notInMise = []string{"composer", "docker", "haskell", "luarocks", "nim", "ocaml"}

func (d Detection) asdfName() string {
	switch {
	case d.Tool == "node":
		return "nodejs"
	case d.Tool == "go":
		return "golang"
	case d.Category == CategoryDev && d.backend != "":
		return d.backend // the "cli" of "aqua:cli/cli" would mean nothing
	}
	return d.Tool
}

// asdfWants returns what asdf would miss in the line for d, or "".
func (d Detection) asdfWants() string {
	install := d.toInstall()
	partial := strings.Trim(install, "0123456789.") == "" && !version.IsFull(install)
	switch {
	case d.asdfName() == d.backend:
		return "the name of a plugin"
	case d.Tool == "java":
		return "a vendor and a full version"
	case install == latest, partial && d.Tool != "gradle": // whose releases have two parts
		return "a full version"
	}
	return ""
}
