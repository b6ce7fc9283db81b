package main

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"
)

const (
	token  = "fake-token"
	secret = "fake-secret"
	sha    = "1111111111111111111111111111111111111111"
)

var shop = map[string]string{
	"Dockerfile":          "FROM scratch\nCOPY go.mod .\n",
	"go.mod":              "module shop\n",
	"web/Dockerfile":      "FROM scratch\nCOPY dist/ /\n",
	"site/Dockerfile":     "FROM ghcr.io/acme/shop-web\n",
	"100% #1?/Dockerfile": "FROM scratch\n",
	"compose.yaml":        "services:\n  web: {build: web, image: acme/web}\n  site: {build: site, image: acme/site}\n",
}

// fakeForge serves acme/shop at one commit, as Gitea does.
func fakeForge(files map[string]string) http.HandlerFunc {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return func(w http.ResponseWriter, r *http.Request) {
		endpoint, name, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/api/v1/repos/acme/shop/"), "/")
		entries, notFolder := fs.ReadDir(fsys, cmp.Or(name, "."))
		text, isFile := files[name]
		switch atCommit := r.URL.Query().Get("ref") == sha; {
		case r.Header.Get("Authorization") != "token "+token:
			w.WriteHeader(http.StatusUnauthorized)
		case atCommit && endpoint == "raw" && isFile:
			fmt.Fprint(w, text)
		case atCommit && endpoint == "contents" && notFolder == nil:
			var items []map[string]string
			for _, e := range entries {
				items = append(items, map[string]string{"name": e.Name(), "type": map[bool]string{true: "dir", false: "file"}[e.IsDir()]})
			}
			_ = json.NewEncoder(w).Encode(items) // the scheduler may have given up
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}
}

// delivery is one webhook. A zero field is that of a good push to main.
type delivery struct {
	event, ref, after, secret, token string
	timeout                          time.Duration
}

// send returns the scheduler's status, and what it printed to stdout and stderr.
func (d delivery) send(t *testing.T, forge http.HandlerFunc) (status int, queued, complaints string) {
	t.Helper()
	server := httptest.NewServer(forge)
	defer server.Close()
	s, err := newScheduler(server.URL, cmp.Or(d.token, token), secret, cmp.Or(d.timeout, time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	s.queue.SetOutput(&stdout)
	s.errors.SetOutput(&stderr)

	body := fmt.Sprintf(`{"ref": %q, "after": %q, "head_commit": {"id": %q}, "repository": {"name": "shop", "owner": {"login": "acme"}}}`,
		cmp.Or(d.ref, "refs/heads/main"), cmp.Or(d.after, sha), sha)
	mac := hmac.New(sha256.New, []byte(cmp.Or(d.secret, secret)))
	mac.Write([]byte(body))
	req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	req.Header.Set("X-Gitea-Event", cmp.Or(d.event, "push"))
	req.Header.Set("X-Gitea-Signature", hex.EncodeToString(mac.Sum(nil)))
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, req)
	return reply.Code, stdout.String(), stderr.String()
}

func summary(t *testing.T, line string) string {
	t.Helper()
	var p plan
	if err := json.Unmarshal([]byte(line), &p); err != nil {
		t.Fatalf("%v in %q", err, line)
	}
	var parts []string
	for _, j := range p.Queue {
		parts = append(parts, j.Image+":"+j.Tag)
	}
	for _, h := range p.Held {
		parts = append(parts, h.Image+" "+h.Because)
	}
	return strings.Join(parts, "; ")
}

func TestPlans(t *testing.T) {
	withConfig := func(text string) map[string]string {
		return map[string]string{"Dockerfile": "FROM scratch\n", "hanzo.yml": text}
	}
	release := withConfig(`images: [{name: a, repo: ghcr.io/acme/a, tag-pattern: "{{git.tag}}"}]`)
	for _, tt := range []struct {
		name, ref string
		files     map[string]string
		want      string
	}{
		{"needs hold a build and those on it", "", shop,
			"ghcr.io/acme/shop:" + sha + "-amd64-shop; ghcr.io/acme/shop-web needs dist; ghcr.io/acme/shop-site depends on shop-web"},
		{"nothing to build is a plan too", "", map[string]string{"README.md": ""}, ""},
		{"a file without images builds nothing", "", withConfig("test: make\n"), ""},
		{"a tag's build waits for a tag", "", release, "ghcr.io/acme/a is built for git tags only"},
		{"a tag", "refs/tags/v1", release, "ghcr.io/acme/a:v1"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			status, queued, complaints := delivery{ref: tt.ref}.send(t, fakeForge(tt.files))
			if got := summary(t, queued); status != http.StatusOK || got != tt.want {
				t.Errorf("got %d %q %s\nwant 200 %q", status, got, complaints, tt.want)
			}
		})
	}
}

func TestAnnotatedTagStandsForItsCommit(t *testing.T) {
	tag := delivery{ref: "refs/tags/v1", after: strings.Repeat("2", 40)}
	if _, queued, complaints := tag.send(t, fakeForge(shop)); !strings.Contains(queued, `"tag":"`+sha) {
		t.Errorf("got %s%s\nwant builds of %s", queued, complaints, sha)
	}
}

func TestDeliveriesThatQueueNothing(t *testing.T) {
	unasked := func(http.ResponseWriter, *http.Request) { t.Error("the forge was asked") }
	for _, tt := range []struct {
		name   string
		d      delivery
		forge  http.HandlerFunc
		status int
		says   string
	}{
		{"a wrong signature", delivery{secret: "fake-other"}, unasked, http.StatusUnauthorized, "signature"},
		{"another event", delivery{event: "issues"}, unasked, http.StatusNoContent, ""},
		{"a deleted branch", delivery{after: strings.Repeat("0", 40)}, unasked, http.StatusNoContent, ""},
		{"a bad token", delivery{token: "fake-expired"}, fakeForge(shop), http.StatusBadGateway, "401 Unauthorized"},
		{"an unknown commit", delivery{after: strings.Repeat("2", 40)}, fakeForge(shop), http.StatusBadGateway, "404 Not Found"},
		{"a wrong hanzo.yml", delivery{}, fakeForge(map[string]string{"hanzo.yml": "images: []"}), http.StatusUnprocessableEntity, "hanzo.yml"},
	} {
		status, queued, complaints := tt.d.send(t, tt.forge)
		if status != tt.status || queued != "" || !strings.Contains(complaints, tt.says) || strings.Contains(complaints, "fake-") {
			t.Errorf("%s: got %d, queued %q, complaint %q; want %d and %q", tt.name, status, queued, complaints, tt.status, tt.says)
		}
	}
}

func TestNoFailureShortensTheList(t *testing.T) {
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	faults := map[string]http.HandlerFunc{
		"500":       answer(http.StatusInternalServerError),
		"429":       answer(http.StatusTooManyRequests),
		"404":       answer(http.StatusNotFound),
		"a timeout": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/api/v1/repos/acme/shop/raw/go.mod?ref="+sha, http.StatusSeeOther)
		},
		"a body cut short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "[")
		},
	}
	good, paths := fakeForge(shop), make(chan string, 100)
	_, want, _ := delivery{}.send(t, func(w http.ResponseWriter, r *http.Request) {
		paths <- r.URL.Path
		good(w, r)
	})
	if close(paths); want == "" {
		t.Fatal("no plan without a fault")
	}
	for path := range paths {
		for name, fault := range faults {
			t.Run(name+" at "+path, func(t *testing.T) {
				t.Parallel()
				var d delivery
				if name == "a timeout" {
					d.timeout = 100 * time.Millisecond
				}
				var hit atomic.Bool
				status, queued, _ := d.send(t, func(w http.ResponseWriter, r *http.Request) {
					if r.URL.Path != path {
						good(w, r)
						return
					}
					hit.Store(true)
					fault(w, r)
				})
				if refused := status == http.StatusBadGateway && queued == ""; !refused && (queued != want || !hit.Load()) {
					t.Errorf("got %d %s\nwant 502, or %s", status, queued, want)
				}
			})
		}
	}
}

func TestSettingsAreRequired(t *testing.T) {
	for _, s := range [][3]string{{"", token, secret}, {"http://127.0.0.1", "", secret}, {"http://127.0.0.1", token, ""}} {
		if _, err := newScheduler(s[0], s[1], s[2], time.Second); err == nil {
			t.Errorf("newScheduler(%q) succeeded", s)
		}
	}
}
