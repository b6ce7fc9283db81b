package kube_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treewise/treewise/detect/kube"
)

// reply is what the fake kubectl does for one context and resource.
type reply struct {
	Out, Err string
	Fail     bool
	Hang     bool
}

const repliesVariable = "FAKE_KUBECTL_REPLIES"

// TestMain lets the test binary stand in for kubectl.
func TestMain(m *testing.M) {
	script, isKubectl := os.LookupEnv(repliesVariable)
	if !isKubectl {
		os.Exit(m.Run())
	}
	args := os.Args[1:]
	var replies map[string]reply
	if json.Unmarshal([]byte(script), &replies) != nil || len(args) != 9 ||
		!slices.Equal(args, []string{"--context", args[1], "get", args[3], "--all-namespaces", "-o", "json", "--kubeconfig", "config"}) {
		os.Exit(9)
	}
	r, ok := replies[args[1]+" "+args[3]]
	if !ok {
		r = reply{Err: `error: the server doesn't have a resource type "x"`, Fail: true}
	}
	if r.Hang {
		time.Sleep(time.Minute)
	}
	fmt.Print(r.Out)
	if fmt.Fprintln(os.Stderr, r.Err); r.Fail {
		os.Exit(1)
	}
}

func fakeKubectl(t *testing.T, replies map[string]reply) kube.Options {
	script, err := json.Marshal(replies)
	self, selfErr := os.Executable()
	if err := cmp.Or(err, selfErr); err != nil {
		t.Fatal(err)
	}
	t.Setenv(repliesVariable, string(script))
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	return kube.Options{Kubectl: self, Kubeconfig: "config"}
}

func TestIndexJoinsClustersThatMayLackTheCRDs(t *testing.T) {
	const brokenAddOn = "E0101 memcache.go:287] couldn't get resource list for metrics.k8s.io/v1beta1: unable to connect\n"
	opts := fakeKubectl(t, map[string]reply{
		"b deployments":       {Out: list(deployment), Err: brokenAddOn},
		"b services.hanzo.ai": {Err: brokenAddOn + `error: the server doesn't have a resource type "services"`, Fail: true},
		"a deployments":       {Out: list()},
		"a apps.hanzo.ai":     {Out: list(app("x", `"r/x"`))},
	})
	index, err := kube.Index(t.Context(), []string{"b", "a", "b"}, opts)
	want := "a ns App x r/x; b ns Deployment web r/proxy; b ns Deployment web r/web"
	if got := rows(index); err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestIndexIsWholeOrAnErrorWithNoCredential(t *testing.T) {
	const unknown = "\nerror: the server doesn't have a resource type \"apps\""
	for complaint, want := range map[string]string{
		"The connection to the server u:fake-secret@h was refused":                     "cannot be reached",
		"Unable to connect to the server: getting credentials: fake-secret":            "credential plugin failed",
		"Unable to connect to the server: x509: fake-secret":                           "not trusted",
		"error: You must be logged in to the server (fake-secret)" + unknown:           "credentials were refused",
		`Error from server (Forbidden): User "fake-secret" cannot list`:                "may not list",
		`error: context "b" does not exist`:                                            "no such context",
		`error: error loading config file "config": fake-secret`:                       "cannot be read",
		"couldn't get resource list for hanzo.ai/v1: fake-secret" + unknown:            "did not say which resources",
		`"Unhandled Error" err="couldn't get current server API group list"` + unknown: "did not say which resources",
		"fake-secret": "exit code 1",
	} {
		opts := fakeKubectl(t, map[string]reply{
			"a deployments":   {Out: list(deployment)},
			"b deployments":   {Out: list(deployment)},
			"b apps.hanzo.ai": {Out: list(), Err: complaint, Fail: true},
		})
		index, err := kube.Index(t.Context(), []string{"a", "b"}, opts)
		if text := fmt.Sprint(err); index != nil || !strings.Contains(text, want) || !strings.Contains(text, `"b"`) || strings.Contains(text, "fake-secret") {
			t.Errorf("after %q: got %v, %v; want no index, and an error that says %q", complaint, index, err, want)
		}
	}
}

func TestIndexRefuses(t *testing.T) {
	opts := fakeKubectl(t, map[string]reply{"silent deployments": {}})
	for want, contexts := range map[string][]string{
		"name each":                   nil,
		"name each kube context":      {""},
		"does not know this resource": {"without Deployments"},
		"is empty":                    {"silent"},
	} {
		if _, err := kube.Index(t.Context(), contexts, opts); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("Index(%q) = %v, want %q", contexts, err, want)
		}
	}
	opts.Kubectl = t.TempDir() + "/none"
	if _, err := kube.Index(t.Context(), []string{"a"}, opts); !strings.Contains(fmt.Sprint(err), "install kubectl") {
		t.Errorf("with no kubectl: %v", err)
	}
}

func TestIndexGivesUp(t *testing.T) {
	opts := fakeKubectl(t, map[string]reply{"a deployments": {Hang: true}})
	opts.Timeout = 50 * time.Millisecond
	if _, err := kube.Index(t.Context(), []string{"a"}, opts); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want a deadline that passed", err)
	}
}
