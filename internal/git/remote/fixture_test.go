package remote_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/testenv"
)

const (
	token = "t0ken-of-the-bot"
	// closed is an address at which nothing listens.
	closed = "https://127.0.0.1:1/"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	m.Run()
}

// machine is a user's home and clone, and a repository to serve.
type machine struct {
	*testing.T
	home, clone, bare string
	credentials       gitauth.Options
	// backend serves the repository to those with the token.
	backend http.Handler
}

func newMachine(t *testing.T) *machine {
	m := &machine{T: t, home: t.TempDir(), clone: gittest.Init(t, map[string]string{"fleet/a": "1"})}
	m.bare = gittest.Bare(t, m.clone)
	m.backend = gittest.Handler(t, m.bare, token)
	t.Setenv("HOME", m.home)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(m.home, ".gitconfig"))
	return m
}

func (m *machine) config(key, value string) { gittest.Git(m, m.clone, "config", "--add", key, value) }

func (m *machine) write(name, content string) string {
	path := filepath.Join(m.home, name)
	testenv.Write(m, path, content)
	if err := os.Chmod(path, 0o700); err != nil {
		m.Fatal(err)
	}
	return path
}

// standInForSSH makes git's ssh command a script, with arguments, that serves the repository.
// It returns the file in which the script notes what it was given.
func (m *machine) standInForSSH(arguments string) (notes string) {
	notes = filepath.Join(m.home, "arguments")
	const script = "#!/bin/sh\necho \"$@\" >'%s'\nfor last; do :; done\ncd '%s' && exec sh -c \"$last\"\n"
	ssh := m.write("my tools/ssh", fmt.Sprintf(script, notes, filepath.Dir(m.bare)))
	m.Setenv("GIT_SSH_COMMAND", `"`+ssh+`" `+arguments)
	return notes
}

// withAndWithoutGit runs a test through the program, and through go-git.
func withAndWithoutGit(t *testing.T, test func(m *machine)) {
	t.Run("git", func(t *testing.T) { test(newMachine(t)) })
	t.Run("go-git", func(t *testing.T) {
		// The test's servers still need a git, so garboard gets one that is too old to use.
		m := newMachine(t)
		script := "#!/bin/sh\ntest \"$1\" != version || exec echo git version 2.20.1\nexec '%s' \"$@\"\n"
		old := m.write("bin/git", fmt.Sprintf(script, testenv.Program(t, "git")))
		t.Setenv("PATH", filepath.Dir(old)+string(os.PathListSeparator)+os.Getenv("PATH"))
		test(m)
	})
}

func (m *machine) open(url string) (*remote.Remote, error) {
	return remote.Open(url, remote.Options{Credentials: m.credentials, Dir: filepath.Join(m.clone, "fleet")})
}

func (m *machine) fetch(server *remote.Remote, haves ...objects.Hash) (objects.Hash, error) {
	branches, err := server.Fetch(m.Context(), func(offer remote.Offer) remote.Request {
		return remote.Request{Wants: []objects.Hash{offer.Branches["main"]}, Haves: haves, Depth: 1 - len(haves)}
	})
	return branches["main"], err
}

func (m *machine) push(server *remote.Remote, old objects.Hash) (objects.Hash, error) {
	parent, err := objects.ReadCommit(server.Fetched, old)
	if err != nil {
		return old, err
	}
	const person = "a <a@example.com> 1 +0000"
	text := fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\nNext\n", parent.TreeHash, old, person)
	fresh := objects.Memory{}
	next := fresh.Add(objects.Object{Type: plumbing.CommitObject, Data: text})
	return next, server.Push(m.Context(), "main", old, next, fresh)
}

// publish fetches main, pushes a commit onto it and fetches that. It returns the error's text.
func (m *machine) publish(url string) string {
	server, err := m.open(url)
	var old, next objects.Hash
	if err == nil {
		old, err = m.fetch(server)
	}
	if err == nil {
		next, err = m.push(server, old)
	}
	if err == nil {
		_, err = m.fetch(server, old)
	}
	if err == nil {
		_, err = server.Fetched.Read(next)
	}
	if err != nil {
		return strings.ReplaceAll(err.Error(), url, "URL")
	}
	return ""
}

func (m *machine) want(want, got string) {
	m.Helper()
	if got != want {
		m.Errorf("got %q, want %q", got, want)
	}
}

func withLogin(url, login string) string { return strings.Replace(url, "://", "://"+login+"@", 1) }
