// Package upgrade finds the newer versions of a fleet's charts and git sources, moves an addon
// to one of them, and says what that asks of its operator.
package upgrade

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/secret"
)

// Source is a chart or git repository of an addon, with the versions that it has and could have.
type Source struct {
	// Name is the addon's.
	Name  string `json:"name"`
	URL   string `json:"source"`
	Chart string `json:"chart,omitempty"`
	// Current holds the versions in use, oldest first, and InUse says where.
	Current []string `json:"current"`
	InUse   []Use    `json:"inUse"`
	// Latest is empty if the versions could not be listed, or none in use can be compared with them.
	Latest   string `json:"latest"`
	Outdated bool   `json:"outdated"`
	// Deprecated and KubeVersion are what Latest says of itself. Unfit has the clusters whose Kubernetes it refuses.
	Deprecated  bool     `json:"deprecated"`
	KubeVersion string   `json:"kubeVersion,omitempty"`
	Unfit       []string `json:"unfit"`
}

// Use is a version with the clusters that have it.
type Use struct {
	Version  string           `json:"version"`
	Clusters []string         `json:"clusters"`
	At       []model.Position `json:"at"`
	// Patch, Minor and Major are the newest releases that differ first in that number. Each may be empty.
	Patch string `json:"patch,omitempty"`
	Minor string `json:"minor,omitempty"`
	Major string `json:"major,omitempty"`
}

// Outdated looks up the sources of the selected addons, by name. One that cannot be had adds a diagnostic.
func Outdated(ctx context.Context, survey *compiler.Survey) []Source {
	selected := slices.DeleteFunc(slices.Clone(survey.Pins), func(pin model.Pin) bool {
		return !survey.Selects(pin.Cluster, pin.Addon)
	})
	groups := lists.GroupBy(selected, sourceOf)
	slices.SortStableFunc(groups, func(a, b []model.Pin) int { return cmp.Compare(a[0].Addon, b[0].Addon) })

	sources := make([]Source, len(groups))
	failures := make([]error, len(groups))
	parallel.Each(ctx, len(groups), func(i int) { sources[i], failures[i] = lookUp(ctx, survey, groups[i]) })
	for i, err := range failures {
		if err != nil {
			survey.ReportFailure(groups[i][0], err)
		}
	}
	return sources
}

// addonSource is a source as one addon has it.
type addonSource struct {
	addon string
	model.Upstream
}

func sourceOf(pin model.Pin) addonSource { return addonSource{pin.Addon, pin.Upstream} }

func (s addonSource) url() string { return secret.Mask(s.Repo + s.Git) }

func lookUp(ctx context.Context, survey *compiler.Survey, pins []model.Pin) (Source, error) {
	source := Source{Name: pins[0].Addon, URL: sourceOf(pins[0]).url(), Chart: pins[0].Chart, Unfit: []string{}}
	releases, err := survey.Releases(ctx, pins[0])
	for _, alike := range byVersion(pins) {
		use := useOf(alike)
		next := successorsOf(alike[0], releases)
		newest := next.newestWithin(majorStep)
		use.Patch = next.newestWithin(patchStep)
		if minor := next.newestWithin(minorStep); minor != use.Patch {
			use.Minor = minor
		}
		if newest != cmp.Or(use.Minor, use.Patch) {
			use.Major = newest
		}
		source.Current = append(source.Current, use.Version)
		source.InUse = append(source.InUse, use)
		source.Outdated = source.Outdated || newest != ""
	}
	source.Latest = latest(pins, releases)
	if err != nil || source.Latest == "" || source.Chart == "" {
		return source, err
	}

	newest := pins[0]
	newest.Version = source.Latest
	release, err := survey.Release(ctx, newest)
	// An index can withdraw a chart without a new archive.
	if i := slices.IndexFunc(releases, func(r model.Release) bool { return r.Version == source.Latest }); i >= 0 {
		release.Deprecated = release.Deprecated || releases[i].Deprecated
		release.KubeVersion = cmp.Or(release.KubeVersion, releases[i].KubeVersion)
	}
	source.Deprecated = release.Deprecated
	source.KubeVersion = release.KubeVersion
	for _, pin := range pins {
		if !admitsKubernetes(release.KubeVersion, pin.Kubernetes) {
			source.Unfit = append(source.Unfit, pin.Cluster)
		}
	}
	return source, err
}

// latest returns the newest version that is offered to any of the pins, or that they have.
// A pre-release that some clusters try out is not the latest for the others.
func latest(pins []model.Pin, releases []model.Release) string {
	for _, alike := range byVersion(pins) {
		if next := successorsOf(alike[0], releases); len(next.releases) > 0 {
			return cmp.Or(next.newestWithin(majorStep), alike[0].Version)
		}
	}
	return ""
}

// byVersion groups pins by their version, oldest first.
func byVersion(pins []model.Pin) [][]model.Pin {
	groups := lists.GroupBy(pins, func(pin model.Pin) string { return pin.Version })
	slices.SortFunc(groups, func(a, b []model.Pin) int { return compareVersions(a[0].Version, b[0].Version) })
	return groups
}

func useOf(alike []model.Pin) Use {
	use := Use{Version: alike[0].Version, Clusters: clustersOf(alike)}
	for _, same := range lists.GroupBy(alike, func(pin model.Pin) model.Position { return pin.At }) {
		use.At = append(use.At, same[0].At)
	}
	return use
}

func clustersOf(pins []model.Pin) []string {
	clusters := map[string]bool{}
	for _, pin := range pins {
		clusters[pin.Cluster] = true
	}
	return slices.Sorted(maps.Keys(clusters))
}
