package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"

	"github.com/treewise/treewise/tree"
)

// forge is the API of a Gitea server.
type forge struct {
	client *http.Client
	url    url.URL
	token  string
}

// commitTree is one commit on a forge, as a [tree.RepoTree].
type commitTree struct {
	forge
	owner, repo, sha string
}

func (t commitTree) List(ctx context.Context, dir string) ([]tree.Entry, error) {
	body, err := t.get(ctx, "contents", dir)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var items []struct{ Name, Type string }
	if err := json.NewDecoder(body).Decode(&items); err != nil {
		return nil, err
	}
	types := map[string]fs.FileMode{"dir": fs.ModeDir, "symlink": fs.ModeSymlink, "submodule": fs.ModeIrregular}
	entries := make([]tree.Entry, len(items))
	for i, item := range items {
		entries[i] = tree.Entry{Name: item.Name, Type: types[item.Type]}
	}
	return entries, nil
}

// Open uses the raw endpoint, since for a large file the contents endpoint
// answers 200 and leaves the content out.
func (t commitTree) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	return t.get(ctx, "raw", name)
}

// get takes every status but 200 for a failure. Even a 404 does not mean that a
// file is absent: it is also the answer to a token that may not see the
// repository, and only what a listing has shown is ever asked for.
func (t commitTree) get(ctx context.Context, endpoint, name string) (io.ReadCloser, error) {
	u := t.url
	u.Path = path.Join("/", u.Path, "api/v1/repos", t.owner, t.repo, endpoint, name)
	u.RawQuery = url.Values{"ref": {t.sha}}.Encode()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "token "+t.token)
	resp, err := t.client.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		resp.Body.Close()
		return nil, fmt.Errorf("the forge answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	}
	return resp.Body, nil
}
