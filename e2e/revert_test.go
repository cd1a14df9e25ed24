package e2e

import (
	"fmt"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
)

// shortenSyncTimeout restarts the hub's controller with a timeout that a test can wait for.
// It gives none to a hub whose own manifests set none.
func shortenSyncTimeout(t *testing.T, r *rig.Rig) {
	t.Helper()
	timeout := r.ControllerSettings(t, "mgmt")["ARGOCD_APPLICATION_CONTROLLER_SYNC_TIMEOUT"]
	if timeout == "" || timeout == "0" {
		t.Log("the hub's manifests give its controller no sync timeout")
		return
	}
	r.StartArgoCD(t, "mgmt", "--sync-timeout=30")
}

func awaitStalledWave(t *testing.T, r *rig.Rig, addon string) {
	t.Helper()
	r.Refresh(t, rig.All)
	r.Await(t, addon, "to be Synced but unhealthy", func(a rig.Application) bool {
		return a.Status.Sync.Status == "Synced" && a.Status.Health.Status == "Progressing"
	})
	r.Await(t, "garboard.dev", "to wait for it", func(a rig.Application) bool { return a.Operation != nil })
}

// TestRevert checks that a commit arrives although an addon holds up its cluster's waves, on the catalog's Argo CD.
func TestRevert(t *testing.T) {
	run := runScenarios(t)
	broken := onDev("db", `resources: server: _broken`)

	run("the addon is taken back", func(s *scenario) {
		shortenSyncTimeout(s.T, s.rig)
		s.deploy(web)
		s.publish(web, broken, onDev("reports", `after: ["db"], resources: report: _config`))
		awaitStalledWave(s.T, s.rig, "dev-db")

		s.publish(web)
		s.awaitGreen()
		if s.exists("dev", "--namespace shop deployment/server") {
			s.Error("the broken addon is still there")
		}
	})

	// A timeout makes the parent's sync fail, and Argo CD does not try a failed sync again by itself.
	run("the addon is mended late", func(s *scenario) {
		shortenSyncTimeout(s.T, s.rig)
		s.deploy()
		s.publish(web, webAfterDB, broken)
		awaitStalledWave(s.T, s.rig, "dev-db")
		s.rig.Await(s, "garboard.dev", "to give up", func(a rig.Application) bool { return a.Operation == nil })

		s.publish(web, webAfterDB, onDev("db", `resources: server: _deployment`))
		s.awaitGreen()
	})
}

const brokenLabAddon = `package fleet

addons: broken: {
	project:   "infra"
	namespace: "hello"
	selector: env: "dev"
	resources: deployment: {
		apiVersion: "apps/v1"
		kind:       "Deployment"
		metadata: name: "broken"
		spec: selector: matchLabels: app: "broken"
		spec: template: metadata: labels: app: "broken"
		spec: template: spec: containers: [{name: "main", image: %q}]
	}
}
addons: priorities: after: ["broken"]
`

// TestRevertInTheLab is the same for the lab preset's Argo CD, with git revert.
func TestRevertInTheLab(t *testing.T) {
	requireLive(t)
	r, tutorial := startLab(t)
	repo := tutorial.repo
	shortenSyncTimeout(t, r)

	repo.Write(t, "addons/broken.cue", fmt.Sprintf(brokenLabAddon, rig.BrokenImage))
	repo.Run(t, "garboard compile")
	repo.Commit(t)
	repo.Run(t, "garboard publish --push")
	awaitStalledWave(t, r, "dev-broken")

	repo.Run(t, "git revert --no-edit HEAD && garboard publish --push --allow-delete dev/broken")
	if r.AwaitGreen(t, repo.Tip(t)).Objects.Get(t, "dev/Deployment/hello/broken").UID != "" {
		t.Error("the broken addon is still there")
	}
}
