package render

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/manifest"
)

// ChartRequest asks for one release of a chart.
type ChartRequest struct {
	Ref helm.Ref
	// Release gets its Values from Values.
	Release helm.Release
	Values  []model.Layer
	// At is the line that names the chart, and VersionAt the one that gives its version.
	At, VersionAt model.Position
}

// Chart renders a chart. Its faults, and its objects, get positions in the user's files.
func (r *Renderer) Chart(ctx context.Context, request ChartRequest) (Output, error) {
	chart, err := r.charts.Load(ctx, request.Ref)
	if err != nil {
		return Output{}, diag.Place(err, request.VersionAt.Or(request.At))
	}
	release := request.Release
	for _, layer := range request.Values {
		release.Values = manifest.Merge(release.Values, layer.Values)
	}
	rendered, err := chart.Render(limit.At(ctx, request.At), release)
	if err != nil {
		return Output{Missing: chart.Missing()}, diag.Place(blameValues(err, request.Values), request.At)
	}
	output := Output{
		Resources: withOrigins(rendered.Resources, func(resource model.Resource) model.Origin {
			return model.Origin{Position: request.At, Locate: func(path model.Path) model.Position {
				return traceToValue(resource.Object, path, request.Values)
			}}
		}),
		Charts:     []helm.Use{rendered.UseOf(chart, request.Values)},
		Missing:    chart.Missing(),
		impurities: rendered.Impurities,
	}
	for _, subchart := range chart.Dependencies() {
		subchart.At = subchart.At.Or(request.At)
		output.Subcharts = append(output.Subcharts, subchart)
	}
	return output, nil
}
