package real

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/treewise/treewise/tree/treetest"
)

// gateway stands before Gitea as a load balancer does, and spoils the requests
// for one path. Gitea itself has no switch that makes it fail.
type gateway struct {
	url string

	mu    sync.Mutex
	paths []string // that were asked for
}

// startGateway passes on every request but those for path, which go to fault.
func startGateway(t *testing.T, f *forge, path string, fault http.HandlerFunc) *gateway {
	target, err := url.Parse(f.url)
	check(t, err)
	g, proxy := &gateway{}, httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mu.Lock()
		g.paths = append(g.paths, r.URL.Path)
		g.mu.Unlock()
		if r.URL.Path == path {
			fault(w, r)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	g.url = server.URL
	return g
}

func (g *gateway) asked() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.paths)
}

// webhook is a delivery as Gitea made and signed it.
type webhook struct {
	header http.Header
	body   []byte
}

// catchWebhook pushes the files to a new repository, and returns the delivery.
func catchWebhook(t *testing.T, f *forge, name string, files treetest.Files) webhook {
	caught := make(chan webhook, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil && len(caught) == 0 {
			caught <- webhook{r.Header, body}
		}
	}))
	defer server.Close()
	f.push(t, name, server.URL, webhookSecret, files)
	f.await(t, "a webhook", func() bool { return len(caught) > 0 })
	return <-caught
}

func (h webhook) deliver(t *testing.T, address string) (status int, reply string) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, bytes.NewReader(h.body))
	check(t, err)
	req.Header = h.header.Clone()
	resp, err := http.DefaultClient.Do(req)
	check(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	check(t, err)
	return resp.StatusCode, string(body)
}

// testFaults delivers one push again and again, each time with another of the
// scheduler's requests spoiled.
func testFaults(t *testing.T, f *forge, scheduler string) {
	hook := catchWebhook(t, f, "faults", treetest.Files{
		"Dockerfile":     "FROM scratch\n",
		"web/Dockerfile": "FROM scratch\n",
		"compose.yaml":   "services: {web: {build: web, image: acme/web}}\n",
	})
	sound := startGateway(t, f, "", nil)
	_, address := startScheduler(t, scheduler, sound.url, f.token, patience)
	if status, plan := hook.deliver(t, address); status != http.StatusOK || len(fromJSON[struct{ Queue []struct{} }](t, plan).Queue) != 2 {
		t.Fatalf("with no fault: %d %s\nwant two builds", status, plan)
	}
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	for _, tt := range []struct {
		want    string
		timeout time.Duration
		fault   http.HandlerFunc
	}{
		{"500 Internal Server Error", patience, answer(http.StatusInternalServerError)},
		{"429 Too Many Requests", patience, answer(http.StatusTooManyRequests)},
		{"Timeout", 2 * time.Second, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	} {
		for _, path := range sound.asked() {
			t.Run(tt.want+" at "+path, func(t *testing.T) {
				s, address := startScheduler(t, scheduler, startGateway(t, f, path, tt.fault).url, f.token, tt.timeout)
				status, reply := hook.deliver(t, address)
				if s.stop(); status != http.StatusBadGateway || !strings.Contains(reply, tt.want) || s.stdout.String() != "" {
					t.Errorf("got %d %s\nand the plan %q; want 502, the cause, and no plan", status, reply, s.stdout.String())
				}
			})
		}
	}
}
