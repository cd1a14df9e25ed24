package source

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	options := []string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com"}
	command := exec.Command("git", append(options, args...)...)
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func commit(t *testing.T, dir, version string) string {
	testenv.Write(t, filepath.Join(dir, "app", "version"), version)
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-m", version)
	return git(t, dir, "rev-parse", "HEAD")
}

// gitServer serves a repository at /repo to those with the password.
func gitServer(t *testing.T, password string) (s *server, dir string) {
	root := t.TempDir()
	git(t, root, "init", "-b", "main", "repo")
	backend := &cgi.Handler{
		Path: testenv.Program(t, "git"),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	return serve(t, httptest.NewServer, withPassword(password, backend)), filepath.Join(root, "repo")
}

func versionAt(t *testing.T, r *Resolver, url, ref string) string {
	space, err := r.Git(t.Context(), url, ref)
	if err != nil {
		return describe(err)
	}
	return string(must(space.ReadFile("app/version")))
}

func TestGitRefs(t *testing.T) {
	s, dir := gitServer(t, "")
	url := s.URL + "/repo"
	cache := t.TempDir()
	first := commit(t, dir, "1")
	commit(t, dir, "2")
	git(t, dir, "tag", "-a", "-m", "note", "v2.0")
	commit(t, dir, "3")
	git(t, dir, "tag", "light")
	git(t, dir, "branch", "release/3")
	commit(t, dir, "4")
	resolveAll := func(options Options) *Resolver {
		r := newResolver(options)
		var group sync.WaitGroup
		for ref, want := range map[string]string{
			first: "1", first[:8]: "1",
			"v2.0":  "2",
			"light": "3", "release/3": "3",
			"refs/heads/main": "4", "": "4", "HEAD": "4",
		} {
			group.Go(func() { equal(t, want, versionAt(t, r, url, ref)) })
		}
		group.Wait()
		return r
	}
	r := resolveAll(Options{CacheDir: cache})
	lock := lockOf(r)
	equal(t, "input: "+url+` has no tag, branch or commit v2.1 | did you mean "v2.0"?`, versionAt(t, r, url, "v2.1"))
	equal(t, "input: "+url+" has no commit "+strings.Repeat("a", 40), versionAt(t, r, url, strings.Repeat("a", 40)))
	equal(
		t,
		"input: there is no git repository at "+url+
			"x | check the URL; some hosts also say this of a private repository",
		versionAt(t, r, url+"x", ""),
	)

	vendored := t.TempDir()
	cloned := t.TempDir()
	place := strings.ReplaceAll(s.Listener.Addr().String(), ":", "_")
	must(r.Vendor(t.Context(), vendored))
	git(t, filepath.Join(vendored, place, "repo"), "fsck", "--strict")
	git(t, cloned, "clone", "--bare", dir, place+"/repo.git")
	s.take()
	equal(t, lock, lockOf(resolveAll(Options{Mirror: vendored})))
	fromMirror := t.TempDir()
	equal(t, lock, lockOf(resolveAll(Options{Mirror: cloned, CacheDir: fromMirror})))
	resolveAll(Options{CacheDir: fromMirror, Lock: lock})
	equal(t, "1", versionAt(t, newResolver(Options{CacheDir: cache}), url, first))
	equal(t, map[string]int{}, s.take())

	commit(t, dir, "5")
	equal(t, "4", versionAt(t, newResolver(Options{Lock: lock}), url, ""))
	equal(t, "5", versionAt(t, newResolver(Options{Lock: lock, CacheDir: cache, Update: true}), url, ""))
	git(t, dir, "config", "uploadpack.allowReachableSHA1InWant", "true")
	for _, blob := range must(filepath.Glob(filepath.Join(cache, "sources", "blobs", "*"))) {
		testenv.Write(t, blob, "damaged")
	}
	equal(t, "4", versionAt(t, newResolver(Options{Lock: lock, CacheDir: cache}), url, ""))

	tip := git(t, dir, "rev-parse", "HEAD~")
	git(t, dir, "reset", "--hard", first)
	git(t, dir, "update-ref", "-d", "ORIG_HEAD")
	git(t, dir, "reflog", "expire", "--expire=now", "--all")
	git(t, dir, "prune")
	want := "lock: garboard.lock pins HEAD to commit " + tip[:12] + ", which " + url + " does not have" +
		" | find out why its history changed; to accept the new commit, run: garboard compile --update"
	equal(t, want, versionAt(t, newResolver(Options{Lock: lock}), url, ""))
}

func TestGitTokenGoesToOneHost(t *testing.T) {
	s, dir := gitServer(t, "hunter2")
	commit(t, dir, "1")
	url := s.URL + "/repo"
	equal(t, "1", versionAt(t, newResolver(Options{GitToken: "hunter2", GitTokenURL: s.URL + "/fleet"}), url, ""))
	want := "environment: cannot fetch " + url + " at HEAD: the server answered 401 Unauthorized" +
		" | check the URL; a private repository needs git's credentials or, " +
		"on the host of fleet.repo, GARBOARD_GIT_TOKEN"
	equal(
		t,
		want,
		versionAt(t, newResolver(Options{GitToken: "hunter2", GitTokenURL: "https://git.test/fleet"}), url, ""),
	)
}

func TestGitLinksAreConfined(t *testing.T) {
	mirror := t.TempDir()
	git(t, mirror, "init", "git.test/repo")
	dir := filepath.Join(mirror, "git.test", "repo")
	links := map[string]string{"inside": "app", "up": "app/../..", "absolute": mirror, "loop": "loop"}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
	}
	commit(t, dir, "1")
	r := newResolver(Options{Mirror: mirror})
	space := must(r.Git(t.Context(), "git@git.test:repo.git", ""))
	found := map[string]string{}
	equal(t, nil, space.Walk(".", func(name string, _ bool) error {
		data, err := space.ReadFile(name)
		found[name] = string(data)
		if err != nil {
			found[name] = strings.TrimPrefix(err.Error(), name+" ")
		}
		return nil
	}))
	equal(t, map[string]string{
		"app":            "is a folder, not a file",
		"app/version":    "1",
		"inside":         "is a folder, not a file",
		"inside/version": "1",
		"up":             "leads outside the repository",
		"absolute":       "leads outside the repository",
		"loop":           "is a loop of symbolic links",
	}, found)
	equal(
		t,
		`input: "file:///repo" is not the URL of a git repository `+
			`| write it as https://host/path or http://host/path or ssh://host/path or git://host/path`,
		versionAt(t, r, "file:///repo", ""),
	)
}
