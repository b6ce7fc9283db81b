package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Limits of the Markdown, in bytes. A forge refuses a comment beyond 65,536.
const (
	maxComment = 60_000
	maxValue   = 1000
)

// Markdown returns the delta as a comment for a pull request. All that comes
// from the repository stands in code spans, so it makes no link, image, mention
// or heading. A delta that is too long for a comment is cut, and says so.
func (d *Delta) Markdown() string {
	var items []string
	for _, f := range d.Failures {
		items = append(items, fmt.Sprintf("- **not compared** %s: %s\n", f.Concern, code(f.Message)))
	}
	for _, c := range d.Changes {
		items = append(items, c.markdown())
	}
	for _, w := range d.Warnings {
		items = append(items, fmt.Sprintf("- **warning** %s\n", code(w.String())))
	}

	var b strings.Builder
	b.WriteString("### What this changes, by treewise\n\n")
	if len(items) == 0 {
		b.WriteString("No change to the toolchain, images, AI tools, skills, rules or hooks.\n")
	}
	for i, item := range items {
		if b.Len()+len(item) > maxComment {
			fmt.Fprintf(&b, "\n%d more are left out; `treewise diff` shows them all.\n", len(items)-i)
			break
		}
		b.WriteString(item)
	}
	return b.String()
}

func (c Change) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "- **%s %s** %s", c.Kind.Noun(), c.Action, code(c.Name))
	if at := (Evidence{c.Path, c.Line}).String(); at != "" && at != c.Name {
		fmt.Fprintf(&b, " in %s", code(at))
	}
	b.WriteByte('\n')
	for _, d := range c.Details {
		fmt.Fprintf(&b, "  - %s\n", d.phrase(code))
	}
	return b.String()
}

// code returns text as a code span on one line.
func code(text string) string {
	var b strings.Builder
	longest, run := 0, 0
	for _, r := range text {
		if b.Len() >= maxValue {
			b.WriteString("…")
			break
		}
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	fence, span := strings.Repeat("`", longest+1), b.String()
	if longest > 0 || span == "" || span != strings.TrimSpace(span) {
		span = " " + span + " " // a reader takes one blank from each end
	}
	return fence + span + fence
}
