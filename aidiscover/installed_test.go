//go:build unix

package aidiscover

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treewise/treewise/aidiscover/internal/probe"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

// outputs is what each program prints, for version 1.2.3 or one that starts so.
var outputs = []struct{ app, program, output string }{
	{"aider", "aider", "aider 1.2.3"},
	{"amazon_q", "q", "q 1.2.3"},
	{"amp", "amp", "1.2.3000000000-g1a2b3c (released 2026-01-01T00:00:00.000Z)"},
	{"antigravity", "antigravity", "1.2.3\n0a1b2c3d\narm64"},
	{"augment", "auggie", "1.2.3 (commit 0a1b2c3d)"},
	{"claude_code", "claude", "1.2.3 (Claude Code)"},
	{"codex", "codex", "WARNING: a hint\ncodex-cli 1.2.3"},
	{"copilot_cli", "copilot", "GitHub Copilot CLI 1.2.3.\nRun copilot update."},
	{"cursor", "cursor", "1.2.3\r\n0a1b2c3d\r\nx64"},
	{"gemini_cli", "gemini", "1.2.3"},
	{"gh_copilot", "gh", "gh dash\to/gh-dash\tv4.0.0\ngh copilot\tgithub/gh-copilot\tv1.2.3"},
	{"kiro", "kiro-cli", "kiro-cli 1.2.3"},
	{"opencode", "opencode", "1.2.3"},
	{"qwen_code", "qwen", "1.2.3-nightly.1"},
	{"vscode", "code", "1.2.3\n0a1b2c3d\nx64"},
	{"windsurf", "windsurf", "1.2.3\n0a1b2c3d\nx64"},
}

// sandbox is a machine made of a folder, whose PATH is its own "bin".
type sandbox struct {
	testing.TB
	root string
}

func newSandbox(tb testing.TB, files treetest.Files) sandbox {
	return sandbox{tb, onHost("linux", files).Write(tb)}
}

// install writes a shell script.
func (s sandbox) install(name, script string) {
	name = filepath.Join(s.root, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(name, []byte("#!/bin/sh\n"+script+"\n"), 0o777); err != nil {
		s.Fatal(err)
	}
}

// tool returns the path of a system's program, which a script's PATH lacks.
func (s sandbox) tool(name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		s.Fatal(err)
	}
	return path
}

func (s sandbox) host() *tree.Host {
	env := []string{"PATH=" + s.root + "/bin", "HOME=" + s.root + "/home/me"}
	return newHost(s, treetest.Disk(s, s.root), tree.HostOptions{Home: "/home/me", Env: env})
}

func (s sandbox) scan(opts Options) *Result {
	r, err := scanHost(s.Context(), s.host(), opts, time.Minute)
	if err != nil {
		s.Fatal(err)
	}
	return r
}

func TestEachProgramIsVerified(t *testing.T) {
	box := newSandbox(t, treetest.Files{
		"~/.codex/": "", "~/.cline/": "", "~/.vscode/extensions/extensions.json": `[{"identifier": {"id": "openai.chatgpt"}}]`, "usr/share/code/": "",
	})
	var want []string
	for _, o := range outputs {
		box.install("bin/"+o.program, `case "$*" in --version|"extension list") echo '`+o.output+`';; esac`)
		want = append(want, o.app+" /bin/"+o.program+" 1.2.3 true")
	}
	r := box.scan(Options{})
	check(t, "programs", describe(r, TypeCLITool, func(t Tool) string {
		m := t.Metadata
		return fmt.Sprintf("%s %s %.5s %s", t.App, strings.TrimPrefix(m[MetaBinaryPath], box.root), m[MetaBinaryVersion], m[MetaBinaryVerified])
	}), want...)
	check(t, "agents", describe(r, TypeCodingAgent, evidence),
		"cline config false", "codex binary,config,extension true", "vscode app_bundle,binary,config true")
	check(t, "versions", describe(r, TypeCodingAgent, func(t Tool) string { return t.Agent.Version }), "", "1.2.3", "1.2.3")
}

func TestOtherSpellingsOfAProgram(t *testing.T) {
	box := newSandbox(t, nil)
	box.install("bin/amazon-q", "echo 'q 1.2.3'")
	box.install("bin/copilot", "echo '0.0.339\nCommit: 0a1b2c3'")
	check(t, "programs", describe(box.scan(Options{}), TypeCLITool, func(t Tool) string { return t.Metadata[MetaBinaryVersion] }), "1.2.3", "0.0.339")
}

func TestUnrelatedProgramIsNoRow(t *testing.T) {
	box := newSandbox(t, nil)
	for program, output := range map[string]string{
		"q": "q version 3.1.6", "copilot": "copilot version: v1.34.0", "amp": "0.7.1", "code": "1.2.3", "claude": "claude 1.2.3",
		"goose": "goose version: v3.24.0", "gemini": "gemini browser 1.2.3", "gh": "gh copilot\tother/gh-copilot\tv1.0.0",
	} {
		box.install("bin/"+program, "echo '"+output+"'")
	}
	if r := box.scan(Options{}); len(r.Tools)+len(r.Warnings) > 0 {
		t.Errorf("got %s", toJSON(t, r))
	}
}

func TestSecondScanGivesTheSameRows(t *testing.T) {
	box := newSandbox(t, nil)
	mkdir := box.tool("mkdir") + " -p "
	box.install("bin/qwen", mkdir+`"$HOME/.qwen"; echo 1.2.3`)
	// These stand behind a version manager, which needs the real home.
	const shim = `test -d "$HOME/../me" || exit 1; `
	box.install("bin/codex", shim+mkdir+`"${CODEX_HOME:-$HOME/.codex}"; echo codex-cli 1.2.3`)
	box.install("bin/opencode", shim+mkdir+`"${XDG_CONFIG_HOME:-$HOME/.config}/opencode"; echo 1.2.3`)
	first := box.scan(Options{})
	check(t, "programs", describe(first, TypeCLITool, toolApp), "codex", "opencode", "qwen_code")
	check(t, "the second scan", []string{toJSON(t, box.scan(Options{}))}, toJSON(t, first))
}

func TestWhatIsNeverRun(t *testing.T) {
	box := newSandbox(t, nil)
	ran := filepath.Join(box.root, "ran")
	box.install("bin/claude", "echo > '"+ran+"'; echo '1.2.3 (Claude Code)'")

	box.scan(Options{NoExec: true})
	if _, err := ScanHost(t.Context(), box.host(), Options{}); err != nil { // an image
		t.Fatal(err)
	}
	r := box.scan(Options{ProjectDir: box.root})
	check(t, "warnings", warningsOf(r), "not_verified "+box.root+"/bin/claude:0")
	if _, err := os.Stat(ran); err == nil {
		t.Error("the program was run")
	}
	box.scan(Options{})
	if _, err := os.Stat(ran); err != nil {
		t.Errorf("a plain scan does not run it either: %v", err)
	}
}

func TestLocalHostRunsProgramsOutsideTheProject(t *testing.T) {
	box := newSandbox(t, treetest.Files{"~/.claude.json": "{}"})
	box.install("bin/claude", "echo '1.2.3 (Claude Code)'")
	box.install("project/bin/gemini", "echo 1.2.3")
	// Nothing outside the sandbox is looked at: the table has no fixed path, and
	// the environment has no variable but these.
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", box.root+"/home/me")
	t.Setenv("TMPDIR", box.root)
	t.Setenv("PATH", box.root+"/project/bin:"+box.root+"/bin")
	t.Setenv("WSL_DISTRO_NAME", "test")
	apps := DefaultApps()
	for i := range apps {
		apps[i].Bundles, apps[i].System = nil, slices.DeleteFunc(apps[i].System, func(l Location) bool { return l.Path[0] == '/' })
	}
	r, err := ScanHost(t.Context(), tree.LocalHost(), Options{Apps: apps, Project: treetest.Disk(t, box.root+"/project")})
	if err != nil {
		t.Fatal(err)
	}
	check(t, "agents", describe(r, TypeCodingAgent, evidence), "claude_code binary,config true")
	check(t, "warnings", warningsOf(r), "not_verified "+box.root+"/project/bin/gemini:0")
}

// BenchmarkFigureProbes scans a home with every tool, whose programs each take
// 300 ms, and compares that with running one of them.
func BenchmarkFigureProbes(b *testing.B) {
	files := treetest.Files{}
	for _, s := range slices.Backward(systemSignals) {
		if s.appliesTo("linux") {
			files[s.pathsOn("linux")[0]] = s.content
		}
	}
	box := newSandbox(b, files)
	for _, o := range outputs {
		box.install("bin/"+o.program, box.tool("sleep")+" 0.3; echo '"+o.output+"'")
	}
	host := box.host()
	var one, all time.Duration
	for b.Loop() {
		start := time.Now()
		if err := exec.Command(box.root + "/bin/claude").Run(); err != nil {
			b.Fatal(err)
		}
		one, start = one+time.Since(start), time.Now()
		r, err := scanHost(b.Context(), host, Options{}, probe.Timeout)
		all += time.Since(start)
		if err != nil || len(describe(r, TypeCLITool, toolApp)) != len(outputs) || len(describe(r, TypeCodingAgent, toolApp)) < 22 {
			b.Fatalf("got %v and %s", err, toJSON(b, r))
		}
	}
	b.ReportMetric(float64(all)/float64(one), "x-probe")
}
