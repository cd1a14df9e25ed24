package setup_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

const building = "garboard: found no release of this commit; building it takes a few minutes\nbuilt"

func (h *host) install(t *testing.T, variables ...string) (output, bin string, err error) {
	t.Helper()
	bin = filepath.Join(t.TempDir(), "my bin")
	// The second run finds the program there.
	const script = `sh setup/install.sh "$BIN"; sh setup/install.sh "$BIN"; "$BIN/garboard"`
	output, err = h.run(t, h.source, script, append(variables, "BIN="+bin, "GARBOARD_REPO="+h.url)...)
	return output, bin, err
}

func TestInstallDownloadsAReleaseAndBuildsAnythingElse(t *testing.T) {
	h := newHost(t)
	missing := "garboard: " + archive + " could not be downloaded\n" +
		"garboard: " + strings.Replace(archive, "v1.2.3", "v1", 1) + " could not be downloaded\n"
	for _, test := range []struct{ ref, releases, want string }{
		{h.released, "", "released"},
		{"v1.2.3", "", "released"},
		{"v1", "", "released"},
		{h.unreleased, "", building},
		{"main", "", building},
		{h.released, "none", building},
		{h.released, h.url + "/elsewhere", missing + building},
		{h.released, h.url + "/private", missing + building},
	} {
		got, _, err := h.install(t, "GARBOARD_REF="+test.ref, "GARBOARD_RELEASES="+test.releases)
		if err != nil || got != test.want {
			t.Errorf("%s from %q: got %q (%v), want %q", test.ref, test.releases, got, err, test.want)
		}
	}
}

func TestInstallRefusesAnArchiveWithoutItsChecksum(t *testing.T) {
	h := newHost(t)
	for _, checksums := range []string{strings.Repeat("0", 64) + "  " + archive + "\n", ""} {
		testenv.Write(t, filepath.Join(h.assets, "checksums.txt"), checksums)
		got, bin, err := h.install(t, "GARBOARD_REF="+h.released)
		left, _ := os.ReadDir(bin)
		want := "garboard: " + archive + " does not match the checksums.txt of its release, so nothing was installed"
		if err == nil || got != want || len(left) > 0 {
			t.Errorf("got %q (%v), and the files %v", got, err, left)
		}
	}
}

func TestWhereReleasesAreLookedFor(t *testing.T) {
	h := newHost(t)
	// Neither program contacts anything.
	writeProgram(t, filepath.Join(h.tools, "git"), "#!/bin/sh\necho abc refs/tags/v1.2.3\n")
	writeProgram(t, filepath.Join(h.tools, "curl"), "#!/bin/sh\nfor last; do :; done; echo \"$last\"; exit 22\n")
	const want = "https://git.test/acme/garboard/releases/download/v1.2.3/checksums.txt"
	for repo, want := range map[string]string{
		"https://git.test/acme/garboard/":          want,
		"git@git.test:acme/garboard.git":           want,
		"ssh://git@git.test:22/acme/garboard.git":  want,
		"/srv/garboard":                            "",
		"https://github.com/garboard/garboard.git": "",
	} {
		const script = `sh setup/install.sh --no-build "$HOME/bin" 2>/dev/null; ls "$HOME/bin"`
		got, err := h.run(t, h.source, script, "GARBOARD_REF=abc", "GARBOARD_REPO="+repo)
		if err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", repo, got, err, want)
		}
	}
}

func TestTheActionBuildsOnlyWithoutARelease(t *testing.T) {
	h := newHost(t)
	var action struct {
		Runs struct{ Steps []struct{ If, Run string } }
	}
	decode(t, ownFile(t, "action.yml"), &action)
	script := ""
	for _, step := range action.Runs.Steps {
		if step.If != "" && step.Run != "" {
			step.Run = "if grep -qx missing=true \"$GITHUB_OUTPUT\"; then " + step.Run + "; fi"
		}
		script += step.Run + "\n"
	}
	for ref, want := range map[string]string{h.released: "released", h.unreleased: building} {
		temp := t.TempDir()
		got, err := h.run(t, temp, script+`"$(cat "$GITHUB_PATH")/garboard"`,
			"GITHUB_ACTION_PATH="+h.source, "RUNNER_TEMP="+temp, "GITHUB_ENV="+temp+"/env",
			"GITHUB_OUTPUT="+temp+"/output", "GITHUB_PATH="+temp+"/path",
			"GARBOARD_REPO="+strings.TrimSuffix(h.url, ".git"), "GARBOARD_REF="+ref)
		if err != nil || got != want {
			t.Errorf("got %q (%v), want %q", got, err, want)
		}
	}
}

func TestShellcheck(t *testing.T) {
	scripts := map[string]string{"install.sh": ownFile(t, "setup/install.sh"), "hook.sh": ownFile(t, "setup/hook.sh")}
	for name, each := range pipelines(t, "https://git.test/garboard", "v1.2.3") {
		scripts[name+".sh"] = "#!/bin/bash\n" + each.setUp + "\n" + each.merge
	}
	command := exec.Command("sh", "-c", testenv.Program(t, "shellcheck")+" ./*.sh")
	command.Dir = testenv.WriteFiles(t, scripts)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
