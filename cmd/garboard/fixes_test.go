package main

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/garboard/garboard/internal/testenv"
)

func TestRecipeOfTheFixesPage(t *testing.T) {
	script := guideScript(readPage(t, "docs/fixes.md"))
	if !strings.Contains(script, "garboard lint --strict") {
		t.Fatalf("the recipe never checks its result:\n%s", script)
	}
	script = strings.Replace(script, "cd fleet\n", "cd fleet\nexec garboard init\n", 1)
	testscript.Run(t, scriptParams(testenv.WriteFiles(t, map[string]string{"fixes.txtar": script})))
}
