package detect

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/treewise/treewise/detect/internal/imageref"
)

type bakeFile struct {
	Variable map[string]bakeVariable `json:"variable"`
	Group    map[string]bakeGroup    `json:"group"`
	Target   map[string]bakeTarget   `json:"target"`
}

type bakeVariable struct {
	Default string `json:"default"`
}

type bakeGroup struct {
	Targets []string `json:"targets"`
}

type bakeTarget struct {
	Context    string            `json:"context"`
	Dockerfile string            `json:"dockerfile"`
	Tags       []string          `json:"tags"`
	Platforms  []string          `json:"platforms"`
	Args       map[string]string `json:"args,omitempty"`
	Contexts   map[string]string `json:"contexts,omitempty"`
	Output     []string          `json:"output,omitempty"`
}

// Bake returns the builds as a docker-bake.json, for "docker buildx bake" at the
// repository's root. Its variables GIT_SHA and GIT_TAG fill the tags. A build that
// depends on another gets that one's target in the place of its image.
func (r *Result) Bake() ([]byte, error) {
	file := bakeFile{
		Variable: map[string]bakeVariable{"GIT_SHA": {"local"}, "GIT_TAG": {"local"}},
		Target:   map[string]bakeTarget{},
	}
	builds := r.Config.Builds
	labels, targetOf := bakeLabels(builds), map[string]int{}
	for i, b := range builds {
		tag := strings.NewReplacer(tokenSHA, "${GIT_SHA}", tokenTag, "${GIT_TAG}").Replace(bakeText(b.Image + ":" + b.TagPattern))
		t := bakeTarget{
			Context: bakePath(b.Context), Dockerfile: bakePath(relative(b.Context, b.Dockerfile)),
			Tags: []string{tag}, Platforms: b.platforms(), Args: map[string]string{}, Contexts: map[string]string{},
		}
		for name, value := range b.BuildArgs {
			t.Args[name] = bakeText(value)
		}
		for _, name := range b.BuildSecrets {
			file.Variable[name], t.Args[name] = bakeVariable{}, "${"+name+"}"
		}
		if !b.Push {
			t.Output = []string{"type=cacheonly"}
		}
		// Only earlier targets are used, since bake refuses a cycle.
		dockerfile, _ := r.Dockerfile(b.Dockerfile)
		for _, used := range dockerfile.Images {
			if j, ok := targetOf[imageref.Bare(used.Ref)]; ok && slices.Contains(b.DependsOn, builds[j].Name) && !strings.Contains(used.Ref, "${") {
				t.Contexts[strings.TrimSuffix(used.Ref, ":latest")] = "target:" + labels[j]
			}
		}
		file.Target[labels[i]], targetOf[b.Image] = t, i
	}
	file.Group = map[string]bakeGroup{"default": {labels}}
	return marshal(file, "  ")
}

// bakeLabels returns a valid and distinct target name for each build.
func bakeLabels(builds []Build) []string {
	labels, taken := []string{}, map[string]bool{"default": true}
	for _, b := range builds {
		stem := cmp.Or(strings.ReplaceAll(imageref.Component(b.label()), ".", "-"), "image")
		label := stem
		for n := 2; taken[label]; n++ {
			label = fmt.Sprintf("%s-%d", stem, n)
		}
		labels, taken[label] = append(labels, label), true
	}
	return labels
}

// bakeText keeps bake from reading text as a template.
func bakeText(text string) string { return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(text) }

// bakePath keeps bake from reading a path as an address, or as standard input.
func bakePath(name string) string {
	if name == "-" || strings.ContainsAny(name, ":@") || strings.HasPrefix(name, "github.com/") {
		name = "./" + name
	}
	return bakeText(name)
}

// relative returns the way from the folder dir to name.
func relative(dir, name string) string {
	up := ""
	for ; dir != "." && dir != "/"; dir, up = path.Dir(dir), up+"../" {
		if rest, ok := strings.CutPrefix(name, dir+"/"); ok {
			return up + rest
		}
	}
	return up + name
}

type matrixEntry struct {
	Name       string   `json:"name"`
	Dockerfile string   `json:"dockerfile"`
	Context    string   `json:"context"`
	Image      string   `json:"image"`
	TagPattern string   `json:"tagPattern"`
	Platforms  string   `json:"platforms"`
	Push       bool     `json:"push"`
	BuildArgs  string   `json:"buildArgs"`
	DependsOn  []string `json:"dependsOn"`
	Needs      []string `json:"needs"`
}

// GitHubMatrix returns the builds as one line of JSON, for a workflow's
// strategy.matrix. Each entry's platforms and buildArgs have the form that
// docker/build-push-action takes.
func (r *Result) GitHubMatrix() ([]byte, error) {
	entries := []matrixEntry{}
	for _, b := range r.Config.Builds {
		var args []string
		for _, name := range slices.Sorted(maps.Keys(b.BuildArgs)) {
			args = append(args, name+"="+b.BuildArgs[name])
		}
		entries = append(entries, matrixEntry{
			b.label(), b.Dockerfile, b.Context, b.Image, b.TagPattern, strings.Join(b.platforms(), ","), b.Push,
			strings.Join(args, "\n"), cloneList(b.DependsOn), cloneList(b.Needs),
		})
	}
	return marshal(map[string][]matrixEntry{"include": entries}, "")
}

// marshal returns JSON in which no character can act on a terminal.
func marshal[T any](document T, indent string) ([]byte, error) {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetIndent("", indent)
	if err := enc.Encode(document); err != nil {
		return nil, err
	}
	var out []byte
	for _, r := range text.String() {
		if r == '\n' || unicode.IsPrint(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out, nil
}
