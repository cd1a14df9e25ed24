package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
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
	waiting, usesWaves := findLaterWave(p.Applications)
	if !usesWaves || slices.ContainsFunc(p.Settings, hasHealthCheck) {
		return
	}
	wavePath := model.Path{"metadata", "annotations", argo.WaveAnnotation}
	for _, settings := range p.Settings {
		p.report(settings, finding{
			path: model.Path{"data"},
			message: sayf("Applications have sync waves, but argocd-cm has no health check for Applications, " +
				"so no wave waits for the one before"),
			hint: "add the key " + healthCheckKey + ", with Lua that returns the Application's status.health; " +
				"Argo CD's manual has it under Resource Health",
			notes: []model.Note{{Message: "this would not wait", Position: waiting.Subject.Origin.At(wavePath...)}},
		})
	}
}

// findLaterWave returns an Application that its parent syncs in a later wave than another.
func findLaterWave(applications []*deployment.Summary) (*deployment.Summary, bool) {
	firstChild := map[string]*deployment.Summary{}
	for _, application := range applications {
		first, seen := firstChild[application.Parent]
		switch {
		case application.Parent == "":
		case !seen:
			firstChild[application.Parent] = application
		case first.Wave != application.Wave:
			return slices.MaxFunc([]*deployment.Summary{first, application}, compareWaves), true
		}
	}
	return nil, false
}

func compareWaves(a, b *deployment.Summary) int {
	waveOfA, _ := strconv.Atoi(a.Wave)
	waveOfB, _ := strconv.Atoi(b.Wave)
	return waveOfA - waveOfB
}

func hasHealthCheck(settings deployment.Item) bool {
	data := manifest.StringMap(settings.Body(), "data")
	legacy := data["resource.customizations"]
	coversApplications := strings.Contains(legacy, "argoproj.io/Application") ||
		strings.Contains(legacy, "argoproj.io/*")
	return data[healthCheckKey] != "" || coversApplications && strings.Contains(legacy, "health.lua")
}
