package rig

import (
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// lookInterval is how often a wait reads the Applications.
const lookInterval = 400 * time.Millisecond

// Filter picks Applications.
type Filter func(Application) bool

// All picks every Application.
func All(Application) bool { return true }

// Named picks Applications by name.
func Named(names ...string) Filter {
	return func(a Application) bool { return slices.Contains(names, a.Name) }
}

// Roots picks the Applications that sync a hub's folder, with its projects.
func Roots(a Application) bool { return path.Dir(a.Spec.Source.Path) == "argocd" }

// Parents picks the Applications that sync the Applications of a cluster's addons.
func Parents(a Application) bool { return path.Base(a.Spec.Source.Path) == "apps" }

// Addons picks the Applications of addons.
func Addons(a Application) bool { return strings.Contains(a.Spec.Source.Path, "/addons/") }

// Refresh makes some Applications see the tip of their branch, and waits until they have.
func (r *Rig) Refresh(t testing.TB, chosen Filter) {
	t.Helper()
	for _, application := range r.Applications(t) {
		if chosen(application) {
			application.refresh(t)
		}
	}
	r.AwaitNone(t, "a refresh", func(a Application) bool { return chosen(a) && a.isRefreshing() })
}

// Lead lets some Applications see a commit and act on it before the others do, which Argo CD's polls leave to chance.
// It returns once each has finished a sync, or has been failing or waiting for something else for a while.
func (r *Rig) Lead(t testing.TB, chosen Filter) {
	t.Helper()
	r.Refresh(t, chosen)
	deadline := time.Now().Add(2 * r.PollInterval)
	r.AwaitNone(t, "a first sync", func(a Application) bool {
		return chosen(a) && a.Operation != nil && !a.isRetrying() && time.Now().Before(deadline)
	})
}

// AwaitNone waits until no Application is pending, and returns them all.
// Meanwhile it refreshes those that are pending or have an error.
func (r *Rig) AwaitNone(t testing.TB, what string, pending Filter) []Application {
	t.Helper()
	deadline := time.Now().Add(r.Patience)
	lastPoll := time.Now()
	for {
		all := r.listApplications(t, fromCache)
		if !slices.ContainsFunc(all, pending) {
			all = r.Applications(t)
			if !slices.ContainsFunc(all, pending) {
				return all
			}
		}

		r.requireInTime(t, what, deadline)
		if time.Since(lastPoll) > r.PollInterval {
			lastPoll = time.Now()
			r.poll(t, slices.DeleteFunc(all, func(a Application) bool { return !pending(a) && !a.hasError() }))
		}
		time.Sleep(lookInterval)
	}
}

// Await waits until the Application with a name passes a test, and returns it. One that does not exist has no name.
func (r *Rig) Await(t testing.TB, name, what string, done Filter) Application {
	t.Helper()
	deadline := time.Now().Add(r.Patience)
	for {
		r.AwaitNone(t, name+" "+what, func(a Application) bool { return a.Name == name && !done(a) })
		application := r.Application(t, name)
		if done(application) {
			return application
		}
		r.requireInTime(t, name+" "+what, deadline)
		time.Sleep(lookInterval)
	}
}

// State is where the clusters came to rest.
type State struct {
	Commit       string
	Applications []Application
	Objects      Snapshot
}

// Settle waits until Argo CD has done all that it will do about a commit, whether or not it succeeded.
// That is so when one more refresh of every Application changes no object.
func (r *Rig) Settle(t testing.TB, commit string) State {
	t.Helper()
	return r.settle(t, commit, func(a Application) bool { return !a.isSettled(commit) })
}

func (r *Rig) settle(t testing.TB, commit string, pending Filter) State {
	t.Helper()
	deadline := time.Now().Add(r.Patience)
	var previous Snapshot
	for {
		r.Refresh(t, All)
		applications := r.AwaitNone(t, "Argo CD to settle", pending)
		current := r.awaitDeletions(t)
		if previous != nil && r.isAtRest(t, applications, previous, current) {
			return State{Commit: commit, Applications: applications, Objects: current}
		}
		previous = current
		r.requireInTime(t, "the objects to stop changing", deadline)
	}
}

// isAtRest compares the snapshots of two rounds. applications were read just before the second.
func (r *Rig) isAtRest(t testing.TB, applications []Application, previous, current Snapshot) bool {
	t.Helper()
	if !slices.ContainsFunc(applications, Application.isRetrying) {
		return maps.Equal(current, previous)
	}

	// Each retry of a refused sync deletes and creates the objects that have Force=true, so their UIDs never rest.
	// A snapshot is sound if no retry has started while it was taken.
	return slices.EqualFunc(applications, r.Applications(t), func(before, after Application) bool {
		return before.Status.OperationState.FinishedAt == after.Status.OperationState.FinishedAt
	})
}

// awaitDeletions returns the first snapshot in which no object is terminating.
func (r *Rig) awaitDeletions(t testing.TB) Snapshot {
	t.Helper()
	deadline := time.Now().Add(r.Patience)
	for {
		snapshot := r.Snapshot(t)
		key, found := snapshot.terminating()
		if !found {
			return snapshot
		}
		r.requireInTime(t, "the deletion of "+key.String(), deadline)
		r.poll(t, nil)
		time.Sleep(3 * lookInterval)
	}
}

// AwaitGreen is Settle for a commit at which every Application must become Synced and Healthy.
func (r *Rig) AwaitGreen(t testing.TB, commit string) State {
	t.Helper()
	state := r.Settle(t, commit)
	state.Applications = r.AwaitNone(t, "Synced and Healthy", func(a Application) bool { return !a.IsGreen(commit) })
	return state
}

// poll does for some Applications what Argo CD's timer does for all.
func (r *Rig) poll(t testing.TB, applications []Application) {
	t.Helper()
	for _, application := range applications {
		if !application.isRefreshing() {
			application.refresh(t)
		}
	}

	// The same timer makes it look whether a deleted project is still in use. So does any edit of the project.
	for _, hub := range r.hubs {
		var projects metav1.PartialObjectMetadataList
		check(t, hub.Do(http.MethodGet, projectsPath, nil, &projects))
		for _, project := range projects.Items {
			if project.DeletionTimestamp != nil {
				hub.annotate(t, projectsPath+"/"+project.Name, "example.com/polled", time.Now().String())
			}
		}
	}
}

func (r *Rig) requireInTime(t testing.TB, what string, deadline time.Time) {
	t.Helper()
	r.restartControllers(t)
	for _, server := range r.servers {
		server.RequireRunning(t)
	}
	if time.Now().Before(deadline) {
		return
	}
	for _, application := range r.Applications(t) {
		t.Log(application)
	}
	for name := range r.Clusters {
		t.Logf("workloads on %s:\n%s", name, r.Kubectl(t, name, "get --all-namespaces deployments,statefulsets"))
	}
	t.Fatalf("gave up waiting for %s", what)
}
