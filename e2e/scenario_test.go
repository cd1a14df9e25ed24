package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/e2e/rig"
)

// scenarioHeader is what every scenario's fleet has: a hub, a project that admits everything, and some objects to use.
const scenarioHeader = `package fleet

fleet: repo: %q
fleet: application: spec: syncPolicy: retry: backoff: {duration: "2s", factor: 1}
clusters: [_]: kubernetes: "1.34"
clusters: mgmt: {}
clusters: dev: hub: *"mgmt" | string
projects: wide: {
	destinations: [{name: "*", namespace: "*"}]
	clusterResourceWhitelist: [{group: "*", kind: "*"}]
}
addons: [_]: {project: *"wide" | string, namespace: *"shop" | string}
addons: [_]: resources: [key=_]: metadata: name: *key | string

_config: {apiVersion: "v1", kind: "ConfigMap"}
_namespace: {apiVersion: "v1", kind: "Namespace"}
_claim: {
	apiVersion: "v1"
	kind:       "PersistentVolumeClaim"
	spec: {accessModes: ["ReadWriteOnce"], resources: requests: storage: "1Gi"}
}
_deployment: {
	_image:     *"registry.example.com/app:1" | string
	apiVersion: "apps/v1"
	kind:       "Deployment"
	spec: selector: matchLabels: app: "web"
	spec: template: metadata: labels: app: "web"
	spec: template: spec: containers: [{name: "main", image: _image}]
}
_broken: _deployment & {_image: %q}
`

// scenario is a fleet on clusters that other scenarios use before and after it.
type scenario struct {
	*testing.T
	rig  *rig.Rig
	repo *rig.Repository
	// synced is where the clusters last came to rest.
	synced rig.State
}

// runScenarios starts two hubs and two spokes, and returns a function that runs one scenario on them as a subtest.
func runScenarios(t *testing.T) func(name string, play func(*scenario)) {
	t.Helper()
	requireLive(t)
	r := rig.StartInstalled(t, []string{"mgmt", "east"}, []string{"dev", "prd"})
	return func(name string, play func(*scenario)) {
		t.Run(name, func(t *testing.T) {
			s := &scenario{T: t, rig: r, repo: r.NewRepository(t)}
			t.Cleanup(func() { r.Reset(t) })
			play(s)
		})
	}
}

// onDev returns the CUE for an addon of the cluster dev.
func onDev(name, fields string) string {
	return fmt.Sprintf("clusters: dev: addons: %[1]q: enabled: true\naddons: %[1]q: {\n%s\n}\n", name, fields)
}

// write makes the fleet the header and these parts, and commits it.
func (s *scenario) write(parts ...string) {
	s.Helper()
	header := fmt.Sprintf(scenarioHeader, s.repo.URL, rig.BrokenImage)
	s.repo.Write(s, "fleet.cue", header+strings.Join(parts, "\n")+"\n")
	s.repo.Run(s, "garboard compile")
	s.repo.Commit(s)
}

// publish writes a fleet and pushes it, whatever it deletes. It returns the commit, which Argo CD has not seen yet.
func (s *scenario) publish(parts ...string) string {
	s.Helper()
	s.write(parts...)
	s.repo.Run(s, "garboard publish --push --allow-delete '*'")
	return s.repo.Tip(s)
}

// bootstrap publishes a first fleet and points each hub at it. It does not wait.
func (s *scenario) bootstrap(parts ...string) string {
	s.Helper()
	commit := s.publish(parts...)
	s.repo.Run(s, `for hub in $(ls rendered/argocd); do garboard bootstrap "$hub" | sh; done`)
	return commit
}

// deploy is bootstrap for a fleet that must become Synced and Healthy.
func (s *scenario) deploy(parts ...string) {
	s.Helper()
	s.synced = s.rig.AwaitGreen(s, s.bootstrap(parts...))
}

// change publishes a fleet, and returns what that did to the clusters.
func (s *scenario) change(parts ...string) outcome {
	s.Helper()
	s.publish(parts...)
	return s.sync()
}

// sync lets Argo CD act on the tip, the leaders first. It fails the test wherever diff predicted something else.
func (s *scenario) sync(leaders ...rig.Filter) outcome {
	s.Helper()
	before := s.synced
	s.repo.Run(s, "git fetch --quiet origin")
	predicted := s.repo.Predict(s, before.Commit)
	for _, leader := range leaders {
		s.rig.Lead(s, leader)
	}
	var stuck []string
	s.synced, stuck = s.rig.SettleByHand(s, s.repo.Tip(s))
	for _, cluster := range stuck {
		if !predicted.ManualSyncs[cluster] {
			s.Errorf("a sync on %s was stuck, and diff did not say that it might be", cluster)
		}
	}

	observed := s.repo.Observe(s, before, s.synced)
	for _, key := range effect.SortedKeys(predicted.Effects, observed) {
		if predicted.Judge(key, observed[key]) == effect.Wrong {
			s.Errorf("%s: diff predicted %q, but Argo CD made it %q", key, predicted.Effects[key], observed[key])
		}
	}
	return outcome{scenario: s, predicted: predicted, observed: observed}
}

// awaitGreen waits until every Application is Synced and Healthy at the tip.
func (s *scenario) awaitGreen() {
	s.Helper()
	s.synced = s.rig.AwaitGreen(s, s.repo.Tip(s))
}

// exists asks kubectl for an object.
func (s *scenario) exists(cluster, object string) bool {
	s.Helper()
	return s.rig.Kubectl(s, cluster, "get --ignore-not-found --output name "+object) != ""
}

// outcome is what one change did.
type outcome struct {
	*scenario
	predicted effect.Prediction
	observed  effect.Effects
}

// want checks the effect on objects, which are written as effect.Key prints them.
func (o outcome) want(wanted effect.Effect, keys ...string) {
	o.Helper()
	for _, text := range keys {
		key, err := effect.ParseKey(text)
		check(o.T, err)
		if o.observed[key] != wanted {
			o.Errorf("%s is %q, want %q", key, o.observed[key], wanted)
		}
		if effect.LosesClaim(key, o.observed[key]) && len(o.predicted.Deletions[key.Cluster]) == 0 {
			o.Errorf("%s went without a deletion finding", key)
		}
	}
}

// requireSameUIDs fails unless objects exist in both snapshots, and are the same ones.
func requireSameUIDs(t *testing.T, before, after rig.Snapshot, keys ...string) {
	t.Helper()
	for _, key := range keys {
		old, now := before.Get(t, key).UID, after.Get(t, key).UID
		if old == "" || old != now {
			t.Errorf("%s had the UID %q, and has %q", key, old, now)
		}
	}
}
