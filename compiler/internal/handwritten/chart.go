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
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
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

// chartPlace is where a chart is: in a git repository with that root, or else in an archive.
type chartPlace struct {
	ref     helm.Ref
	root    location
	archive []byte
}

// publishedChart renders a chart from a chart repository or a registry.
func (j *job) publishedChart(ctx context.Context, spec *sourceSpec, source *model.Source) (render.Output, error) {
	if spec.Chart == "" {
		// An OCI source names the artifact itself.
		repo, name := path.Split(strings.TrimSuffix(spec.RepoURL, "/"))
		source.URL, source.Chart, source.Path = strings.TrimSuffix(repo, "/"), name, ""
	}
	source.Tool = model.Helm
	place := chartPlace{ref: helm.Ref{Repo: source.URL, Name: source.Chart, Version: spec.TargetRevision}}
	var err error
	if place.archive, source.Resolved, err = j.Renderer.Sources.Chart(ctx, source.URL, source.Chart, spec.TargetRevision); err != nil {
		failure := diag.All(err)[0]
		failure.Cause, failure.At = model.CauseUnavailable, spec.at("targetRevision")
		// The values are the user's own, and can be checked without the chart.
		source.Release = j.releaseName(spec)
		if source.Values, _, err = j.values(ctx, spec, place); err != nil {
			return render.Output{}, errors.Join(&failure, err)
		}
		return render.Output{}, &failure
	}
	return j.chart(ctx, spec, source, place)
}

func (j *job) releaseName(spec *sourceSpec) string {
	return cmp.Or(cmp.Or(spec.Helm, &helmFields{}).ReleaseName, j.application.Name)
}

func (j *job) chart(ctx context.Context, spec *sourceSpec, source *model.Source, place chartPlace) (render.Output, error) {
	stated := cmp.Or(spec.Helm, &helmFields{})
	release := helm.Release{
		Name: j.releaseName(spec), Namespace: cmp.Or(stated.Namespace, argo.ReadDestination(j.application.Body()).Namespace, "default"),
		Capabilities: j.cluster.With(stated.KubeVersion, stated.APIVersions), SkipCRDs: stated.SkipCRDs, SkipSchema: stated.SkipSchemaValidation, Vary: j.vary,
	}
	var err error
	source.Release = release.Name
	if source.Values, release.Set, err = j.values(ctx, spec, place); err != nil {
		return render.Output{}, err
	}
	output, err := j.Renderer.Chart(ctx, render.ChartRequest{Ref: place.ref, Release: release, Values: source.Values, At: source.At})
	if place.ref.Space != nil && place.ref.Space.Local() {
		output.Resources = j.traced(output.Resources, location{place.ref.Space, place.ref.Path}, source.Values)
	}
	return output, err
}
