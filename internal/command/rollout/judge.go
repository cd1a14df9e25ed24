package rollout

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/manifest"
)

// state is how far a target has come. A later one is worse.
type state int

const (
	ready state = iota
	waiting
	// failing is for what rarely mends by itself: Degraded, or a sync that has given up.
	failing
)

// verdict is a target's state, with the reason if it is not ready.
type verdict struct {
	state  state
	reason string
}

func waitingFor(format string, args ...any) verdict {
	return verdict{waiting, fmt.Sprintf(format, args...)}
}

// goal is what a wait asks of its targets.
type goal int

const (
	// healthy is Synced and Healthy with the content of the tip.
	healthy goal = iota
	// healed is healthy after a revert. The sync that failed may still be the last, if it had applied nothing.
	healed
	// applied is Synced alone, which is all that the first step of a change needs.
	applied
	// configured is for a parent: its projects or its cluster Secret are Synced, whatever its children are.
	configured
)

// judge decides whether targets are ready. It asks nothing of a parent's health, which says little about its children.
type judge struct {
	goal goal
	live map[address]*hub.Application
	// spared holds the objects that a sync has declined to prune. Each new sync wipes the record of the last.
	spared map[ownedObject]bool
}

type ownedObject struct {
	application address
	object      hub.Object
}

func newJudge(goal goal) *judge { return &judge{goal: goal, spared: map[ownedObject]bool{}} }

func (j *judge) verdict(t *target) verdict {
	if t.removed {
		return j.removal(t)
	}
	application := j.live[t.address]
	if application == nil {
		return waitingFor("does not exist yet%s", j.parentTrouble(t))
	}
	if application.IsDeleting() {
		return waitingFor("is being deleted")
	}
	if !j.isUpToDate(t, application) {
		return waitingFor("is not yet as it is published%s", j.parentTrouble(t))
	}

	checks := []func(*target, *hub.Application) verdict{j.comparison, j.operation, j.sync, j.health}
	if j.goal == configured {
		checks = []func(*target, *hub.Application) verdict{j.comparison, j.ownObjects}
	}
	for _, check := range checks {
		if found := check(t, application); found.state != ready {
			return found
		}
	}
	return verdict{}
}

func (j *judge) removal(t *target) verdict {
	application := j.live[t.address]
	// A renamed addon may keep its Application, which then syncs another folder.
	if application == nil || application.Path() != t.path() {
		// A login that cannot see an Application gets no error for it.
		if _, listed := j.inParent(t); listed && application == nil {
			return waitingFor("is still listed by its parent %s", t.parent.name)
		}
		// A sync of an earlier commit may yet create it, in a later wave.
		if t.parent != nil && j.live[t.parent.address] != nil && isStuck(t.parent, j.live[t.parent.address]) {
			return waitingFor("may yet be created%s", j.parentTrouble(t))
		}
		return verdict{}
	}
	if !application.IsDeleting() {
		return waitingFor("is not yet removed from hub %s%s", t.hub, j.parentTrouble(t))
	}
	reason := "is still being deleted from hub " + t.hub
	return waitingFor("%s", withDetail(reason, application.ErrorCondition()))
}

// inParent returns what a target's parent says of it.
func (j *judge) inParent(t *target) (hub.Resource, bool) {
	if t.parent == nil || j.live[t.parent.address] == nil {
		return hub.Resource{}, false
	}
	object := hub.Object{Group: argo.Group, Kind: "Application", Namespace: t.namespace, Name: t.name}
	return j.live[t.parent.address].Resource(object)
}

// isUpToDate reports whether the Application itself is as it is published.
func (j *judge) isUpToDate(t *target, application *hub.Application) bool {
	cascades := slices.ContainsFunc(manifest.Strings(t.manifest.Body, "metadata", "finalizers"), argo.IsCascading)
	if application.Path() != t.path() || application.Cascades() && !cascades {
		return false
	}
	if sameSettings(application.Spec, manifest.Map(t.manifest.Body, "spec")) {
		return true
	}
	// The parent may have been told to ignore the difference.
	resource, listed := j.inParent(t)
	return listed && resource.Status == hub.Synced && t.parent.hasSeenTip(j.live[t.parent.address])
}

func (t *target) hasSeenTip(application *hub.Application) bool {
	return slices.Contains(t.revisions, application.Status.Sync.Revision)
}

// comparison checks that the status is about what is published, and not about what was there before.
func (j *judge) comparison(t *target, application *hub.Application) verdict {
	status := application.Status.Sync
	if problem := application.ErrorCondition(); problem != "" && !application.Status.OperationState.Failed() {
		return waitingFor("has a %s", problem)
	}
	if status.Revision == "" {
		return waitingFor("has not been compared with git yet")
	}
	if !t.hasSeenTip(application) {
		return waitingFor("has not seen the commit yet: it is at %.10s", status.Revision)
	}

	compared := status.ComparedTo
	sameSource := sameSettings(compared.Source, manifest.Map(application.Spec, "source"))
	sameDestination := sameSettings(compared.Destination, manifest.Map(application.Spec, "destination"))
	if compared.Source != nil && (!sameSource || !sameDestination) {
		return waitingFor("has not been compared since it was edited")
	}
	return verdict{}
}

// operation checks the sync itself. Hooks count towards neither Synced nor Healthy, so only this sees them.
func (j *judge) operation(t *target, application *hub.Application) verdict {
	last := application.Status.OperationState
	for _, resource := range last.SyncResult.Resources {
		if resource.Status == "PruneSkipped" {
			j.spared[ownedObject{t.address, resource.Object}] = true
		}
	}

	switch {
	case application.IsSyncing() && isStuck(t, application):
		return waitingFor("is %s", stuckReason(application))
	case j.goal == applied && application.Status.Sync.Status == hub.Synced:
		return verdict{}
	case application.IsSyncing() && !j.prunesOnlySpared(t, application):
		return waitingFor("%s", withDetail("is syncing", syncProblem(last)))
	case last.Failed() && slices.Contains(t.revisions, last.SyncResult.Revision):
		return verdict{failing, withDetail("failed to sync", syncProblem(last))}
	case last.Failed() && j.goal != healed:
		return waitingFor("%s", withDetail("has not synced since a sync failed; sync it by hand", syncProblem(last)))
	}
	return verdict{}
}

// prunesOnlySpared recognises self-healing, which tries for ever to prune an object that has Prune=false.
func (j *judge) prunesOnlySpared(t *target, application *hub.Application) bool {
	if application.Operation == nil || len(application.Operation.Sync.Resources) == 0 {
		return false
	}
	return application.Status.Sync.Status != hub.Synced && len(j.outOfSync(t, application)) == 0
}

// outOfSync leaves out the objects that are gone from git and that Argo CD leaves running.
func (j *judge) outOfSync(t *target, application *hub.Application) []hub.Resource {
	return slices.DeleteFunc(slices.Clone(application.Status.Resources), func(resource hub.Resource) bool {
		isKept := !application.Prunes() || j.spared[ownedObject{t.address, resource.Object}]
		return resource.Status == hub.Synced || resource.Status == "" || resource.RequiresPruning && isKept
	})
}

func (j *judge) sync(t *target, application *hub.Application) verdict {
	status := application.Status.Sync.Status
	if problem := application.ErrorCondition(); problem != "" {
		return waitingFor("has a %s", problem)
	}
	differing := j.outOfSync(t, application)
	hasLeftovers := slices.ContainsFunc(application.Status.Resources, func(resource hub.Resource) bool {
		return resource.RequiresPruning
	})
	if status == hub.Synced || status == "OutOfSync" && hasLeftovers && len(differing) == 0 {
		return verdict{}
	}
	return notSynced(t, application, differing)
}

func notSynced(t *target, application *hub.Application, differing []hub.Resource) verdict {
	reason := withDetail("is "+orUnknown(application.Status.Sync.Status), names(differing))
	if !application.IsAutomated() {
		reason += "; it has no automated sync, so someone must sync it"
	}
	return waitingFor("%s%s", reason, windowTrouble(t.windows, time.Now()))
}

func (j *judge) health(_ *target, application *hub.Application) verdict {
	status := application.Status.Health.Status
	switch {
	case status == hub.Healthy || j.goal == applied:
		return verdict{}
	case status == hub.Degraded:
		return verdict{failing, withDetail("is Degraded", healthProblem(application))}
	}
	return waitingFor("%s", withDetail("is "+orUnknown(status), healthProblem(application)))
}

// isStuck reports whether a sync of earlier content waits for something, and so keeps the tip from being synced.
func isStuck(t *target, application *hub.Application) bool {
	last := application.Status.OperationState
	isEarlier := last.SyncResult.Revision != "" && !slices.Contains(t.revisions, last.SyncResult.Revision)
	return last.Phase == "Running" && isEarlier && strings.HasPrefix(last.Message, "waiting for")
}

// sameSettings compares two parts of a spec. Argo CD drops the fields that are empty when it saves one.
func sameSettings(a, b map[string]any) bool {
	return reflect.DeepEqual(withoutEmpty(a), withoutEmpty(b))
}

// withoutEmpty also turns each scalar into text, since JSON and YAML give numbers different types.
func withoutEmpty(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for key, field := range value {
			// An empty `automated` turns automated sync on, and `enabled: false` in it turns that off.
			isSwitch := field != nil && (key == "automated" || key == "enabled")
			if field := withoutEmpty(field); field != nil || isSwitch {
				kept[key] = field
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		var kept []any
		for _, item := range value {
			kept = append(kept, withoutEmpty(item))
		}
		if len(kept) > 0 {
			return kept
		}
	default:
		if value != nil && !reflect.ValueOf(value).IsZero() {
			return fmt.Sprint(value)
		}
	}
	return nil
}
