package rules

import (
	"slices"
	"strconv"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/ruleid"
)

var selfDestruct = rule{
	id:       ruleid.SelfDestruct,
	severity: model.Error,
	summary:  "A finalizer on the Application that holds Argo CD",
	doc: "Deleting or renaming that Application would delete the controller halfway through the deletion, " +
		"and leave nothing to finish or undo it. " +
		"garboard leaves the finalizer off the Application that it generates. " +
		"It warns of a finalizer on another Application that holds Argo CD's Namespace, `argocd-cm` or the like.",
	cluster: checkControllerFinalizers,
}

func checkControllerFinalizers(p clusterPass) {
	for _, application := range p.Applications {
		finalizer := argo.CascadingFinalizer(application.Body())
		if finalizer < 0 {
			continue
		}
		if !argo.HoldsController(application.Resources) {
			checkVitalParts(p, application)
			continue
		}
		p.reportApplication(application, finding{
			path: model.Path{"metadata", "finalizers", strconv.Itoa(finalizer)},
			message: sayf("%s holds Argo CD itself, so its finalizer would make Argo CD delete its own controller",
				application),
			hint: withoutFinalizer(application),
		})
	}
}

func withoutFinalizer(application *deployment.Application) string {
	if application.Set != nil {
		return "give the ApplicationSet  syncPolicy: {preserveResourcesOnDeletion: true}  and its template no finalizer"
	}
	return "remove the finalizer"
}

// vitalParts are the objects in its namespace that Argo CD cannot sync without.
var vitalParts = []struct {
	kind kube.GroupKind
	name string
}{
	{kube.GroupKind{Kind: "ConfigMap"}, "argocd-cm"},
	{kube.GroupKind{Kind: "Secret"}, "argocd-secret"},
	{kube.GroupKind{Kind: "ServiceAccount"}, "argocd-application-controller"},
	{kube.GroupKind{Kind: "Service"}, "argocd-repo-server"},
	{kube.GroupKind{Group: "apps", Kind: "Deployment"}, "argocd-repo-server"},
	{kube.GroupKind{Group: rbacv1.GroupName, Kind: "Role"}, "argocd-application-controller"},
	{kube.GroupKind{Group: rbacv1.GroupName, Kind: "RoleBinding"}, "argocd-application-controller"},
}

// checkVitalParts reports what Argo CD needs, in an Application whose deletion cascades and that does not hold it.
func checkVitalParts(p clusterPass, application *deployment.Application) {
	if !application.DestinationCluster.IsHub {
		return
	}
	namespace := application.Namespace
	holds := func(kind kube.GroupKind, namespace, name string) (deployment.Item, bool) {
		item, found := p.Find(kind, namespace, name)
		isOwn := found && item.Application == application
		return item, isOwn && !argo.OutlivesApplication(application.Object, item.Object)
	}
	// A hand-written Application may be in any namespace that Argo CD watches.
	isSurelyHere := application.Committed || namespace == argo.DefaultNamespace || namespace == "openshift-gitops"
	if item, found := holds(kube.GroupKind{Kind: "Namespace"}, "", namespace); found {
		if isSurelyHere || p.hasControllerIn(namespace) {
			p.report(item, breaksArgoCD(item))
		}
		return
	}
	// Without the controller in the input, this Application is the nearest thing to Argo CD's own.
	for _, part := range vitalParts {
		if item, found := holds(part.kind, namespace, part.name); found && p.hasControllerIn(namespace) {
			p.report(item, breaksArgoCD(item))
		}
	}
}

func breaksArgoCD(part deployment.Item) finding {
	hint := withoutFinalizer(part.Application)
	if part.Application.Committed {
		hint = `give the addon  onRemove: "orphan"`
	}
	return finding{
		severity: model.Warning,
		message:  sayf("removing %s would delete %s, without which Argo CD cannot run", part.Application, part),
		hint:     "annotate it  " + argo.OptionsAnnotation + ": Delete=false  or " + hint,
	}
}

func (p clusterPass) hasControllerIn(namespace string) bool {
	return slices.ContainsFunc(p.Items, func(item deployment.Item) bool {
		return item.Namespace == namespace && argo.IsController(item.Object)
	})
}
