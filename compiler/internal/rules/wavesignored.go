package rules

import (
	"cmp"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

const healthCheckKey = "resource.customizations.health.argoproj.io_Application"

var wavesIgnored = rule{
	id: "waves-ignored", severity: model.Warning,
	summary: "Waves on Applications that will not wait, a CRD that cannot come first, or a manual addon that others wait for",
	doc: "Argo CD has no health check for Applications, so a wave of them counts as done the moment that it is created. " +
		"The key `" + healthCheckKey + "` in `argocd-cm` adds one; the catalog's `argocd` addon has it. " +
		"This is checked only where the input holds `argocd-cm`.",
	run: func(p *Pass) {
		type family struct {
			parent *model.Application
			home   *Cluster
		}
		firstWave, staged := map[family]string{}, map[*Cluster]bool{}
		for _, app := range p.Apps {
			// Waves mean nothing to what an ApplicationSet makes, or to an Application that nothing syncs.
			if app.Parent == nil || app.Made && !app.generated() {
				continue
			}
			id, wave := family{app.Parent, app.Home}, cmp.Or(app.Annotations[argo.WaveAnnotation], "0")
			firstWave[id] = cmp.Or(firstWave[id], wave)
			staged[app.Home] = staged[app.Home] || firstWave[id] != wave
		}
		var lacking []Item
		for _, item := range p.items {
			if item.Kind != "ConfigMap" || item.Name != "argocd-cm" || !staged[item.On] {
				continue
			}
			// Another copy may be a patch, or the one that is in use.
			if data := manifest.StringMap(item.Body(), "data"); hasHealthCheck(data) {
				staged[item.On] = false
			}
			lacking = append(lacking, item)
		}
		for _, item := range lacking {
			if staged[item.On] {
				p.report(item, finding{
					message: "Applications have sync waves, but argocd-cm has no health check for Applications, so no wave waits for the one before",
					hint:    "add the key " + healthCheckKey + " to argocd-cm",
				})
			}
		}
	},
}

func hasHealthCheck(data map[string]string) bool {
	legacy := data["resource.customizations"]
	return data[healthCheckKey] != "" || strings.Contains(legacy, "health.lua") && (strings.Contains(legacy, "argoproj.io/Application") || strings.Contains(legacy, "argoproj.io/*"))
}
