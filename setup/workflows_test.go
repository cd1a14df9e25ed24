package setup_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/setup"
)

func TestFilesArePinned(t *testing.T) {
	files := setup.GitHub("v1.2.3")
	maps.Copy(files, setup.GitLab("v1.2.3"))
	maps.Copy(files, setup.PreCommit("v1.2.3"))
	maps.Copy(files, setup.Options{Ref: "v1.2.3"}.Azure())
	maps.Copy(files, setup.Options{Ref: "v1.2.3"}.Bitbucket())
	want := []string{
		".azure-pipelines/garboard-job.yml",
		".github/workflows/garboard-check.yml",
		".github/workflows/garboard-diff.yml",
		".github/workflows/garboard-publish.yml",
		".github/workflows/garboard-upgrade.yml",
		".gitlab-ci.yml",
		".pre-commit-config.yaml",
		"azure-pipelines.yml",
		"bitbucket-pipelines.yml",
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	for name, text := range files {
		uses := strings.Count(text, "garboard/garboard")
		_, err := yaml.YAMLToJSONStrict([]byte(text))
		if err != nil || (uses == 0) != (name == "azure-pipelines.yml") || strings.Count(text, "v1.2.3") != uses {
			t.Errorf("%s must be YAML that names the version wherever it uses garboard: %v", name, err)
		}
	}
}

func TestACommitThatLooksLikeANumberStaysText(t *testing.T) {
	commit := strings.Repeat("1", 37) + "e12"
	var config struct{ Repos []map[string]any }
	decode(t, setup.PreCommit(commit)[".pre-commit-config.yaml"], &config)
	if got := config.Repos[0]["rev"]; got != commit {
		t.Errorf("rev is %v", got)
	}
}

func TestRequiredChecksRunInAMergeQueue(t *testing.T) {
	for name, text := range setup.GitHub("v1.2.3") {
		if strings.Contains(text, "\n  pull_request:") != strings.Contains(text, "\n  merge_group:") {
			t.Errorf("%s must run for both pull_request and merge_group, or for neither", name)
		}
		if strings.Count(text, "actions/checkout") != strings.Count(text, "submodules: recursive") {
			t.Errorf("%s has a checkout without submodules", name)
		}
	}
}

func decode(t *testing.T, text string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

// ownFile returns a file of this repository.
func ownFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestActionlint(t *testing.T) {
	testenv.Program(t, "shellcheck") // without it, actionlint passes over the scripts
	files := setup.GitHub("v1.2.3")
	maps.Copy(files, setup.Options{Ref: "v1.2.3", HandWritten: true}.GitHub())
	// actionlint reads an action's metadata when it is local, and its steps only in a workflow.
	files["action.yml"] = ownFile(t, "action.yml")
	check := files[".github/workflows/garboard-check.yml"]
	files[".github/workflows/local.yml"] = strings.ReplaceAll(check, "garboard/garboard@v1.2.3", "./")
	_, steps, _ := strings.Cut(ownFile(t, "action.yml"), "  steps:\n")
	files[".github/workflows/steps.yml"] = "on: push\njobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:\n" + steps
	files[".github/workflows/release.yml"] = ownFile(t, ".github/workflows/release.yml")
	command := exec.Command(testenv.Program(t, "actionlint"))
	command.Dir = gittest.Init(t, files)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// runStep runs a step of the diff workflow as GitHub does, with a shell function in place of a program.
func runStep(t *testing.T, name, function string) (output string, status int) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	text := setup.GitHub("main")[".github/workflows/garboard-diff.yml"]
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		t.Fatal(err)
	}
	for _, step := range workflow.Jobs["diff"].Steps {
		if step.Name == name {
			command := exec.Command(testenv.Program(t, "bash"), "-e", "-c", function+"\n"+step.Run)
			command.Dir = t.TempDir()
			command.Env = append(os.Environ(),
				"RUNNER_TEMP=.", "GITHUB_STEP_SUMMARY=summary", "GITHUB_REPOSITORY=acme/fleet", "NUMBER=7")
			printed, _ := command.CombinedOutput()
			summary, _ := os.ReadFile(filepath.Join(command.Dir, "summary"))
			return string(printed) + string(summary), command.ProcessState.ExitCode()
		}
	}
	t.Fatalf("no step %q", name)
	return "", 0
}

func TestCommentUpdatesItself(t *testing.T) {
	for existing, want := range map[string]string{
		``:         "api --silent --method POST repos/acme/fleet/issues/7/comments --field body=@./diff.md\n",
		`12\n34\n`: "api --silent --method PATCH repos/acme/fleet/issues/comments/12 --field body=@./diff.md\n",
	} {
		gh := `gh() { if [ "$2" = --paginate ]; then printf '` + existing + `'; else echo "$@"; fi; }`
		got, status := runStep(t, "Comment", gh)
		if got != want || status != 0 {
			t.Errorf("got %q and status %d, want %q", got, status, want)
		}
	}
}

func TestDiffStepKeepsItsTextAndItsStatus(t *testing.T) {
	const noDiff = "<!-- garboard diff -->\n### garboard: no diff for this commit\n\nThe log of the job says why.\n"
	for _, test := range []struct {
		garboard, want string
		status         int
	}{
		{"echo changes", "changes\n", 0},
		{"echo deletion; return 1", "deletion\n", 1},
		{"return 2", noDiff, 2},
	} {
		got, status := runStep(t, "Compare with the hydrated branch", "garboard() { "+test.garboard+"; }")
		if got != test.want || status != test.status {
			t.Errorf("%s: got %q and status %d", test.garboard, got, status)
		}
	}
}
