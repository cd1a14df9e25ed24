package setup_test

import (
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/setup"
)

// pipeline is the shell of a service that has no action: what every job starts with, and what a merge runs.
type pipeline struct {
	setUp, merge string
	variables    []string
}

func pipelines(t *testing.T, repo, ref string) map[string]pipeline {
	t.Helper()
	options := setup.Options{Repo: repo, Ref: ref, Branch: "trunk"}
	var gitlab, bitbucket, azure, azureJob any
	decode(t, options.GitLab()[".gitlab-ci.yml"], &gitlab)
	decode(t, options.Bitbucket()["bitbucket-pipelines.yml"], &bitbucket)
	decode(t, options.Azure()["azure-pipelines.yml"], &azure)
	decode(t, options.Azure()[".azure-pipelines/garboard-job.yml"], &azureJob)

	pin := func(job any) []string {
		return []string{
			"GARBOARD_REPO=" + manifest.String(job, "variables", "GARBOARD_REPO"),
			"GARBOARD_REF=" + manifest.String(job, "variables", "GARBOARD_REF"),
		}
	}
	step := manifest.Strings(bitbucket, "pipelines", "branches", "trunk", "0", "step", "script")
	job := manifest.Get(azureJob, "jobs", "0")
	return map[string]pipeline{
		"gitlab": {
			setUp:     manifest.String(gitlab, ".garboard", "before_script", "0"),
			merge:     manifest.String(gitlab, "garboard-publish", "script", "0"),
			variables: pin(manifest.Get(gitlab, ".garboard")),
		},
		"bitbucket": {setUp: step[0], merge: step[1]},
		"azure": {
			setUp:     strings.TrimSuffix(manifest.String(job, "steps", "2", "bash"), "${{ parameters.script }}\n"),
			merge:     manifest.String(azure, "stages", "1", "jobs", "0", "parameters", "script"),
			variables: pin(job),
		},
	}
}

func TestPipelinesInstallAndPublish(t *testing.T) {
	h := newHost(t)
	fleet := gittest.Init(t, map[string]string{"fleet.cue": ""})
	for ref, garboard := range map[string]string{h.released: "released", h.unreleased: building} {
		for name, each := range pipelines(t, h.url, ref) {
			got, err := h.run(t, fleet, each.setUp+each.merge, append(each.variables,
				"CI_SERVER_URL=https://git.test", "CI_PROJECT_DIR="+t.TempDir(), "CI_PROJECT_URL=origin",
				"SYSTEM_COLLECTIONURI=https://git.test/acme/", "GARBOARD_BIN="+t.TempDir())...)
			want := garboard + " publish --push --remote origin"
			if err != nil || strings.TrimSuffix(got, ".git") != want {
				t.Errorf("%s: got %q (%v), want %q", name, got, err, want)
			}
		}
	}
}

// garboard reads a source with whatever credentials git has for it.
func TestGitHasALoginForPrivateSourcesOnTheOwnHostAlone(t *testing.T) {
	h := newHost(t)
	jobs := pipelines(t, h.url, h.released)
	var workflow any
	decode(t, setup.GitHub("v1.2.3")[".github/workflows/garboard-publish.yml"], &workflow)
	key := manifest.String(workflow, "env", "GIT_CONFIG_KEY_0")
	jobs["github"] = pipeline{variables: []string{
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=" + strings.Replace(key, "${{ github.server_url }}", "https://git.test", 1),
		"GIT_CONFIG_VALUE_0=" + manifest.String(workflow, "env", "GIT_CONFIG_VALUE_0"),
	}}

	// These ask git's settings, and contact nothing.
	const ask = `
for url in "$SOURCE" https://other.test/acme/source.git; do
	git config --get-urlmatch http.extraHeader "$url" || true
	echo "url=$url" | git credential fill 2>/dev/null | grep -E '^(username|password)=' || true
done`
	for _, test := range []struct{ name, source, want string }{
		{"github", "https://git.test/acme/source.git", "username=x-access-token\npassword=read"},
		{"gitlab", "https://git.test/acme/source.git", "username=gitlab-ci-token\npassword=job"},
		{"bitbucket", "https://bitbucket.org/acme/source.git", "username=x-token-auth\npassword=read"},
		{"azure", "https://git.test/acme/infra/_git/source", "Authorization: Bearer system"},
	} {
		job := jobs[test.name]
		got, err := h.run(t, h.source, job.setUp+ask, append(job.variables, "SOURCE="+test.source,
			"CI_SERVER_URL=https://git.test", "CI_PROJECT_DIR="+t.TempDir(), "CI_JOB_TOKEN=job",
			"SYSTEM_COLLECTIONURI=https://git.test/acme/", "GARBOARD_BIN="+t.TempDir(), "GARBOARD_GIT_TOKEN=system",
			"GARBOARD_READ_TOKEN=read")...)
		if err != nil || got != test.want {
			t.Errorf("%s: got %q (%v), want %q", test.name, got, err, test.want)
		}
	}
}

// install.sh keeps a program that it finds, and this is the folder that an agent empties after each job.
func TestAzureInstallsWhereNoEarlierJobHasWritten(t *testing.T) {
	var template any
	decode(t, setup.Options{}.Azure()[".azure-pipelines/garboard-job.yml"], &template)
	bin := manifest.String(template, "jobs", "0", "variables", "GARBOARD_BIN")
	if !strings.HasPrefix(bin, "$(Agent.TempDirectory)/") {
		t.Errorf("got %q", bin)
	}
}
