package rules

import (
	"slices"
	"strconv"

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
		"It warns of a finalizer on another Application that holds Argo CD's Namespace.",
	cluster: checkControllerFinalizers,
}

func checkControllerFinalizers(p clusterPass) {
	for _, application := range p.Applications {
		finalizer := argo.CascadingFinalizer(application.Body())
		if finalizer < 0 {
			continue
		}
		if !argo.HoldsController(application.Resources) {
			checkOwnNamespace(p, application)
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

// checkOwnNamespace reports Argo CD's Namespace in an Application whose deletion cascades.
func checkOwnNamespace(p clusterPass, application *deployment.Application) {
	if !application.DestinationCluster.IsHub {
		return
	}
	namespace, found := p.Find(kube.GroupKind{Kind: "Namespace"}, "", application.Namespace)
	if !found || namespace.Application != application || !p.isInArgoNamespace(application) {
		return
	}
	if argo.OutlivesApplication(application.Object, namespace.Object) {
		return
	}
	hint := withoutFinalizer(application)
	if application.Committed {
		hint = `give the addon  onRemove: "orphan"`
	}
	p.report(namespace, finding{
		severity: model.Warning,
		message:  sayf("removing %s would delete %s, and Argo CD with it", application, namespace),
		hint:     "annotate it  " + argo.OptionsAnnotation + ": Delete=false  or " + hint,
	})
}

// isInArgoNamespace reports whether Argo CD runs where an Application is. A hand-written one may be anywhere.
func (p clusterPass) isInArgoNamespace(application *deployment.Application) bool {
	if application.Committed || application.Namespace == "argocd" || application.Namespace == "openshift-gitops" {
		return true
	}
	return slices.ContainsFunc(p.Items, func(item deployment.Item) bool {
		return item.Namespace == application.Namespace && argo.IsController(item.Object)
	})
}
