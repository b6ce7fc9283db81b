package discover

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treewise/treewise/discover/internal/jarvy"
	"github.com/treewise/treewise/discover/internal/version"
)

const latest = "latest"

// winners returns the detection of each tool that counts for the whole repository.
func (r *Result) winners() []Detection {
	return slices.CompactFunc(slices.Clone(r.Detections), func(a, b Detection) bool { return a.Tool == b.Tool })
}

// sortIntoBuckets holds the detections of r against its jarvy.toml.
func (s *scan) sortIntoBuckets(r *Result) {
	r.Required, r.Recommended = []Suggestion{}, []Suggestion{}
	r.AlreadyConfigured, r.Uninstallable = []string{}, []Uninstallable{}
	winners, listed := r.winners(), map[string]bool{}
	var optional []Suggestion
	for _, d := range winners {
		listed[jarvy.Key(d.Tool)] = true
		suggestion := d.suggestion()
		switch pin, pinned := r.config.Pin(d.Tool); {
		case pinned && d.isCoveredBy(pin):
			r.AlreadyConfigured = append(r.AlreadyConfigured, d.Tool)
		case pinned:
			suggestion.Pinned = strings.TrimSpace(pin)
			suggestion.Reason += fmt.Sprintf(" (pinned `%s` is more lax)", suggestion.Pinned)
			r.Required = append(r.Required, suggestion)
		case !s.catalog.installable(d.Tool):
			r.Uninstallable = append(r.Uninstallable, Uninstallable{d.Tool, d.Source, d.Category, d.whyUninstallable()})
		case d.isOptional():
			optional = append(optional, suggestion)
		default:
			r.Required = append(r.Required, suggestion)
		}
	}
	for _, d := range winners {
		for _, name := range d.Suggests {
			if _, pinned := r.config.Pin(name); !pinned && !listed[jarvy.Key(name)] && s.catalog.installable(name) {
				listed[jarvy.Key(name)] = true
				r.Recommended = append(r.Recommended, Suggestion{Name: name, Version: latest, Reason: "commonly used with " + d.Tool, Category: CategoryDev})
			}
		}
	}
	r.Recommended = append(r.Recommended, optional...)
}

// isOptional reports whether nothing but a folder of settings points to the tool.
func (d Detection) isOptional() bool {
	return slices.Contains(onlyRecommended, d.Tool) && len(d.Evidence) == 1 && d.Evidence[0].Line == 0
}

// isCoveredBy reports whether a pin in jarvy.toml may be what d asks for.
// It may if either side says nothing about numbers.
func (d Detection) isCoveredBy(pin string) bool {
	pinned, _ := version.Read(d.Tool, pin, version.Plain)
	return pinned.Set.Meets(d.spec().Set)
}

func (d Detection) suggestion() Suggestion {
	s := Suggestion{Name: d.Tool, Version: d.toInstall(), Reason: "detected from " + d.Source, Category: d.Category}
	if d.Kind == KindMinimum || d.Kind == KindRange {
		s.Reason += ", which asks for " + d.Constraint
	}
	return s
}

// toInstall returns what to ask an installer for. A floor is not a pin:
// ">= 0.13" does not ask anyone to install 0.13.
func (d Detection) toInstall() string {
	// The floor of these is the release that their code is written for.
	writtenFor := []string{"go", "java", "dotnet", "zig"}
	switch {
	case d.Kind == KindPin, d.Kind == KindMinimum && slices.Contains(writtenFor, d.Tool):
		return string(d.Version)
	case d.Kind == KindRange:
		return d.spec().Prefix()
	}
	return latest
}

func (d Detection) whyUninstallable() string {
	const reason = "no jarvy handler"
	if d.wrapper == "" {
		return reason
	}
	return fmt.Sprintf("%s; %s supplies it, so there is nothing to install", reason, d.wrapper)
}
