package e2e

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/garboard/garboard/e2e/effect"
)

// The parts of which the Applications of a revision are made.
const (
	finalizer   = "finalizers: [resources-finalizer.argocd.argoproj.io]"
	noFinalizer = ""

	pruning    = "{prune: true, selfHeal: true}"
	notPruning = "{selfHeal: true}"
	manual     = "null"

	// inCluster is what diff calls the one cluster, which is the hub.
	inCluster = "in-cluster"
)

const applicationSpecFormat = `{
    project: all,
    source: {repoURL: %q, targetRevision: main, path: %q},
    destination: {name: in-cluster, namespace: %s},
    syncPolicy: {automated: %s}}`

const applicationFormat = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd, %s}
spec: %s
`

const setFormat = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %s, namespace: argocd, %s}
spec:
  syncPolicy: {%s}
  generators: [{list: {elements: [%s]}}]
  template: {metadata: {name: "{{name}}"}, spec: %s}
`

const claimFormat = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: %s}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

// revision is the content of a hand-written repository.
type revision struct {
	url   string
	files map[string]string
	// objects are those that the files describe, known without asking garboard.
	objects map[effect.Key]bool
}

// app is a hand-written Application. Its file is in the folder of its parent.
type app struct {
	name, parent, finalizer, automated string
	// folder is the name unless it is set, and namespace is shop.
	folder, namespace string
}

// appSet is an ApplicationSet of the root. Each element makes an Application and a claim, both `<name>-<element>`.
type appSet struct {
	name, finalizer, policy string
	elements                []string
	// namespace is shop unless it is set.
	namespace string
}

func (r *revision) note(kind, namespace, name string) {
	r.objects[effect.Key{Cluster: inCluster, Kind: kind, Namespace: namespace, Name: name}] = true
}

// addParent adds an Application with a folder for others.
func (r *revision) addParent(a app) {
	a.namespace = "argocd"
	r.add(a)
	r.files[a.name+"/.keep"] = ""
}

// add adds an Application that deploys some claims.
func (r *revision) add(a app, claims ...string) {
	folder := cmp.Or(a.folder, a.name)
	namespace := cmp.Or(a.namespace, "shop")
	spec := fmt.Sprintf(applicationSpecFormat, r.url, folder, namespace, a.automated)
	r.files[path.Join(a.parent, a.name+".yaml")] = fmt.Sprintf(applicationFormat, a.name, a.finalizer, spec)
	r.note("Application", "argocd", a.name)
	for _, claim := range claims {
		r.addClaim(folder, namespace, claim)
	}
}

func (r *revision) addSet(s appSet) {
	namespace := cmp.Or(s.namespace, "shop")
	var elements []string
	for _, element := range s.elements {
		name := s.name + "-" + element
		elements = append(elements, "{name: "+name+"}")
		r.note("Application", "argocd", name)
		r.addClaim(name, namespace, name)
	}
	spec := fmt.Sprintf(applicationSpecFormat, r.url, "{{name}}", namespace, pruning)
	text := fmt.Sprintf(setFormat, s.name, s.finalizer, s.policy, strings.Join(elements, ", "), spec)
	r.files[path.Join("root", s.name+".yaml")] = text
}

func (r *revision) addClaim(folder, namespace, name string) {
	r.files[path.Join(folder, name+".yaml")] = fmt.Sprintf(claimFormat, name)
	r.note("PersistentVolumeClaim", namespace, name)
}
