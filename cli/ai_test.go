package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/treewise/treewise/cli"
	"github.com/treewise/treewise/tree/treetest"
)

// aiShapes are arguments, separated by "¦", that hold a secret at "§". At "¶" it
// may hold punctuation and blanks too, and at "†" any punctuation but quotes.
var aiShapes = []string{
	"--token=¶", "--apiKey=¶", "-password=¶", "--client_secret¦¶", "--pat¦¶", "--db.pwd¦¶", "--key †", "--COOKIE=¶",
	"A=¶", "-e¦A=¶", "-eA=¶", "--env=A=¶", "--env¦A=¶", "env¦A=¶", "--set¦a.b=¶", "-Da.b=¶",
	"--header¦A: ¶", "--header=A:¶", "-H¦A: ¶", "-H¦A:¶", "--headers¦A¦¶", "--headers¦Authorization¦Bearer ¶",
	"Bearer ¶", "Basic §", "Authorization: Bearer ¶", "--auth¦Bearer¦¶",
	"https://§@h.example", "redis://:†@h.example", "git+https://u:†@h.example/r.git", "--db=postgres://u:†@h.example:5432/d",
	"mongodb+srv://§:§@h.example/d", "--url¦https://u:†@h.example/mcp", "pkg@git+https://§@h.example/r",
	"https://h.example/m?profile=§", "https://h.example/m?a=1&b=§&c=§", "https://h.example/m#§", "https://h.example?§",
	"jdbc:sqlserver://h.example;password=§", "https://h.example/§/v2/mcp", "--url=https://h.example/s/§/mcp",
	"Server=h;Password=¶", "host=h password=¶", "Data Source=h;Pwd=¶", "u:†@tcp(h:3306)/d", "--dsn¦u:†@tcp(h)/d", "--dsn=u:§@tcp(h)/d",
	`--config¦{"a":"§"}`, `--config={"a":{"b":["§"]}}`, `{"a": "§", "b": "§"}`, `["§"]`, `{"a": §`,
	"${A:-§}", "--dir=${A:-§}/b", "--token¦${A:-§}", "https://h.example/${A:-§}",
	"sk-§", "ghp_§", "github_pat_§", "xoxb-§", "AKIA§", "eyJ§.§.§", "§§", "--id¦§§",
}

// aiPlanter makes servers with secrets, and remembers the pieces of each.
type aiPlanter struct {
	*rand.Rand
	pieces map[string]string // the server that holds each
	fresh  []string
}

// piece returns 16 random letters and digits, with both among them.
func (p *aiPlanter) piece() string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	b := make([]byte, 16)
	for i := range b {
		b[i] = alphabet[p.IntN(len(alphabet))]
	}
	b[2+p.IntN(4)], b[8+p.IntN(4)] = alphabet[52+p.IntN(10)], alphabet[p.IntN(52)]
	p.fresh = append(p.fresh, string(b))
	return string(b)
}

func (p *aiPlanter) fill(shape string) string {
	const punctuation = "!#$%&*+,-./:;=?@^_|~"
	var b strings.Builder
	for _, r := range shape {
		switch r {
		case '§':
			b.WriteString(p.piece())
		case '†':
			b.WriteString(p.piece() + string(punctuation[p.IntN(len(punctuation))]) + p.piece())
		case '¶':
			const all = punctuation + `    "'\(){}[]<>`
			b.WriteString(p.piece() + string(all[p.IntN(len(all))]) + p.piece())
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// line quotes a command for a shell, in one of the ways that people do.
func (p *aiPlanter) line(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		switch style := p.IntN(3); {
		case style == 0 && !strings.ContainsAny(word, ` "'\;&|(){}<>`):
			words[i] = word
		case style == 1:
			words[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
		default:
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// nest puts a command inside another.
func (p *aiPlanter) nest(argv []string) []string {
	switch p.IntN(9) {
	case 0:
		return []string{"sh", "-c", p.line(argv)}
	case 1:
		return []string{"bash", "-lc", p.fill("export B='§ §' && cd /srv; ") + p.line(argv) + " | tee log"}
	case 2:
		return []string{"cmd", "/c", p.fill("set B=§ && ") + p.line(argv)}
	case 3:
		return []string{"pwsh", "-Command", p.fill("$env:B='§'; ") + p.line(argv)}
	case 4:
		return append([]string{"cmd", "/c"}, argv...)
	case 5:
		return []string{p.line(argv)}
	case 6:
		return []string{"npx", "gateway", "--stdio", p.line(argv)}
	case 7:
		return []string{"gateway", "--run=" + p.line(argv)}
	default:
		data, _ := json.Marshal(map[string]any{"argv": argv})
		return []string{"runner", "--config", string(data)}
	}
}

// server returns an entry with a secret of one shape, depth commands down.
func (p *aiPlanter) server(shape string, depth int) map[string]any {
	argv := append([]string{"npx", "pkg"}, strings.Split(p.fill(shape), "¦")...)
	if p.IntN(2) == 0 {
		argv = append(argv, "--verbose")
	}
	entry := map[string]any{
		"env": map[string]any{"A": p.fill("¶"), "B": []string{p.piece()}}, "headers": map[string]string{"A": p.fill("¶")},
		"oauth": map[string]string{"clientSecret": p.piece()}, "headersHelper": "login " + p.piece(),
	}
	if last := argv[2]; strings.HasPrefix(last, "https://") {
		entry["url"] = last
	}
	for range depth {
		argv = p.nest(argv)
	}
	entry["command"], entry["args"] = argv[0], argv[1:]
	for _, piece := range p.fresh {
		p.pieces[piece] = fmt.Sprintf("%q", argv)
	}
	p.fresh = nil
	return entry
}

func TestAINoFormatShowsASecret(t *testing.T) {
	p := &aiPlanter{Rand: rand.New(rand.NewPCG(4, 2)), pieces: map[string]string{}}
	servers := map[string]any{}
	for _, shape := range aiShapes {
		for round := range 24 {
			servers[fmt.Sprint("s", len(servers))] = p.server(shape, round%4)
		}
	}
	config, err := json.Marshal(map[string]any{"mcpServers": servers})
	if err != nil {
		t.Fatal(err)
	}
	root := treetest.Files{
		"project/.mcp.json":              string(config),
		"project/.claude/settings.json":  p.fill(`{"env": {"A": "§"}, "apiKeyHelper": "echo §", "hooks": {"Stop": ["§"]}}`),
		"project/.cursor/mcp.json":       p.fill(`{"mcpServers": {"a": "§", "b": {"args": "§", "env": ["§"], "url": {"a": "§"}}}}`),
		"project/CLAUDE.md":              p.piece(),
		"home/.gemini/settings.json":     p.fill(`{"a": §}`),
		"home/.codex/config.toml":        p.fill("a = §\n"),
		"home/.config/goose/config.yaml": p.fill("a: *§\n"),
	}.Write(t)
	for _, piece := range p.fresh {
		p.pieces[piece] = "a file's settings"
	}

	report := filepath.Join(t.TempDir(), "report.json")
	for _, format := range [][]string{{}, {"--format", "json"}, {"--format", "cyclonedx"}, {"--silent", "--report-json", report}} {
		var out bytes.Buffer
		args := append([]string{"treewise", "ai", "discover", "--root", root, "--home", "/home", "-C", filepath.Join(root, "project")}, format...)
		if code := cli.Run(t.Context(), args, nil, &out, &out); code != 0 {
			t.Fatalf("%q exits with %d: %s", format, code, &out)
		}
		written, _ := os.ReadFile(report)
		text := out.String() + string(written)
		if last := fmt.Sprint("s", len(servers)-1); !strings.Contains(text, last) {
			t.Errorf("%q does not list the server %s", format, last)
		}
		aiCheckPieces(t, text, p.pieces)
	}
	t.Logf("%d pieces of secrets in %d servers", len(p.pieces), len(servers))
}

func TestAIReportIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no mode")
	}
	dir := treetest.Files{"old.json": "{}"}.Write(t)
	for _, name := range []string{"new.json", "old.json"} {
		report := filepath.Join(dir, name)
		args := []string{"treewise", "ai", "discover", "--scope", "project", "-C", dir, "--report-json", report}
		code := cli.Run(t.Context(), args, nil, io.Discard, io.Discard)
		if info, err := os.Stat(report); code != 0 || err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: exit code %d, and %v (%v)", name, code, info, err)
		}
	}
}

// aiCheckPieces fails if text has half of any piece, whatever its case.
func aiCheckPieces(t *testing.T, text string, pieces map[string]string) {
	t.Helper()
	const half = 8
	halves := make(map[string]string)
	for piece := range pieces {
		halves[strings.ToLower(piece[:half])], halves[strings.ToLower(piece[half:])] = piece, piece
	}
	text = strings.ToLower(text)
	for at := range len(text) - half {
		if piece := halves[text[at:at+half]]; pieces[piece] != "" {
			t.Errorf("%s leaks from %s", piece, pieces[piece])
			delete(pieces, piece)
		}
	}
}
