package handwritten

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/config"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/internal/validate/kinds"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// The name of a root chart's release, unless it is configured.
const guessedRelease = "release"

// rootObjects is all that one installation of a chart renders.
type rootObjects struct {
	root      config.Root
	resources []model.Resource
	charts    []helm.Use
}

// rootCharts returns the installations that hold Applications, with their objects.
func (a *assembly) rootCharts(trees []*appTree, installation map[*appTree]string) (charts []model.RootChart) {
	for _, each := range trees {
		if each.objects == nil || len(each.nodes) == 0 {
			continue
		}
		root := each.objects.root
		chart := model.RootChart{Path: root.Chart, Hub: installation[each], Namespace: root.Namespace}
		table := a.kindsOn(chart.Hub)
		for _, resource := range a.settled(each.objects, table) {
			_, isKnown := table.Scope(resource.Object)
			mayBeInGuess := resource.Namespace == argo.DefaultNamespace || resource.Namespace == "" && !isKnown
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

// kindsOn returns the kinds of an Argo CD's own cluster.
func (a *assembly) kindsOn(hub string) *kinds.Table {
	if contents := a.byCluster[clusterKey{hub, a.clusters.resolve(inCluster)}]; contents != nil {
		return contents.Cluster.Kinds
	}
	return a.Renderer.Kinds.NewTable(a.Kubernetes)
}

func (a *assembly) settled(objects *rootObjects, table *kinds.Table) []model.Resource {
	// An object that cannot be given a namespace is invalid, and could not have been applied.
	settled, _ := a.Renderer.Settle(objects.resources, cmp.Or(objects.root.Namespace, argo.DefaultNamespace), table)
	return settled
}

// isChartsOwn reports whether an object of a root chart means nothing to Argo CD.
func isChartsOwn(resource model.Resource) bool {
	isOtherSecret := argo.IsSecret(resource.Object) && resource.Labels[argo.SecretTypeLabel] == ""
	return !isCheckedAlone(resource.Object) || isOtherSecret
}

// ownObjects returns what a root chart installs beside Argo CD's objects, if that is known.
func (a *assembly) ownObjects(t *appTree, hub string) []model.Resource {
	if t.objects == nil || t.err != nil && len(t.nodes) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.settled(t.objects, a.kindsOn(hub))), func(each model.Resource) bool {
		return !isChartsOwn(each)
	})
}

// checkOwnObjects warns of the wrong fields in root charts' own objects, once for each line.
// The installer may give more values, so a field that is blank or missing is no fault.
func (a *assembly) checkOwnObjects(trees []*appTree, installation map[*appTree]string) {
	var found faults
	subjects := map[model.Position]string{}
	for _, t := range trees {
		if len(t.nodes) == 0 {
			continue
		}
		for _, resource := range a.ownObjects(t, installation[t]) {
			for _, problem := range a.kindsOn(installation[t]).Validate(resource.Object) {
				value := manifest.Get(resource.Body(), problem.Path...)
				mayBeGiven := value == nil || value == "" || standin.In(fmt.Sprint(value))
				if !problem.IsUnknownField() && (mayBeGiven || len(problem.Path) == 0) {
					continue
				}
				at := resource.Origin.At(problem.Path...)
				subjects[at] = cmp.Or(subjects[at], resource.String())
				found.add(a.Collector, &diag.Finding{
					Rule:       ruleid.InvalidObject,
					Severity:   model.Warning,
					At:         at,
					Message:    fmt.Sprintf("%s: %s: %s", subjects[at], problem.Path, problem.Message),
					Hint:       cmp.Or(problem.Correction.Hint(), problem.Hint),
					Correction: problem.Correction,
				}, model.Resource{Origin: resource.Origin}, false)
			}
		}
	}
	found.report(a.Collector)
}
