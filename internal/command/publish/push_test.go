package publish_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
)

func isPush(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "git-receive-pack")
}

func TestPushKeepsOthersFiles(t *testing.T) {
	source := newFleet(t)
	bare, url := serve(t, source)
	run(t, pushing(current(t, source), url), publish.Published)
	const stray = "clusters/dev/addons/web/stray.txt"
	var findings []string
	for i, remote := range []string{url, bare, "file://" + bare} {
		version := fmt.Sprint("v", i)
		bump(t, source, version)
		run(t, pushing(current(t, source), remote), publish.Published, findings...)
		run(t, pushing(current(t, source), remote), publish.Unchanged)
		wantVersion(t, bare, "hydrated", version)
		commitByHand(t, bare, map[string]string{"docs/" + version: "theirs", stray: version})
		findings = []string{handEdits(gittest.Git(t, bare, "rev-parse", "hydrated"), stray)}
	}
	equal(t, "v0\nv1\nv2", gittest.Git(t, bare, "ls-tree", "--name-only", "hydrated:docs"))
	equal(t, "", gittest.Git(t, source, "branch", "--list", "hydrated"))
	gittest.Fsck(t, bare)
	gittest.Fsck(t, source)
}

func TestPushToAnEmptyRepository(t *testing.T) {
	bare := t.TempDir()
	gittest.Git(t, bare, "init", "-q", "--bare")
	run(t, pushing(current(t, newFleet(t)), bare), publish.Published)
	wantVersion(t, bare, "hydrated", "1")
}

func TestPushSendsEachBlobOnceAndTracksTheBranch(t *testing.T) {
	source := newFleet(t)
	run(t, options(source, largeTree("1")), publish.Published)
	bare := gittest.Bare(t, source)
	var sent atomic.Uint32
	backend := gittest.Handler(t, bare, token)
	url := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if _, pack, ok := bytes.Cut(body, []byte("0000PACK")); ok {
			sent.Store(binary.BigEndian.Uint32(pack[4:]))
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		backend.ServeHTTP(w, r)
	}))
	clone := gittest.Clone(t, bare)
	gittest.Git(t, clone, "remote", "set-url", "origin", url)
	files := largeTree("1")
	for name, text := range largeTree("1") {
		if rest, ok := strings.CutPrefix(name, "clusters/dev/addons/many/configmap"); ok {
			files["clusters/dev/addons/web/configmap"+rest] = text
		}
	}
	o := pushing(options(clone, files), "https://unused.invalid/fleet.git")
	o.Remote = "origin"
	outcome := run(t, o, publish.Published)
	// The commit, and the five folders from the root to the addon.
	equal(t, 6, sent.Load())
	equal(t, outcome.Commit, gittest.Git(t, clone, "rev-parse", "origin/hydrated"))
	gittest.Fsck(t, clone)

	// A clone that is behind fetches the rest.
	commitByHand(t, bare, map[string]string{"README.md": "theirs"})
	run(t, o, publish.Unchanged)
}

func TestLateJobFromAShallowCloneAsksTheServer(t *testing.T) {
	for _, modern := range []string{"false", "true"} {
		source := newFleet(t)
		bare, url := serve(t, source)
		gittest.Git(t, bare, "config", "uploadpack.allowAnySHA1InWant", modern)
		gittest.Git(t, bare, "config", "uploadpack.allowFilter", modern)
		var jobs, commits []string
		for i := range 3 {
			bump(t, source, "between")
			commits = append(commits, bump(t, source, fmt.Sprint(i)))
			gittest.Git(t, source, "push", "-q", bare, "main")
			jobs = append(jobs, gittest.Clone(t, bare, "--depth=1"))
			gittest.Git(t, jobs[i], "switch", "--detach")
		}
		run(t, pushing(current(t, jobs[0]), url), publish.Published)
		run(t, pushing(current(t, jobs[2]), url), publish.Published)
		commitByHand(t, bare, map[string]string{"README.md": "hides the trailer"})
		equal(t, rollbackMessage(commits[2], commits[1]), failure(t, pushing(current(t, jobs[1]), url)))
		wantVersion(t, bare, "hydrated", "2")
	}
}

func TestPushToAnotherBranch(t *testing.T) {
	source := newFleet(t)
	bare, url := serve(t, source)
	run(t, pushing(current(t, source), url), publish.Published)
	tip := func(ref string) string { return gittest.Git(t, bare, "rev-parse", ref) }
	propose := func(version string, status publish.Status) {
		t.Helper()
		bump(t, source, version)
		o := pushing(current(t, source), url)
		o.To = "next"
		protected := tip("hydrated")
		run(t, o, status)
		equal(t, protected, tip("hydrated"))
		if status == publish.Published {
			wantVersion(t, bare, "next", version)
			gittest.Git(t, bare, "merge-base", "--is-ancestor", "hydrated", "next")
		}
	}
	propose("1", publish.Unchanged)
	propose("2", publish.Published)
	propose("2", publish.Unchanged)
	propose("1", publish.Published) // an open proposal is withdrawn
	propose("3", publish.Published)

	reviewer := gittest.Clone(t, bare, "-b", "hydrated")
	gittest.Git(t, reviewer, "merge", "-q", "--squash", "origin/next")
	gittest.Git(t, reviewer, "commit", "-q", "--no-edit")
	gittest.Git(t, reviewer, "push", "-q")
	propose("3", publish.Unchanged)
	propose("4", publish.Published)
	gittest.Fsck(t, bare)

	o := pushing(current(t, source), url)
	o.To = "main"
	equal(t, "branch main has work that is neither garboard's nor on hydrated, and publishing would replace it; "+
		"pass --to a branch that does not exist yet", failure(t, o))
}

func TestLostAnswerIsStillASuccess(t *testing.T) {
	source := newFleet(t)
	bare := gittest.Bare(t, source)
	backend := gittest.Handler(t, bare, token)
	url := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isPush(r) {
			backend.ServeHTTP(httptest.NewRecorder(), r)
			http.Error(w, "gateway timeout", http.StatusGatewayTimeout)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	outcome := run(t, pushing(current(t, source), url), publish.Published)
	equal(t, outcome.Commit, gittest.Git(t, bare, "rev-list", "hydrated"))
}

func TestLostRaceIsCheckedAgain(t *testing.T) {
	source := newFleet(t)
	bare := gittest.Bare(t, source)
	backend := gittest.Handler(t, bare, token)
	url := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isPush(r) {
			winner := pushing(options(source, tree("1").Addon("dev", "db")), bare)
			if _, err := publish.Publish(r.Context(), winner); err != nil {
				t.Error(err)
			}
		}
		backend.ServeHTTP(w, r)
	}))
	run(t, pushing(current(t, source), url), publish.Blocked,
		"deletion: addon db disappears; its objects would be deleted")
	equal(t, "1", gittest.Git(t, bare, "rev-list", "--count", "hydrated"))
}

func rejectPushes(t *testing.T, bare string) {
	hook := "#!/bin/sh\necho 'hydrated is frozen until Monday'\necho 'seen: " + token + "'\nexit 1\n"
	if err := os.WriteFile(filepath.Join(bare, "hooks", "pre-receive"), []byte(hook), 0o755); err != nil {
		t.Fatal(err)
	}
}

const rejection = ": it rejected the commit on branch hydrated: pre-receive hook declined\n" +
	"remote: hydrated is frozen until Monday\nremote: seen: (hidden)"

func TestHTTPFailuresNameTheCauseWithoutTheToken(t *testing.T) {
	source := newFleet(t)
	bare, url := serve(t, source)
	const refused = ": authentication failed: the server does not accept the token; check GARBOARD_GIT_TOKEN"
	o := pushing(current(t, source), url)
	o.Credentials.Token = "wrong-t0ken"
	equal(t, "cannot read "+url+refused, failure(t, o))
	o.Credentials.Token = ""
	o.Remote = strings.Replace(url, "://", "://bot:wrong-t0ken@", 1)
	equal(t, "cannot read "+url+refused, failure(t, o))

	pushTo := func(remote string) string { return failure(t, pushing(current(t, source), remote)) }
	equal(t, "cannot read "+url+"x: there is no such repository, or the credentials may not see it", pushTo(url+"x"))
	equal(t, "cannot read "+bare+"x: there is no git repository at that path", pushTo(bare+"x"))

	gittest.Git(t, bare, "config", "http.receivepack", "false")
	equal(t, "cannot push to "+url+": permission denied: the token lacks the right to do so", pushTo(url))
	gittest.Git(t, bare, "config", "http.receivepack", "true")
	rejectPushes(t, bare)
	equal(t, "cannot push to "+url+rejection, failure(t, pushing(current(t, source), url)))
	equal(t, "", gittest.Git(t, bare, "branch", "--list", "hydrated"))

	server := gittest.ServeTLS(t, gittest.Handler(t, bare, token))
	o = pushing(current(t, source), server.URL+"/fleet.git")
	if got := failure(t, o); !strings.HasPrefix(got, "cannot read "+o.Fleet.Repo+": its certificate is not trusted: ") {
		t.Error(got)
	}
	server.Close()
	equal(t, "cannot read "+o.Fleet.Repo+": it is unreachable: connection refused", failure(t, o))
}

func TestSSH(t *testing.T) {
	source := newFleet(t)
	bare := gittest.Bare(t, source)
	server := gittest.ServeSSH(t, bare)
	otherKey, other := gittest.NewKey(t)
	with := func(key, knownHosts string) publish.Options {
		t.Setenv("SSH_KNOWN_HOSTS", knownHosts)
		o := pushing(current(t, source), server.URL)
		o.Credentials.SSHKey = key
		return o
	}
	cannot := "cannot read " + server.URL
	equal(t, cannot+": authentication failed: the server does not accept the SSH key",
		failure(t, with(otherKey, server.KnownHosts)))
	equal(t, cannot+": its host key differs from the one in known_hosts; find out why before you replace that",
		failure(t, with(server.Key, gittest.KnownHosts(t, server.Address, other.PublicKey()))))
	equal(t, cannot+": its host key is not in known_hosts; "+
		"add it to ~/.ssh/known_hosts, or to the file that SSH_KNOWN_HOSTS names",
		failure(t, with(server.Key, gittest.KnownHosts(t, "elsewhere.invalid", other.PublicKey()))))

	run(t, with(server.Key, server.KnownHosts), publish.Published)
	bump(t, source, "2")
	run(t, with(server.Key, server.KnownHosts), publish.Published)
	bump(t, source, "3")
	rejectPushes(t, bare)
	equal(t, "cannot push to "+server.URL+rejection, failure(t, with(server.Key, server.KnownHosts)))
	wantVersion(t, bare, "hydrated", "2")
}

func TestInterruptDuringAPushLeavesTheBranch(t *testing.T) {
	source := newFleet(t)
	bare := gittest.Bare(t, source)
	backend := gittest.Handler(t, bare, token)
	ctx, interrupt := context.WithCancel(t.Context())
	url := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("service") == "git-receive-pack" {
			interrupt()
			<-r.Context().Done()
			return
		}
		backend.ServeHTTP(w, r)
	}))
	if _, err := publish.Publish(ctx, pushing(current(t, source), url)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	equal(t, "", gittest.Git(t, bare, "branch", "--list", "hydrated"))
}

func TestTokenDoesNotFollowARedirectToAnotherServer(t *testing.T) {
	source := newFleet(t)
	_, elsewhere := serve(t, source)
	url := gittest.Serve(t, http.RedirectHandler(elsewhere+"/info/refs?service=git-upload-pack", http.StatusFound))
	// The other server would have accepted the token.
	if got := failure(t, pushing(current(t, source), url)); !strings.Contains(got, "authentication failed") {
		t.Error(got)
	}
}
