package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treewise/treewise/detect/internal/imageref"
	"github.com/treewise/treewise/tree"
)

// The codes of this package's warnings, beside those of package tree.
const (
	CodeNeeds            = "needs"             // a source is missing from a clean checkout: see [Build]
	CodeContextConflict  = "context_conflict"  // two pieces of evidence give different contexts
	CodeStageTarget      = "stage_target"      // evidence ships a stage that is not the last
	CodeNameClash        = "name_clash"        // a file that ships lost its name to another, and is not built
	CodeLongName         = "long_name"         // an image's name makes its tag too long
	CodeUnbuiltArch      = "unbuilt_arch"      // the platform passes over a build for this architecture
	CodeDependencyCycle  = "dependency_cycle"  // builds use each other's images
	CodeStaleBase        = "stale_base"        // a build uses ":latest" of another, which is never pushed
	CodeAlreadyPushed    = "already_pushed"    // a workflow already pushes a derived image
	CodeOwnPipeline      = "own_pipeline"      // the platform stands back for .hanzo/workflows/cicd.yml
	CodeClusterTie       = "cluster_tie"       // only a cluster's name decided the deploy target
	CodePublishDryRun    = "publish_dry_run"   // a package may be a service, so it is not uploaded
	CodeE2EElsewhere     = "e2e_elsewhere"     // the platform looks for the spec in another repository
	CodeDeclaredContext  = "declared_context"  // the Dockerfile's sources contradict an omitted context
	CodeDeclaredMissing  = "declared_missing"  // a declared Dockerfile, context or source does not exist
	CodeForeignNamespace = "foreign_namespace" // a declared image lies outside the org's namespace
	CodeUnnamed          = "unnamed"           // Options lacks Org or Repo
)

// configCodes are those of the warnings that hold only for one Config,
// and so are worked out anew with it.
func configCodes() []string {
	return []string{
		CodeNeeds, CodeStageTarget, CodeContextConflict, CodeLongName, CodeUnbuiltArch, CodeDependencyCycle, CodeStaleBase,
		CodeUnnamed, CodeNameClash, CodeAlreadyPushed, CodeForeignNamespace, CodeClusterTie, CodePublishDryRun, CodeE2EElsewhere,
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
		l.addf(CodeE2EElsewhere, c.E2E.Spec, 0, "the platform looks for the e2e spec in another repository; check that it has this path")
	}
	if c.Publish != nil && c.Publish.DryRun && !r.declares("publish") {
		manifest := r.derivedProvenance("publish")[0] // there is at least the one for the dry run
		l.addf(CodePublishDryRun, manifest.Path, manifest.Line, "publishing is a dry run: %s; mark the package private, or declare publish in hanzo.yml", whyDryRun)
	}
	return l
}

func (r *Result) warnOfDeclaredBuilds(l *warningList) {
	for _, b := range r.Config.Builds {
		if r.Org != "" && !strings.HasPrefix(b.Image, r.Namespace+"/") {
			l.addf(CodeForeignNamespace, r.Declared.Path, r.Declared.Lines[buildField(b.Name)+".image"],
				"the image lies outside %s, so the platform refuses the whole config", r.Namespace)
		}
	}
}

func (r *Result) warnOfDerivedBuilds(l *warningList) {
	if len(r.Config.Builds) > 0 && (r.Org == "" || r.Repo == "") {
		l.addf(CodeUnnamed, "", 0, "the images are named for %s/%s; name the org and the repository with --org and --repo, or Options.Org and Repo", r.Namespace, repoName(r.Repo))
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
			l.addf(CodeLongName, b.Dockerfile, 0, "the image's name has more than %d characters, so its tag is too long; declare a shorter one in hanzo.yml", maxName)
		}
		for _, used := range file.Images {
			if image := imageref.Bare(used.Ref); images[image] && image != b.Image && imageref.IsLatest(used.Ref) {
				l.addf(CodeStaleBase, b.Dockerfile, used.Line, "uses %s:latest, a tag that the derived build never updates", image)
			}
		}
		for _, p := range pushes[b.Image] {
			l.addf(CodeAlreadyPushed, p.Path, p.Line, "already pushes %s; the derived build would write the same name without this workflow's tests", b.Image)
		}
	}
	_, cyclic := inBuildOrder(r.Config.Builds)
	for _, b := range cyclic {
		l.addf(CodeDependencyCycle, b.Dockerfile, 0, "%s depends on itself through other builds, so no order is right", b.Name)
	}
}
