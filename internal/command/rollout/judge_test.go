package rollout

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/rollout/hub"
)

const published = `
metadata: {name: dev-web}
spec:
  project: apps
  source: {path: clusters/dev/addons/web, directory: {recurse: false}}
  syncPolicy: {automated: {prune: true}, retry: {limit: -1}}
`

// green is the live Application once all is well. Argo CD has dropped the empty field from its spec.
const green = `
metadata: {name: dev-web}
spec:
  project: apps
  source: {path: clusters/dev/addons/web}
  syncPolicy: {automated: {prune: true}, retry: {limit: -1}}
status: {sync: {status: Synced, revision: new}, health: {status: Healthy}}
`

const stuck = `status: {operationState: {phase: Running, syncResult: {revision: old},
  message: waiting for healthy state of argoproj.io/Application/dev-db}}`

// decode reads YAML documents over each other.
func decode[T any](t *testing.T, layers ...string) *T {
	t.Helper()
	value := new(T)
	for _, layer := range layers {
		if err := yaml.Unmarshal([]byte(layer), value); err != nil {
			t.Fatal(err)
		}
	}
	return value
}

func webTarget(t *testing.T) *target {
	where := location{"mgmt", "argocd"}
	revisions := []string{"later", "new"}
	return &target{
		address:   address{where, "dev-web"},
		manifest:  &hydrated.File{Document: &hydrated.Document{Body: *decode[map[string]any](t, published)}},
		revisions: revisions,
		parent:    &target{address: address{where, "garboard.dev"}, revisions: revisions},
	}
}

func TestVerdicts(t *testing.T) {
	const (
		outOfSync  = `status: {sync: {status: OutOfSync}, resources: [{kind: Service, name: a, status: OutOfSync}]}`
		leftover   = `{kind: Secret, name: old, status: OutOfSync, requiresPruning: true}`
		extraneous = `status: {sync: {status: OutOfSync}, resources: [` + leftover + `]}`
		skipped    = `status: {operationState: {syncResult: {
  resources: [{kind: Secret, name: old, status: PruneSkipped}]}}}`
		failedHook = `status: {operationState: {phase: Failed, syncResult: {revision: new,
  resources: [{kind: Job, name: smoke, hookPhase: Failed, message: it has reached its backoff limit}]}}}`
		failedBefore = `status: {operationState: {phase: Failed, syncResult: {revision: old}}}`
		degraded     = `status: {health: {status: Degraded}}`
		selfHealing  = `operation: {sync: {resources: [{name: old}]}}`
		otherProject = `spec: {project: other}`
		childWaits   = `status: {sync: {status: OutOfSync},
  resources: [{group: argoproj.io, kind: Application, name: dev-db, status: OutOfSync}]}`
		childSynced = `status: {resources: [{group: argoproj.io, kind: Application, namespace: argocd,
  name: dev-web, status: Synced}]}`
	)
	type edits = []string

	for name, test := range map[string]struct {
		goal         goal
		live, parent edits
		state        state
		reason       string
	}{
		"green":                    {},
		"green at a later commit":  {live: edits{`status: {sync: {revision: later}}`}},
		"green at an older commit": {live: edits{`status: {sync: {revision: old}}`}, state: waiting},
		"Healthy before its sync":  {live: edits{outOfSync}, state: waiting, reason: "is OutOfSync: Service/a"},
		"a hook still runs":        {live: edits{`operation: {}`}, state: waiting, reason: "is syncing"},
		"a hook failed":            {live: edits{failedHook}, state: failing, reason: "Job/smoke: it has reached"},
		"an earlier sync failed":   {live: edits{failedBefore}, state: waiting, reason: "sync it by hand"},
		"that sync is reverted":    {goal: healed, live: edits{failedBefore}},
		"Degraded": {
			live:  edits{degraded, `status: {resources: [{kind: Deployment, name: web, status: Synced}]}`},
			state: failing, reason: "is Degraded: look at Deployment/web",
		},
		"Suspended":                    {live: edits{`status: {health: {status: Suspended}}`}, state: waiting},
		"a first step needs no health": {goal: applied, live: edits{degraded}},
		"a first step needs its sync":  {goal: applied, live: edits{outOfSync}, state: waiting},
		"the finalizer is still on": {
			goal:  applied,
			live:  edits{`metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}`},
			state: waiting, reason: "not yet as it is published",
		},
		"an unreachable cluster": {
			live:  edits{`status: {conditions: [{type: ComparisonError, message: connection refused}]}`},
			state: waiting, reason: "has a ComparisonError: connection refused",
		},
		"compared with its old source": {
			live:  edits{`status: {sync: {comparedTo: {source: {path: elsewhere}}}}`},
			state: waiting, reason: "since it was edited",
		},
		"not pruned yet":                       {live: edits{extraneous}, state: waiting, reason: "Secret/old"},
		"left running":                         {live: edits{extraneous, skipped}},
		"left, and healing":                    {live: edits{extraneous, skipped, selfHealing}},
		"left, in a new sync":                  {live: edits{extraneous, skipped, `operation: {}`}, state: waiting},
		"an old spec":                          {live: edits{otherProject}, state: waiting, reason: "not yet as"},
		"a difference that the parent ignores": {live: edits{otherProject}, parent: edits{childSynced}},
		"a parent that is green at an older commit": {
			live: edits{otherProject}, parent: edits{childSynced, `status: {sync: {revision: old}}`},
			state: waiting, reason: "its parent garboard.dev has not seen the commit",
		},
		"a parent's Secret is not synced": {goal: configured, live: edits{outOfSync}, state: waiting},
		"a parent has not seen its Secret": {
			goal: configured, live: edits{`status: {sync: {revision: old}}`}, state: waiting,
		},
		"only a parent's child is not synced": {goal: configured, live: edits{degraded, stuck, childWaits}},
		"a parent that is stuck": {
			live: edits{otherProject}, parent: edits{stuck},
			state: waiting, reason: "without controller.sync.timeout.seconds",
		},
	} {
		web := webTarget(t)
		j := newJudge(test.goal)
		j.live = map[address]*hub.Application{
			web.address:        decode[hub.Application](t, append(edits{green}, test.live...)...),
			web.parent.address: decode[hub.Application](t, append(edits{green}, test.parent...)...),
		}
		got := j.verdict(web)
		if got.state != test.state || !strings.Contains(got.reason, test.reason) {
			t.Errorf("%s: got %+v, want state %d and %q", name, got, test.state, test.reason)
		}
	}
}

func TestARemovedApplicationMustBeGone(t *testing.T) {
	const listed = `status: {resources: [{group: argoproj.io, kind: Application, namespace: argocd, name: dev-web}]}`
	web := webTarget(t)
	web.removed = true
	live := func(layers ...string) *hub.Application { return decode[hub.Application](t, layers...) }

	for want, applications := range map[string]map[address]*hub.Application{
		"":                                     {},
		"is still being deleted from hub mgmt": {web.address: live(green, `metadata: {deletionTimestamp: now}`)},
		"is not yet removed from hub mgmt":     {web.address: live(green), web.parent.address: live(green)},
		"is still listed by its parent garboard.dev": {web.parent.address: live(listed)},
	} {
		j := newJudge(healthy)
		j.live = applications
		if got := j.verdict(web); got.reason != want || (got.state == ready) != (want == "") {
			t.Errorf("got %+v, want %q", got, want)
		}
	}

	j := newJudge(healthy)
	j.live = map[address]*hub.Application{web.parent.address: live(stuck)}
	if got := j.verdict(web); !strings.HasPrefix(got.reason, "may yet be created: its parent garboard.dev is stuck") {
		t.Errorf("got %+v", got)
	}
}
