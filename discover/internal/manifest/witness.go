package manifest

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/treewise/treewise/discover/internal/version"
	"github.com/treewise/treewise/tree/decode"
)

// Witness is a version that a build uses. It can only contradict a source.
type Witness struct {
	Tool  string
	Line  int
	Value string      // for people; it holds nothing but a name and versions
	Set   version.Set // never nil
	Dir   string      // of a workflow's job: the folder that it works in
}

// imageTools maps the official images of runtimes to their tools.
var imageTools = map[string]string{"node": "node", "python": "python", "golang": "go", "ruby": "ruby", "rust": "rust"}

// HasImage reports whether [Image] knows an image of tool.
func HasImage(tool string) bool { return tool == "go" || imageTools[tool] == tool }

// Image returns the runtime of an official image such as "node:18-alpine", on
// any registry that mirrors them under "library/", if its tag names a version.
func Image(ref string) (w Witness, ok bool) {
	ref, _, _ = strings.Cut(ref, "@")
	owner, base := path.Split(ref)
	name, tag, _ := strings.Cut(base, ":")
	tool := imageTools[name]
	official := owner == "" || owner == "docker.io/" || strings.HasSuffix("/"+owner, "/library/")
	if tool == "" || !official || !version.Allowed(tag) {
		return Witness{}, false
	}
	release, _, _ := strings.Cut(tag, "-")
	spec, _ := version.Read(tool, release, version.Plain)
	if spec.Set == nil && tool == "node" {
		spec, _ = version.Read(tool, "lts/"+release, version.Plain)
	}
	return Witness{Tool: tool, Value: base, Set: spec.Set}, spec.Set != nil
}

// Dockerfile returns the runtimes that the stages are built on.
func Dockerfile(data []byte) (witnesses []Witness, _ error) {
	recipe, err := decode.Dockerfile(data)
	if err != nil {
		return nil, err
	}
	for _, stage := range recipe.Stages {
		if w, ok := Image(stage.Base); ok && stage.Parent < 0 {
			w.Line = stage.Line
			witnesses = append(witnesses, w)
		}
	}
	return witnesses, nil
}

// Workflow returns the literal versions that the jobs of a GitHub workflow set up,
// and that disputed is true for. Those of one job stand side by side, so they make
// one witness that allows them all.
func Workflow(data []byte, disputed func(tool string, set version.Set) bool) (witnesses []Witness, _ error) {
	if !mayBeDisputed(decode.Text(data), disputed) {
		return nil, nil
	}
	doc, err := decode.YAML(data)
	for _, job := range doc.Get("jobs").Map() {
		dir := path.Clean(cmp.Or(workingDirectory(job.Value), workingDirectory(doc)))
		for _, w := range setUp(job.Value) {
			if w.Dir = dir; w.Set != nil && disputed(w.Tool, w.Set) {
				witnesses = append(witnesses, w)
			}
		}
	}
	return witnesses, err
}

// inputValue matches what follows "NAME-version" in a key, with the value if that
// is plainly all on the line.
var inputValue = regexp.MustCompile(`^["' ]*:[ \t]*(?:"([^"\\\n]*)"|'([^'\n]*)'|(\$\{\{|\[|[\w.]+[ \t]*(?m:$|#)))?`)

// mayBeDisputed looks at the text for a version that is disputed, or that only the
// parser can read. Most workflows have none, and parsing them would cost more than
// all else in a scan.
func mayBeDisputed(text string, disputed func(tool string, set version.Set) bool) bool {
	for {
		before, after, found := strings.Cut(text, "-version")
		if !found {
			return false
		}
		text = after
		m := inputValue.FindStringSubmatch(after)
		if m == nil || m[3] == "[" {
			continue
		}
		tool, value := inputTool(before[strings.LastIndexAny(before, " \t\n{,\"'")+1:]), m[1]+m[2]+strings.TrimSuffix(m[3], "#")
		spec, _ := version.Read(tool, value, version.NPM)
		if value == "" {
			spec.Set = version.Set{} // it meets no other
		}
		if spec.Set != nil && disputed(tool, spec.Set) {
			return true
		}
	}
}

func workingDirectory(n *decode.Node) string {
	return n.Get("defaults", "run", "working-directory").Scalar()
}

// inputTool returns the tool that the input "NAME-version" sets up.
func inputTool(name string) string {
	if name == "otp" {
		return "erlang"
	}
	return name
}

// maxSideBySide is more versions of a tool than any job installs.
const maxSideBySide = 20

// setUp returns one witness for each tool that a job sets up. Its Set is nil if
// any of the versions is no literal.
func setUp(job *decode.Node) (witnesses []Witness) {
	index := map[string]int{}
	for _, step := range job.Get("steps").List() {
		if !strings.Contains(step.Get("uses").Scalar(), "setup") {
			continue
		}
		for _, input := range step.Get("with").Map() {
			key, isFile := strings.CutSuffix(input.Key, "-file")
			name, ok := strings.CutSuffix(key, "-version")
			if !ok {
				continue
			}
			tool := inputTool(name)
			if _, ok := index[tool]; !ok {
				index[tool] = len(witnesses)
				witnesses = append(witnesses, Witness{Tool: tool, Line: input.Line, Set: version.Set{}})
			}
			w := &witnesses[index[tool]]
			for text := range strings.SplitSeq(strings.TrimSpace(input.Value.Scalar()), "\n") {
				spec, _ := version.Read(tool, text, version.NPM)
				if isFile || w.Set == nil || spec.Set == nil || len(w.Set) >= maxSideBySide {
					w.Set = nil
					break
				}
				w.Set = slices.Concat(w.Set, spec.Set)
				w.Value = strings.TrimPrefix(w.Value+", "+strings.TrimSpace(text), ", ")
			}
		}
	}
	return witnesses
}
