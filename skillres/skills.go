package skillres

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/tree"
)

// maxFolders bounds one search below the first level, which a link could send
// through a whole disk.
const maxFolders = 100_000

// findSkills reads the profile's places in order. The program's own skills come
// just before the user's manifests.
func (s *scan) findSkills() {
	places := s.profile.Skills
	at := slices.IndexFunc(places, func(p SkillPlace) bool { return p.Form.isManifest() && !p.Base.inWorkspace() })
	if at < 0 {
		at = len(places)
	}
	s.readSkillPlaces(places[:at])
	if s.opts.Builtin != nil {
		from := route{files: s.builtinFiles(s.ctx), tier: TierBuiltin}
		s.readSkills(from, node{strings.TrimSuffix(BuiltinPrefix, "/"), ".", fs.ModeDir}, 1)
	}
	s.readSkillPlaces(places[at:])
}

func (s *scan) readSkillPlaces(places []SkillPlace) {
	for _, place := range places {
		for _, at := range s.starts(place.Base) {
			for _, name := range place.Paths {
				s.readSkillPlace(at.route, tree.Join(at.dir, name), place)
			}
		}
	}
}

func (s *scan) readSkillPlace(from route, name string, place SkillPlace) {
	n, err := s.find(from, name)
	switch {
	case err != nil:
	case place.Form.isManifest():
		s.readManifest(from, n, place.Form)
	case !n.typ.IsDir():
	case place.Form == FormPlugins:
		if entries, err := s.list(from, n); err == nil {
			s.readPlugins(children(from, n, entries))
		}
	default:
		s.readSkills(from, n, place.Depth)
	}
}

// child is an entry that may be the folder of a skill or a plugin.
type child struct {
	route
	parent node
	entry  tree.Entry

	// incidental is set where no skill is expected, as below a skill, so that a
	// broken link or an odd name there is no fault.
	incidental bool
}

func children(from route, dir node, entries []tree.Entry) []child {
	list := make([]child, 0, len(entries))
	for _, e := range entries {
		if mayBeFolder(e) {
			list = append(list, child{route: from, parent: dir, entry: e})
		}
	}
	return list
}

func mayBeFolder(e tree.Entry) bool {
	return (e.Type.IsDir() || e.Type == fs.ModeSymlink) && e.Name != ".git"
}

// readSkills takes the skills below dir, a level at a time.
func (s *scan) readSkills(from route, dir node, depth int) {
	entries, err := s.list(from, dir)
	if err != nil {
		return
	}
	s.findLooseFiles(from, dir, entries)
	level := children(from, dir, entries)
	entered := map[string]bool{dir.real: true}
	for seen := 0; len(level) > 0; depth-- {
		last := depth == 0 || depth == 1
		probes := s.takeSkills(level, last)
		if last {
			return
		}
		level = nil
		for _, p := range probes {
			if entered[p.dir.real] {
				continue
			}
			entered[p.dir.real] = true
			for _, c := range children(from, p.dir, p.entries) {
				c.incidental = p.incidental || p.hasFile()
				level = append(level, c)
			}
		}
		if seen += len(level); seen > maxFolders {
			s.warn(tree.CodeTooLarge, dir.path, 0, fmt.Sprintf("the search for skills stopped at %d folders", maxFolders))
			return
		}
	}
}

// takeSkills reads children in parallel, and then takes their skills in order.
// With last set, the level below them will not be searched.
func (s *scan) takeSkills(level []child, last bool) []probe {
	probes := make([]probe, len(level))
	inParallel(len(level), func(i int) { probes[i] = probeSkill(level[i]) })
	var empty []*probe
	for i := range probes {
		switch p := &probes[i]; {
		case p.err != nil || p.hasFile():
			s.takeSkill(p)
		case p.dir.typ.IsDir():
			s.consultNode(p.route, p.dir)
			if p.bar == nil && !p.incidental {
				empty = append(empty, p)
			}
		}
	}
	s.findNearMisses(empty, last)
	return probes
}

func (s *scan) takeSkill(p *probe) {
	from, file, name := p.route, p.file, p.entry.Name
	if !p.hasFile() {
		file = p.dir
	}
	if s.consultNode(from, file); s.isTaken(from, KindSkill, file) {
		return
	}
	if p.err == nil && !s.profile.NameByFolder {
		name = p.head.Name
	}
	switch {
	case p.err != nil && p.incidental && !p.hasFile() && !isFailedRead(p.err):
	case p.err != nil && (from.bar == nil || isFailedRead(p.err)):
		s.refuseSkill(p, file)
	case from.bar != nil:
		s.skip(from, KindSkill, name, file, *from.bar)
	default:
		s.claim(from, name, file, p.head)
	}
}

func (s *scan) refuseSkill(p *probe, file node) {
	own := report{skill: p.entry.Name}
	w := warningFor(p.route, file.path, p.err)
	if w.Code == tree.CodeMalformed {
		w.Code = CodeNoFrontmatter
		s.taken[p.identity(KindSkill, file)] = nil
	}
	own.add(w)
	s.merge(own)
	s.refuse(p.route, KindSkill, p.entry.Name, file, w)
}

// claim loads a skill, unless an earlier one has its name.
func (s *scan) claim(from route, name string, file node, h *head) {
	id := from.identity(KindSkill, file)
	skill := &Skill{h.Header, file.path, h.line, id.real, path.Dir(file.path), from.origin(file)}
	skill.Name = name
	for i := range h.faults {
		h.faults[i].Skill = name
	}
	s.merge(h.report)
	s.taken[id] = &skill.Origin
	if winner := s.winners[name]; winner != nil && !s.profile.KeepDuplicates {
		s.shadowed = append(s.shadowed, Shadowed{*skill, winner.Path})
		return
	}
	s.winners[name] = skill
	s.skills = append(s.skills, skill)
}
