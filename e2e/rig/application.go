package rig

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/garboard/garboard/internal/testenv/apiserver"
)

const (
	applicationsPath  = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
	projectsPath      = "/apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects"
	refreshAnnotation = "argocd.argoproj.io/refresh"
)

// Application is the part of a live Application that the tests read.
type Application struct {
	hub *Cluster

	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Source     Source
		Sources    []Source
		SyncPolicy struct {
			Automated   *struct{ Prune bool }
			SyncOptions []string
		}
	}
	// Operation is set from the request for a sync until its end.
	Operation *struct {
		Sync struct {
			SyncOptions []string
			// Resources is empty for a full sync.
			Resources []Resource
		}
	}
	Status struct {
		Sync           struct{ Status, Revision string }
		Health         struct{ Status string }
		Conditions     []Condition
		Resources      []Resource
		OperationState struct {
			Phase, Message string
			StartedAt      string
			RetryCount     int
			// FinishedAt is set on a running operation while it waits to retry.
			FinishedAt string
			SyncResult struct {
				Revision  string
				Resources []Resource
			}
		}
	}
}

// Source is where an Application reads its manifests.
type Source struct{ RepoURL, Path string }

// Condition is an error or a warning on an Application.
type Condition struct{ Type, Message string }

// Resource is an object of an Application, in its status or in the result of a sync.
type Resource struct {
	Kind, Namespace, Name string
	Status, Message       string
	RequiresPruning       bool
	Health                struct{ Status, Message string }
}

// Applications returns those of every hub.
func (r *Rig) Applications(t testing.TB) []Application {
	t.Helper()
	return r.listApplications(t, "")
}

// fromCache makes a list far cheaper for the API server, and perhaps a moment old.
const fromCache = "?resourceVersion=0"

func (r *Rig) listApplications(t testing.TB, query string) []Application {
	t.Helper()
	var all []Application
	for _, hub := range r.hubs {
		var list struct{ Items []Application }
		check(t, hub.Do(http.MethodGet, applicationsPath+query, nil, &list))
		for _, application := range list.Items {
			application.hub = hub
			all = append(all, application)
		}
	}
	return all
}

// Application returns the one with a name, or one with no name if there is none.
func (r *Rig) Application(t testing.TB, name string) Application {
	t.Helper()
	for _, application := range r.Applications(t) {
		if application.Name == name {
			return application
		}
	}
	return Application{}
}

// refresh makes Argo CD ask git for the tip and compare, as a poll or a webhook does.
func (a Application) refresh(t testing.TB) {
	t.Helper()
	a.hub.annotate(t, applicationsPath+"/"+a.Name, refreshAnnotation, "normal")
}

// annotate sets an annotation of an object, unless the object is gone.
func (c *Cluster) annotate(t testing.TB, path, name, value string) {
	t.Helper()
	patch := fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, name, value)
	err := c.Do(http.MethodPatch, path, []byte(patch), nil)
	if !apiserver.HasCode(err, http.StatusNotFound) {
		check(t, err)
	}
}

// IsGreen reports whether the Application is Synced and Healthy at a commit, with nothing under way.
func (a Application) IsGreen(commit string) bool {
	status := a.Status
	isIdle := a.Operation == nil && a.DeletionTimestamp == nil && !a.isRefreshing()
	isSynced := status.Sync.Revision == commit && status.Sync.Status == "Synced"
	return isIdle && isSynced && status.Health.Status == "Healthy"
}

// Condition returns the message of the condition of a type, or "".
func (a Application) Condition(conditionType string) string {
	for _, condition := range a.Status.Conditions {
		if condition.Type == conditionType {
			return condition.Message
		}
	}
	return ""
}

// cluster returns the one that a generated Application deploys for.
func (a Application) cluster() string { return strings.Split(a.Spec.Source.Path, "/")[1] }

func (a Application) isRefreshing() bool { return a.Annotations[refreshAnnotation] != "" }

func (a Application) hasError() bool {
	return slices.ContainsFunc(a.Status.Conditions, func(each Condition) bool {
		return strings.HasSuffix(each.Type, "Error")
	})
}

// isRetrying reports whether a sync has failed, and waits for its next attempt.
func (a Application) isRetrying() bool {
	state := a.Status.OperationState
	return a.Operation != nil && state.Phase == "Running" && state.FinishedAt != ""
}

// refused returns the objects that the API server found invalid in the last attempt to sync a commit.
func (a Application) refused(commit string) []Resource {
	result := a.Status.OperationState.SyncResult
	if result.Revision != commit {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(result.Resources), func(each Resource) bool {
		return each.Status != "SyncFailed" || !strings.Contains(each.Message, " is invalid")
	})
}

// isSettled reports whether Argo CD has done all that it will do about a commit. That need not be a success.
func (a Application) isSettled(commit string) bool {
	switch {
	case a.DeletionTimestamp != nil || a.isRefreshing():
		return false
	case a.Operation != nil:
		return a.isRetrying() && (len(a.refused(commit)) > 0 || a.Condition("InvalidSpecError") != "")
	case a.hasError():
		return true
	case a.Status.Sync.Revision != commit:
		return false
	case a.Spec.SyncPolicy.Automated == nil:
		return true
	}
	return !slices.ContainsFunc(a.Status.Resources, a.willSync)
}

// willSync reports whether automated sync still has to apply or prune an object.
func (a Application) willSync(resource Resource) bool {
	if resource.Status != "OutOfSync" {
		return false
	}
	if !resource.RequiresPruning {
		return true
	}
	wasSpared := slices.ContainsFunc(a.Status.OperationState.SyncResult.Resources, func(synced Resource) bool {
		isSame := synced.Kind == resource.Kind && synced.Namespace == resource.Namespace && synced.Name == resource.Name
		return isSame && synced.Status == "PruneSkipped"
	})
	return a.Spec.SyncPolicy.Automated.Prune && !wasSpared
}

// String says where the Application stands, and why.
func (a Application) String() string {
	if a.hub == nil {
		return "no such Application"
	}
	status := a.Status
	var text strings.Builder
	fmt.Fprintf(&text, "%s on %s: %s and %s", a.Name, a.hub.Name, status.Sync.Status, status.Health.Status)
	fmt.Fprintf(&text, " at %.7s", status.Sync.Revision)
	if a.isRefreshing() {
		text.WriteString(", refreshing")
	}
	if a.Operation != nil {
		text.WriteString(", syncing")
	}
	if a.DeletionTimestamp != nil {
		fmt.Fprintf(&text, ", deleting with the finalizers %s", a.Finalizers)
	}
	if state := status.OperationState; state.Phase != "Succeeded" && state.Phase != "" {
		fmt.Fprintf(&text, "\n    sync of %.7s %s: %.600s", state.SyncResult.Revision, state.Phase, state.Message)
	}
	for _, condition := range status.Conditions {
		fmt.Fprintf(&text, "\n    %s: %.600s", condition.Type, condition.Message)
	}
	for _, each := range status.Resources {
		isHealthy := each.Health.Status == "" || each.Health.Status == "Healthy"
		if each.Status == "OutOfSync" || !isHealthy {
			fmt.Fprintf(&text, "\n    %s/%s: %s %v", each.Kind, each.Name, each.Status, each.Health)
		}
	}
	return text.String()
}
