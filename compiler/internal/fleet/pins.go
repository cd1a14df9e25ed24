package fleet

import (
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// This file answers `garboard outdated` and `garboard upgrade`. Nothing in it runs unless they ask.

// Pins returns the versions of the remote sources of the cluster's addons. An addon's chart comes first.
func (e *Evaluation) Pins() []model.Pin {
	var pins []model.Pin
	for _, addon := range e.Enabled {
		common := model.Pin{Cluster: e.Name, Addon: addon.Name, Kubernetes: e.Kubernetes}
		if chart := addon.Helm; chart != nil && chart.Repo+chart.Git != "" {
			pin := addon.pinAt(common, chart.versionField)
			pin.Upstream = model.Upstream{Repo: chart.Repo, Git: chart.Git, Chart: chart.Chart}
			pin.Version = chart.Version
			pin.HelmVersion = chart.HelmVersion
			pin.Values = chart.Values
			pins = append(pins, pin)
		}
		for _, manifests := range addon.Manifests {
			if manifests.Git != "" {
				pin := addon.pinAt(common, extend(manifests.field, "ref"))
				pin.Git = manifests.Git
				pin.Version = manifests.Ref
				pins = append(pins, pin)
			}
		}
	}
	return pins
}

// pinAt says where a pin is written, given the path of its field.
func (a *Addon) pinAt(pin model.Pin, field model.Path) model.Pin {
	pin.At = a.loader.locateIn(a.where, field)
	pin.Overridden = field[0] == "clusters" || field[2] == "overrides"
	pin.Inputs = func() []model.Note { return a.loader.inputsOf(a.where, field) }
	return pin
}

// VersionOverrides returns the overrides of an addon that set a version whatever the cluster, in order.
func (f *Fleet) VersionOverrides(addon string) []model.VersionOverride {
	var found []model.VersionOverride
	path := model.Path{"addons", addon, "overrides"}
	for i, override := range manifest.List(export(lookup(f.loader.root, path...), anyDepth)) {
		if version := manifest.String(override, "version"); version != "" {
			at := f.loader.locate(extend(path, strconv.Itoa(i), "version")...)
			isAlone := slices.Equal(manifest.Keys(override), []string{"selector", "version"})
			found = append(found, model.VersionOverride{Version: version, At: at, IsAlone: isAlone})
		}
	}
	return found
}
