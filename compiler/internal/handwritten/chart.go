package handwritten

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
)

type helmFields struct {
	ReleaseName             string         `json:"releaseName"`
	Namespace               string         `json:"namespace"`
	KubeVersion             string         `json:"kubeVersion"`
	APIVersions             []string       `json:"apiVersions"`
	ValueFiles              []string       `json:"valueFiles"`
	IgnoreMissingValueFiles bool           `json:"ignoreMissingValueFiles"`
	Values                  string         `json:"values"`
	ValuesObject            map[string]any `json:"valuesObject"`
	SkipCRDs                bool           `json:"skipCrds"`
	SkipSchemaValidation    bool           `json:"skipSchemaValidation"`
	Parameters              []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
}

// chartLocation is where a chart is: in a git repository with that root, or else in an archive.
type chartLocation struct {
	ref     helm.Ref
	root    location
	archive []byte
}

// publishedChart renders a chart from a chart repository or a registry.
func (j *job) publishedChart(ctx context.Context, spec *sourceSpec, source *model.Source) (render.Output, error) {
	if spec.Chart == "" {
		// An OCI source names the artifact itself.
		repo, name := path.Split(strings.TrimSuffix(spec.RepoURL, "/"))
		source.URL = strings.TrimSuffix(repo, "/")
		source.Chart = name
		source.Path = ""
	}
	source.Tool = model.Helm
	if j.survey != nil {
		j.passOver(ctx, spec, location{}, location{})
		return render.Output{}, nil
	}
	if standin.In(source.URL + source.Chart + spec.TargetRevision) {
		return render.Output{}, errStandIn
	}
	chart := chartLocation{ref: helm.Ref{Repo: source.URL, Name: source.Chart, Version: spec.TargetRevision}}
	var err error
	chart.archive, source.Resolved, err = j.Renderer.Sources.Chart(ctx, source.URL, source.Chart, spec.TargetRevision)
	if err == nil {
		return j.chart(ctx, spec, source, chart)
	}

	failure := diag.All(err)[0]
	failure.Cause = model.CauseUnavailable
	failure.At = spec.at("targetRevision")
	// The values are the user's own, and can be checked without the chart.
	source.Release = j.releaseName(spec)
	source.HelmVersion = j.HelmVersion
	source.Values, _, err = j.values(ctx, spec, chart)
	if err != nil {
		return render.Output{}, errors.Join(&failure, err)
	}
	return render.Output{}, &failure
}

func (j *job) releaseName(spec *sourceSpec) string {
	return cmp.Or(cmp.Or(spec.Helm, &helmFields{}).ReleaseName, j.application.Name)
}

func (j *job) chart(
	ctx context.Context, spec *sourceSpec, source *model.Source, chart chartLocation,
) (render.Output, error) {
	stated := cmp.Or(spec.Helm, &helmFields{})
	release := helm.Release{
		Name:         j.releaseName(spec),
		Namespace:    cmp.Or(stated.Namespace, j.destinationNamespace(), "default"),
		Capabilities: j.cluster.With(stated.KubeVersion, stated.APIVersions).WithoutSuffix(),
		SkipCRDs:     stated.SkipCRDs,
		SkipSchema:   stated.SkipSchemaValidation,
		Vary:         j.vary,
	}
	var unread error
	source.Release = release.Name
	source.HelmVersion = j.HelmVersion
	source.Values, release.Set, unread = j.values(ctx, spec, chart)
	if isFailure(unread) {
		return render.Output{}, unread
	}

	request := render.ChartRequest{Ref: chart.ref, Release: release, Values: source.Values, At: source.At}
	output, err := j.renderChart(ctx, request)
	if unread != nil {
		// Any failure may be for lack of those values.
		isOwn := func(fault diag.Finding) bool { return !isHidden(fault) }
		return j.uncertain(output), errors.Join(unread, withoutFaults(err, isOwn))
	}
	if chart.ref.Space != nil && chart.ref.Space.Local() {
		output.Resources = j.traceToValues(output.Resources, location{chart.ref.Space, chart.ref.Path}, source.Values)
	}
	return output, j.excuseStandIns(err, source.Values)
}
