// Package real checks treewise against the programs that it works with: Gitea,
// kube-apiserver, kubectl, docker buildx and BuildKit's parser.
//
// It holds tests alone. It is a module of its own, so that an importer of
// treewise inherits none of their dependencies.
package real
