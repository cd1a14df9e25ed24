package rig

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/internal/testenv/apiserver"
)

const trackingAnnotation = "argocd.argoproj.io/tracking-id"

// resource is a kind that snapshots hold.
type resource struct{ kind, api, plural string }

// Applications come first, so that Delete stops a sync before it deletes what the sync would put back.
var resources = []resource{
	{"Application", "/apis/argoproj.io/v1alpha1", "applications"},
	{"AppProject", "/apis/argoproj.io/v1alpha1", "appprojects"},
	{"ConfigMap", "/api/v1", "configmaps"},
	{"Service", "/api/v1", "services"},
	{"PersistentVolumeClaim", "/api/v1", "persistentvolumeclaims"},
	{"ResourceQuota", "/api/v1", "resourcequotas"},
	{"Deployment", "/apis/apps/v1", "deployments"},
	{"StatefulSet", "/apis/apps/v1", "statefulsets"},
	{"Job", "/apis/batch/v1", "jobs"},
	{"RoleBinding", "/apis/rbac.authorization.k8s.io/v1", "rolebindings"},
	{"PriorityClass", "/apis/scheduling.k8s.io/v1", "priorityclasses"},
	{"Namespace", "/api/v1", "namespaces"},
}

// Object is a live object.
type Object struct {
	UID string
	// cluster and path say where it is stored. An Application is on a hub, whatever its key says.
	cluster *Cluster
	path    string
	// content is a digest of the fields that a manifest can set.
	content     [sha256.Size]byte
	terminating bool
}

// Snapshot holds the objects of all clusters at one time.
type Snapshot map[effect.Key]Object

// Snapshot reads every cluster.
func (r *Rig) Snapshot(t testing.TB) Snapshot {
	t.Helper()
	snapshot := Snapshot{}
	for _, cluster := range r.Clusters {
		for _, each := range resources {
			cluster.addTo(t, snapshot, each)
		}
	}
	return snapshot
}

func (c *Cluster) addTo(t testing.TB, snapshot Snapshot, kind resource) {
	t.Helper()
	var list struct{ Items []map[string]any }
	err := c.Do(http.MethodGet, kind.api+"/"+kind.plural, nil, &list)
	// A spoke does not serve Argo CD's kinds.
	if !apiserver.HasCode(err, http.StatusNotFound) {
		check(t, err)
	}

	for _, body := range list.Items {
		live := unstructured.Unstructured{Object: body}
		live.SetKind(kind.kind)
		// Kubernetes puts this one into every namespace.
		if live.GetName() == "kube-root-ca.crt" {
			continue
		}
		key := keyOf(c.Name, live)
		object := Object{
			UID:         string(live.GetUID()),
			cluster:     c,
			path:        objectPath(kind.api, kind.plural, live.GetNamespace(), live.GetName()),
			content:     contentOf(t, live),
			terminating: live.GetDeletionTimestamp() != nil,
		}
		// While a cluster changes hub, both have its Applications.
		if !snapshot[key].terminating {
			snapshot[key] = object
		}
	}
}

// keyOf names an object of a cluster. The Application of a cluster or an addon goes with the cluster in its path.
func keyOf(cluster string, object unstructured.Unstructured) effect.Key {
	path, _, _ := unstructured.NestedString(object.Object, "spec", "source", "path")
	steps := strings.Split(path, "/")
	kind := object.GetKind()
	if kind == "Application" && len(steps) > 2 && steps[0] == "clusters" {
		cluster = steps[1]
	}
	return effect.Key{Cluster: cluster, Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

func contentOf(t testing.TB, live unstructured.Unstructured) [sha256.Size]byte {
	t.Helper()
	annotations := map[string]string{}
	maps.Copy(annotations, live.GetAnnotations())
	delete(annotations, refreshAnnotation)
	delete(annotations, trackingAnnotation)
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")

	content := maps.Clone(live.Object)
	delete(content, "status")
	delete(content, "operation")
	content["metadata"] = []any{live.GetLabels(), annotations}
	if live.GetKind() == "Application" {
		content["finalizers"] = live.GetFinalizers()
	}
	text, err := json.Marshal(content)
	check(t, err)
	return sha256.Sum256(text)
}

// Get returns the object with a key, written as effect.Key prints it. One that does not exist has no UID.
func (s Snapshot) Get(t testing.TB, key string) Object {
	t.Helper()
	parsed, err := effect.ParseKey(key)
	check(t, err)
	return s[parsed]
}

func (s Snapshot) terminating() (effect.Key, bool) {
	for key, object := range s {
		if object.terminating {
			return key, true
		}
	}
	return effect.Key{}, false
}

// Delete removes objects as an administrator would. An Application goes without a cascade.
func (r *Rig) Delete(t testing.TB, doomed Snapshot) {
	t.Helper()
	for _, each := range resources {
		for key, object := range doomed {
			if key.Kind == each.kind {
				object.delete(t, key.Kind)
			}
		}
	}
}

func (o Object) delete(t testing.TB, kind string) {
	t.Helper()
	send := func(method, query, body string) {
		err := o.cluster.Do(method, o.path+query, []byte(body), nil)
		if !apiserver.HasCode(err, http.StatusNotFound) {
			check(t, err)
		}
	}
	if slices.Contains([]string{"Application", "AppProject"}, kind) {
		send(http.MethodPatch, "", `{"metadata": {"finalizers": null}}`)
	}
	send(http.MethodDelete, "?propagationPolicy=Background", "")
}

// Disown makes an object belong to no Application.
func (o Object) Disown(t testing.TB) {
	t.Helper()
	o.cluster.annotate(t, o.path, trackingAnnotation, "")
}

// Reset deletes all that has been made since StartInstalled returned, so that another fleet can use the clusters.
func (r *Rig) Reset(t testing.TB) {
	t.Helper()
	deadline := time.Now().Add(r.Patience)
	// A sync that is under way can put back what was just deleted.
	for {
		added := r.Snapshot(t)
		maps.DeleteFunc(added, func(key effect.Key, _ Object) bool { return r.baseline[key].UID != "" })
		if len(added) == 0 {
			return
		}
		r.Delete(t, added)
		r.requireInTime(t, "the clusters to be empty", deadline)
		time.Sleep(3 * lookInterval)
	}
}
