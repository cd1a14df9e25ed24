package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/garboard/garboard/internal/testenv"
)

// TestGuides follows the tutorial and the EKS guide, against the mirror and a local remote.
func TestGuides(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	mirror := testenv.Shared(t, "mirror")
	scripts := map[string]string{}
	for _, name := range []string{"tutorial", "eks"} {
		page, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", name+".md"))
		if err != nil {
			t.Fatal(err)
		}
		script := guideScript(string(page))
		if !strings.Contains(script, "exec garboard teardown") {
			t.Fatalf("%s.md never reaches its teardown:\n%s", name, script)
		}
		// A host makes the first branch that it gets the default.
		if before, _, _ := strings.Cut(script, "garboard publish"); !strings.Contains(before, "git push") {
			t.Errorf("%s.md publishes before it pushes the source", name)
		}
		scripts[name+".txtar"] = "env GARBOARD_MIRROR='" + mirror + "'\n" + script
	}
	testscript.Run(t, scriptParams(testenv.WriteFiles(t, scripts)))
}

// guideScript turns a page's garboard and git commands into a test script. A CUE
// block that starts with a comment is written to the file that the comment names.
func guideScript(page string) string {
	var steps, files strings.Builder
	steps.WriteString("exec git init --quiet --bare remote.git\nmkdir fleet\ncd fleet\nenv GIT_ALLOW_PROTOCOL=file\n")
	for i, block := range regexp.MustCompile("(?s)```(sh|cue)\r?\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if name, ok := strings.CutPrefix(block[2], "// "); ok {
			fmt.Fprintf(&steps, "cp $WORK/block%d %s\n", i, strings.Fields(name)[0])
			fmt.Fprintf(&files, "-- block%d --\n%s", i, block[2])
			continue
		}
		for line := range strings.Lines(block[2]) {
			line = strings.TrimSpace(line)
			// No command may reach the repository that the page names.
			readsBranch := strings.HasPrefix(line, "garboard diff") && !strings.Contains(line, "--against")
			switch {
			case strings.HasPrefix(line, "garboard publish"), readsBranch:
				line += ` --remote "$WORK/remote.git"`
			case strings.HasPrefix(line, "git push"):
				line = strings.Replace(line, " origin ", ` "$WORK/remote.git" `, 1)
			case strings.HasPrefix(line, "garboard "):
				line += " --offline"
			}
			if strings.HasPrefix(line, "garboard ") || strings.HasPrefix(line, "git ") {
				fmt.Fprintf(&steps, "exec sh -c 'exec %s'\n", strings.ReplaceAll(line, "'", "''"))
			}
		}
	}
	return steps.String() + files.String()
}
