package detect

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/treewise/treewise/detect/internal/recipe"
	"github.com/treewise/treewise/tree"
)

// configFiles are the names of a repository's config. Only the first that exists is read.
var configFiles = []string{"hanzo.yml", ".platform.yml"}

// declared reads the repository's config, if the mode counts it.
func (s *scanner) declared() *Declared {
	if s.Mode == ModeDerived {
		return nil
	}
	entries := s.list(".") // ignored ones too
	for _, name := range configFiles {
		if _, ok := tree.Find(entries, name); ok {
			d, err := s.readDeclared(name)
			if err != nil {
				s.fail(err)
			}
			return d
		}
	}
	return nil
}

func (s *scanner) readDeclared(name string) (*Declared, error) {
	data, err := s.view.ReadFile(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, &ConfigError{Path: name, Message: "is a link to nothing"}
	case tree.IsBadFile(err):
		return nil, badConfig(name, err)
	case err != nil:
		return nil, err
	}
	d, err := ParseConfig(name, data)
	if err == nil && s.Mode == ModeFallback && !d.Config.has("builds") && (d.Config.has("deploy") || d.ExternalDeploy) {
		return nil, &ConfigError{name, d.line("deploy"), "deploy", "needs images or build beside it, unless the mode is merge"}
	}
	return d, err
}

// loadDeclared reads the Dockerfiles that are declared and were not read so far.
func (s *scanner) loadDeclared(d *Declared) {
	if d == nil {
		return
	}
	var (
		names  []string
		unread = map[*candidate]bool{}
	)
	for _, b := range d.Config.Builds {
		if c := s.candidate(b.Dockerfile); c == nil {
			names = append(names, b.Dockerfile)
		} else if c.recipe == nil && c.whyDev() != "" {
			unread[c] = true
		}
	}
	load := func(c *candidate) {
		because := cmp.Or(c.because, "only "+d.Path+" names it")
		s.parse(c, false)
		c.decide(refused, because)
	}
	each(where(s.candidates, func(c *candidate) bool { return unread[c] }), load)
	s.discover(names, load)
}

// inputsOf returns what a build takes in, for each of its platforms.
func (s *scanner) inputsOf(b Build) (all []recipe.Inputs) {
	if c := s.candidate(b.Dockerfile); c != nil && c.recipe != nil {
		for _, p := range b.Matrix {
			all = append(all, recipe.Read(c.recipe, buildArgs(p, b.BuildArgs)))
		}
	}
	return all
}

// checkDeclared warns of declared builds that the tree contradicts. It changes none.
func (s *scanner) checkDeclared(d *Declared) {
	if d == nil {
		return
	}
	each(d.Config.Builds, func(b Build) {
		field, inputs := buildField(b.Name), s.inputsOf(b)
		switch {
		case len(inputs) == 0:
			s.warnf(CodeDeclaredMissing, d.Path, d.line(field+".dockerfile"), "there is no Dockerfile at %s", b.Dockerfile)
			return
		case !s.isFolder(b.Context):
			s.warnf(CodeDeclaredMissing, d.Path, d.line(field+".context"), "there is no folder %s", b.Context)
			return
		}
		sources := inputs[0].Sources
		if _, written := d.Lines[field+".context"]; !written {
			if better := s.proveContext(b.Dockerfile, sources).context; len(s.held(better, sources)) > len(s.held(b.Context, sources)) {
				s.warnf(CodeDeclaredContext, d.Path, d.line(field),
					"the context defaults to the root, but the sources of %s lie in %s; declare that as the context", b.Dockerfile, better)
				return
			}
		}
		for _, source := range s.missing(b.Context, sources) {
			s.warnf(CodeDeclaredMissing, b.Dockerfile, source.Line, "copies %s, which the declared context %s lacks", source.Path, b.Context)
		}
	})
}
