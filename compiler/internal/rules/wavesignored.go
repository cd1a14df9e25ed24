package rules

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

const healthCheckKey = "resource.customizations.health.argoproj.io_Application"

var wavesIgnored = rule{
	id:       ruleid.WavesIgnored,
	severity: model.Warning,
	summary: "Waves on Applications that will not wait, a CRD that cannot come first, " +
		"or a manual addon that others wait for",
	doc: "Argo CD has no health check for Applications, " +
		"so a wave of them counts as done the moment that it is created. " +
		"The key `" + healthCheckKey + "` in `argocd-cm` adds one; the catalog's `argocd` addon has it. " +
		"This is checked only where the input holds `argocd-cm`.",
	hub: checkWavesWait,
}

func checkWavesWait(p hubPass) {
	// One copy with the check is enough: the others may be patches, or not in use.
	if !usesWaves(p.Applications) || slices.ContainsFunc(p.Settings, hasHealthCheck) {
		return
	}
	for _, settings := range p.Settings {
		p.report(settings, finding{
			message: sayf("Applications have sync waves, but argocd-cm has no health check for Applications, " +
				"so no wave waits for the one before"),
			hint: "add the key " + healthCheckKey + " to argocd-cm",
		})
	}
}

// usesWaves reports whether any Application syncs its children in more than one wave.
func usesWaves(applications []deployment.Summary) bool {
	firstWave := map[string]string{}
	for _, application := range applications {
		if application.Parent == "" {
			continue
		}
		if wave, seen := firstWave[application.Parent]; seen && wave != application.Wave {
			return true
		}
		firstWave[application.Parent] = application.Wave
	}
	return false
}

func hasHealthCheck(settings deployment.Item) bool {
	data := manifest.StringMap(settings.Body(), "data")
	legacy := data["resource.customizations"]
	coversApplications := strings.Contains(legacy, "argoproj.io/Application") ||
		strings.Contains(legacy, "argoproj.io/*")
	return data[healthCheckKey] != "" || coversApplications && strings.Contains(legacy, "health.lua")
}
