package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/rollout/hub"
	"github.com/garboard/garboard/internal/words"
)

func withDetail(reason, detail string) string {
	if detail == "" {
		return reason
	}
	return reason + ": " + detail
}

func orUnknown(status string) string { return cmp.Or(status, "Unknown") }

func names(resources []hub.Resource) string {
	var all []string
	for _, resource := range resources {
		all = append(all, resource.String())
	}
	return words.List(all)
}

// syncProblem names the first object that a sync failed on, or else gives the sync's own message.
func syncProblem(sync hub.OperationState) string {
	for _, resource := range sync.SyncResult.Resources {
		if resource.Status == "SyncFailed" || resource.HookPhase == "Failed" || resource.HookPhase == "Error" {
			return withDetail(resource.String(), resource.Message)
		}
	}
	return sync.Message
}

// healthProblem names the object that gives an Application its health.
func healthProblem(application *hub.Application) string {
	var workloads []hub.Resource
	for _, resource := range application.Status.Resources {
		if resource.Health.Status != "" && resource.Health.Status == application.Status.Health.Status {
			return withDetail(resource.String(), resource.Health.Message)
		}
		isWorkload := slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job"}, resource.Kind)
		if isWorkload && !resource.Hook && resource.Health.Status == "" {
			workloads = append(workloads, resource)
		}
	}
	if len(workloads) == 0 || application.Status.Health.Message != "" {
		return application.Status.Health.Message
	}
	return "look at " + names(workloads) + " (the hub names the object only with controller.resource.health.persist)"
}

func stuckReason(application *hub.Application) string {
	sync := application.Status.OperationState
	const format = "stuck in a sync of %.10s (%s), and takes no later commit until that ends; " +
		"without controller.sync.timeout.seconds on the hub it never does, so run `argocd app terminate-op %s`"
	return fmt.Sprintf(format, sync.SyncResult.Revision, sync.Message, application.Metadata.Name)
}

// windowTrouble says which sync window keeps an Application from syncing, if one does. It begins with a separator.
func windowTrouble(windows argo.SyncWindows, now time.Time) string {
	closure, err := windows.ClosedAt(now)
	switch {
	case err != nil:
		return "; Argo CD cannot read a sync window of its project, and so syncs nothing: " + err.Error()
	case closure == nil:
		return ""
	}
	until := "with no end in sight"
	if !closure.Until.IsZero() {
		until = "until " + closure.Until.UTC().Format("2006-01-02 15:04 MST")
	}
	return fmt.Sprintf("; a sync window of its project (%s) is closed %s", closure.Window, until)
}

// parentTrouble says why a parent has not created, updated or pruned a target. It begins with a separator.
func (j *judge) parentTrouble(t *target) string {
	if t.parent == nil {
		return ""
	}
	parent := j.live[t.parent.address]
	var trouble string
	switch {
	case parent == nil:
		trouble = "does not exist on hub " + t.hub
	case isStuck(t.parent, parent):
		trouble = "is " + stuckReason(parent)
	case parent.ErrorCondition() != "":
		trouble = "has a " + parent.ErrorCondition()
	case !t.parent.hasSeenTip(parent):
		trouble = "has not seen the commit yet"
	case parent.IsSyncing():
		trouble = withDetail("is syncing", syncProblem(parent.Status.OperationState))
	case !parent.IsAutomated():
		trouble = "has no automated sync, so someone must sync it"
	default:
		return ""
	}
	return ": its parent " + t.parent.name + " " + trouble
}
