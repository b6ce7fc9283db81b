package tidy_test

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

// A program that links tidy and does not call it must not pay for tables or
// regular expressions. The least of those takes more than the limit.
func TestStartUpBuildsNothing(t *testing.T) {
	const limit = 512 // bytes, for each package
	if testing.CoverMode() != "" {
		t.Skip("coverage adds to each package's start-up")
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	inits := regexp.MustCompile(`(?m)^init (\S+) .* (\d+) bytes,`).FindAllSubmatch(trace, -1)
	if err != nil || len(inits) == 0 {
		t.Fatalf("no trace (%v): %s", err, trace)
	}
	ours := regexp.MustCompile(`/treewise/tidy($|/)`)
	for _, match := range inits {
		if size, _ := strconv.Atoi(string(match[2])); ours.Match(match[1]) && size > limit {
			t.Errorf("%s allocates %d bytes at start-up", match[1], size)
		}
	}
}
