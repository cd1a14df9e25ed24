package rules

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/ruleid"
)

var dataLoss = rule{
	id:       ruleid.DataLoss,
	severity: model.Warning,
	summary:  "A claim, Namespace, CRD or database that every sync deletes",
	doc: "Argo CD runs Helm's install hooks at every full sync, and deletes a hook before it creates it again. " +
		"`helm.sh/resource-policy: keep` does not stop that. " +
		"`Replace=true` with `Force=true` does the same to a claim. " +
		"A claim or Namespace that only hooks use is taken for scratch space.",
	cluster: checkDataLoss,
}

// dataKinds says what goes with an object of each kind. To support another, add its line.
var dataKinds = map[kube.GroupKind]string{
	{Kind: "Namespace"}:                                            "everything in it",
	{Kind: "PersistentVolumeClaim"}:                                "its data",
	{Group: extensionsGroup, Kind: crdKind}:                        "every object of its kind",
	{Group: "acid.zalan.do", Kind: "postgresql"}:                   "its data",
	{Group: "elasticsearch.k8s.elastic.co", Kind: "Elasticsearch"}: "its data",
	{Group: "postgresql.cnpg.io", Kind: "Cluster"}:                 "its data",
	{Group: "rabbitmq.com", Kind: "RabbitmqCluster"}:               "its data",
}

func checkDataLoss(p clusterPass) {
	for _, item := range p.Items {
		loss, holdsData := dataKinds[kube.KindOf(item.Object)]
		if !holdsData || !item.IsDeployed() {
			continue
		}
		switch {
		case argo.IsDeletedByEverySync(item.Object) && !p.isScratch(item):
			p.report(item, deletedAsHook(item, loss))
		case item.IsTracked() && argo.IsRecreated(item.Application.Object, item.Object):
			p.report(item, finding{
				path: model.Path{"metadata", "annotations", argo.OptionsAnnotation},
				message: sayf("%s has Replace=true and Force=true, so a sync deletes it, with %s, and makes it anew",
					item, loss),
				hint: "remove both options",
			})
		}
	}
}

func deletedAsHook(item deployment.Item, loss string) finding {
	annotation := argo.HookAnnotation
	if _, isArgoHook := item.Annotations[annotation]; !isArgoHook {
		annotation = argo.HelmHookAnnotation
	}
	return finding{
		path:    model.Path{"metadata", "annotations", annotation},
		message: sayf("%s is a hook, so every full sync deletes it, with %s", item, loss),
		hint: fmt.Sprintf(`remove the annotation %s; to create it early, annotate it  %s: "-1"`,
			annotation, argo.WaveAnnotation),
	}
}

// isScratch reports whether hooks use a claim or Namespace, and nothing else does.
func (p clusterPass) isScratch(holder deployment.Item) bool {
	isUsed := false
	mountsIt := func(pod *kube.PodTemplate) bool { return mounts(pod, holder.Name) }
	for item := range p.Deployed() {
		isInside := holder.Kind == "Namespace" && item.LiveNamespace() == holder.Name
		isMounting := holder.Kind == "PersistentVolumeClaim" && item.LiveNamespace() == holder.LiveNamespace() &&
			slices.ContainsFunc(p.podsOf(item), mountsIt)
		if !isInside && !isMounting {
			continue
		}
		if item.IsTracked() {
			return false
		}
		isUsed = true
	}
	return isUsed
}
