package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/expr"
	"github.com/treewise/treewise/detect/internal/shell"
	"github.com/treewise/treewise/detect/internal/unknown"
	"github.com/treewise/treewise/tree/decode"
)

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
	case "docker/bake-action":
		for _, file := range listItems(s.text(with.Get("files"))) {
			name := fromRoot(j.root, shell.Resolve(workspace, strings.TrimPrefix(file, "cwd://")))
			if name != "" && with.Get("workdir") == nil && !slices.Contains(s.BakeFiles, name) {
				s.BakeFiles = append(s.BakeFiles, name)
			}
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

func isBuildAction(name string) bool {
	return strings.Contains(name, "docker") && containsAny(name, "build", "push", "publish")
}

// action notes a step or job that hands a build to an action or a workflow.
func (j *job) action(s *scope, n *decode.Node) {
	name, with := actionName(n), n.Get("with")
	file := cmp.Or(with.Get("file"), with.Get("dockerfile"))
	push := strings.ToLower(s.decider().text(with.Get("push")))
	b := build{tool: OtherAction, path: s.path, line: n.Line}
	switch {
	case strings.HasSuffix("/"+name, "/docker/build-push-action"):
		b.tool, b.ships = BuildPushAction, push == "true" || unknown.In(push)
	case isBuildAction(name) && cmp.Or(file, with.Get("context")) != nil:
		b.ships = push != "false"
	default:
		return
	}
	context, base := s.text(with.Get("context")), workspace
	if before, sub, _ := strings.Cut(context, "}}"); strings.ReplaceAll(before, " ", "") == "{{defaultContext" {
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
