package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/words"
)

// Argo CD shows a chart the APIs of the live cluster, and a fleet only those that it knows of.
// What a chart made for any other API would be pruned at the hand-over.

// apisOf returns the kinds that some clusters must have from elsewhere, sorted.
func (c *conversion) apisOf(clusters ...*cluster) (apis []string) {
	for _, p := range c.active() {
		if slices.Contains(clusters, p.cluster) {
			apis = append(apis, p.apis...)
		}
	}
	return lists.SortedSet(apis)
}

// apisThatChartsLack returns a kind for each API that a placement's charts found in the original, and not in the fleet.
func (c *conversion) apisThatChartsLack(p *placement) (lacking []string) {
	if len(p.AskedAPIs) == 0 {
		return nil
	}
	known := slices.Clone(p.apis)
	for _, other := range c.active() {
		if other != p && other.cluster == p.cluster {
			known = append(known, kindsDefinedIn(other.Resources)...)
		}
	}
	// Its own kinds come first, as they say best what the chart asked about.
	shown := kindsUsedIn(p.Resources)
	for _, application := range c.original.Applications {
		if application.Cluster == p.Cluster {
			shown = append(shown, kindsUsedIn(application.Resources)...)
			shown = append(shown, kindsDefinedIn(application.Resources)...)
		}
	}
	for _, api := range slices.Sorted(maps.Keys(p.AskedAPIs)) {
		answers := func(kind string) bool { return strings.HasPrefix(kind+"/", api+"/") }
		i := slices.IndexFunc(shown, answers)
		if p.AskedAPIs[api] && i >= 0 && !slices.ContainsFunc(known, answers) {
			lacking = append(lacking, shown[i])
		}
	}
	return lacking
}

// kindsUsedIn returns the kinds of some objects, as in "group/version/Kind".
func kindsUsedIn(resources []model.Resource) (kinds []string) {
	for _, resource := range resources {
		kinds = append(kinds, resource.APIVersion+"/"+resource.Kind)
	}
	return kinds
}

// kindsDefinedIn is kindsUsedIn for what the CRDs among them serve.
func kindsDefinedIn(resources []model.Resource) (kinds []string) {
	for _, resource := range resources {
		crd, _ := kube.ParseCRD(resource.Object)
		for _, version := range crd.Versions {
			kinds = append(kinds, crd.Group+"/"+version+"/"+crd.Kind)
		}
	}
	return kinds
}

// notesOnUnknownAPIs names each API that charts ask for, and of which the input shows no sign.
func (c *conversion) notesOnUnknownAPIs() (notes []string) {
	var askers lists.Groups[string, string]
	for _, p := range c.active() {
		for api, isThere := range p.AskedAPIs {
			if !isThere {
				askers.Add(api, p.addon.name)
			}
		}
	}
	for api, addons := range askers.All {
		notes = append(notes, fmt.Sprintf("clusters/: charts ask for %s (%s), which the input does not show; "+
			"if a cluster has it, list it under apis, or what they made for it is pruned",
			api, words.List(lists.SortedSet(addons))))
	}
	return notes
}
