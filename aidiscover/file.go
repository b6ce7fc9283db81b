package aidiscover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/treewise/treewise/aidiscover/internal/redact"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/decode"
)

// found is a location that exists.
type found struct {
	Location
	path string
}

// opened reports whether the file's content is wanted.
func (f found) opened() bool { return f.format != nil || len(f.Servers) > 0 }

// scanApps adds the rows of each app's files.
func (p *place) scanApps() {
	byApp := make([][]found, len(p.apps))
	var wanted []string
	for i, app := range p.apps {
		byApp[i] = p.locateApp(app)
		for _, f := range byApp[i] {
			if f.opened() && (f.format == nil || f.format.keep == nil) && !p.holdsLogin(f.path) {
				wanted = append(wanted, f.path)
			}
		}
	}
	p.view.Prefetch(wanted...)
	for i, app := range p.apps {
		p.scanApp(app, byApp[i])
	}
}

func (p *place) locateApp(app App) []found {
	locations := app.Project
	if p.scope == ScopeSystem {
		locations = app.System
	}
	var all []found
	for _, l := range locations {
		for _, name := range p.locate(l) {
			if p.claim(app, p.scope, name) {
				all = append(all, found{l, name})
			}
		}
	}
	return all
}

// scanApp adds the row of one app, if it has any file, and those of its servers.
func (p *place) scanApp(app App, all []found) {
	owner := &row{Tool: Tool{Name: app.Name, Type: TypeProjectConfig, Scope: p.scope, App: app.ID, Agent: &Agent{}}}
	if p.scope == ScopeSystem {
		owner.Type = TypeCodingAgent
	}
	var instructions []string
	for _, at := range all {
		if at.Instructions {
			instructions = append(instructions, p.instructionFiles(at.path)...)
		}
		counts := true
		if at.opened() {
			f := &file{place: p, format: cmp.Or(at.format, &common), key: at.Servers, app: app, owner: owner, path: at.path}
			counts = f.scan() > 0 || f.format.hint == ""
		}
		if counts && owner.Path == "" {
			owner.Path = at.path
		}
	}
	if owner.Path != "" {
		owner.Agent.InstructionFiles = sortedSet(instructions)
		p.rows = append(p.rows, owner)
	}
}

// holdsLogin reports whether name is, or leads to, a store of credentials.
func (p *place) holdsLogin(name string) bool {
	target, _ := p.view.RealPath(name) // if this fails, so does the read
	return slices.Contains([]string{"auth.json", "secrets.json", ".credentials.json"}, path.Base(target))
}

// file is a configuration file that is being read.
type file struct {
	*place
	format *format
	key    []string // of its servers
	app    App
	owner  *row // the app's
	path   string
	data   []byte
	doc    *decode.Node
}

// scan adds what the file holds, and returns the number of its servers.
func (f *file) scan() int {
	if !f.load() {
		return 0
	}
	var servers []listed
	switch {
	case f.format.entries != nil:
		servers = f.format.entries(f)
	case len(f.key) > 0:
		servers = f.servers()
	}
	for _, s := range servers {
		f.addServer(s)
	}
	if f.format.hint == "" {
		f.readSettings(servers)
	}
	return len(servers)
}

// load reads and decodes the file, and reports whether it holds an object.
func (f *file) load() bool {
	if f.holdsLogin(f.path) {
		f.warn(CodeNotOpened, 0, "its name says that it holds credentials, so it is not opened")
		return false
	}
	limit := int64(tree.MaxFileSize)
	if f.format.keep != nil {
		limit = maxStateSize
	}
	var err error
	if f.data, err = f.view.ReadLimited(f.path, limit); f.failed(f.path, err) {
		return false
	}
	switch path.Ext(f.path) {
	case ".toml":
		f.doc, err = decode.TOML(f.data)
	case ".yaml", ".yml":
		f.doc, err = decode.YAML(f.data)
	default:
		f.doc, err = decode.JSONWhere(f.data, f.format.keep)
	}
	if !f.doc.Is(decode.Null) && (err != nil || !f.doc.Is(decode.Map)) {
		// A fault in an editor's own file matters only if that may hide a server.
		if strings.Contains(decode.Text(f.data[:min(len(f.data), tree.MaxFileSize)]), f.format.hint) && !f.failed(f.path, err) {
			f.warn(tree.CodeMalformed, f.doc.Line, "not an object with settings")
		}
		return false
	}
	return f.doc.Is(decode.Map)
}

// servers returns the entries under the file's own key.
func (f *file) servers() []listed { return f.entriesOf(f.doc.Get(f.key...)) }

// entriesOf returns the entries of a map of servers.
func (f *file) entriesOf(n *decode.Node) []listed {
	if isSet(n) && !n.Is(decode.Map) && (!n.Is(decode.List) || len(n.Items) > 0) {
		f.warn(CodeBadField, n.Line, "the servers are not an object of names, and are skipped")
	}
	var servers []listed
	for _, field := range lastOfEachKey(n) {
		if !field.Value.Is(decode.Map) {
			f.warn(CodeBadEntry, field.Line, "an entry among the servers is not an object, and is skipped")
			continue
		}
		servers = append(servers, listed{name: field.Key, line: field.Line, node: field.Value})
	}
	return servers
}

// readSettings looks at what the file says besides its servers.
func (f *file) readSettings(servers []listed) {
	f.setting(&f.owner.Agent.Model, f.format.model)
	f.setting(&f.owner.Agent.PermissionMode, f.format.mode)
	if f.format.settings != nil {
		f.format.settings(f)
	}
	if hooks := f.doc.Get("hooks"); f.format.hooks && f.scope == ScopeProject && hasHooks(hooks) {
		f.flag(FlagRunsOnOpen, SeverityMedium, hooks.Line, "the project has hooks, which "+f.app.Name+" runs by itself")
	}
	if len(f.key) > 0 && len(servers) == 0 && f.doc.Get(f.key...) == nil {
		f.checkMisplaced()
	}
	if !f.format.state {
		f.checkSecrets(servers)
	}
}

// setting reads one of the agent's settings. In a project a later file overrides
// an earlier one. On a machine the later ones are for special cases.
func (f *file) setting(value *string, names []string) {
	for _, name := range names {
		if n := field(f.doc, name); n.Is(decode.String) && (*value == "" || f.scope == ScopeProject) {
			*value, _ = redact.Label(n.Text)
		}
	}
}

// hasHooks reports whether any event has a hook.
func hasHooks(hooks *decode.Node) bool {
	return len(hooks.List()) > 0 || slices.ContainsFunc(hooks.Map(), func(event decode.Field) bool {
		return event.Key != "disabled" && (len(event.Value.List()) > 0 || len(event.Value.Map()) > 0 || event.Value.Is(decode.String))
	})
}

// checkMisplaced flags servers that stand under the key of another app.
func (f *file) checkMisplaced() {
	for _, key := range []string{"mcpServers", "servers"} {
		if n := f.doc.Get(key); len(n.Map()) > 0 {
			f.flag(FlagNotLoaded, SeverityLow, n.Line, f.app.Name+" ignores the servers under "+key+": its key is "+strings.Join(f.key, "."))
		}
	}
}

func (f *file) warn(code string, line int, message string) {
	f.warnings = append(f.warnings, tree.Warning{Code: code, Path: f.path, Line: line, Message: message})
}

// flag adds a risk that concerns the app itself.
func (f *file) flag(flag Flag, severity Severity, line int, message string) {
	f.owner.flag(flag, severity, f.path, line, message)
}

// switchOff disables the app's servers of that name, in whichever file, for
// which applies is true.
func (f *file) switchOff(name string, applies func(*Tool) bool) {
	key := serverKey{f.app.ID, name}
	f.switches[key] = append(f.switches[key], applies)
}

// field returns the value under a name, which may be several keys joined by "/".
func field(n *decode.Node, name string) *decode.Node { return n.Get(strings.Split(name, "/")...) }

// lastOfEachKey returns the fields of a map as its owner sees them: of a repeated
// key, only the last.
func lastOfEachKey(n *decode.Node) []decode.Field {
	last := make(map[string]int, len(n.Map()))
	for i, f := range n.Map() {
		last[f.Key] = i
	}
	var fields []decode.Field
	for i, f := range n.Map() {
		if last[f.Key] == i {
			fields = append(fields, f)
		}
	}
	return fields
}

func isSet(n *decode.Node) bool { return n != nil && n.Kind != decode.Null }

func isTrue(n *decode.Node) bool {
	value, _ := n.Bool()
	return value
}

// sortedSet sorts names and drops repeats. The result is never nil.
func sortedSet(names []string) []string {
	slices.Sort(names)
	return append([]string{}, slices.Compact(names)...)
}
