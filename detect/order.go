package detect

import (
	"cmp"
	"maps"
	"slices"

	"github.com/treewise/treewise/detect/internal/imageref"
)

// derivedBuilds returns the derived builds and the deferred ones, to be changed.
func (r *Result) derivedBuilds() []*Build {
	var all []*Build
	for i := range r.Derived.Config.Builds {
		all = append(all, &r.Derived.Config.Builds[i])
	}
	for i := range r.Deferred {
		all = append(all, &r.Deferred[i].Build)
	}
	return all
}

// link adds to each derived or deferred build the others whose images it uses.
func (r *Result) link() { r.linkBuilds(r.derivedBuilds()) }

func (r *Result) linkBuilds(builds []*Build) {
	names := make(map[string]string, len(builds))
	for _, b := range builds {
		names[b.Image] = b.Name
	}
	for _, b := range builds {
		file, _ := r.Dockerfile(b.Dockerfile)
		for _, image := range file.Images {
			if name, ok := names[imageref.Bare(image.Ref)]; ok && name != b.Name {
				b.DependsOn = append(b.DependsOn, name)
			}
		}
		slices.Sort(b.DependsOn)
		b.DependsOn = slices.Compact(b.DependsOn)
	}
}

// undefer builds the deferred images that why gives a reason for, by name, and
// then each that a build depends on, until none is added.
func (r *Result) undefer(why map[string]Provenance) {
	waiting := make(map[string]Build, len(r.Deferred))
	for _, d := range r.Deferred {
		waiting[d.Name] = d.Build
	}
	builds := r.Derived.Config.Builds
	add := func(name string, p Provenance) {
		if b, ok := waiting[name]; ok {
			delete(waiting, name)
			builds, p.Field = append(builds, b), "dockerfile"
			r.explain(b.Dockerfile, p)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(why)) {
		add(name, why[name])
	}
	for done := 0; done != len(builds); done++ { // the list grows meanwhile
		user := builds[done]
		for _, name := range user.DependsOn {
			line := r.lineUsing(user, waiting[name].Image)
			add(name, Provenance{Because: user.Name + " is built from its image", Source: SourceTree, Path: user.Dockerfile, Line: line})
		}
	}
	r.Derived.Config.Builds = builds
	r.Deferred = slices.DeleteFunc(r.Deferred, func(d Deferred) bool {
		_, still := waiting[d.Name]
		return !still
	})
}

// lineUsing returns the first line at which b's Dockerfile uses image, or 0.
func (r *Result) lineUsing(b Build, image string) int {
	file, _ := r.Dockerfile(b.Dockerfile)
	for _, used := range file.Images {
		if imageref.Bare(used.Ref) == image {
			return used.Line
		}
	}
	return 0
}

// explain replaces the provenance of one field of the build from a Dockerfile.
func (r *Result) explain(dockerfile string, p Provenance) {
	file := r.dockerfile(dockerfile)
	if file == nil {
		return
	}
	file.Provenance = slices.DeleteFunc(file.Provenance, func(old Provenance) bool { return old.Field == p.Field })
	file.Provenance = slices.Insert(file.Provenance, 0, p)
	if p.Field == "dockerfile" {
		file.Because = p.Because
	}
}

// inBuildOrder returns builds so that each comes after those it depends on, and
// otherwise by name. It breaks each cycle at one build, and returns those too.
func inBuildOrder(builds []Build) (ordered, cyclic []Build) {
	builds = slices.SortedFunc(slices.Values(builds), func(a, b Build) int { return cmp.Compare(a.Name, b.Name) })
	g := newGraph(builds)
	ordered = make([]Build, 0, len(builds))
	for first := 0; len(ordered) < len(builds); {
		if len(g.ready) == 0 {
			for g.done[first] {
				first++
			}
			i := g.onCycle(first)
			g.ready, cyclic = append(g.ready, i), append(cyclic, builds[i])
		}
		ordered = append(ordered, builds[g.take()])
	}
	return ordered, cyclic
}

// graph holds the dependencies between builds, by their indexes.
type graph struct {
	uses, usedBy [][]int
	waits        []int // for how many others
	done         []bool
	ready        []int // sorted
}

func newGraph(builds []Build) *graph {
	n := len(builds)
	g := &graph{uses: make([][]int, n), usedBy: make([][]int, n), waits: make([]int, n), done: make([]bool, n)}
	indexes := make(map[string]int, n)
	for i, b := range builds {
		indexes[b.Name] = i
	}
	for i, b := range builds {
		for _, name := range b.DependsOn {
			if used, ok := indexes[name]; ok {
				g.uses[i], g.usedBy[used] = append(g.uses[i], used), append(g.usedBy[used], i)
			}
		}
		if g.waits[i] = len(g.uses[i]); g.waits[i] == 0 {
			g.ready = append(g.ready, i)
		}
	}
	return g
}

// take marks the first build that is ready as done, and returns it.
func (g *graph) take() int {
	i := g.ready[0]
	g.ready, g.done[i] = g.ready[1:], true
	for _, user := range g.usedBy[i] {
		if g.waits[user]--; g.waits[user] == 0 && !g.done[user] {
			at, _ := slices.BinarySearch(g.ready, user)
			g.ready = slices.Insert(g.ready, at, user)
		}
	}
	return i
}

// onCycle follows the dependencies of i, while none is ready, until one repeats.
func (g *graph) onCycle(i int) int {
	for seen := map[int]bool{}; !seen[i]; {
		seen[i] = true
		i = g.uses[i][slices.IndexFunc(g.uses[i], func(used int) bool { return !g.done[used] })]
	}
	return i
}

func byPath(a, b Dockerfile) int { return cmp.Compare(a.Path, b.Path) }
