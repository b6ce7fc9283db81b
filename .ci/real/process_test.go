package real

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// root is the top of the project.
const root = "../.."

// patience is how long a server gets for anything, on a busy machine.
const patience = 3 * time.Minute

// sandbox runs programs in a scratch home, with none of the caller's
// environment but PATH: no proxy, no kubeconfig, no Docker context.
type sandbox struct {
	home string
	env  []string
	user *syscall.Credential // nil for the caller
}

func newSandbox(t *testing.T, env ...string) *sandbox {
	home := t.TempDir()
	return &sandbox{home: home, env: append(env, "HOME="+home, "PATH="+os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1")}
}

// write saves a file in the home, and returns its path.
func (s *sandbox) write(t *testing.T, name, text string) string {
	t.Helper()
	name = filepath.Join(s.home, name)
	check(t, os.WriteFile(name, []byte(text), 0o644))
	return name
}

func (s *sandbox) command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(program, args...)
	if cmd.Err != nil {
		t.Fatalf("%v: install the packages in .ci/packages.txt, and put them on PATH", cmd.Err)
	}
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.home, s.env, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.user, Pdeathsig: syscall.SIGKILL} // also if the tests time out
	return cmd
}

// try runs a program to its end.
func (s *sandbox) try(t *testing.T, program string, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, complaints strings.Builder
	cmd := s.command(t, program, args...)
	cmd.Stdout, cmd.Stderr = &out, &complaints
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return out.String(), complaints.String(), cmd.ProcessState.ExitCode()
}

// run returns the output of a program that must succeed.
func (s *sandbox) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	stdout, stderr, code := s.try(t, program, args...)
	if code != 0 {
		t.Fatalf("%s %q: exit code %d\n%s%s", program, args, code, stdout, stderr)
	}
	return stdout
}

// server is a program that runs until it is stopped or its test ends.
type server struct {
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

func (s *sandbox) start(t *testing.T, program string, args ...string) *server {
	t.Helper()
	srv := &server{cmd: s.command(t, program, args...), exited: make(chan struct{})}
	srv.cmd.Stdout, srv.cmd.Stderr = &srv.stdout, &srv.stderr
	check(t, srv.cmd.Start())
	go func() {
		_ = srv.cmd.Wait() // it ends by being killed
		close(srv.exited)
	}()
	t.Cleanup(srv.stop)
	return srv
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill() // it may have ended already
	<-s.exited
}

// await returns once done is true. It fails if the server ends first.
func (s *server) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for !done() {
		select {
		case <-time.After(200 * time.Millisecond):
			continue
		case <-s.exited:
		case <-deadline:
		}
		t.Fatalf("%s: gave up waiting for %s\n%s%s", s.cmd.Path, what, s.stdout.String(), s.stderr.String())
	}
}

// transcript is output that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *transcript) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *transcript) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// freeAddress returns a loopback address on which nothing listens.
func freeAddress(t *testing.T) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, l.Close())
	return l.Addr().String()
}

func port(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }

// build compiles one of the project's programs, and returns its path.
func build(t *testing.T, pkg string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(pkg))
	if out, err := exec.Command("go", "build", "-C", root, "-o", program, pkg).CombinedOutput(); err != nil {
		t.Fatalf("go build %s: %v\n%s", pkg, err, out)
	}
	return program
}

func fromJSON[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
