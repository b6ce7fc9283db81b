package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/expr"
	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/tree/decode"
)

// Workflows reads the workflows of one repository.
type Workflows struct {
	Org, Repo string // may be empty

	// Packages asks which package registries a workflow publishes to.
	Packages bool

	// Read returns another file of the repository, or nil: a workflow or an
	// action that a workflow calls.
	Read func(name string) []byte
}

// Workflow is what one workflow does.
type Workflow struct {
	Claims    []Claim
	Publishes []Registry // the package at the repository's root
}

type workflowReader struct {
	Workflows
	Workflow
	github *decode.Node
	called map[string]*decode.Node // nil for a file that says nothing
	budget int
}

// Parse reads one workflow, with the local workflows and actions that it calls.
func (w Workflows) Parse(name string, data []byte) (Workflow, error) {
	r := &workflowReader{Workflows: w, called: map[string]*decode.Node{}, budget: maxWork}
	if !r.matters(data) {
		return Workflow{}, nil
	}
	doc, err := decode.YAML(data)
	if err != nil {
		return Workflow{}, err
	}
	r.github = expr.OpenMap(field("workspace", workspace), field("env", envFile), field("output", outputFile))
	if w.Org != "" && w.Repo != "" {
		repository := decode.Field{Key: "repository", Value: expr.OpenMap(field("name", w.Repo))}
		r.github.Fields = append(r.github.Fields, field("repository", w.Org+"/"+w.Repo), field("repository_owner", w.Org),
			decode.Field{Key: "event", Value: expr.OpenMap(repository)})
	}
	(&scope{workflowReader: r, path: name}).workflow(doc)
	if r.budget < 0 || len(r.Claims) > maxClaims {
		return Workflow{}, errTooMuch
	}
	return r.Workflow, nil
}

// The files through which a step sets variables and outputs for later ones.
const (
	envFile    = "/\x02env"
	outputFile = "/\x02output"
)

// matters reports whether a file may say anything of use. Most do not, and
// parsing YAML is most of the cost of a scan.
func (r *workflowReader) matters(data []byte) bool {
	text := decode.Text(data)
	for line := range strings.Lines(text) {
		_, uses, found := strings.Cut(line, "uses:")
		if uses = strings.TrimLeft(uses, ` "'`); found && strings.HasPrefix(uses, "./") {
			if _, doc := r.callee(uses[:strings.IndexAny(uses+"\n", " \"'\n,}")]); doc != nil {
				return true
			}
		}
	}
	for line := range strings.Lines(strings.ReplaceAll(strings.ToLower(text), "\\\n", " ")) {
		if line = strings.TrimLeft(line, " -"); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "name:") {
			continue
		}
		builds := containsAny(line, "docker", "podman", "buildah", "nerdctl", "container") && containsAny(line, "build", "push", "publish")
		if builds && !strings.Contains(line, "setup-buildx") || r.Packages && containsAny(line, "publish", " upload") {
			return true
		}
	}
	return false
}

// callee returns the local workflow or action that a "uses" names, if it matters.
func (r *workflowReader) callee(uses string) (name string, doc *decode.Node) {
	names := []string{path.Clean(uses)}
	switch ext := path.Ext(uses); {
	case !strings.HasPrefix(uses, "./") || r.Read == nil || len(r.called) > maxCombinations:
		return "", nil
	case ext == ".yml" || ext == ".yaml":
	case containsAny(strings.ToLower(uses), "docker", "image", "container", "build", "push", "publish", "release"):
		names = []string{path.Join(uses, "action.yml"), path.Join(uses, "action.yaml")}
	default:
		return "", nil // not worth a read
	}
	for _, name := range names {
		if _, seen := r.called[name]; !seen {
			r.called[name] = nil
			if data := r.Read(name); r.matters(data) {
				r.called[name], _ = decode.YAML(data) // a broken file says nothing
			}
		}
		if doc := r.called[name]; doc != nil {
			return name, doc
		}
	}
	return "", nil
}

// call returns the scope inside another file, which declares those inputs.
func (s *scope) call(name string, declared, given *decode.Node) *scope {
	inner := &scope{workflowReader: s.workflowReader, path: name, depth: s.depth + 1}
	inputs := expr.Map()
	for _, input := range declared.Map() {
		if preset := input.Value.Get("default"); preset != nil {
			inputs.Fields = append(inputs.Fields, decode.Field{Key: input.Key, Value: inner.value(preset)})
		}
	}
	inputs.Fields = append(inputs.Fields, s.value(given).Map()...)
	inner.inputs = inputs
	return inner
}

func (s *scope) spent() bool {
	return s.budget < 0 || s.depth > maxNesting || len(s.Claims) > maxClaims
}

func (s *scope) workflow(doc *decode.Node) {
	s = s.with(doc)
	for _, f := range doc.Get("jobs").Map() {
		if s.spent() || !s.runs(f.Value) {
			continue
		}
		matrix := s.value(f.Value.Get("strategy", "matrix"))
		for _, s.matrix = range combinations(matrix) {
			s.budget -= stepCost * len(matrix.Get("include").List())
			inner := s.with(f.Value)
			dir := cmp.Or(f.Value.Get("defaults", "run", "working-directory"), doc.Get("defaults", "run", "working-directory"))
			(&job{root: workspace, dir: inner.text(dir)}).run(inner, f.Value)
		}
		s.matrix = nil
	}
}

// job is one run of a job.
type job struct {
	session
	root string // where the repository is checked out
	dir  string // of a step that names none
}

func (j *job) run(s *scope, n *decode.Node) {
	if uses := n.Get("uses"); uses != nil {
		before := len(s.Claims)
		if name, doc := s.callee(uses.Text); doc != nil {
			s.call(name, doc.Get("on", "workflow_call", "inputs"), n.Get("with")).workflow(doc)
		}
		if len(s.Claims) == before {
			j.action(s, n)
		}
	}
	j.steps(s, n.Get("steps"))
	builds := j.settle()
	for i := range builds {
		builds[i].ships = builds[i].ships || builds[i].tool == RunStep && len(j.pushed) > 0
	}
	s.Claims = append(s.Claims, claims(builds, j.root)...)
}

func (j *job) steps(s *scope, steps *decode.Node) {
	for _, step := range steps.List() {
		if s.budget -= stepCost; s.spent() {
			return
		}
		if !s.runs(step) {
			continue
		}
		inner, outputs := s.with(step), expr.OpenMap()
		if step.Get("run") != nil {
			s.env = append(slices.Clip(s.env), j.script(inner, step, outputs)...)
		} else {
			j.uses(inner, step, outputs)
		}
		if id := step.Get("id").Scalar(); id != "" {
			s.steps = append(s.steps, decode.Field{Key: id, Value: expr.OpenMap(decode.Field{Key: "outputs", Value: outputs})})
		}
	}
}

// script follows a "run" step, and returns the variables that it sets for later ones.
func (j *job) script(s *scope, step, outputs *decode.Node) (env []decode.Field) {
	run := step.Get("run")
	if !containsAny(run.Text, "build", "push", "tag", "publish", "upload", "GITHUB_ENV", "GITHUB_OUTPUT") {
		return nil
	}
	first := run.Line
	if strings.Contains(run.Text, "\n") { // a block starts below its "|"
		first++
	}
	dir := shell.Resolve(workspace, cmp.Or(s.text(step.Get("working-directory")), j.dir))
	for _, c := range shell.Commands(expr.Text(s.value(run)), shell.Env{Dir: dir, Lookup: s.getenv}, &s.budget) {
		key, value, assigns := strings.Cut(strings.Join(c.Args[1:], " "), "=")
		switch assigns = assigns && c.Args[0] == "echo"; {
		case assigns && c.Output == envFile:
			env = append(env, field(key, value))
		case assigns && c.Output == outputFile:
			outputs.Fields = append(outputs.Fields, field(key, value))
		case c.Dir == j.root:
			s.publishes(commandRegistry(c.Args))
		}
		j.add(c, RunStep, s.path, first+c.Line)
	}
	return env
}

func (j *job) uses(s *scope, step, outputs *decode.Node) {
	uses, with := step.Get("uses").Scalar(), step.Get("with")
	switch actionName(step) {
	case "actions/checkout":
		if with.Get("repository") == nil {
			j.root = shell.Resolve(workspace, s.text(with.Get("path")))
		}
	case "docker/metadata-action", "crazy-max/ghaction-docker-meta":
		var images []string
		for _, image := range listItems(s.text(with.Get("images"))) {
			if image = strings.TrimPrefix(image, "name="); !strings.Contains(image, "=") {
				images = append(images, image)
			}
		}
		outputs.Fields = append(outputs.Fields, field("tags", strings.Join(images, ",")))
	default:
		before := len(j.builds)
		if name, doc := s.callee(uses); doc != nil {
			inner, dir := s.call(name, doc.Get("inputs"), with), j.dir
			inner.env, j.dir = s.env, "" // a job's default folder is not an action's
			j.steps(inner, doc.Get("runs", "steps"))
			j.dir = dir
		}
		if len(j.builds) == before {
			j.action(s, step)
		}
		s.publishes(actionRegistry(step))
	}
}

func actionName(n *decode.Node) string {
	name, _, _ := strings.Cut(strings.ToLower(n.Get("uses").Scalar()), "@")
	return strings.TrimPrefix(name, "https://github.com/") // Gitea and Forgejo take addresses
}

// action notes a step or job that hands a build to an action or a workflow.
func (j *job) action(s *scope, n *decode.Node) {
	name, with := actionName(n), n.Get("with")
	file := cmp.Or(with.Get("file"), with.Get("dockerfile"))
	b := build{tool: OtherAction, path: s.path, line: n.Line}
	switch {
	case strings.HasSuffix("/"+name, "/docker/build-push-action"):
		push := strings.ToLower(s.text(with.Get("push")))
		b.tool, b.ships = BuildPushAction, push != "" && push != "false"
	case strings.Contains(name, "docker") && containsAny(name, "build", "push", "publish") && cmp.Or(file, with.Get("context")) != nil:
		b.ships = !strings.EqualFold(s.text(with.Get("push")), "false")
	default:
		return
	}
	context, base := s.text(with.Get("context")), workspace
	if sub, fromGit := strings.CutPrefix(context, "{{defaultContext}}"); fromGit {
		context = shell.Resolve(j.root, strings.TrimLeft(sub, ":/"))
		base = context
	}
	b.context = shell.Resolve(workspace, context)
	b.dockerfile = shell.Resolve(base, cmp.Or(s.text(file), b.context+"/Dockerfile"))
	b.stage = s.text(with.Get("target"))
	for _, key := range [...]string{"tags", "images", "image"} {
		b.tags = append(b.tags, listItems(s.text(with.Get(key)))...)
	}
	for spec := range strings.Lines(s.text(with.Get("outputs"))) {
		b.output(spec)
	}
	b.noImage = b.noImage && !b.ships // there may be several outputs
	j.builds = append(j.builds, b)
}

// listItems splits an action's input at line ends and commas.
func listItems(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
