package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/imageref"
	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/detect/internal/unknown"
)

// session is what a series of docker commands does: one job, or one Makefile.
type session struct {
	builds  []build
	aliases map[string][]string // the further names that "docker tag" gives an image
	pushed  map[string]bool
}

// add notes a command, if it is one of docker's.
func (s *session) add(c shell.Command, tool Tool, file string, line int) {
	verb, args := dockerVerb(c.Args)
	bare := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if s.pushed == nil {
		s.aliases, s.pushed = map[string][]string{}, map[string]bool{}
	}
	switch {
	case verb == "build" || verb == "bud":
		if b, ok := parseBuild(c.Dir, args); ok && len(s.builds) <= maxClaims {
			b.tool, b.path, b.line = tool, file, line
			s.builds = append(s.builds, b)
		}
	case verb == "tag" && len(bare) == 2:
		from := withTag(bare[0])
		s.aliases[from] = append(s.aliases[from], bare[1])
	case verb == "push":
		for _, ref := range bare {
			if !slices.Contains(args, "--all-tags") && !slices.Contains(args, "-a") {
				ref = withTag(ref)
			}
			s.pushed[ref] = true
		}
	}
}

// settle returns the builds, and marks those whose image is given to "docker push".
func (s *session) settle() []build {
	for i := range s.builds {
		b := &s.builds[i]
		for _, tag := range b.tags {
			aliases := s.aliases[withTag(tag)]
			b.tags = append(b.tags, aliases[:min(len(aliases), max(maxCombinations-len(b.tags), 0))]...)
		}
		b.ships = b.ships || slices.ContainsFunc(b.tags, func(tag string) bool { return s.pushed[withTag(tag)] || s.pushed[imageref.Bare(tag)] })
	}
	return s.builds
}

func withTag(ref string) string {
	if imageref.Bare(ref) == ref {
		return ref + ":latest"
	}
	return ref
}

// dockerVerb returns what a command asks docker, or one of its likes, to do.
func dockerVerb(args []string) (verb string, rest []string) {
	if !isEngine(args[0]) {
		return "", nil
	}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--builder" || arg == "--config" || arg == "--context" || arg == "--host" || arg == "-H":
			i++
		case arg == "buildx" || arg == "image" || arg == "builder" || strings.HasPrefix(arg, "-"):
		default:
			return arg, args[i+1:]
		}
	}
	return "", nil
}

func isEngine(program string) bool {
	if unknown.In(program) { // such as $(shell which docker) or $CONTAINER_TOOL
		program = strings.ToLower(program)
		return containsAny(program, "docker", "podman", "container") && !strings.Contains(program, "compose")
	}
	return slices.Contains([]string{"docker", "podman", "buildah", "nerdctl"}, path.Base(program))
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// switches are the flags of "docker build" and "podman build" that take no value.
var switches = []string{
	"--all-platforms", "--check", "--compress", "--debug", "--disable-compression", "--disable-content-trust",
	"--force-rm", "--http-proxy", "--identity-label", "--layers", "--load", "--no-cache", "--no-hosts", "--omit-history",
	"--pull", "--pull-always", "--pull-never", "--push", "--quiet", "--rm", "--skip-unused-stages", "--squash",
	"--squash-all", "--stdin", "--tls-verify", "-D", "-q",
}

// parseBuild reads the arguments of "docker build", run in dir.
func parseBuild(dir string, args []string) (b build, ok bool) {
	var (
		file string
		bare []string
	)
	for i := 0; i < len(args); i++ {
		flag, value, hasValue := strings.Cut(args[i], "=")
		switch {
		case args[i] == "", unknown.Starts(args[i]) && !strings.Contains(args[i], "/"): // most likely more flags
			continue
		case len(flag) < 2 || flag[0] != '-':
			bare = append(bare, args[i])
			continue
		case flag[1] != '-' && len(flag) > 2: // -tname
			flag, value = flag[:2], args[i][2:]
		case !hasValue && !slices.Contains(switches, flag) && i+1 < len(args):
			i++
			value = args[i]
		}
		switch flag {
		case "-f", "--file":
			file = value
		case "-t", "--tag", "--manifest":
			b.tags = append(b.tags, value)
		case "--target":
			b.stage = value
		case "--push":
			b.ships = value != "false"
		case "-o", "--output":
			b.output(value)
		}
	}
	if len(bare) != 1 || bare[0] == "-" || file == "-" {
		return b, false
	}
	b.context = shell.Resolve(dir, bare[0])
	b.dockerfile = shell.Resolve(dir, cmp.Or(file, bare[0]+"/Dockerfile"))
	return b, true
}
