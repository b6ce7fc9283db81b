package skillres

import "io/fs"

// Options say whose view to take, and from where. The zero value is the default
// profile, at the root of a tree or in the working directory of a host.
//
// A path on a host may start with "~/", or be relative to its working directory.
type Options struct {
	// Profile says where to look. The default is that of "super-pi".
	Profile Profile

	// Dir is the folder of a tree in which work starts. A host ignores it.
	Dir string

	// Workspaces are the folders of a host in which work starts, the most
	// important first. A tree ignores them, and the four fields below.
	Workspaces []string

	// ConfigDir and DataDir replace the profile's Config and Data folders.
	// ConfigDir also turns off the extra roots of the environment.
	ConfigDir, DataDir string

	// ExtraRoots are read like the config folder, after it. They replace those
	// of the environment.
	ExtraRoots []string

	// KnowledgePaths are the roots of an agent's knowledge base, which
	// [Resolver.Paths] resolves. A scan does not read them.
	KnowledgePaths []string

	// Builtin is a folder of skills that ship inside the program. They have the
	// tier [TierBuiltin], follow those of the data folder, and have paths that
	// start with [BuiltinPrefix]. Each is FOLDER/SKILL.md at its top, so
	// pass an embedded "skills" folder through [fs.Sub].
	Builtin fs.FS

	// Trust says how far the workspaces are trusted.
	Trust Trust
}

// BuiltinPrefix stands before a name in [Options.Builtin], in every path.
const BuiltinPrefix = "builtin:/"

// Trust says how far a workspace, which may be a stranger's clone, is trusted.
type Trust string

// The degrees of trust.
const (
	// TrustConfined, the default, loads a workspace and follows no link out of it.
	TrustConfined Trust = ""

	// TrustFull also follows links out of a workspace, on a host.
	TrustFull Trust = "full"

	// TrustNone loads nothing of a workspace, and lists what it left out.
	TrustNone Trust = "none"
)
