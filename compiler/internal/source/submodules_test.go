package source

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

// addSubmodule records one without fetching it.
func addSubmodule(t *testing.T, dir, path, url, commit string) {
	git(t, dir, "config", "-f", ".gitmodules", "submodule.of "+path+".path", path)
	git(t, dir, "config", "-f", ".gitmodules", "submodule.of "+path+".url", url)
	git(t, dir, "update-index", "--add", "--cacheinfo", "160000,"+commit+","+path)
	equal(t, nil, os.MkdirAll(filepath.Join(dir, path), 0o755))
}

func TestSubmodules(t *testing.T) {
	s, dir := gitServer(t, "hunter2")
	root := filepath.Dir(dir)
	git(t, root, "init", "inner")
	git(t, root, "init", "group/middle")
	inner := commit(t, filepath.Join(root, "inner"), "inner")
	commit(t, filepath.Join(root, "inner"), "later")
	addSubmodule(t, filepath.Join(root, "group/middle"), "deep/inner", "../../inner", inner)
	addSubmodule(t, dir, "middle", "../group/middle", commit(t, filepath.Join(root, "group/middle"), "middle"))
	addSubmodule(t, dir, "private", "../absent", strings.Repeat("a", commitDigits))
	addSubmodule(t, dir, "local", filepath.Join(root, "inner"), inner)
	addSubmodule(t, dir, "command", "ext::false", inner)
	addSubmodule(t, dir, "skipped", "../absent", inner)
	git(t, dir, "config", "-f", ".gitmodules", "submodule.of skipped.update", "none")
	top := commit(t, dir, "top")

	repo := strings.Replace(s.URL, "//", "//u:hunter2@", 1) + "/repo"
	read := func(r *Resolver, name string) string {
		data, err := must(r.Git(t.Context(), repo, "main")).ReadFile(name)
		if err != nil {
			return strings.ReplaceAll(describe(err), s.URL, "URL")
		}
		return string(data)
	}
	const nested = "middle/deep/inner/app/version"
	cache := t.TempDir()
	r := newResolver(Options{CacheDir: cache})
	equal(t, "top", read(r, "app/version"))
	lock := lockOf(r)
	offline := newResolver(Options{CacheDir: cache, Lock: lock, Offline: true})
	if got := read(offline, nested); !strings.HasPrefix(got, `environment: submodule "middle" of URL/repo: `) {
		t.Error(got)
	}

	equal(t, "middle", read(r, "middle/app/version"))
	equal(t, "inner", read(r, nested))
	equal(t, "# garboard lock, format 1\ngit "+s.URL+"/repo main "+top+"\n", string(lockOf(r)))
	mirror := t.TempDir()
	equal(t, 3, must(r.Vendor(t.Context(), mirror)))
	s.take()
	equal(t, "inner", read(newResolver(Options{CacheDir: cache, Lock: lock, Offline: true}), nested))
	equal(t, "inner", read(newResolver(Options{Mirror: mirror, Lock: lock}), nested))
	equal(t, ": skipped/app/version does not exist", read(r, "skipped/app/version"))
	for _, name := range []string{"local", "command"} {
		if got := read(r, name+"/app/version"); !strings.Contains(got, "is not the URL of a git repository") {
			t.Error(got)
		}
	}
	equal(t, map[string]int{}, s.take())
	equal(t, `input: submodule "private" of URL/repo: there is no git repository at URL/absent`+
		" | check the URL; some hosts also say this of a private repository", read(r, "private/app/version"))
}

func TestRelativeSubmoduleURLs(t *testing.T) {
	for parent, want := range map[string]string{
		"git@git.test:team/a.git":        "git@git.test:team/b.git",
		"git@git.test:/srv/a":            "git@git.test:/srv/b.git",
		"git@git.test:a":                 "git@git.test:b.git",
		"ssh://me@git.test:2222/team/a/": "ssh://me@git.test:2222/team/b.git",
		"https://git.test":               "https://git.test/b.git",
	} {
		equal(t, want, resolveSubmoduleURL(must(parseGitURL(parent)), "../b.git"))
	}
	escaping := resolveSubmoduleURL(must(parseGitURL("https://u:p@git.test/a")), "../../../other.test/b")
	equal(t, "git.test", must(url.Parse(escaping)).Host)
}

func TestTargetRevisionRanges(t *testing.T) {
	mirror := t.TempDir()
	git(t, mirror, "init", "git.test/repo")
	dir := filepath.Join(mirror, "git.test", "repo")
	for _, tag := range []string{"1.2", "v1.9.0", "v1.10.0", "v1.11.0-rc.1", "2.0.0"} {
		commit(t, dir, tag)
		git(t, dir, "tag", "-a", "-m", tag, tag)
	}
	commit(t, dir, "branch")
	git(t, dir, "branch", "1.x")
	git(t, dir, "branch", "3.x")
	r := newResolver(Options{Mirror: mirror})
	const repo = "https://git.test/repo"
	for revision, want := range map[string]string{
		"1.x": "v1.10.0", ">=1.0.0 <1.10.0": "v1.9.0", "*": "2.0.0", "1.2": "1.2", "3.x": "branch", "": "branch",
		"^4": "input: the mirror of " + repo + " has no tag in the range ^4" +
			" | the nearest it has: v1.10.0, v1.11.0-rc.1, 2.0.0",
	} {
		space, err := r.TargetRevision(t.Context(), repo, revision)
		if err != nil {
			equal(t, want, describe(err))
			continue
		}
		equal(t, want, string(must(space.ReadFile("app/version"))))
	}
	equal(t, "branch", versionAt(t, r, repo, "1.x"))
}

func TestGitSourceUsesTheSettingsOfTheFleetsClone(t *testing.T) {
	s, dir := gitServer(t, "hunter2")
	commit(t, dir, "1")
	fleet := t.TempDir()
	git(t, fleet, "init")
	testenv.Write(t, filepath.Join(fleet, "logins"), strings.Replace(s.URL, "//", "//u:hunter2@", 1)+"\n")
	git(t, fleet, "config", "credential.helper", "store --file=logins")
	git(t, fleet, "config", "url."+s.URL+"/.insteadOf", "https://127.0.0.1:1/")
	r := newResolver(Options{GitDir: fleet})
	equal(t, "1", versionAt(t, r, "https://127.0.0.1:1/repo", ""))
	equal(t, true, strings.Contains(string(lockOf(r)), "git https://127.0.0.1:1/repo HEAD "))
}
