package publish_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func TestPublishesAnOrphanBranchAndTouchesNothingElse(t *testing.T) {
	root := newFleet(t)
	head := gittest.Git(t, root, "rev-parse", "HEAD")
	index, _ := os.ReadFile(filepath.Join(root, ".git", "index"))
	o := current(t, root)
	o.Author = publish.Identity{Name: "bot", Email: "bot@example.com"}
	o.DryRun = true
	run(t, o, publish.WouldPublish)
	equal(t, "", gittest.Git(t, root, "branch", "--list", "hydrated"))

	o.DryRun = false
	first := run(t, o, publish.Published)
	equal(t, first.Commit, run(t, o, publish.Unchanged).Commit)
	equal(t, first.Commit+" [] bot <bot@example.com> "+head,
		gittest.Git(t, root, "log", "--format=%H [%P] %an <%ae> %(trailers:key=Source-Commit,valueonly)", "hydrated"))
	after, _ := os.ReadFile(filepath.Join(root, ".git", "index"))
	equal(t, index, after)
	equal(t, head, gittest.Git(t, root, "rev-parse", "HEAD"))
	equal(t, "", gittest.Git(t, root, "status", "--porcelain"))
	gittest.Fsck(t, root)
}

func TestStoresOnePackThenOnlyWhatIsNew(t *testing.T) {
	root := newFleet(t)
	// These names sort differently as files and as folders.
	files := largeTree("1").Addon("a", "web").Addon("a-b", "web").Addon("a0", "web")
	run(t, options(root, files), publish.Published)
	counts := gittest.Git(t, root, "count-objects", "-v")
	if !strings.HasPrefix(counts, "count: 3\n") || !strings.Contains(counts, "packs: 1\n") {
		t.Errorf("want the source's three loose objects and one pack:\n%s", counts)
	}
	run(t, options(root, files.Replace(configFile, `"1"`, `"2"`)), publish.Published)
	equal(t, "10 objects", strings.Split(gittest.Git(t, root, "count-objects"), ",")[0])
	gittest.Fsck(t, root)
}

func TestKindsOfCheckout(t *testing.T) {
	source := gittest.Init(t, map[string]string{"platform/fleet.cue": "1", "other/file": "x"})
	run(t, current(t, filepath.Join(source, "platform")), publish.Published)
	gittest.Commit(t, source, map[string]string{"platform/fleet.cue": "2"})
	gittest.Git(t, source, "config", "uploadpack.allowFilter", "true")
	after := func(args ...string) func(*testing.T) string {
		return func(t *testing.T) string {
			dir := gittest.Clone(t, source)
			gittest.Git(t, dir, args...)
			return dir
		}
	}
	cloned := func(args ...string) func(*testing.T) string {
		return func(t *testing.T) string { return gittest.Clone(t, source, args...) }
	}
	for name, checkout := range map[string]func(*testing.T) string{
		"detached":        after("switch", "--detach"),
		"sparse":          after("sparse-checkout", "set", "--sparse-index", "platform"),
		"packed":          after("gc", "-q", "--aggressive"),
		"branch is local": after("branch", "hydrated", "origin/hydrated"),
		"shallow":         cloned("--depth=1", "--no-single-branch"),
		"borrowed":        cloned("--reference", source),
		"linked": func(t *testing.T) string {
			dir := t.TempDir()
			gittest.Git(t, gittest.Clone(t, source), "worktree", "add", "--detach", dir)
			return dir
		},
		"packed by git maintenance": func(t *testing.T) string {
			dir := gittest.Clone(t, source)
			packs, _ := filepath.Glob(filepath.Join(dir, ".git", "objects", "pack", "pack-*"))
			for _, pack := range packs {
				name := "loose-" + strings.TrimPrefix(filepath.Base(pack), "pack-")
				if err := os.Rename(pack, filepath.Join(filepath.Dir(pack), name)); err != nil {
					t.Fatal(err)
				}
			}
			return dir
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := checkout(t)
			run(t, current(t, filepath.Join(dir, "platform")), publish.Published)
			equal(t, gittest.Git(t, source, "rev-parse", "hydrated"), gittest.Git(t, dir, "rev-parse", "hydrated^"))
			wantVersion(t, dir, "hydrated", "2")
			gittest.Fsck(t, dir)
		})
	}
	t.Run("partial", func(t *testing.T) {
		o := current(t, filepath.Join(gittest.Clone(t, source, "--filter=blob:none"), "platform"))
		equal(t, "branch hydrated cannot be read: "+
			"this clone lacks some of its files or history, as a partial or shallow one does", failure(t, o))
		_, url := serve(t, source)
		equal(t, 1, preview(t, pushing(o, url), "").Summary.Objects.Changed)
		run(t, pushing(o, url), publish.Published)
	})
}

func TestRefusesABranchThatIsCheckedOut(t *testing.T) {
	root := newFleet(t)
	run(t, current(t, root), publish.Published)
	gittest.Git(t, root, "worktree", "add", t.TempDir(), "hydrated")
	bump(t, root, "2")
	equal(t, "branch hydrated is checked out, and moving it would leave that work tree behind; "+
		"run git switch --detach there, or publish with --push", failure(t, current(t, root)))
	wantVersion(t, root, "hydrated", "1")
}

func TestRefusesSomeoneElsesTree(t *testing.T) {
	files := map[string]string{"fleet.cue": "1", "clusters/mine.txt": "x", "newer/.garboard": "format: 99\n"}
	root := gittest.Init(t, files)
	gittest.Git(t, root, "branch", "hydrated")
	for path, want := range map[string]string{
		"": "branch hydrated has clusters/ but no .garboard file, so garboard did not write it; " +
			"set fleet.branch to a branch of its own, or fleet.path to a folder of its own",
		"fleet.cue/a": "branch hydrated has a file where fleet.path \"fleet.cue/a\" needs a folder; " +
			"choose another fleet.path",
		"newer": "branch hydrated cannot be used: " +
			"it was written in format 99 by a newer garboard; upgrade garboard",
	} {
		o := current(t, root)
		o.Fleet.Path = path
		equal(t, want, failure(t, o))
	}
}

func TestFleetsShareABranch(t *testing.T) {
	first := newFleet(t)
	second := gittest.Init(t, map[string]string{"fleet.cue": "other"})
	bare, url := serve(t, first)
	at := func(root, path string) publish.Options {
		o := pushing(current(t, root), url)
		o.Fleet.Path = path
		return o
	}
	run(t, at(first, "fleets/a"), publish.Published)
	run(t, at(second, "fleets/b"), publish.Published)
	bump(t, first, "2")
	run(t, at(first, "fleets/a"), publish.Published)
	equal(t, "a\nb", gittest.Git(t, bare, "ls-tree", "--name-only", "hydrated:fleets"))
}

func TestRollback(t *testing.T) {
	root := newFleet(t)
	run(t, current(t, root), publish.Published)
	older := bump(t, root, "2")
	newer := bump(t, root, "3")
	run(t, current(t, root), publish.Published)
	gittest.Git(t, root, "switch", "--detach", older)
	o := current(t, root)
	equal(t, rollbackMessage(newer, older), failure(t, o))
	o.Rollback = true
	run(t, o, publish.Published)
	wantVersion(t, root, "hydrated", "2")
}

func TestShallowCloneSaysWhatItCannotTell(t *testing.T) {
	source := newFleet(t)
	published := run(t, current(t, source), publish.Published).SourceCommit
	bump(t, source, "2")
	bump(t, source, "3")
	shallow := gittest.Clone(t, source, "--depth=1", "--no-single-branch")
	why := fmt.Sprintf("it was built from %.10s, and this clone is too shallow to place that", published)
	run(t, current(t, shallow), publish.Published, unknownOrder+why)
}

func TestLocalPublishersLoseNoCommit(t *testing.T) {
	root := newFleet(t)
	commits := make([]string, 8)
	var publishers sync.WaitGroup
	for i := range commits {
		publishers.Go(func() {
			if outcome, err := publish.Publish(t.Context(), options(root, tree(fmt.Sprint(i)))); err != nil {
				t.Error(err)
			} else {
				commits[i] = outcome.Commit
			}
		})
	}
	publishers.Wait()
	history := gittest.Git(t, root, "rev-list", "hydrated")
	for _, commit := range commits {
		if commit == "" || !strings.Contains(history, commit) {
			t.Errorf("commit %q is not on the branch", commit)
		}
	}
}

func TestRefLocks(t *testing.T) {
	root := newFleet(t)
	lock := filepath.Join(root, ".git", "refs", "heads", "hydrated.lock")
	hash := strings.Repeat("1", 40)
	testenv.Write(t, lock, hash+"\n")
	equal(t, "cannot update refs/heads/hydrated: git has locked it; "+
		"if no git command is running, remove refs/heads/hydrated.lock from the .git folder",
		failure(t, current(t, root)))
	// This is the state in which a killed publisher leaves things.
	testenv.Write(t, filepath.Join(root, ".git", "garboard-journal"), "refs/heads/hydrated "+hash)
	run(t, current(t, root), publish.Published)
}

func TestDeleteHooksStayWhileThePermissionDoes(t *testing.T) {
	root := newFleet(t)
	hook := difftest.Object("batch/v1", "Job", "cleanup", "  annotations: {helm.sh/hook: 'post-install, pre-delete'}")
	run(t, options(root, tree("1").Addon("dev", "db", difftest.Object("v1", "Service", "db"), hook)), publish.Published)
	files := func() string {
		return gittest.Git(t, root, "ls-tree", "-r", "--name-only", "hydrated", "clusters/dev/addons/db")
	}

	o := current(t, root)
	run(t, o, publish.Blocked, "deletion: addon db disappears; its objects would be deleted")
	o.Fleet.AllowDelete = []model.Permission{{Pattern: "dev/db"}}
	run(t, o, publish.Published)
	equal(t, "clusters/dev/addons/db/job_cleanup.yaml\nclusters/dev/addons/db/kustomization.yaml", files())
	run(t, o, publish.Unchanged)
	run(t, current(t, root), publish.Published)
	equal(t, "", files())
}
