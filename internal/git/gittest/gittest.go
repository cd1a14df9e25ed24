// Package gittest runs real git for tests: repositories, and servers on loopback.
package gittest

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

// Environment keeps the machine's git settings out of a test.
func Environment() []string {
	return []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// Isolate keeps the machine's git and SSH settings from the git that garboard runs. It is for TestMain.
func Isolate() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "SSH_") && name != "SSH_KNOWN_HOSTS" {
			os.Unsetenv(name)
		}
	}
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Setenv("GIT_SSH_COMMAND", SSHCommand)
	os.Setenv("no_proxy", "127.0.0.1,localhost")
}

// SSHCommand is ssh without the machine's configuration, keys or known hosts.
const SSHCommand = "ssh -F none -o IdentityFile=none -o GlobalKnownHostsFile=none"

// Git runs a command that must succeed, and returns what it printed.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", args...)
	command.Dir = dir
	command.Env = append(os.Environ(), Environment()...)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return strings.TrimSpace(string(output))
}

// Init makes a repository whose first commit, on main, holds the files.
func Init(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	Git(t, dir, "init", "-q", "-b", "main")
	Commit(t, dir, files)
	return dir
}

// Commit writes files, commits everything and returns the commit.
func Commit(t testing.TB, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		testenv.Write(t, filepath.Join(dir, filepath.FromSlash(name)), content)
	}
	Git(t, dir, "add", "-A")
	Git(t, dir, "commit", "-q", "--allow-empty", "-m", "Change the fleet")
	return Git(t, dir, "rev-parse", "HEAD")
}

// Bare returns a bare copy of a repository.
func Bare(t testing.TB, source string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "fleet.git")
	Git(t, source, "clone", "-q", "--bare", ".", dir)
	Git(t, dir, "config", "http.receivepack", "true")
	Git(t, dir, "config", "receive.fsckObjects", "true")
	Git(t, dir, "config", "receive.autogc", "false") // it would go on in the background
	Git(t, dir, "config", "receive.denyNonFastForwards", "true")
	return dir
}

// Clone returns a clone made over a transport, so that --depth and --filter take effect.
func Clone(t testing.TB, source string, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	Git(t, dir, append(append([]string{"clone", "-q"}, flags...), "file://"+filepath.ToSlash(source), ".")...)
	return dir
}

// Fsck fails the test unless git finds a repository sound.
func Fsck(t testing.TB, dir string) {
	t.Helper()
	for line := range strings.Lines(Git(t, dir, "fsck", "--strict", "--full", "--no-dangling", "--no-progress")) {
		t.Errorf("git fsck: %s", line)
	}
}

// Handler serves a bare repository with git http-backend, to those who have the token.
func Handler(t testing.TB, bare, token string) http.Handler {
	t.Helper()
	backend := &cgi.Handler{
		Path:   testenv.Program(t, "git"),
		Args:   []string{"http-backend"},
		Stderr: io.Discard,
		Logger: log.New(io.Discard, "", 0),
		Env:    append(Environment(), "GIT_PROJECT_ROOT="+filepath.Dir(bare), "GIT_HTTP_EXPORT_ALL=1"),
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != token {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			// Some servers do repeat what they were given.
			http.Error(w, "bad credentials: "+given, http.StatusUnauthorized)
			return
		}
		// As a proxy would, pass on whole requests only: http-backend spins for ever on one that is cut short.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		r.ContentLength = int64(len(body))
		r.TransferEncoding = nil
		backend.ServeHTTP(w, r)
	})
}

// Serve starts a server and returns the URL of the repository that Bare made.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/fleet.git"
}

// ServeTLS starts a server with a certificate of its own.
func ServeTLS(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // tests cut handshakes short
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}
