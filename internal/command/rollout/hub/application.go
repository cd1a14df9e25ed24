package hub

import (
	"slices"
	"strings"
	"time"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// The values of Argo CD's sync status and health that a rollout tells apart.
const (
	Synced   = "Synced"
	Healthy  = "Healthy"
	Degraded = "Degraded"
)

// Application is the part of a live Application that a rollout reads.
type Application struct {
	Metadata struct {
		Name, Namespace   string
		Finalizers        []string
		DeletionTimestamp string
	}
	// Spec is compared with the manifest that is published.
	Spec map[string]any
	// Operation is set from the request for a sync until its end.
	Operation *Operation
	Status    Status
}

// Operation is a request for a sync.
type Operation struct {
	Sync struct {
		Revision string
		// Resources is set for a partial sync, as in self-healing.
		Resources []Object
	}
}

// Status is what the controller last found.
type Status struct {
	Sync struct {
		Status, Revision string
		ComparedTo       struct{ Source, Destination map[string]any }
	}
	Health         Health
	Conditions     []struct{ Type, Message string }
	Resources      []Resource
	OperationState OperationState
	// History has the full syncs that succeeded, the latest last.
	History []struct{ DeployedAt time.Time }
}

// Health is that of an Application or of one object.
type Health struct {
	Status, Message string
	// LastTransitionTime is zero before Argo CD 2.14.
	LastTransitionTime time.Time
}

// OperationState is the sync that runs, or else the last one.
type OperationState struct {
	Phase, Message string
	StartedAt      time.Time
	SyncResult     struct {
		Revision  string
		Resources []Resource
	}
}

// Failed reports whether the sync has ended without success.
func (s OperationState) Failed() bool { return s.Phase == "Failed" || s.Phase == "Error" }

// Object names one of an Application's objects.
type Object struct{ Group, Kind, Namespace, Name string }

func (o Object) String() string { return o.Kind + "/" + o.Name }

// Resource is an object in an Application's status, or in the result of a sync.
type Resource struct {
	Object
	Status, Message, HookPhase string
	Hook, RequiresPruning      bool
	// Health is empty for a kind that has none, and wherever the controller keeps it out of the Application.
	Health Health
}

// Path returns the folder that the Application syncs.
func (a *Application) Path() string { return manifest.String(a.Spec, "source", "path") }

// IsDeleting reports whether the Application waits only for its finalizers.
func (a *Application) IsDeleting() bool { return a.Metadata.DeletionTimestamp != "" }

// Cascades reports whether deleting the Application would delete its objects.
func (a *Application) Cascades() bool {
	return slices.ContainsFunc(a.Metadata.Finalizers, argo.IsCascading)
}

// IsAutomated reports whether Argo CD syncs the Application by itself.
func (a *Application) IsAutomated() bool { return argo.Automated(map[string]any{"spec": a.Spec}) }

// Prunes reports whether Argo CD deletes by itself what has gone from git.
func (a *Application) Prunes() bool {
	return a.IsAutomated() && manifest.Get(a.Spec, "syncPolicy", "automated", "prune") == true
}

// IsSyncing reports whether a sync has been asked for and has not ended.
func (a *Application) IsSyncing() bool {
	phase := a.Status.OperationState.Phase
	return a.Operation != nil || phase == "Running" || phase == "Terminating"
}

// ErrorCondition returns the first condition that is an error, in words, or "".
func (a *Application) ErrorCondition() string {
	for _, condition := range a.Status.Conditions {
		if strings.HasSuffix(condition.Type, "Error") {
			return condition.Type + ": " + condition.Message
		}
	}
	return ""
}

// Resource returns the status of one object.
func (a *Application) Resource(object Object) (Resource, bool) {
	for _, resource := range a.Status.Resources {
		if resource.Object == object {
			return resource, true
		}
	}
	return Resource{}, false
}

// HealthySince returns the later of the last change of health and the last full sync. It is zero if unknown.
func (a *Application) HealthySince() time.Time {
	since := a.Status.Health.LastTransitionTime
	if since.IsZero() || len(a.Status.History) == 0 {
		return time.Time{}
	}
	if deployed := a.Status.History[len(a.Status.History)-1].DeployedAt; deployed.After(since) {
		return deployed
	}
	return since
}
