package skillres_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/treewise/treewise/skillres"
	"github.com/treewise/treewise/tree"
	"github.com/treewise/treewise/tree/treetest"
)

func TestEachSystem(t *testing.T) {
	for _, tt := range []struct {
		name  string
		host  tree.HostOptions
		files []string
		want  string
	}{
		{
			name:  "linux",
			host:  tree.HostOptions{Home: "/home/me", WorkDir: "/src/app", Env: []string{"SUPER_PI_CONFIG_DIR=", "XDG_DATA_HOME=relative"}},
			files: []string{"home/me/.config/super-pi/skills/b", "home/me/.local/share/super-pi/builtin/skills/c"},
			want: `workspace /src/.agents/skills/a
				global /home/me/.config/super-pi/skills/b
				builtin /home/me/.local/share/super-pi/builtin/skills/c`,
		},
		{
			name:  "linux with XDG",
			host:  tree.HostOptions{Home: "/home/me", WorkDir: "/src/app", Env: []string{"XDG_CONFIG_HOME=/etc/me", "XDG_DATA_HOME=/var/me"}},
			files: []string{"etc/me/super-pi/skills/b", "var/me/super-pi/builtin/skills/c", "home/me/.config/super-pi/skills/no"},
			want: `workspace /src/.agents/skills/a
				global /etc/me/super-pi/skills/b
				builtin /var/me/super-pi/builtin/skills/c`,
		},
		{
			name:  "darwin",
			host:  tree.HostOptions{OS: "darwin", Home: "/Users/me", WorkDir: "/src/app", Env: []string{"XDG_CONFIG_HOME=/xdg"}},
			files: []string{"Users/me/Library/Application Support/super-pi/skills/b", "Users/me/Library/Application Support/super-pi/builtin/skills/c", "xdg/super-pi/skills/no"},
			want: `workspace /src/.agents/skills/a
				global /Users/me/Library/Application Support/super-pi/skills/b
				builtin /Users/me/Library/Application Support/super-pi/builtin/skills/c`,
		},
		{
			name: "windows",
			host: tree.HostOptions{OS: "windows", Home: `C:\Users\me`, WorkDir: `c:\src\app`, Env: []string{
				`AppData=C:\Roaming`, `SUPER_PI_DISCOVERY_ROOTS=C:\one;;~\two`,
			}},
			files: []string{
				"Roaming/super-pi/skills/b", "Roaming/super-pi/builtin/skills/c", "one/skills/d", "Users/me/two/skills/e",
				`src/.agents/skills.json={"entries": ["tools\\lib", "C:\\kit"]}`, "src/tools/lib/f", "kit/g", "src/AGENTS.md",
			},
			want: `workspace C:/src/.agents/skills/a
				global C:/Roaming/super-pi/skills/b
				builtin C:/Roaming/super-pi/builtin/skills/c
				global C:/one/skills/d
				global C:/Users/me/two/skills/e
				workspace_manifest C:/src/tools/lib/f
				workspace_manifest C:/kit/g outside
				rule C:/src/AGENTS.md`,
		},
		{
			name:  "windows with no environment",
			host:  tree.HostOptions{OS: "windows", Home: "C:/Users/me", WorkDir: "C:/"},
			files: []string{".agents/skills/top", "Users/me/AppData/Roaming/super-pi/skills/b"},
			want: `global C:/Users/me/AppData/Roaming/super-pi/skills/b
				workspace C:/.agents/skills/top`,
		},
		{
			name: "a host with no user",
			host: tree.HostOptions{WorkDir: "/src"},
			want: "workspace /src/.agents/skills/a",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			files := layout(append(tt.files, "src/.git/", "src/app/", "src/.agents/skills/a")...)
			h := must(tree.NewHost(treetest.Disk(t, files.Write(t)), tt.host))(t)
			wantLines(t, outline(must(skillres.ScanHost(t.Context(), h, skillres.Options{}))(t)), tt.want)
			for _, p := range skillres.DefaultProfiles() {
				if e := must(skillres.ForHost(h, skillres.Options{Profile: p}).Explain(t.Context(), "x"))(t); len(e.Warnings) > 0 {
					t.Errorf("%s warns: %v", p.Name, e.Warnings)
				}
			}
		})
	}
}

func TestAnOptionBeatsAVariable(t *testing.T) {
	h := newHost(t, layout().Memory(), "SUPER_PI_DISCOVERY_ROOTS=/one:~/two")
	repo := []string{"/repo"}
	for _, tt := range []struct {
		opts skillres.Options
		want skillres.Paths
	}{
		{
			skillres.Options{},
			skillres.Paths{Config: "/config", Data: "/data", ExtraRoots: []string{"/one", "/home/two"}, Workspaces: repo, Knowledge: repo},
		},
		{
			skillres.Options{ConfigDir: "~/c", DataDir: "d", Workspaces: []string{"x"}},
			skillres.Paths{Config: "/home/c", Data: "/repo/d", ExtraRoots: []string{}, Workspaces: []string{"/repo/x"}, Knowledge: []string{"/repo/x"}},
		},
		{
			skillres.Options{ExtraRoots: []string{"/three"}, KnowledgePaths: []string{"~/notes"}},
			skillres.Paths{Config: "/config", Data: "/data", ExtraRoots: []string{"/three"}, Workspaces: repo, Knowledge: []string{"/home/notes"}},
		},
	} {
		if got := skillres.ForHost(h, tt.opts).Paths(); !reflect.DeepEqual(got, tt.want) {
			t.Errorf("with %+v\ngot  %+v\nwant %+v", tt.opts, got, tt.want)
		}
	}
}

func TestChain(t *testing.T) {
	r := skillres.ForHost(newHost(t, layout("repo/.git/", "repo/a/b/", "loose/c/", "link -> repo/a").Memory()), skillres.Options{})
	for dir, want := range map[string][]string{
		"a/b":      {"/repo/a/b", "/repo/a", "/repo"},
		"/link":    {"/repo/a", "/repo"},
		"/loose/c": {"/loose/c"},
	} {
		if got := must(r.Chain(t.Context(), dir))(t); !slices.Equal(got, want) {
			t.Errorf("Chain(%q) = %q, want %q", dir, got, want)
		}
	}
	if got, err := r.Chain(t.Context(), "/gone"); err == nil {
		t.Errorf("Chain of a missing folder = %q, want an error", got)
	}
}
