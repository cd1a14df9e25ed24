package handwritten

import (
	"cmp"
	"strings"

	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
)

// The name of a root chart's release, unless it is configured.
const guessedRelease = "release"

// rootObjects is all that one installation of a chart renders, of which lint checks only Argo CD's own objects.
type rootObjects struct {
	root      config.Root
	resources []model.Resource
}

// rootCharts returns the installations that hold Applications, with their objects.
func (a *assembly) rootCharts(trees []*appTree, installation map[*appTree]string) (charts []model.RootChart) {
	for _, each := range trees {
		if each.objects == nil || len(each.nodes) == 0 {
			continue
		}
		root := each.objects.root
		chart := model.RootChart{Path: root.Chart, Hub: installation[each], Namespace: root.Namespace}
		kinds := a.Renderer.Kinds.NewTable(a.Kubernetes)
		if contents := a.byCluster[clusterKey{chart.Hub, a.clusters.resolve(inCluster)}]; contents != nil {
			kinds = contents.Cluster.Kinds
		}
		// An object that cannot be given a namespace is invalid, and could not have been applied.
		settled, _ := a.Renderer.Settle(each.objects.resources, cmp.Or(root.Namespace, defaultNamespace), kinds)
		for _, resource := range settled {
			_, isKnown := kinds.Scope(resource.Object)
			mayBeInGuess := resource.Namespace == defaultNamespace || resource.Namespace == "" && !isKnown
			isNamedByGuess := root.ReleaseName == "" && strings.HasPrefix(resource.Name+"-", guessedRelease+"-")
			if root.Namespace == "" && mayBeInGuess || isNamedByGuess || standin.In(string(resource.JSON)) {
				chart.Unsure = append(chart.Unsure, resource)
			} else {
				chart.Resources = append(chart.Resources, resource)
			}
		}
		charts = append(charts, chart)
	}
	return charts
}
