package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Remote is what a clone knows of the repository that it came from.
// It holds no address, since one may carry a credential.
type Remote struct {
	Owner         string // the last but one part of the address
	Name          string // the last part, without ".git"
	DefaultBranch string // as of the clone; empty if unknown
}

// Origin describes the remote "origin" of the repository that holds dir. It is
// zero if there is none, or if its address is a folder and not a forge's. In a
// bare clone, the default branch is the one that HEAD names.
func Origin(ctx context.Context, dir string) (Remote, error) {
	repo, err := locate(ctx, dir)
	if err != nil {
		return Remote{}, err
	}
	// Git takes as long to start as to list a small repository, and a sweep
	// asks this of thousands. So it is asked only about what is not plain.
	if remote, ok := repo.plainOrigin(); ok {
		return remote, nil
	}
	isBare, err := repo.output(ctx, "rev-parse", "--is-bare-repository")
	if repo.mustBeNamed(err) {
		repo.explicit, isBare, err = true, "true", nil
	}
	if err != nil {
		return Remote{}, err
	}
	address, err := repo.output(ctx, "config", "--local", "--includes", "--get", "remote.origin.url")
	if err != nil && !errors.Is(err, errSilent) {
		return Remote{}, err
	}
	head, branches := headOf(isBare == "true")
	target, err := repo.output(ctx, "symbolic-ref", "--quiet", head)
	if err != nil && !errors.Is(err, errSilent) {
		return Remote{}, err
	}
	return newRemote(address, target, branches), nil
}

// headOf returns the ref that names the default branch, and its target's prefix.
func headOf(bare bool) (head, branches string) {
	if bare {
		return "HEAD", "refs/heads/"
	}
	return "refs/remotes/origin/HEAD", "refs/remotes/origin/"
}

func newRemote(address, target, branches string) Remote {
	remote := parseAddress(address)
	if branch, ok := strings.CutPrefix(target, branches); ok && remote.Name != "" {
		remote.DefaultBranch = branch
	}
	return remote
}

// plainOrigin answers from the files of a repository that is as git clones it.
func (r repository) plainOrigin() (Remote, bool) {
	if !r.top {
		return Remote{}, false
	}
	gitDir, bare := r.dir, !r.has(".git")
	if !bare {
		gitDir = filepath.Join(r.dir, ".git")
	}
	config, err := readSmall(filepath.Join(gitDir, "config"))
	if bare && errors.Is(err, fs.ErrNotExist) {
		return Remote{}, true // git needs no config, and then has no remote
	}
	lower := strings.ToLower(config)
	if err != nil || bare != strings.Contains(lower, "bare = true") ||
		strings.Contains(lower, "[include") || strings.Contains(lower, "refstorage") {
		return Remote{}, false
	}
	address, ok := plainAddress(config)
	head, branches := headOf(bare)
	target, err := readSmall(filepath.Join(gitDir, head))
	if !ok || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Remote{}, false
	}
	return newRemote(address, strings.TrimSpace(strings.TrimPrefix(target, "ref:")), branches), true
}

// plainAddress returns remote.origin.url of a config that git itself laid out.
func plainAddress(config string) (address string, ok bool) {
	inOrigin := false
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		isHeader := strings.HasPrefix(line, "[")
		key, value, _ := strings.Cut(line, "=")
		switch {
		case line == `[remote "origin"]`:
			inOrigin = true
		case strings.Contains(line, `\`), isHeader && strings.Contains(strings.ToLower(line), "origin"):
			return "", false
		case isHeader:
			inOrigin = false
		case inOrigin && strings.EqualFold(strings.TrimSpace(key), "url"):
			address = strings.TrimSpace(value)
		}
	}
	return address, !strings.ContainsAny(address, `"#;`)
}

// readSmall reads a regular file of a git folder.
func readSmall(name string) (string, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return "", fs.ErrInvalid
	}
	data, err := os.ReadFile(name)
	return string(data), err
}

// parseAddress reads "scheme://host/owner/name" and "user@host:owner/name".
func parseAddress(address string) Remote {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL {
		rest = address
	}
	rest = rest[strings.LastIndexByte(rest, '@')+1:]
	rest, _, _ = strings.Cut(rest, "?")
	rest, _, _ = strings.Cut(rest, "#")
	separator := ":"
	if isURL {
		separator = "/"
	}
	host, repoPath, ok := strings.Cut(rest, separator)
	parts := strings.Split(strings.Trim(repoPath, "/"), "/")
	if !ok || scheme == "file" || len(host) < 2 || strings.Contains(host, "/") || len(parts) < 2 {
		return Remote{}
	}
	return Remote{Owner: parts[len(parts)-2], Name: strings.TrimSuffix(parts[len(parts)-1], ".git")}
}
