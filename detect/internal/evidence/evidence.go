// Package evidence reads what a repository's own tools say about its images: which
// Dockerfile is built in which context, and whether the image is pushed.
//
// It fills in what a file itself states, runs nothing and reads no environment.
// A build that rests on a value that cannot be worked out is passed over.
package evidence

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/imageref"
	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree"
)

// Repo is the repository whose files are read. Each of its methods reads one kind of
// file, given its path and content. An error is a [tree.ParseError], and the findings
// that come with one are those of the sound parts.
type Repo struct {
	Org, Name string // may be empty

	// Packages asks which package registries a workflow publishes to.
	Packages bool

	// Read returns a file that another one names, or nil if there is none.
	Read func(name string) []byte
}

// Findings is what files say.
type Findings struct {
	Claims    []Claim
	Publishes []Registry // the package at the repository's root
	BakeFiles []string   // that a workflow hands to bake
}

// Add adds more to f.
func (f *Findings) Add(more Findings) {
	f.Claims, f.Publishes = append(f.Claims, more.Claims...), append(f.Publishes, more.Publishes...)
	f.BakeFiles = append(f.BakeFiles, more.BakeFiles...)
}

// Tool is a kind of evidence. In a conflict the lower one wins.
type Tool int

// The tools.
const (
	BuildPushAction Tool = iota
	OtherAction
	RunStep
	Bake
	Skaffold
	Make
	Compose
	PackageScript
	GoReleaser
)

// InWorkflow reports whether the evidence is part of a workflow.
func (t Tool) InWorkflow() bool { return t <= RunStep }

// String returns the subject of a sentence, such as "a bake target".
func (t Tool) String() string {
	return [...]string{
		"a workflow", "a workflow", "a workflow", "a bake target", "Skaffold", "the Makefile", "a Compose service",
		"a script of package.json", "GoReleaser",
	}[t]
}

// Claim says that a tool builds a Dockerfile. Its paths are clean and from the
// root, but nothing shows yet that they exist.
type Claim struct {
	Tool Tool
	Path string // of the file that says so
	Line int

	Dockerfile, Context string
	Stage               string // that it builds; empty for the last
	Ships               bool
	Images              []string // those that are known, with no tag
}

// The limits of one file. A matrix or a variable could multiply it without end.
const (
	maxWork         = 16 << 20 // bytes that it expands to
	maxCombinations = 256      // of one matrix, which is GitHub's own limit
	maxClaims       = 10_000
	stepCost        = 64 // what any one step of the work counts for, in bytes
)

var errTooMuch = &tree.ParseError{Message: "it expands to more than 16 MiB or 10000 builds", Err: tree.ErrTooLarge}

// workspace is the absolute path that stands for the repository's checkout.
const workspace = "/\x02workspace"

// build is a claim whose values stand as a tool would see them.
type build struct {
	tool                Tool
	path                string
	line                int
	dockerfile, context string // absolute
	stage               string
	tags                []string
	ships               bool
	loads               bool // its output goes to the local daemon
	noImage             bool // its output is files
}

// inContext returns a build whose Dockerfile is named from its context.
func inContext(tool Tool, path string, line int, context, dockerfile string) build {
	context = shell.Resolve(workspace, context)
	return build{tool: tool, path: path, line: line, context: context, dockerfile: shell.Resolve(context, cmp.Or(dockerfile, "Dockerfile"))}
}

// claims returns the builds that lie in the repository, which is checked out at root.
func claims(builds []build, root string) []Claim {
	var all []Claim
	for _, b := range builds {
		c := Claim{Tool: b.tool, Path: b.path, Line: b.line, Ships: b.ships && !b.noImage}
		c.Dockerfile, c.Context = fromRoot(root, b.dockerfile), fromRoot(root, b.context)
		if c.Dockerfile == "" || c.Context == "" {
			continue
		}
		if !unknown.In(b.stage) {
			c.Stage = strings.ToLower(b.stage)
		}
		for _, tag := range b.tags {
			if image := strings.ToLower(imageref.Bare(tag)); image != "" && !unknown.In(image) {
				c.Images = append(c.Images, image)
			}
		}
		slices.Sort(c.Images)
		c.Images = slices.Compact(c.Images)
		all = append(all, c)
	}
	return all
}

// fromRoot returns an absolute path as one from root, or "" if it lies elsewhere.
func fromRoot(root, name string) string {
	if name == root && !unknown.In(name) {
		return "."
	}
	if rest, ok := strings.CutPrefix(name, root+"/"); ok {
		return rest
	}
	return ""
}

// output applies one exporter, written as for "docker build --output".
func (b *build) output(spec string) {
	kind := ""
	for field := range strings.SplitSeq(strings.ReplaceAll(spec, `"`, ""), ",") {
		switch key, value, isPair := strings.Cut(strings.TrimSpace(field), "="); {
		case key == "type":
			kind = value
		case key == "name":
			b.tags = append(b.tags, value)
		case key == "push":
			b.ships = b.ships || value == "true" || unknown.In(value)
		case !isPair && kind == "" && key != "" && !unknown.Starts(key) && !strings.Contains(spec, "="):
			kind = "local"
		}
	}
	b.ships, b.loads = b.ships || kind == "registry", kind == "docker"
	b.noImage = b.noImage || kind == "local" || kind == "tar" || kind == "cacheonly"
}

// lacks reports whether a file surely does not hold word, which saves parsing it.
func lacks(data []byte, word string) bool {
	return !bytes.Contains(data, []byte(word)) && bytes.IndexByte(data, 0) < 0 // UTF-16 hides it
}
