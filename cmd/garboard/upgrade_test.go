package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

// TestUpgradesPage runs the page's commands on real charts. A line "…" stands for any lines.
func TestUpgradesPage(t *testing.T) {
	const page = "docs/upgrades.md"
	t.Setenv("GARBOARD_MIRROR", testenv.Shared(t, "mirror"))
	t.Setenv("GARBOARD_CACHE", t.TempDir())
	dir := testenv.WriteFiles(t, map[string]string{"fleet.cue": firstBlock(t, page, "cue")})
	commandAndOutput := regexp.MustCompile("(?m)^\\$ garboard (.*)\n((?:[^$`\n].*\n|\n)*)")
	steps := commandAndOutput.FindAllStringSubmatch(readPage(t, page), -1)
	if len(steps) < 3 {
		t.Fatalf("the page has %d commands", len(steps))
	}
	for _, step := range steps {
		var stdout, stderr strings.Builder
		status := run(t.Context(), append(strings.Fields(step[1]), "--offline", "-C", dir), &stdout, &stderr)
		want := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(step[2]), "…\n", `(.*\n)*`) + "$")
		if status != 0 || !want.MatchString(stdout.String()) {
			t.Fatalf("garboard %s: exit status %d\n%s%s", step[1], status, &stdout, &stderr)
		}
	}
	var output strings.Builder
	if run(t.Context(), []string{"compile", "--check", "--offline", "-C", dir}, &output, &output) != 0 {
		t.Errorf("the lock or the tree is out of date:\n%s", &output)
	}
}
