package main

import (
	"slices"
	"strings"

	"github.com/treewise/treewise/detect"
	"github.com/treewise/treewise/tree"
)

// plan is what one push is to build.
type plan struct {
	Repo     string         `json:"repo"`
	SHA      string         `json:"sha"`
	Queue    []job          `json:"queue"` // each after those that it depends on
	Held     []held         `json:"held"`
	Warnings []tree.Warning `json:"warnings"`
}

// job is a build, with the tag that it gets for this push.
type job struct {
	detect.Build
	Tag string `json:"tag"`
}

// held is a build that cannot succeed from a bare checkout of this push.
type held struct {
	Image   string `json:"image"`
	Because string `json:"because"`
}

func newPlan(p push, result *detect.Result) plan {
	pl := plan{Repo: p.repo(), SHA: p.commit(), Queue: []job{}, Held: []held{}, Warnings: result.Warnings}
	gitTag, isTag := strings.CutPrefix(p.Ref, "refs/tags/")
	tokens := strings.NewReplacer("{{git.sha}}", p.commit(), "{{git.tag}}", gitTag)
	isHeld := map[string]bool{}
	// A build comes after those that it depends on, so one pass finds them all.
	for _, b := range result.Config.Builds {
		var because string
		switch waitsFor := slices.IndexFunc(b.DependsOn, func(name string) bool { return isHeld[name] }); {
		case len(b.Needs) > 0:
			because = "needs " + strings.Join(b.Needs, ", ")
		case waitsFor >= 0:
			because = "depends on " + b.DependsOn[waitsFor]
		case !isTag && strings.Contains(b.TagPattern, "{{git.tag}}"):
			because = "is built for git tags only"
		default:
			pl.Queue = append(pl.Queue, job{b, tokens.Replace(b.TagPattern)})
			continue
		}
		isHeld[b.Name] = true
		pl.Held = append(pl.Held, held{b.Image, because})
	}
	return pl
}
