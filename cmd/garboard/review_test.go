package main

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/garboard/garboard/internal/testenv"
)

const afterTheReview = `stdout -count=1 '^  \+     metadata.labels.team: platform$'
stdout '^  ~ \d+ objects of \d+ addons '
grep 'metadata.labels.team: platform' diff.html
`

func TestRecipeOfTheDiffPage(t *testing.T) {
	steps, files, _ := strings.Cut(guideScript(readPage(t, "docs/diff.md")), "-- block")
	steps = strings.Replace(steps, "cd fleet\n", "cd fleet\nexec git init --quiet\nexec garboard init\n", 1)
	script := steps + afterTheReview + "-- block" + files
	testscript.Run(t, scriptParams(testenv.WriteFiles(t, map[string]string{"diff.txtar": script})))
}
