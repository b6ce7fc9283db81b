package git

import (
	"cmp"
	"context"
	"errors"
	"strings"
)

// Remote is what a clone knows of the repository that it came from.
// It holds no address, since one may carry a credential.
type Remote struct {
	Owner         string // the last but one part of the address
	Name          string // the last part, without ".git"
	DefaultBranch string // as of the clone; empty if unknown
}

// Origin describes the remote "origin" of the repository that holds dir.
// It is zero if there is none, or if its address is a folder and not a forge's.
func Origin(ctx context.Context, dir string) (Remote, error) {
	repo, err := locate(ctx, dir)
	if err != nil {
		return Remote{}, err
	}
	remote, err := repo.origin(ctx)
	if err == nil {
		return remote, nil
	}
	// "git config" does not say why it refuses a folder, and this command does.
	_, refusal := repo.output(ctx, "rev-parse", "--git-dir")
	if repo.mustBeNamed(refusal) {
		repo.explicit = true
		return repo.origin(ctx)
	}
	return Remote{}, cmp.Or(refusal, err)
}

func (r repository) origin(ctx context.Context) (Remote, error) {
	address, err := r.output(ctx, "config", "--local", "--get", "remote.origin.url")
	if err != nil && !errors.Is(err, errSilent) {
		return Remote{}, err
	}
	remote := parseAddress(address)
	if remote.Name == "" {
		return remote, nil
	}
	head, err := r.output(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	if err != nil && !errors.Is(err, errSilent) {
		return Remote{}, err
	}
	remote.DefaultBranch = strings.TrimPrefix(head, "refs/remotes/origin/")
	return remote, nil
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
