package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/imageref"
	"github.com/treewise/treewise/tree"
)

// The codes of this package's warnings. The README explains each.
const (
	codeOwnPipeline     = "own_pipeline"
	codeDeclaredContext = "declared_context"
	codeDeclaredMissing = "declared_missing"

	codeUnnamed          = "unnamed"
	codeNameClash        = "name_clash"
	codeNeeds            = "needs"
	codeStageTarget      = "stage_target"
	codeContextConflict  = "context_conflict"
	codeLongName         = "long_name"
	codeUnbuiltArch      = "unbuilt_arch"
	codeCycle            = "dependency_cycle"
	codeStaleBase        = "stale_base"
	codeAlreadyPushed    = "already_pushed"
	codeForeignNamespace = "foreign_namespace"
	codeClusterTie       = "cluster_tie"
	codeDryRun           = "publish_dry_run"
	codeE2EElsewhere     = "e2e_elsewhere"
)

// configCodes are those of the warnings that hold only for one Config,
// and so are worked out anew with it.
func configCodes() []string {
	return []string{
		codeNeeds, codeStageTarget, codeContextConflict, codeLongName, codeUnbuiltArch, codeCycle, codeStaleBase,
		codeUnnamed, codeNameClash, codeAlreadyPushed, codeForeignNamespace, codeClusterTie, codeDryRun, codeE2EElsewhere,
	}
}

// maxName leaves room in a tag of 128 characters for a commit and an architecture.
const maxName = 81

// warningList gathers warnings.
type warningList []tree.Warning

func (l *warningList) addf(code, path string, line int, format string, args ...any) {
	*l = append(*l, tree.Warning{Code: code, Path: path, Line: line, Message: fmt.Sprintf(format, args...)})
}

func withoutCodes(warnings []tree.Warning, codes ...string) []tree.Warning {
	return slices.DeleteFunc(warnings, func(w tree.Warning) bool { return slices.Contains(codes, w.Code) })
}

func (r *Result) configWarnings() warningList {
	var l warningList
	if r.declares("builds") {
		r.warnOfDeclaredBuilds(&l)
	} else {
		r.warnOfDerivedBuilds(&l)
	}
	c := r.Config
	if c.Deploy != nil && !r.declares("deploy") {
		l = append(l, r.Derived.Warnings...)
	}
	if c.E2E != nil && !r.declares("e2e") {
		l.addf(codeE2EElsewhere, c.E2E.Spec, 0, "the platform looks for the e2e spec in another repository; check that it has this path")
	}
	if c.Publish != nil && c.Publish.DryRun && !r.declares("publish") {
		manifest := r.derivedProvenance("publish")[0] // there is at least the one for the dry run
		l.addf(codeDryRun, manifest.Path, manifest.Line, "publishing is a dry run: %s; mark the package private, or declare publish in hanzo.yml", whyDryRun)
	}
	return l
}

func (r *Result) warnOfDeclaredBuilds(l *warningList) {
	for _, b := range r.Config.Builds {
		if r.Org != "" && !strings.HasPrefix(b.Image, r.Namespace+"/") {
			l.addf(codeForeignNamespace, r.Declared.Path, r.Declared.Lines[buildField(b.Name)+".image"],
				"the image lies outside %s, so the platform refuses the whole config", r.Namespace)
		}
	}
}

func (r *Result) warnOfDerivedBuilds(l *warningList) {
	if len(r.Config.Builds) > 0 && (r.Org == "" || r.Repo == "") {
		l.addf(codeUnnamed, "", 0, "the images are named for %s/%s; name the org and the repository with --org and --repo, or Options.Org and Repo", r.Namespace, repoName(r.Repo))
	}
	images := map[string]bool{}
	for _, b := range r.Derived.Config.Builds {
		images[b.Image] = true
	}
	pushes := map[string][]Push{}
	for _, p := range r.Derived.Pushes {
		pushes[p.Image] = append(pushes[p.Image], p)
	}
	for _, b := range r.Config.Builds {
		file, _ := r.Dockerfile(b.Dockerfile)
		*l = append(*l, file.Warnings...)
		if len(b.Name) > maxName {
			l.addf(codeLongName, b.Dockerfile, 0, "the image's name has more than %d characters, so its tag is too long; declare a shorter one in hanzo.yml", maxName)
		}
		for _, used := range file.Images {
			if image := imageref.Bare(used.Ref); images[image] && image != b.Image && imageref.IsLatest(used.Ref) {
				l.addf(codeStaleBase, b.Dockerfile, used.Line, "uses %s:latest, a tag that the derived build never updates", image)
			}
		}
		for _, p := range pushes[b.Image] {
			l.addf(codeAlreadyPushed, p.Path, p.Line, "already pushes %s; the derived build would write the same name without this workflow's tests", b.Image)
		}
	}
	_, cyclic := inBuildOrder(r.Config.Builds)
	for _, b := range cyclic {
		l.addf(codeCycle, b.Dockerfile, 0, "%s depends on itself through other builds, so no order is right", b.Name)
	}
}
