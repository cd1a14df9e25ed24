package transform

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// podFields says where an object has the labels and annotations of its pods, and where their tolerations and the like.
type podFields struct{ metadata, spec model.Path }

var (
	prometheusPods = podFields{model.Path{"spec", "podMetadata"}, model.Path{"spec"}}
	runnerPods     = podFields{model.Path{"spec", "template", "metadata"}, model.Path{"spec", "template", "spec"}}
)

// operatorPods lists the kinds that have a pod's fields without being or holding a pod template.
var operatorPods = map[kube.GroupKind]podFields{
	{Group: "monitoring.coreos.com", Kind: "Alertmanager"}:      prometheusPods,
	{Group: "monitoring.coreos.com", Kind: "Prometheus"}:        prometheusPods,
	{Group: "monitoring.coreos.com", Kind: "PrometheusAgent"}:   prometheusPods,
	{Group: "monitoring.coreos.com", Kind: "ThanosRuler"}:       prometheusPods,
	{Group: "actions.summerwind.dev", Kind: "RunnerDeployment"}: runnerPods,
}

func describesPods(object *model.Object) bool {
	_, isListed := operatorPods[kube.KindOf(object)]
	return isListed || kube.RunsPods(object)
}

func podsOf(object *model.Object) []podFields {
	if pod, isListed := operatorPods[kube.KindOf(object)]; isListed && manifest.Map(object.Body(), pod.spec...) != nil {
		return []podFields{pod}
	}
	var pods []podFields
	for _, template := range kube.RawPodTemplates(object) {
		pods = append(pods, podFields{below(template.Path, "metadata"), below(template.Path, "spec")})
	}
	return pods
}

// selectedLabels returns those of the labels that a selector of the addon goes by.
// A new value for one of them would part a pod from its workload or Service.
func (t *Transformer) selectedLabels(addon []model.Resource, labels map[string]string) []string {
	if len(labels) == 0 {
		return nil
	}
	selected := map[string]bool{}
	for _, resource := range addon {
		for _, key := range t.selectors.Get(resource.Digest, func() []string { return selectorKeys(resource.Object) }) {
			if _, isSet := labels[key]; isSet {
				selected[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(selected))
}

// selectorKeys returns the labels that an object's selectors name.
func selectorKeys(object *model.Object) []string {
	if object.Kind == "CustomResourceDefinition" || !bytes.Contains(object.JSON, []byte(`elector":`)) {
		return nil
	}
	var keys []string
	manifest.EachLeaf(object.Body()["spec"], nil, func(path model.Path, value any) {
		if !slices.ContainsFunc(path, isSelector) {
			return
		}
		if last := path[len(path)-1]; last == "key" && slices.Contains(path, "matchExpressions") {
			keys = append(keys, manifest.String(value))
		} else {
			keys = append(keys, last)
		}
	})
	return keys
}

func isSelector(key string) bool {
	return strings.HasSuffix(strings.ToLower(key), "selector") && key != "nodeSelector" && key != "namespaceSelector"
}
