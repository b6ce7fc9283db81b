package kube_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/detect/kube"
	"github.com/treewise/treewise/tree"
)

func object(apiVersion, kind, name, spec string) string {
	return fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"namespace": "ns", "name": %q}, "spec": %s}`, apiVersion, kind, name, spec)
}

func app(name, image string) string {
	return object("hanzo.ai/v1", "App", name, `{"image": `+image+`}`)
}

func list(items ...string) string {
	return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",\n") + "]}\n"
}

var deployment = object("apps/v1", "Deployment", "web", `{"template": {"spec": {
	"initContainers": [{"image": "init"}],
	"containers": [{"image": "r/web:1"}, {"image": "r/proxy"}, {"image": "r/web:2"}]}}}`)

func rows(index detect.ClusterIndex) string {
	var all []string
	for _, w := range index {
		all = append(all, fmt.Sprint(w.Cluster, " ", w.Namespace, " ", string(w.Kind), " ", w.Name, " ", w.ImageRepo))
	}
	return strings.Join(all, "; ")
}

func inUTF16(text string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

var parseCases = []struct{ name, in, want string }{
	{"no objects", list(), ""},
	{"a row for each image of a Deployment", list(deployment), "c ns Deployment web r/proxy; c ns Deployment web r/web"},
	{"an image as a string", list(app("a", `"r/a:1"`)), "c ns App a r/a"},
	{"an image in parts", list(app("a", `{"repository": "r/a", "tag": 1}`), app("b", `{"repo": "r/b"}`)), "c ns App a r/a; c ns App b r/b"},
	{"a tag and a digest", list(app("a", `"r/a:1@sha256:00"`)), "c ns App a r/a"},
	{"a port is no tag", list(app("a", `"r:5000/a"`)), "c ns App a r:5000/a"},
	{"no image", list(app("a", "null"), app("b", "{}"), app("c", "[1]"), object("hanzo.ai/v1", "App", "d", "null")), ""},
	{"the operator's Service, in any version", list(object("hanzo.ai/v1alpha1", "Service", "s", `{"image": "r/s"}`)), "c ns Service s r/s"},
	{"the same kinds of other groups", list(
		object("v1", "Service", "core", `{"image": "r/a"}`),
		object("serving.knative.dev/v1", "Service", "knative", `{"image": "r/a"}`),
		object("kappctrl.k14s.io/v1alpha1", "App", "kapp", `{"image": "r/a"}`),
		object("example.com/v1", "Deployment", "other", `{"template": 1}`),
	), ""},
	{"one object", app("a", `"r/a"`), "c ns App a r/a"},
	{"several outputs, sorted", list(app("b", `"r/b"`)) + list(app("a", `"r/a"`)), "c ns App a r/a; c ns App b r/b"},
	{"the API's own list", `{"apiVersion": "hanzo.ai/v1", "kind": "AppList", "items": [{"metadata": {"name": "a"}, "spec": {"image": "r/a"}}]}`, "c default App a r/a"},
	{"saved by PowerShell", inUTF16(strings.ReplaceAll(list(app("a", `"r/a"`)), "\n", "\r\n")), "c ns App a r/a"},
}

func TestParse(t *testing.T) {
	for _, tt := range parseCases {
		t.Run(tt.name, func(t *testing.T) {
			index, err := kube.Parse("c", []byte(tt.in), kube.Options{})
			if got := rows(index); err != nil || index == nil || got != tt.want {
				t.Errorf("Parse(%s) = %q, %v; want %q", tt.in, got, err, tt.want)
			}
		})
	}
}

func TestParseTakesAnotherOperator(t *testing.T) {
	in := list(app("theirs", `"r/a"`), object("example.com/v1", "App", "ours", `{"image": "r/b"}`))
	index, err := kube.Parse("c", []byte(in), kube.Options{Group: "example.com"})
	if got, want := rows(index), "c ns App ours r/b"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestParseRefusesWithoutQuoting(t *testing.T) {
	for _, tt := range []struct {
		name, in, want string
		line           int
	}{
		{"empty", " \n", "is empty", 0},
		{"cut short", list() + "\n" + `{"kind": "List", "items": ["fake-secret`, "cut short", 3},
		{"YAML", "kind: fake-secret", "not the output", 1},
		{"an index", `[{"cluster": "fake-secret"}]`, "not the output", 1},
		{"other JSON", `{"token": "fake-secret"}`, "not the output", 1},
		{"a failure", `{"kind": "Status", "message": "fake-secret"}`, "not the output", 1},
		{"one page", `{"kind": "AppList", "metadata": {"continue": "fake-secret"}, "items": []}`, "one page", 1},
		{"a bad spec", list(object("apps/v1", "Deployment", "a", `"fake-secret"`)), "malformed spec", 1},
		{"no name", list(app("", `"fake-secret"`)), "no name", 1},
	} {
		_, err := kube.Parse("c", []byte(tt.in), kube.Options{})
		pe, ok := errors.AsType[*tree.ParseError](err)
		if !ok || pe.Line != tt.line || !strings.Contains(pe.Message, tt.want) || strings.Contains(err.Error(), "fake-secret") {
			t.Errorf("%s: got %v, want a parse error at line %d that says %q and quotes nothing", tt.name, err, tt.line, tt.want)
		}
	}
}

// Users have stored files like these. Add to them, and never change one.
func TestStoredIndexesLoadWhole(t *testing.T) {
	for _, name := range []string{"index-v1.json", "index-hanzoai-detect.json"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		index, err := detect.ParseClusterIndex(data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		written, err := json.Marshal(index)
		var got, want []map[string]string
		if err := errors.Join(err, json.Unmarshal(written, &got), json.Unmarshal(data, &want)); err != nil {
			t.Fatal(err)
		}
		if len(got) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%s loads as %s", name, written)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, tt := range parseCases {
		f.Add(tt.in)
	}
	f.Fuzz(func(t *testing.T, in string) {
		index, err := kube.Parse("c", []byte(in), kube.Options{})
		if err != nil && !tree.IsBadFile(err) {
			t.Fatalf("%v is no parse error", err)
		}
		for _, w := range index {
			if w.Name == "" || w.ImageRepo == "" || strings.Contains(w.ImageRepo, "@") {
				t.Fatalf("row %+v", w)
			}
		}
	})
}
