package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
	"github.com/garboard/garboard/internal/testenv/process"
)

// TestSync checks that the generated tree syncs, stays in sync, and gets past failures.
func TestSync(t *testing.T) {
	run := runScenarios(t)
	run("one kubectl apply", oneKubectlApply)
	run("an unreachable cluster", unreachableCluster)
	run("a half-failed sync", halfFailedSync)
	run("a health check that reads only health", naiveHealthCheck)
	run("retries without refresh", retriesWithoutRefresh)
	run("a root that is locked out", lockedOutRoot)
	run("parents do not tell of a bad commit", parentsHideBadCommit)
	run("large as YAML only", largeAsYAMLOnly)
	run("neighbours of a large object", neighboursOfLargeObject)
}

func oneKubectlApply(s *scenario) {
	s.publish(web, database)
	s.repo.Run(s, "kubectl --context mgmt apply --server-side -k rendered/argocd/mgmt")
	s.awaitGreen()
	if !s.exists("dev", "--namespace shop pvc/data") {
		s.Error("dev lacks its claim")
	}
}

const lostRegistration = `apiVersion: v1
kind: Secret
metadata: {name: lost, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: lost, server: "https://127.0.0.1:%s", config: "{}"}`

func unreachableCluster(s *scenario) {
	s.rig.Apply(s, "mgmt", fmt.Sprintf(lostRegistration, process.FreePorts(s, 1)[0]))
	s.Cleanup(func() { s.rig.Kubectl(s, "mgmt", "--namespace argocd delete secret/lost") })

	commit := s.bootstrap(web, `clusters: lost: {hub: "mgmt", addons: web: enabled: true}`)
	s.rig.Await(s, "lost-web", "to fail", hasCondition("ComparisonError"))
	s.rig.Await(s, "dev-web", "to be green", greenAt(commit))

	s.publish(web)
	s.rig.Refresh(s, rig.Roots)
	s.rig.Await(s, "garboard.lost", "to be deleting", isDeleting)
	s.rig.Await(s, "lost-web", "to be stuck", hasCondition("DeletionError"))

	// The root goes on following git.
	commit = s.publish(web, `clusters: prd: {hub: "mgmt", addons: web: enabled: true}`)
	s.rig.Refresh(s, rig.Roots)
	s.rig.Await(s, "prd-web", "to be green", greenAt(commit))

	s.rig.Kubectl(s, "mgmt", `--namespace argocd patch application/lost-web --type merge \
		--patch '{"metadata": {"finalizers": null}}'`)
	s.awaitGreen()
}

func isDeleting(a rig.Application) bool { return a.DeletionTimestamp != nil }

func hasCondition(conditionType string) rig.Filter {
	return func(a rig.Application) bool { return a.Condition(conditionType) != "" }
}

func greenAt(commit string) rig.Filter {
	return func(a rig.Application) bool { return a.IsGreen(commit) }
}

func retriedAtLeast(times int) rig.Filter {
	return func(a rig.Application) bool { return a.Status.OperationState.RetryCount >= times }
}

// The sync of db applies the claim, and fails on an object whose namespace does not exist.
const (
	stray      = `addons: db: resources: stray: _config & {metadata: namespace: "nowhere"}`
	webAfterDB = `addons: web: after: ["db"]`
)

func halfFailedSync(s *scenario) {
	s.bootstrap(web, webAfterDB, database, stray)
	s.rig.Await(s, "dev-db", "to retry", retriedAtLeast(3))
	if s.rig.Application(s, "dev-web").Name != "" {
		s.Error("the next wave has started")
	}

	// The failing sync picks up the commit that mends it.
	s.publish(web, webAfterDB, database)
	s.awaitGreen()
}

// naiveHealthCheck shows why the catalog's check for Applications also reads their sync status.
func naiveHealthCheck(s *scenario) {
	const key = "resource.customizations.health.argoproj.io_Application"
	setCheck := func(lua string) {
		patch := fmt.Sprintf(`{"data": {%q: %q}}`, key, lua)
		s.rig.Kubectl(s, "mgmt", "--namespace argocd patch configmap/argocd-cm --type merge --patch '"+patch+"'")
	}
	original := s.rig.Kubectl(s, "mgmt",
		fmt.Sprintf("--namespace argocd get configmap/argocd-cm --output 'go-template={{index .data %q}}'", key))
	s.Cleanup(func() { setCheck(original) })
	setCheck(`return {status = ((obj.status or {}).health or {}).status or "Progressing"}`)

	commit := s.bootstrap(web, webAfterDB, database, stray)
	s.rig.Await(s, "dev-web", "to be green", greenAt(commit))
	if db := s.rig.Application(s, "dev-db"); db.Status.Sync.Status != "OutOfSync" {
		s.Errorf("the earlier wave has not failed: %s", db)
	}
}

// retriesWithoutRefresh shows why generated Applications have retry.refresh.
func retriesWithoutRefresh(s *scenario) {
	const noRefresh = `addons: db: application: spec: syncPolicy: retry: {limit: 100, refresh: false}`
	broken := s.bootstrap(database, noRefresh, stray)
	s.rig.Await(s, "dev-db", "to retry", retriedAtLeast(1))

	s.publish(database, noRefresh)
	s.rig.Refresh(s, rig.All)
	retries := s.rig.Application(s, "dev-db").Status.OperationState.RetryCount
	s.rig.Await(s, "dev-db", "to try the old commit again", func(a rig.Application) bool {
		return retriedAtLeast(retries+2)(a) && a.Status.OperationState.SyncResult.Revision == broken
	})
}

// lockedOutRoot shows why a fleet cannot change the generated project, and that the hub's script is the way back.
func lockedOutRoot(s *scenario) {
	s.deploy(web)
	hotfix := s.TempDir()
	s.rig.Run(s, hotfix, `
		git clone --quiet --branch hydrated `+s.repo.URL+` .
		sed -i 's/- namespace: argocd/- namespace: elsewhere/' argocd/mgmt/appproject*_garboard.yaml
		git commit --quiet --all --message 'Narrow the project'
		git push --quiet`)
	isLockedOut := hasCondition("InvalidSpecError")
	s.rig.Await(s, "garboard", "to be locked out", isLockedOut)

	s.rig.Run(s, hotfix, "git revert --no-edit HEAD && git push --quiet")
	s.rig.Settle(s, s.repo.Tip(s))
	if root := s.rig.Application(s, "garboard"); !isLockedOut(root) {
		s.Errorf("the revert has arrived: %s", root)
	}

	s.repo.Run(s, "garboard bootstrap mgmt | sh")
	s.awaitGreen()
}

// parentsHideBadCommit shows why a rollout is judged by the addons' Applications.
func parentsHideBadCommit(s *scenario) {
	s.deploy(web, database)
	bad := s.publish(web, database, `addons: web: resources: server: _broken`)

	s.rig.Refresh(s, rig.Named("garboard.dev", "dev-db"))
	for _, name := range []string{"garboard.dev", "dev-db"} {
		if untouched := s.rig.Application(s, name); !untouched.IsGreen(bad) {
			s.Errorf("not green at the bad commit: %s", untouched)
		}
	}

	s.rig.Settle(s, bad)
	if changed := s.rig.Application(s, "dev-web"); changed.IsGreen(bad) {
		s.Errorf("green at the bad commit: %s", changed)
	}
}

// largeConfig returns an addon's object with a text of so many short lines, which YAML indents and JSON does not.
func largeConfig(lines int) string {
	return fmt.Sprintf(`addons: web: resources: large: _config & {data: text: %q}`, strings.Repeat("x\n", lines))
}

func largeAsYAMLOnly(s *scenario) {
	// That is 360,000 bytes of YAML, and 180,000 of JSON.
	s.deploy(web, largeConfig(60_000))
	metadata := s.rig.Kubectl(s, "dev", "--namespace shop get configmap/large --output 'jsonpath={.metadata}'")
	if !strings.Contains(metadata, "last-applied-configuration") {
		s.Error("the object was not applied client-side")
	}
}

func neighboursOfLargeObject(s *scenario) {
	// The API server fills in a claim template, and server-side apply compares that list as a whole.
	s.deploy(web, largeConfig(100_000), `addons: web: resources: store: {
		apiVersion: "apps/v1"
		kind:       "StatefulSet"
		spec: _deployment.spec
		spec: volumeClaimTemplates: [{metadata: name: "data", spec: _claim.spec}]
	}`)
	requireStaysSynced(s.T, s.rig, s.synced)
}

// requireStaysSynced fails if comparing again makes an Application drift, or sync once more.
func requireStaysSynced(t *testing.T, r *rig.Rig, state rig.State) {
	t.Helper()
	lastSync := map[string]string{}
	for _, application := range state.Applications {
		lastSync[application.Name] = application.Status.OperationState.StartedAt
	}
	for range 3 {
		r.Refresh(t, rig.All)
		for _, application := range r.Applications(t) {
			syncedAgain := application.Status.OperationState.StartedAt != lastSync[application.Name]
			if syncedAgain || application.Status.Sync.Status != "Synced" {
				t.Fatalf("does not stay Synced: %s", application)
			}
		}
	}
}
