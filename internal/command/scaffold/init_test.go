package scaffold_test

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/command/scaffold"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

const commit = "0123456789abcdef0123456789abcdef01234567"

// initIn returns what Init says, and the text of one of its files.
func initIn(t *testing.T, start scaffold.Start, name string) (said, text string) {
	t.Helper()
	start.Preset = "lab"
	said, err := scaffold.Init(start)
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(start.Dir, name))
	if err != nil {
		t.Fatalf("%v:\n%s", err, said)
	}
	return said, string(content)
}

func TestFilesArePinnedToTheProgramsCommit(t *testing.T) {
	const pseudo = "v0.0.0-20260102030405-0123456789ab"
	const note = `{"Origin": {"VCS": "git", "Hash": "` + commit + `"}}`
	t.Setenv("GOMODCACHE", testenv.WriteFiles(t, map[string]string{
		"cache/download/noted/@v/v1.2.3.info":         note,
		"cache/download/noted/@v/" + pseudo + ".info": note,
	}))
	stamped := func(modified string) debug.BuildInfo {
		settings := []debug.BuildSetting{{Key: "vcs.revision", Value: commit}, {Key: "vcs.modified", Value: modified}}
		return debug.BuildInfo{Main: debug.Module{Version: "v1.2.3"}, Settings: settings}
	}
	installed := func(path, version string) debug.BuildInfo {
		return debug.BuildInfo{Main: debug.Module{Path: path, Version: version}}
	}
	const nothing = "2. Set fleet.repo in fleet.cue: it is a placeholder.\n  3. garboard compile"
	for _, test := range []struct {
		info      debug.BuildInfo
		ref, step string
	}{
		{stamped("false"), commit, nothing},
		{stamped("true"), commit, "built from " + commit + " with uncommitted changes"},
		{installed("noted", "v1.2.3"), commit, nothing},
		{installed("noted", pseudo), commit, nothing},
		{installed("other", "v1.2.3"), "v1.2.3", nothing},
		{installed("other", pseudo), "REPLACE_WITH_COMMIT", "all 40 digits of garboard's commit 0123456789ab."},
		{installed("other", "(devel)"), "REPLACE_WITH_COMMIT", "This program does not know its own"},
	} {
		pin := scaffold.PinOf(&test.info)
		pin.Repo = "https://bot:hunter2@git.test/acme/tools.git"
		start := scaffold.Start{Dir: t.TempDir(), CI: "github", Garboard: pin}
		said, hook := initIn(t, start, ".pre-commit-config.yaml")
		want := "repo: https://git.test/acme/tools.git\n    rev: " + test.ref + "\n"
		if !strings.Contains(hook, want) || !strings.Contains(said, test.step) {
			t.Errorf("%v: want %s and %q:\n%s\n%s", test.info.Main, test.ref, test.step, hook, said)
		}
	}
}

func TestFilesSuitTheHost(t *testing.T) {
	const github = ".github/workflows/garboard-check.yml"
	const azure, bitbucket = "azure-pipelines.yml", "bitbucket-pipelines.yml"
	for repo, file := range map[string]string{
		"git@github.com:gitlab/_git/bitbucket.git":         github,
		"https://git.example.com/acme/gitlab.git":          github,
		"https://github.example.com/scm/fleet.git":         github,
		"ssh://git@GitLab.example.com:2222/acme/fleet.git": ".gitlab-ci.yml",
		"https://acme@dev.azure.com/acme/infra/_git/fleet": azure,
		"git@ssh.dev.azure.com:v3/acme/infra/fleet":        azure,
		"acme@vs-ssh.visualstudio.com:v3/acme/infra/fleet": azure,
		"https://tfs.example.com/main/My%20Team/_git/x":    azure,
		"git@bitbucket.org:acme/fleet.git":                 bitbucket,
		"https://bitbucket.example.com/acme/fleet.git":     ".pre-commit-config.yaml",
		"https://git.example.com/scm/acme/fleet.git":       ".pre-commit-config.yaml",
		"ssh://git@git.example.com:7999/acme/fleet.git":    ".pre-commit-config.yaml",
	} {
		said, _ := initIn(t, scaffold.Start{Dir: t.TempDir(), CI: "auto", Repo: repo}, file)
		if strings.Contains(said, ".github/") != (file == github) {
			t.Errorf("%s:\n%s", repo, said)
		}
	}
}

func TestFilesFollowTheDefaultBranch(t *testing.T) {
	const commitOne = "commit -q --allow-empty -m one"
	for want, commands := range map[string][]string{
		"unborn": {"init -q -b unborn"},
		"master": {"init -q -b master", commitOne, "switch -q -c side"},
		"trunk":  {"init -q -b trunk", commitOne, "switch -q -c side"},
		"main":   {"init -q -b other", commitOne, "switch -q --detach"},
		"release/1": {
			"init -q -b main", commitOne, "remote add origin https://git.test/fleet.git",
			"symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/1",
		},
	} {
		dir := t.TempDir()
		for _, command := range commands {
			gittest.Git(t, dir, strings.Fields(command)...)
		}
		said, text := initIn(t, scaffold.Start{Dir: filepath.Join(dir, "new"), CI: "azure"}, "azure-pipelines.yml")
		beforePublish, _, _ := strings.Cut(said, "garboard publish")
		if !strings.Contains(text, `- "`+want+`"`) || !strings.Contains(text, `"refs/heads/`+want+`"`) ||
			!strings.Contains(beforePublish, " "+want) {
			t.Errorf("want %s:\n%s\n%s", want, said, text)
		}
	}
}

func TestARemoteThatArgoCDCannotReadStillTellsTheHost(t *testing.T) {
	dir := t.TempDir()
	gittest.Git(t, dir, "init", "-q", "-b", "r&d")
	gittest.Git(t, dir, "remote", "add", "origin", "work-gitlab:acme/fleet.git")
	said, _ := initIn(t, scaffold.Start{Dir: dir, CI: "auto"}, ".gitlab-ci.yml")
	for _, want := range []string{"Set fleet.repo", "git push --set-upstream origin 'r&d'\n"} {
		if !strings.Contains(said, want) {
			t.Errorf("want %q:\n%s", want, said)
		}
	}
}

// As OWNER/NAME, such a repository would be a stranger's on github.com.
func TestNoWorkflowNamesAGarboardOnAnotherService(t *testing.T) {
	start := scaffold.Start{Dir: t.TempDir(), Preset: "lab", CI: "github"}
	start.Garboard.Repo = "https://gitlab.com/acme/garboard.git"
	if said, err := scaffold.Init(start); err == nil || !strings.Contains(err.Error(), "cannot use an action from") {
		t.Errorf("got %v:\n%s", err, said)
	}
	start.CI = "auto"
	if _, text := initIn(t, start, ".gitlab-ci.yml"); !strings.Contains(text, start.Garboard.Repo) {
		t.Errorf("want %s:\n%s", start.Garboard.Repo, text)
	}
}

func TestInitSaysWhatItCouldNotSettle(t *testing.T) {
	const guess, key = "The CI files are GitHub's", "Give the jobs an SSH key"
	for _, test := range []struct{ repo, garboard, want string }{
		{"https://git.test/acme/fleet.git", "", guess},
		{"https://github.com/acme/fleet.git", "git@github.com:acme/garboard.git", ""},
		{"git@gitlab.com:acme/fleet.git", "git@gitlab.com:acme/garboard.git", key},
		{"git@gitlab.com:acme/fleet.git", "https://gitlab.com/acme/garboard.git", ""},
	} {
		start := scaffold.Start{Dir: t.TempDir(), CI: "auto", Repo: test.repo}
		start.Garboard.Repo = test.garboard
		said, _ := initIn(t, start, "fleet.cue")
		for _, step := range []string{guess, key} {
			if strings.Contains(said, step) != (step == test.want) {
				t.Errorf("%v:\n%s", test, said)
			}
		}
	}
}
