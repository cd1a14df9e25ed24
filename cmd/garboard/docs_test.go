package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/testenv"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// firstBlock returns a page's first code block in a language.
func firstBlock(t *testing.T, page, language string) string {
	t.Helper()
	_, rest, _ := strings.Cut(readPage(t, page), "```"+language+"\n")
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func wantOutput(t *testing.T, status int, want string, args ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := run(t.Context(), append(args, "--no-cache", "--offline"), &stdout, &stderr); got != status {
		t.Errorf("exit status %d, want %d:\n%s", got, status, &stderr)
	}
	if diff := cmp.Diff(want, stdout.String()); diff != "" {
		t.Error(diff)
	}
}

func TestREADMEExample(t *testing.T) {
	fleet := firstBlock(t, "README.md", "cue")
	dir := testenv.WriteFiles(t, map[string]string{"fleet.cue": fleet})
	wantOutput(t, 1, firstBlock(t, "README.md", "text"), "compile", "-C", dir)
	fixed := strings.Replace(fleet, "endPoint", "endpoint", 1)
	wantOutput(t, 0, "", "compile", "--strict", "-C", testenv.WriteFiles(t, map[string]string{"fleet.cue": fixed}))
}

func TestCommandsPageExample(t *testing.T) {
	command, output, _ := strings.Cut(firstBlock(t, "docs/commands.md", "console"), "\n")
	wantOutput(t, 0, output, append(strings.Fields(command)[2:], "-C", testenv.Root())...)
}

func TestRulesPageIsUpToDate(t *testing.T) {
	wantOutput(t, 0, readPage(t, "docs/rules.md"), "rules", "--format", "markdown")
}

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	for _, page := range append(pages, filepath.Join(testenv.Root(), "README.md")) {
		page, _ = filepath.Rel(testenv.Root(), page)
		for _, match := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(filepath.Join(testenv.Root(), target))
			if err != nil || match[2] != "" && !hasAnchor(readPage(t, target), match[2]) {
				t.Errorf("%s has a broken link: %s", page, match[0])
			}
		}
	}
}

var notInAnchor = regexp.MustCompile(`[^\w -]`)

// hasAnchor reports whether a heading of a Markdown page gets this anchor on GitHub.
func hasAnchor(page, anchor string) bool {
	for line := range strings.Lines(page) {
		heading := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
		if line[0] == '#' && strings.ReplaceAll(heading, " ", "-") == anchor {
			return true
		}
	}
	return false
}
