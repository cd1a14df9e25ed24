package setup_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/setup"
)

// runUpgradeSteps runs steps of the upgrade workflow, until one fails, with shell functions in place of programs.
func runUpgradeSteps(t *testing.T, dir, functions string, names ...string) (output string, status int) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	decode(t, setup.GitHub("main")[".github/workflows/garboard-upgrade.yml"], &workflow)
	scripts := map[string]string{}
	for _, step := range slices.Concat(workflow.Jobs["outdated"].Steps, workflow.Jobs["upgrade"].Steps) {
		scripts[step.Name] = step.Run
	}
	temporary := t.TempDir()
	for _, name := range names {
		command := exec.Command(testenv.Program(t, "bash"), "-e", "-c", functions+"\n"+scripts[name])
		command.Dir = dir
		command.Env = append(gittest.Environment(), "PATH="+os.Getenv("PATH"), "RUNNER_TEMP="+temporary,
			"GITHUB_OUTPUT="+filepath.Join(temporary, "output"), "GITHUB_REF_NAME=main", "ADDON=web", "SELECTOR=")
		command.Env = slices.DeleteFunc(command.Env, func(variable string) bool {
			return strings.HasPrefix(variable, "GIT_AUTHOR_") || strings.HasPrefix(variable, "GIT_COMMITTER_")
		})
		printed, _ := command.CombinedOutput()
		outputs, _ := os.ReadFile(filepath.Join(temporary, "output"))
		output = strings.ReplaceAll(string(printed), temporary, "") + string(outputs)
		if status = command.ProcessState.ExitCode(); status != 0 {
			break
		}
	}
	return output, status
}

func TestAnUnreachableSourceHoldsUpNoOtherAddon(t *testing.T) {
	testenv.Program(t, "jq")
	const garboard = `garboard() {
		echo '{"addons": [{"name": "a", "outdated": true}, {"name": "a", "outdated": true}, {"name": "b"}]}'
		return 2
	}`
	got, status := runUpgradeSteps(t, t.TempDir(), garboard, "List the outdated addons")
	if !strings.HasSuffix(got, "\naddons=[\"a\"]\n") || status != 2 {
		t.Errorf("got %q and status %d", got, status)
	}
}

func TestEachAddonHasOnePullRequest(t *testing.T) {
	const branch = "garboard/upgrade-base"
	origin := gittest.Bare(t, gittest.Init(t, map[string]string{"fleet.cue": "1\n"}))
	gittest.Git(t, origin, "config", "receive.denyNonFastForwards", "false") // as for a branch that is not protected
	// propose runs the job. end is how garboard ends, and open and closed are what GitHub lists.
	propose := func(version, end, open, closed string) (string, int) {
		functions := `garboard() {
			printf '<!-- garboard upgrade base -->\n### Upgrade base, web to ` + version + `\n'
			echo ` + version + ` > fleet.cue; ` + end + `
		}
		gh() {
			case "$*" in
			*"--state closed"*) echo "` + closed + `" ;;
			"pr list"*) echo "` + open + `" ;;
			*) echo "$@" ;;
			esac
		}`
		return runUpgradeSteps(t, gittest.Clone(t, origin), functions, "Upgrade", "Open a pull request")
	}
	const create = "pr create --head " + branch + " --base main --title Upgrade base, web to "
	const body = " --body-file /upgrade.md\n"
	for _, test := range []struct {
		name, version, end, open, closed string
		want, onBranch                   string
		status                           int
		isWorkedOn                       bool
	}{
		{name: "a first run", version: "2", want: create + "2" + body, onBranch: "2"},
		{name: "nothing new", version: "2", open: "7", onBranch: "2"},
		{name: "nothing to edit", version: "1", onBranch: "2"},
		{
			name: "a newer version, with errors", version: "3", end: "return 1", open: "7",
			want: "pr edit 7 --title Upgrade base, web to 3" + body, onBranch: "3",
		},
		{name: "a refusal", version: "1", end: "return 1", status: 1, onBranch: "3"},
		{name: "a failure", version: "4", end: "return 2", status: 2, onBranch: "3"},
		{
			name: "declined", version: "3", closed: "Upgrade base, web to 3",
			want: "A pull request for this version was closed, so none is opened.\n", onBranch: "3",
		},
		{
			name: "the next version", version: "4", closed: "Upgrade base, web to 3",
			want: create + "4" + body, onBranch: "4",
		},
		{
			name: "mended by a person", version: "5", open: "8", isWorkedOn: true,
			want: "Someone has worked on " + branch + ", so it stays as it is.\n", onBranch: "mended",
		},
	} {
		if test.isWorkedOn {
			work := gittest.Clone(t, origin, "--branch", branch)
			gittest.Commit(t, work, map[string]string{"fleet.cue": "mended\n"})
			gittest.Git(t, work, "push", "--quiet")
		}
		got, status := propose(test.version, test.end, test.open, test.closed)
		if status != test.status || status == 0 && got != test.want {
			t.Errorf("%s: got %q and status %d, want %q", test.name, got, status, test.want)
		}
		if got := gittest.Git(t, origin, "show", branch+":fleet.cue"); got != test.onBranch {
			t.Errorf("%s: the branch has %q, want %q", test.name, got, test.onBranch)
		}
	}
}
