package setup_test

import (
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/setup"
)

// The tests of the fleet's steps, which comment and keep forks safe, then hold for both.
func TestHandWrittenDiffHasTheStepsOfAFleets(t *testing.T) {
	stepsOf := func(workflow string) string {
		_, steps, _ := strings.Cut(workflow, "      - id: diff\n")
		return steps
	}
	want := strings.NewReplacer("the hydrated branch", "the base", "--remote origin", `. --against "$BASE"`).
		Replace(stepsOf(setup.GitHub("v1.2.3")[".github/workflows/garboard-diff.yml"]))
	workflow := setup.Options{Ref: "v1.2.3", HandWritten: true}.GitHub()[".github/workflows/garboard.yml"]
	if got := stepsOf(workflow); got != want || got == "" {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if strings.Contains(workflow, setup.PlaceholderRef) || strings.Contains(workflow, "pull_request_target") {
		t.Errorf("it must be pinned, and give a fork no secret:\n%s", workflow)
	}
}

func TestHandWrittenPipelineComparesWithTheBase(t *testing.T) {
	h := newHost(t)
	var pipeline any
	decode(t, setup.Options{Repo: h.url, Ref: h.released, HandWritten: true}.GitLab()[".gitlab-ci.yml"], &pipeline)
	script := manifest.String(pipeline, ".garboard", "before_script", "0") +
		manifest.String(pipeline, "garboard-lint", "script", "0")
	for target, want := range map[string]string{"": "start", "merged": "merged"} {
		got, err := h.run(t, h.source, script, "GARBOARD_REPO="+h.url, "GARBOARD_REF="+h.released,
			"CI_SERVER_URL=https://git.test", "CI_PROJECT_DIR="+t.TempDir(),
			"CI_MERGE_REQUEST_DIFF_BASE_SHA=start", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+target)
		if want = "released lint . --since " + want; err != nil || got != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}

func TestHandWrittenHookLintsWhatIsNew(t *testing.T) {
	preCommit := testenv.Program(t, "pre-commit")
	h := newHost(t)
	repository := gittest.Init(t, setup.Options{Repo: h.url, Ref: h.released, HandWritten: true}.PreCommit())
	output, err := h.run(t, repository, preCommit+" run --verbose", "PRE_COMMIT_HOME="+t.TempDir())
	if err != nil || !strings.Contains(output, "released lint . --since HEAD") {
		t.Errorf("%v:\n%s", err, output)
	}
}
