// Package report answers for all five concerns at once. [Scan] says what a
// repository holds, with the findings that need two concerns, and [Diff] says
// what a change does to those answers.
//
// Both read the repository alone, and run nothing from it.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/treewise/treewise/aidiscover"
	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/discover"
	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tidy"
	"github.com/treewise/treewise/tree"
)

// Options adjust a scan. The zero value scans the whole tree.
type Options struct {
	// Dir is the folder to scan; the default is the root. Paths in a result are
	// from that folder, but for those of skills, rules and hooks: an agent loads
	// these from the folders above too, so their paths are from the root.
	Dir string

	// These are handed to the concerns. In Discover, a Depth of zero has no limit.
	Discover   discover.Options
	Detect     detect.Options
	AIDiscover aidiscover.Options
}

// Scan runs the five concerns in parallel, and asks t for each thing once.
//
// If some concerns fail, it returns the answers of the others together with an
// error, which wraps the error of each. The result is nil only if the folder
// cannot be listed, or ctx has ended.
func Scan(ctx context.Context, t tree.RepoTree, opts Options) (*Result, error) {
	s, err := newScan(ctx, t, opts)
	if err != nil {
		return nil, err
	}
	return s.run(ctx)
}

// scan is one state of a repository, as the concerns share it.
type scan struct {
	opts  Options
	whole tree.RepoTree
	view  *tree.View // of whole
	dir   string     // the scanned folder, free of links
	sub   tree.RepoTree
}

func newScan(ctx context.Context, t tree.RepoTree, opts Options) (*scan, error) {
	s := &scan{opts: opts, whole: tree.Cached(t)}
	s.view = tree.NewView(ctx, s.whole)
	var err error
	if s.dir, err = s.view.RealPath(cmp.Or(opts.Dir, ".")); err != nil {
		return nil, err
	}
	if _, err := s.view.List(s.dir); err != nil {
		return nil, err
	}
	s.sub = tree.Sub(s.whole, s.dir)
	s.opts.Discover.Depth = cmp.Or(opts.Discover.Depth, discover.AnyDepth)
	return s, nil
}

func (s *scan) run(ctx context.Context) (*Result, error) {
	r := &Result{}
	var discoverErr, detectErr, aiErr, skillsErr, agentsErr, tidyErr error
	var wg sync.WaitGroup
	wg.Go(func() { r.Discover, discoverErr = discover.Scan(ctx, s.sub, s.opts.Discover) })
	wg.Go(func() { r.Detect, detectErr = s.scanImages(ctx) })
	wg.Go(func() { r.Skillres, skillsErr = skillres.Scan(ctx, s.whole, skillres.Options{Dir: s.dir}) })
	wg.Go(func() { r.Tidy, tidyErr = tidy.Scan(ctx, s.sub, tidy.Options{}) })
	wg.Go(func() {
		r.AIDiscover, aiErr = aidiscover.Scan(ctx, s.sub, s.opts.AIDiscover)
		r.Agents, agentsErr = s.scanAgents(ctx, r.AIDiscover)
	})
	wg.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if tree.IsBadFile(tidyErr) {
		tidyErr = nil // it is a verdict on the files, which the plan holds
	}

	r.Failures = []Failure{}
	var errs []error
	failed := func(concern Concern, err error) bool {
		if err != nil {
			r.Failures = append(r.Failures, Failure{concern, describe(err)})
			errs = append(errs, fmt.Errorf("%s: %w", concern, err))
		}
		return err != nil
	}
	if failed(ConcernDiscover, discoverErr) {
		r.Discover = nil
	}
	if failed(ConcernDetect, detectErr) {
		r.Detect = nil
	}
	if failed(ConcernAIDiscover, aiErr) {
		r.AIDiscover = nil
	}
	if failed(ConcernSkillres, cmp.Or(skillsErr, agentsErr)) {
		r.Skillres, r.Agents = nil, []Agent{}
	}
	if failed(ConcernTidy, tidyErr) {
		r.Tidy = nil
	}
	r.Findings, r.Warnings = r.findings(), r.warnings()
	return r, errors.Join(errs...)
}

// scanImages differs from detect on an empty tree. To a scheduler that is a
// checkout that failed; to a reader it is a new repository, with nothing to build.
func (s *scan) scanImages(ctx context.Context) (*detect.Result, error) {
	r, err := detect.Scan(ctx, s.sub, s.opts.Detect)
	if errors.Is(err, detect.ErrEmpty) {
		return detect.Scan(ctx, tree.Memory(map[string]string{".keep": ""}), s.opts.Detect)
	}
	return r, err
}

// describe returns the text of err, unless that may hold a backend's, which may
// hold a credential.
func describe(err error) string {
	if pe, ok := errors.AsType[*fs.PathError](err); ok && !tree.IsBadFile(err) {
		return tree.WarningFor(pe.Path, pe).String()
	}
	return err.Error()
}

func (r *Result) warnings() []tree.Warning {
	var lists [][]tree.Warning
	if r.Discover != nil {
		lists = append(lists, r.Discover.Warnings)
	}
	if r.Detect != nil {
		lists = append(lists, r.Detect.Warnings)
	}
	if r.AIDiscover != nil {
		lists = append(lists, r.AIDiscover.Warnings)
	}
	for _, loaded := range r.loaded() {
		lists = append(lists, loaded.Warnings)
	}
	if r.Tidy != nil {
		lists = append(lists, r.Tidy.Warnings)
	}
	return tree.MergeWarnings(lists...)
}
