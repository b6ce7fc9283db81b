package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// repository says how to run git for one folder.
type repository struct {
	program  string
	dir      string // absolute, as the caller named it
	prefix   string // the path of dir in its work tree
	top      bool   // dir is a repository itself, so git must not look above it
	explicit bool   // dir is given as --git-dir
}

func locate(ctx context.Context, dir string) (repository, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return repository{}, ErrNoGit
	}
	if _, err := os.Stat(dir); err != nil {
		return repository{}, err
	}
	r := repository{program: program, prefix: "."}
	if r.dir, err = filepath.Abs(dir); err != nil {
		return repository{}, err
	}
	if r.dir, err = filepath.EvalSymlinks(r.dir); err != nil {
		return repository{}, err
	}
	// The common case needs no process. A ceiling cannot hold a list separator.
	r.top = (r.has(".git") || r.has("HEAD") && r.has("objects")) && !strings.ContainsRune(r.dir, os.PathListSeparator)
	if !r.top {
		prefix, err := r.output(ctx, "rev-parse", "--show-prefix")
		if err != nil {
			return repository{}, err
		}
		r.prefix = cmp.Or(strings.TrimSuffix(prefix, "/"), ".")
	}
	return r, nil
}

func (r repository) has(name string) bool {
	_, err := os.Lstat(filepath.Join(r.dir, name))
	return err == nil
}

// mustBeNamed reports whether git refused a bare repository only because it
// wants such a one named with --git-dir. That flag skips git's check of the
// folder's owner, so it is never the first choice.
func (r repository) mustBeNamed(err error) bool {
	return r.top && err != nil && strings.Contains(err.Error(), "safe.bareRepository")
}

// command returns git with every guard in place.
func (r repository) command(ctx context.Context, args ...string) (*exec.Cmd, *stderr) {
	where := "-C"
	if r.explicit {
		where = "--git-dir"
	}
	cmd := exec.CommandContext(ctx, r.program, append([]string{
		where, r.dir,
		"--no-replace-objects", "-c", "core.useReplaceRefs=false", // either alone can be overruled
		"-c", "core.fsmonitor=", // a command that reading the index would run
		"-c", "core.bigFileThreshold=4m", // larger blobs are streamed
	}, args...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirectsGit),
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", // a partial clone must not fetch
		"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	if r.top {
		cmd.Env = append(cmd.Env, "GIT_CEILING_DIRECTORIES="+filepath.Dir(r.dir))
	}
	complaints := &stderr{}
	cmd.Stderr, cmd.WaitDelay = complaints, time.Second
	return cmd, complaints
}

// redirectsGit reports whether a variable would point git at another
// repository, as those set inside a hook do, or make it write traces.
func redirectsGit(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	switch name {
	case "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_COUNT",
		"GIT_CONFIG_PARAMETERS", "GIT_DIR", "GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE",
		"GIT_INTERNAL_SUPER_PREFIX", "GIT_NO_REPLACE_OBJECTS", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
		"GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE":
		return true
	}
	return strings.HasPrefix(name, "GIT_TRACE")
}

// output runs git and returns what it prints, less the last line end.
func (r repository) output(ctx context.Context, args ...string) (string, error) {
	cmd, complaints := r.command(ctx, args...)
	out, err := cmd.Output()
	if err != nil {
		return "", cmp.Or(ctx.Err(), r.failure(complaints, err))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// errSilent reports that git failed and said nothing, which some of its
// commands do for "there is none".
var errSilent = errors.New("git failed")

// failure returns the error for a git process that has ended badly.
func (r repository) failure(complaints *stderr, cause error) error {
	text := strings.Join(strings.Fields(complaints.text.String()), " ")
	switch {
	case text == "":
		return fmt.Errorf("%w: %s", errSilent, cause.Error())
	case strings.Contains(text, "not a git repository"):
		return fmt.Errorf("%s is %w", r.dir, ErrNotRepository)
	case strings.Contains(text, "unknown option") && strings.Contains(text, "batch-command"):
		return errors.New("this git is too old: install git 2.36 or later")
	case strings.Contains(text, "promisor remote"):
		return errMissingObject // git's words may name the remote, with its credentials
	}
	return errors.New("git: " + strings.TrimPrefix(text, "fatal: "))
}

// stderr keeps the start of what git complains of.
type stderr struct{ text bytes.Buffer }

func (s *stderr) Write(p []byte) (int, error) {
	const limit = 2048
	s.text.Write(p[:min(len(p), limit-s.text.Len())])
	return len(p), nil
}
