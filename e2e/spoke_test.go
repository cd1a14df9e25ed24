package e2e

import (
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
)

const accountFile = `package fleet

addons: hello: resources: account: {apiVersion: "v1", kind: "ServiceAccount"}
`

// TestNewKindOnASpoke adds a kind that the hub's role on the spokes lacks. Argo CD prunes only a kind that it watches.
func TestNewKindOnASpoke(t *testing.T) {
	requireLive(t)
	r, tutorial := startLab(t)
	repo := tutorial.repo

	repo.Write(t, "addons/account.cue", accountFile)
	if output := repo.Run(t, "garboard compile && garboard diff"); !strings.Contains(output, "[spoke-role]") {
		t.Errorf("diff does not announce the new kind:\n%s", output)
	}
	repo.Commit(t)
	repo.Run(t, "garboard publish --push")
	r.Await(t, "dev-hello", "to be refused", func(a rig.Application) bool {
		return strings.Contains(a.Condition("ComparisonError"), "forbidden")
	})

	tutorial.follow(t, "Bootstrap")
	r.AwaitGreen(t, repo.Tip(t))
	const getAccount = "--namespace hello get --ignore-not-found --output name serviceaccount/hello"
	if r.Kubectl(t, "dev", getAccount) == "" {
		t.Fatal("the account was not created")
	}

	repo.Run(t, "git revert --no-edit HEAD && garboard publish --push")
	r.AwaitGreen(t, repo.Tip(t))
	if r.Kubectl(t, "dev", getAccount) != "" {
		t.Error("the account was not pruned, so Argo CD does not watch its kind")
	}
}

// TestSpokeTeardown retires one spoke as docs/bootstrap.md says, while the other goes on.
func TestSpokeTeardown(t *testing.T) {
	requireLive(t)
	r, tutorial := startLab(t)
	repo := tutorial.repo
	before := r.Snapshot(t)

	repo.Run(t, "garboard teardown dev | sh")
	repo.Run(t, "git rm --quiet clusters/dev.cue && garboard compile")
	repo.Commit(t)
	repo.Run(t, "garboard publish --push --allow-delete 'dev/*' && garboard bootstrap mgmt | sh")
	after := r.AwaitGreen(t, repo.Tip(t)).Objects

	for key := range repo.Published(t, repo.Tip(t)+"~1") {
		isGone := after[key].UID == ""
		if key.Cluster == "dev" && !isGone {
			t.Errorf("%s is still there", key)
		}
		if key.Cluster != "dev" {
			requireSameUIDs(t, before, after, key.String())
		}
	}
	if r.Application(t, "garboard").Spec.SyncPolicy.Automated == nil {
		t.Error("the root is still paused")
	}
}
