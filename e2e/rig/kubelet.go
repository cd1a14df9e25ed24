package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/garboard/garboard/internal/testenv/apiserver"
)

// BrokenImage is an image whose pods never become ready.
const BrokenImage = "registry.example.com/broken:1"

// Pending holds the fields of an object from which a stand-in works out its status.
type Pending struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		Replicas   int
		Type       string
		Template   corev1.PodTemplateSpec
		VolumeName string
	}
}

// startKubelet reports what nodes, and the controllers that need nodes, would report if all went well.
func (c *Cluster) startKubelet(t testing.TB) {
	c.StandIn(t, "/apis/apps/v1", "deployments", replicasReady)
	c.StandIn(t, "/apis/apps/v1", "statefulsets", replicasReady)
	c.StandIn(t, "/apis/apps/v1", "daemonsets", daemonsReady)
	c.StandIn(t, "/apis/batch/v1", "jobs", JobComplete)
	c.StandIn(t, "/apis/policy/v1", "poddisruptionbudgets", budgetMet)
	c.StandIn(t, "/apis/autoscaling/v2", "horizontalpodautoscalers", func(Pending) string { return ableToScale })
	c.StandIn(t, "/api/v1", "persistentvolumeclaims", c.bind)
	c.StandIn(t, "/apis/networking.k8s.io/v1", "ingresses", func(Pending) string { return loadBalancerReady })
	c.StandIn(t, "/api/v1", "services", func(service Pending) string {
		if service.Spec.Type != "LoadBalancer" {
			return ""
		}
		return loadBalancerReady
	})
	c.serveMetrics(t)
}

// StandIn takes the place of a resource's controller until the test ends. The resource need not be served yet.
// status returns the JSON to merge into an object's status, or "".
func (c *Cluster) StandIn(t testing.TB, api, resource string, status func(Pending) string) {
	// A patch that changes nothing makes no event, so this does not loop.
	report := func(text json.RawMessage) {
		var object Pending
		if json.Unmarshal(text, &object) != nil {
			return
		}
		patch := status(object)
		if patch == "" {
			return
		}
		path := objectPath(api, resource, object.Metadata.Namespace, object.Metadata.Name)
		err := c.Do(http.MethodPatch, path+"/status", []byte(`{"status": `+patch+`}`), nil)
		if err != nil && !apiserver.HasCode(err, http.StatusNotFound) {
			t.Logf("cannot set the status of %s on %s: %v", path, c.Name, err)
		}
	}
	keepRunning(t, func(ctx context.Context) { _ = c.Watch(ctx, api+"/"+resource, report) })
}

// keepRunning calls work in the background, and again a second after it returns, until the test ends.
func keepRunning(t testing.TB, work func(context.Context)) {
	ctx := t.Context()
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for {
			work(ctx)
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
		}
	})
}

func objectPath(api, resource, namespace, name string) string {
	if namespace != "" {
		api += "/namespaces/" + namespace
	}
	return api + "/" + resource + "/" + name
}

// bind gives a claim a volume, as a provisioner does. The claim's next event then finds it bound.
func (c *Cluster) bind(claim Pending) string {
	if claim.Spec.VolumeName != "" {
		return `{"phase": "Bound"}`
	}
	path := objectPath("/api/v1", "persistentvolumeclaims", claim.Metadata.Namespace, claim.Metadata.Name)
	patch := fmt.Appendf(nil, `{"spec": {"volumeName": "pvc-%s"}}`, claim.Metadata.UID)
	// The claim may have gone since the event.
	_ = c.Do(http.MethodPatch, path, patch, nil)
	return ""
}

const ableToScale = `{"desiredReplicas": 1,
	"conditions": [{"type": "AbleToScale", "status": "True", "reason": "ReadyForNewScale"}]}`

const loadBalancerReady = `{"loadBalancer": {"ingress": [{"hostname": "balancer.example.com"}]}}`

// Created returns a time for a status to hold. It stays the same, so that a second patch changes nothing.
func (p Pending) Created() string { return p.Metadata.CreationTimestamp.UTC().Format(time.RFC3339) }

func (p Pending) isBroken() bool {
	hasBrokenImage := func(container corev1.Container) bool { return container.Image == BrokenImage }
	return slices.ContainsFunc(p.Spec.Template.Spec.Containers, hasBrokenImage)
}

func replicasReady(workload Pending) string {
	ready := workload.Spec.Replicas
	if workload.isBroken() {
		ready = 0
	}
	const format = `{"observedGeneration": %d, "replicas": %[2]d, "updatedReplicas": %[2]d,
		"readyReplicas": %[3]d, "availableReplicas": %[3]d}`
	return fmt.Sprintf(format, workload.Metadata.Generation, workload.Spec.Replicas, ready)
}

func daemonsReady(workload Pending) string {
	const format = `{"observedGeneration": %d, "desiredNumberScheduled": 1, "currentNumberScheduled": 1,
		"updatedNumberScheduled": 1, "numberReady": 1, "numberAvailable": 1}`
	return fmt.Sprintf(format, workload.Metadata.Generation)
}

func budgetMet(budget Pending) string {
	const format = `{"observedGeneration": %d, "conditions": [{"type": "DisruptionAllowed", "status": "True",
		"reason": "SufficientPods", "message": "", "lastTransitionTime": %q}]}`
	return fmt.Sprintf(format, budget.Metadata.Generation, budget.Created())
}

// JobComplete returns the status of a Job that has run, unless its image is broken.
func JobComplete(job Pending) string {
	if job.isBroken() {
		return ""
	}
	const format = `{"succeeded": 1, "startTime": %[1]q, "completionTime": %[1]q, "conditions": [
		{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}`
	return fmt.Sprintf(format, job.Created())
}
