package discover

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/treewise/treewise/discover/internal/jarvy"
	"github.com/treewise/treewise/tree/edit"
)

// Apply adds the required tools of r, and then the recommended ones, to the
// [provisioner] table of the jarvy.toml that [Scan] read. A caller may remove
// some from r first. It returns a copy of r that says what was added.
//
// Apply only inserts text, so pins, comments, order and line ends stay as they
// are. It creates the file if need be, and with nothing to add it writes nothing.
// It refuses if the file has changed since the scan, with [edit.ErrChanged], and
// if the scan failed to read a file that may state a version.
func Apply(ctx context.Context, w edit.Writer, r *Result) (*Result, error) {
	start := time.Now()
	if r.unread != "" {
		return nil, fmt.Errorf("%s was not changed: %s could not be read, and may state a version", r.File, r.unread)
	}
	var entries []jarvy.Entry
	for _, s := range slices.Concat(r.Required, r.Recommended) {
		entries = append(entries, jarvy.Entry{Name: s.Name, Version: s.Version, Comment: s.Reason})
	}
	merged, added, err := jarvy.Merge(r.content, entries)
	if err == nil && len(added) > 0 {
		err = w.Replace(ctx, r.File, r.content, merged)
	}
	if err != nil {
		return nil, fmt.Errorf("%s was not changed: %w", r.File, err)
	}

	done := *r
	done.Applied, done.Added, done.content = true, []string{}, merged
	done.FileExists = r.FileExists || len(added) > 0
	done.elapsed += time.Since(start)
	for _, e := range added {
		done.Added = append(done.Added, e.Name)
	}
	done.logApplied(ctx)
	return &done, nil
}

func (r *Result) logApplied(ctx context.Context) {
	if r.logger == nil {
		return
	}
	required, target := 0, "noop"
	for _, s := range r.Required {
		if slices.Contains(r.Added, s.Name) {
			required++
		}
	}
	if len(r.Added) > 0 {
		target = "merged"
	}
	var tools []string
	for _, d := range r.winners() {
		tools = append(tools, d.Tool)
	}
	r.logger.LogAttrs(ctx, slog.LevelInfo, "discover.applied",
		slog.Int("tools_added", required),
		slog.Int("recommended_added", len(r.Added)-required),
		slog.Int("already_configured", len(r.AlreadyConfigured)),
		slog.Any("detections_by_rule", tools),
		slog.String("target", target),
		slog.Int64("duration_ms", r.elapsed.Milliseconds()),
	)
}
