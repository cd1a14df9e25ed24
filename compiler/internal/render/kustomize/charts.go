package kustomize

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// chartEntry is an entry of helmCharts with the helmGlobals that apply to it.
// A HelmChartInflationGenerator has the same fields.
type chartEntry struct {
	types.HelmGlobals
	types.HelmChart
}

// chart renders an entry of helmCharts into a file of resources.
func (g *gatherer) chart(ctx context.Context, l *layer, entry chartEntry, at site) string {
	g.usesCluster = true
	output, err := g.render(ctx, l, entry, at)
	if err != nil {
		g.fail(at.place(err))
	}
	if output == nil {
		return ""
	}

	position := at.position()
	for _, impurity := range output.Impurities {
		impurity.At = impurity.At.Or(position)
		g.impurities = append(g.impurities, impurity)
	}

	var text []byte
	for _, resource := range output.Resources {
		origin := resource.Origin
		origin.Position = origin.Or(position)
		// The library's own generator sets this, and its namespace transformer then passes over the object.
		body := manifest.With(resource.Body(), "true", "metadata", "annotations", konfig.HelmGeneratedAnnotation)
		body = manifest.With(body, int64(g.mark(origin)), markField)
		text = append(append(text, "---\n"...), manifest.Encode(body)...)
	}
	return g.add(part{written: "chart " + entry.Name, entry: at, parent: l}, text)
}

// render returns neither output nor an error if a fault has been noted already.
func (g *gatherer) render(ctx context.Context, l *layer, entry chartEntry, at site) (*helm.Output, error) {
	if strings.Contains(entry.NameTemplate, "{{") {
		const hint = "set releaseName instead"
		return nil, at.field("nameTemplate").fault(hint, "a nameTemplate with {{ }} gives no stable name")
	}
	ref, err := l.chartRef(entry)
	if err != nil {
		return nil, err
	}
	ref.HelmVersion = g.request.HelmVersion
	chart, err := g.charts.Load(ctx, ref)
	if err != nil {
		return nil, err
	}

	if ref.Repo != "" {
		remote := model.Source{URL: source.Redact(ref.Repo), Chart: ref.Name, Version: entry.Version, At: at.position()}
		g.remotes = append(g.remotes, remote)
	}
	for _, dependency := range chart.Dependencies() {
		dependency.At = dependency.At.Or(at.position())
		g.remotes = append(g.remotes, dependency)
	}

	faultsBefore := len(g.faults)
	values, layers := g.chartValues(ctx, l, ref, entry, at)
	if len(g.faults) > faultsBefore {
		return nil, nil
	}

	capabilities := g.request.Edits.capabilities(g.request.Capabilities)
	output, err := chart.Render(ctx, helm.Release{
		Name:         cmp.Or(entry.ReleaseName, entry.NameTemplate, "release-name"),
		Namespace:    cmp.Or(entry.Namespace, "default"),
		Values:       values,
		Capabilities: capabilities.With(entry.KubeVersion, entry.ApiVersions),
		SkipCRDs:     !entry.IncludeCRDs,
		KeepTests:    !entry.SkipTests,
		SkipHooks:    entry.SkipHooks,
		Vary:         g.request.Vary,
	})
	if err == nil {
		g.uses = append(g.uses, output.UseOf(chart, layers))
	}
	return output, err
}

// chartRef prefers a chart that is already where kustomize would unpack it.
func (l *layer) chartRef(entry chartEntry) (helm.Ref, error) {
	if entry.Name == "" {
		return helm.Ref{}, errors.New("the chart needs a name")
	}
	home := cmp.Or(entry.ChartHome, types.HelmDefaultHome)
	if !path.IsAbs(home) {
		home = path.Join(l.dir, home)
	}
	if entry.Repo != "" && entry.Version != "" {
		home = path.Join(home, entry.Name+"-"+entry.Version)
	}
	local := helm.Ref{Space: l.space, Path: path.Join(home, entry.Name)}
	if info, err := l.space.Stat(local.Path); entry.Repo == "" || err == nil && info.IsDir() {
		return local, err
	}
	if entry.Version == "" && entry.Devel {
		entry.Version = ">0.0.0-0"
	}
	return helm.Ref{Repo: entry.Repo, Name: entry.Name, Version: entry.Version}, nil
}
