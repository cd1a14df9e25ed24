package setup_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

const archive = "garboard_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH + ".tar.gz"

// fakeGo answers `go build -o FILE` with a program that says where it came from.
const fakeGo = `#!/bin/sh
test -f .pre-commit-hooks.yaml && printf '#!/bin/sh\necho built "$@"\n' >"$3" && chmod +x "$3"
`

// host serves a copy of garboard's scripts and its release v1.2.3, at GitHub's paths.
type host struct {
	url string
	// released and unreleased are commits.
	released, unreleased string
	// source is a work tree, and assets the folder of the release.
	source, assets string
	tools          string
}

func newHost(t *testing.T) *host {
	t.Helper()
	testenv.Program(t, "curl")
	h := &host{source: t.TempDir(), assets: t.TempDir(), tools: t.TempDir()}
	writeProgram(t, filepath.Join(h.tools, "go"), fakeGo)
	for _, name := range []string{"setup/install.sh", "setup/hook.sh", ".pre-commit-hooks.yaml"} {
		writeProgram(t, filepath.Join(h.source, name), ownFile(t, name))
	}
	gittest.Git(t, h.source, "init", "-q", "-b", "main")
	h.released = gittest.Commit(t, h.source, nil)
	gittest.Git(t, h.source, "tag", "-a", "-m", "Release", "v1.2.3")
	gittest.Git(t, h.source, "tag", "v1")
	h.unreleased = gittest.Commit(t, h.source, map[string]string{"README.md": "later"})

	program := filepath.Join(t.TempDir(), "garboard")
	writeProgram(t, program, "#!/bin/sh\necho released \"$@\"\n")
	gittest.Git(t, h.source, "archive", "--add-file", program, "-o", filepath.Join(h.assets, archive), "HEAD")
	packed, _ := os.ReadFile(filepath.Join(h.assets, archive))
	checksums := fmt.Sprintf("%064d  garboard_v1.2.3_other.zip\n%x  %s\n", 0, sha256.Sum256(packed), archive)
	testenv.Write(t, filepath.Join(h.assets, "checksums.txt"), checksums)

	const release = "/fleet/releases/download/v1.2.3/"
	repository := gittest.Handler(t, gittest.Bare(t, h.source), "")
	routes := http.NewServeMux()
	routes.Handle(release, http.StripPrefix(release, http.FileServer(http.Dir(h.assets))))
	routes.HandleFunc("/fleet.git/private/", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, "<!DOCTYPE html>\n<title>Sign in</title>\n")
	})
	routes.Handle("/fleet.git/", repository)
	routes.Handle("/fleet/", repository)
	h.url = gittest.Serve(t, routes)
	return h
}

func writeProgram(t *testing.T, name, text string) {
	t.Helper()
	testenv.Write(t, name, text)
	if err := os.Chmod(name, 0o755); err != nil {
		t.Fatal(err)
	}
}

// run runs a script as a CI job would, with the fake Go.
func (h *host) run(t *testing.T, dir, script string, variables ...string) (string, error) {
	t.Helper()
	command := exec.Command(testenv.Program(t, "bash"), "-e", "-c", script)
	command.Dir = dir
	own := []string{"PATH=" + h.tools + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
	command.Env = slices.Concat(own, gittest.Environment(), variables)
	output, err := command.CombinedOutput()
	return strings.TrimSpace(string(output)), err
}
