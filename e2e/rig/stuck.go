package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/testenv/process"
)

// isStuck reports whether a sync will fail for ever for want of a namespace that a new sync would create.
// A retry keeps the options that the sync began with and, if it began as a self-heal, its list of objects.
func (a Application) isStuck() bool {
	if !a.isRetrying() || !strings.Contains(a.Status.OperationState.Message, `namespaces "`) {
		return false
	}

	const create = "CreateNamespace=true"
	sync := a.Operation.Sync
	if slices.Contains(a.Spec.SyncPolicy.SyncOptions, create) && !slices.Contains(sync.SyncOptions, create) {
		return true
	}
	return len(sync.Resources) > 0 && slices.ContainsFunc(a.Status.Resources, func(each Resource) bool {
		isListed := slices.ContainsFunc(sync.Resources, func(listed Resource) bool { return listed.Name == each.Name })
		return each.Kind == "Namespace" && each.Health.Status == "Missing" && !isListed
	})
}

// syncByHand ends an Application's sync and starts a full one, as a person would in Argo CD's UI.
func (r *Rig) syncByHand(t testing.TB, stuck Application) {
	t.Helper()
	// What the caller saw may be out of date.
	stuck = r.Application(t, stuck.Name)
	if !stuck.isStuck() {
		return
	}

	t.Logf("syncing by hand: %s", stuck)
	path := applicationsPath + "/" + stuck.Name
	process.Await(t, "the end of the sync of "+stuck.Name, func() bool {
		var now Application
		check(t, stuck.hub.Do(http.MethodGet, path, nil, &now))
		if now.isRetrying() {
			const terminate = `{"status": {"operationState": {"phase": "Terminating"}}}`
			check(t, stuck.hub.Do(http.MethodPatch, path, []byte(terminate), nil))
		}
		return now.Operation == nil
	})

	policy := stuck.Spec.SyncPolicy
	options, err := json.Marshal(policy.SyncOptions)
	check(t, err)
	const format = `{"operation": {"sync": {"prune": %t, "syncOptions": %s}, "retry": {"limit": 5}}}`
	check(t, stuck.hub.Do(http.MethodPatch, path, fmt.Appendf(nil, format, policy.Automated.Prune, options), nil))
}

// SettleByHand is Settle with a person at hand for the syncs that are stuck. It also returns their clusters.
func (r *Rig) SettleByHand(t testing.TB, commit string) (State, []string) {
	t.Helper()
	var clusters []string
	state := r.settle(t, commit, func(a Application) bool {
		if a.isStuck() {
			r.syncByHand(t, a)
			clusters = append(clusters, a.cluster())
		}
		return !a.isSettled(commit)
	})
	slices.Sort(clusters)
	return state, slices.Compact(clusters)
}
