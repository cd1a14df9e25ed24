package setup_test

import (
	"os/exec"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/setup"
)

// mergeScripts returns what each CI service runs on a merge, before any approval.
func mergeScripts(t *testing.T) (github, gitlab string) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	text := setup.GitHub("main")[".github/workflows/garboard-publish.yml"]
	if err := yaml.Unmarshal([]byte(text), &workflow); err != nil {
		t.Fatal(err)
	}
	var pipeline map[string]struct{ Script []string }
	if err := yaml.Unmarshal([]byte(setup.GitLab("main")[".gitlab-ci.yml"]), &pipeline); err != nil {
		t.Fatal(err)
	}
	steps := workflow.Jobs["publish"].Steps
	return steps[len(steps)-1].Run, pipeline["garboard-publish"].Script[0]
}

func TestAMergeRollsOutOnceAHubCanBeRead(t *testing.T) {
	github, gitlab := mergeScripts(t)
	const rollout = "rollout --remote origin --revert --until "
	for _, test := range []struct{ script, variable, want string }{
		{github, "", "publish --push --remote origin"},
		{github, "ARGOCD_SERVER=argocd.example.com", rollout + " --summary page"},
		{github, "KUBECONFIG=hubs", rollout + " --summary page"},
		// An approval that is asked for must never be passed by.
		{github, "GARBOARD_APPROVE_AFTER=canary", rollout + "canary --summary page"},
		{gitlab, "", "publish --push --remote fleet.git"},
		{gitlab, "GARBOARD_APPROVE_AFTER=dev",
			"rollout --remote fleet.git --revert --until dev --summary garboard-rollout.md"},
	} {
		command := exec.Command(testenv.Program(t, "bash"), "-e", "-c", `garboard() { echo "$@"; }; `+test.script)
		command.Env = []string{"GITHUB_STEP_SUMMARY=page", "CI_PROJECT_URL=fleet", test.variable}
		output, err := command.CombinedOutput()
		if err != nil || string(output) != test.want+"\n" {
			t.Errorf("with %q it ran %q (%v), want %q", test.variable, output, err, test.want)
		}
	}
}
