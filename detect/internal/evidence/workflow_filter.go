package evidence

import (
	"strings"

	"github.com/treewise/treewise/tree/decode"
)

// parse returns the jobs of a workflow that may say anything of use, or nil if none
// does. Most do not, and parsing YAML is most of the cost of a scan. In a file that
// is called, a push may be that of its caller's build.
func (r *workflowReader) parse(data []byte, called bool) (*decode.Node, error) {
	text := decode.Text(data)
	head, jobs := splitJobs(text)
	var kept strings.Builder
	kept.WriteString(head)
	found := r.matters(head, called)
	for _, job := range jobs {
		if r.matters(job, called) {
			kept.WriteString(job)
			found = true
		} else {
			kept.WriteString(strings.Repeat("\n", strings.Count(job, "\n")))
		}
	}
	if !found {
		return nil, nil
	}
	if doc, err := decode.YAML([]byte(kept.String())); err == nil || kept.Len() == len(text) {
		return doc, err
	}
	return decode.YAML(data) // a job that was left out may hold an anchor
}

// splitJobs splits a workflow into its jobs and what stands before them.
// It finds none unless "jobs" is the last key, and in block style.
func splitJobs(text string) (head string, jobs []string) {
	_, body, _ := strings.Cut(text, "\njobs:\n")
	start, end, indent := 0, 0, 0
	for line := range strings.Lines(body) {
		content := strings.TrimLeft(line, " ")
		if depth := len(line) - len(content); content != "" && content[0] != '\n' && content[0] != '#' {
			switch {
			case depth == 0 || depth < indent || strings.Contains(content, ": *") || strings.HasPrefix(content, "- *"):
				return text, nil // an alias may bring in any step
			case indent == 0:
				indent = depth
			case depth == indent:
				jobs, start = append(jobs, body[start:end]), end
			}
		}
		end += len(line)
	}
	return text[:len(text)-len(body)], append(jobs, body[start:])
}

// matters reports whether text may build an image, or publish a package.
func (r *workflowReader) matters(text string, pushes bool) bool {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if line = strings.TrimLeft(line, " -"); strings.HasPrefix(line, "#") {
			continue
		}
		if strings.Contains(line, "uses") && r.usesMatter(line) || r.Packages && mayPublish(line) {
			return true
		}
		if strings.Contains(line, " bu") || pushes && strings.Contains(line, " push") {
			if line = strings.ToLower(line); mayRunEngine(line, " build") || mayRunEngine(line, " bud") || pushes && mayRunEngine(line, " push") {
				return true
			}
		}
	}
	return false
}

func (r *workflowReader) usesMatter(line string) bool {
	for _, rest := range strings.Split(line, "uses")[1:] {
		uses := strings.TrimLeft(rest, `:"' `)
		uses = uses[:strings.IndexAny(uses+"\n", " \"'\n,}")]
		if _, doc := r.callee(uses); doc != nil {
			return true
		}
		if name := strings.ToLower(uses); isBuildAction(name) && !strings.Contains(name, "setup-buildx") || strings.Contains(name, "docker/bake-action") {
			return true
		}
	}
	return false
}

// mayRunEngine reports whether a line in lower case names an engine, and later the verb.
func mayRunEngine(line, verb string) bool {
	i := strings.LastIndex(line, verb)
	return i >= 0 && containsAny(line[:i], "docker", "podman", "buildah", "nerdctl", "container")
}

func mayPublish(line string) bool {
	return containsAny(line, " publish", "-publish", "publish-", " upload", "changesets/action")
}
