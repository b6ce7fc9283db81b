package detect

import (
	"cmp"
	"maps"
	"slices"

	"github.com/treewise/treewise/detect/internal/imageref"
)

// PlatformConfig is what the platform builds, deploys, tests and publishes for one
// repository. Its JSON is the platform's own, with DependsOn and Needs added.
type PlatformConfig struct {
	Builds  []Build  `json:"builds"`
	Deploy  *Deploy  `json:"deploy,omitempty"`
	E2E     *E2E     `json:"e2e,omitempty"`
	Publish *Publish `json:"publish,omitempty"`
	KMS     *KMS     `json:"kms,omitempty"`
	Source  string   `json:"source,omitempty"`
}

// Build is one image. Its paths are from the repository's root, which is ".".
type Build struct {
	Name         string            `json:"name"` // empty for the one image of a "build:" block
	Matrix       []Platform        `json:"matrix"`
	Dockerfile   string            `json:"dockerfile"`
	Context      string            `json:"context"`
	Image        string            `json:"image"`      // with no tag
	TagPattern   string            `json:"tagPattern"` // may hold {{git.sha}} and {{git.tag}}
	Push         bool              `json:"push"`
	BuildArgs    map[string]string `json:"buildArgs"`
	BuildSecrets []string          `json:"buildSecrets"`

	// DependsOn names the builds whose images this one uses in FROM or COPY --from.
	// Like Needs, it is left out of JSON only if it is nil, which it is in a
	// config that was decoded from the platform's JSON.
	DependsOn []string `json:"dependsOn,omitzero"`

	// Needs lists what the Dockerfile copies and the repository lacks, as paths
	// in the context. Something must make it first: a build from a bare checkout
	// will fail.
	Needs []string `json:"needs,omitzero"`
}

// Platform is a system that an image is built for.
type Platform struct {
	OS   string `json:"os"`
	Arch string `json:"arch"`
}

// String returns the platform as "linux/amd64".
func (p Platform) String() string { return p.OS + "/" + p.Arch }

// Deploy says where an image is rolled out.
type Deploy struct {
	On     []string `json:"on"` // branches
	Target Target   `json:"target"`
}

// Target is the operator's resource that runs an image.
type Target struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	Operator  string `json:"operator"`
	CRD       Kind   `json:"crd"`
	Name      string `json:"name"`
}

// E2E names the end-to-end test that guards a deploy.
type E2E struct {
	Spec       string `json:"spec"`
	BaseDomain string `json:"baseDomain,omitempty"`
	Ref        string `json:"ref,omitempty"`
}

// Publish says which package registries get a release.
type Publish struct {
	NPM         bool     `json:"npm"`
	PyPI        bool     `json:"pypi"`
	Cargo       bool     `json:"cargo"`
	CargoCrates []string `json:"cargoCrates"`
	PackageDir  string   `json:"packageDir"`
	DryRun      bool     `json:"dryRun"`
}

// KMS says where a build's secrets are kept.
type KMS struct {
	Path        string `json:"path"`
	Environment string `json:"environment"`
}

// The tokens of a tag pattern.
const (
	tokenSHA = "{{git.sha}}"
	tokenTag = "{{git.tag}}"
)

// defaultArch is the only one that the platform builds today.
const defaultArch = "amd64"

func tagPattern(arch, suffix string) string { return tokenSHA + "-" + arch + "-" + suffix }

// newBuild returns a build with the defaults of an entry of "images:".
func newBuild(name, arch string) Build {
	return Build{
		Name:         name,
		Matrix:       []Platform{{"linux", arch}},
		Dockerfile:   "Dockerfile",
		Context:      ".",
		TagPattern:   tagPattern(arch, name),
		Push:         true,
		BuildArgs:    map[string]string{},
		BuildSecrets: []string{},
		DependsOn:    []string{},
		Needs:        []string{},
	}
}

// clone returns a copy that shares nothing with c.
func (c PlatformConfig) clone() PlatformConfig {
	c.Builds = cloneEach(c.Builds, Build.clone)
	c.E2E, c.KMS = clonePointer(c.E2E), clonePointer(c.KMS)
	if c.Deploy = clonePointer(c.Deploy); c.Deploy != nil {
		c.Deploy.On = cloneList(c.Deploy.On)
	}
	if c.Publish = clonePointer(c.Publish); c.Publish != nil {
		c.Publish.CargoCrates = cloneList(c.Publish.CargoCrates)
	}
	return c
}

func (b Build) clone() Build {
	args := make(map[string]string, len(b.BuildArgs))
	maps.Copy(args, b.BuildArgs)
	b.BuildArgs, b.BuildSecrets = args, cloneList(b.BuildSecrets)
	b.Matrix, b.DependsOn, b.Needs = cloneList(b.Matrix), cloneList(b.DependsOn), cloneList(b.Needs)
	return b
}

// label returns the build's name, or for "build:" its image's last part.
func (b Build) label() string { return cmp.Or(b.Name, imageref.Name(b.Image)) }

func (b Build) platforms() []string {
	var all []string
	for _, p := range b.Matrix {
		all = append(all, p.String())
	}
	return all
}

func (c PlatformConfig) builds(image string) bool {
	return slices.ContainsFunc(c.Builds, func(b Build) bool { return b.Image == image })
}

// cloneList returns a copy that is never nil, and so is [] in JSON.
func cloneList[T any](list []T) []T { return append([]T{}, list...) }

func cloneEach[T any](list []T, clone func(T) T) []T {
	out := make([]T, len(list))
	for i, item := range list {
		out[i] = clone(item)
	}
	return out
}

func clonePointer[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
