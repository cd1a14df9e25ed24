package setup_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/setup"
)

// snapshot commits this repository's files as they are on disk to a new one.
func snapshot(t *testing.T) (url, commit string) {
	t.Helper()
	dir := t.TempDir()
	gittest.Git(t, dir, "init", "-q", "-b", "main")
	gittest.Git(t, dir, "--work-tree", testenv.Root(), "add", "-A")
	gittest.Git(t, dir, "commit", "-q", "-m", "Snapshot")
	return "file://" + filepath.ToSlash(dir), gittest.Git(t, dir, "rev-parse", "HEAD")
}

func TestHooksWithPreCommit(t *testing.T) {
	preCommit := testenv.Program(t, "pre-commit")
	url, commit := snapshot(t)
	config := setup.PreCommit(commit)[".pre-commit-config.yaml"]
	config = strings.Replace(config, "https://github.com/garboard/garboard", url, 1)
	fleet := gittest.Init(t, map[string]string{
		".pre-commit-config.yaml": config + "      - id: garboard-lint\n      - id: garboard-compile\n",
		"fleet.cue":               "package fleet\n\nfleet: repo: \"https://git.example.com/acme/fleet.git\"\n",
		"clusters/dev.yaml":       "kubernetes: \"1.33\"\n",
		"clusters/prd.yaml":       "kubernetes: \"1.33\"\n",
	})
	environment := append(os.Environ(),
		"PRE_COMMIT_HOME="+t.TempDir(),
		"GARBOARD_CACHE="+t.TempDir(),
	)
	expect := func(step, want string) {
		t.Helper()
		gittest.Git(t, fleet, "add", "-A")
		command := exec.Command(preCommit, "run", "--color=never")
		command.Dir = fleet
		command.Env = slices.Concat(environment, gittest.Environment())
		output, _ := command.CombinedOutput()
		var verdicts []string
		for _, match := range regexp.MustCompile(`(?m)^garboard .*\.(Passed|Failed)$`).FindAllSubmatch(output, -1) {
			verdicts = append(verdicts, string(match[1]))
		}
		if diff := cmp.Diff(want, strings.Join(verdicts, " ")); diff != "" {
			t.Fatalf("%s: check, lint and compile (-want +got):\n%s\n%s", step, diff, output)
		}
	}
	expect("before the first compile", "Failed Passed Passed")
	expect("once the tree is staged", "Passed Passed Passed")
	gittest.Commit(t, fleet, nil)
	gittest.Git(t, fleet, "rm", "-q", "clusters/prd.yaml")
	expect("after nothing but a deletion", "Failed Passed Failed")
	testenv.Write(t, filepath.Join(fleet, "clusters", "dev.yaml"), "kubernets: \"1.33\"\n")
	expect("with a misspelt field", "Failed Failed Failed")
}

func TestTheHookRunsARelease(t *testing.T) {
	preCommit := testenv.Program(t, "pre-commit")
	host := newHost(t)
	fleet := gittest.Init(t, setup.Options{Repo: host.url, Ref: host.released}.PreCommit())
	// git sets GIT_DIR and GIT_INDEX_FILE for its hooks.
	gitDir := filepath.Join(fleet, ".git")
	output, err := host.run(t, fleet, preCommit+" run --verbose",
		"PRE_COMMIT_HOME="+t.TempDir(), "GIT_DIR="+gitDir, "GIT_INDEX_FILE="+filepath.Join(gitDir, "index"))
	if err != nil || !strings.Contains(output, "released compile --check") {
		t.Errorf("%v:\n%s", err, output)
	}
}
