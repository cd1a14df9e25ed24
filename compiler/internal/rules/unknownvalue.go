package rules

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/parallel"
)

var unknownValue = rule{
	id: "unknown-value", severity: model.Warning,
	summary: "A Helm value, at any depth, that nothing in the chart reads",
	doc: "Helm accepts any value and ignores those that no template reads, so a misspelt or outdated key silently leaves the default in force. " +
		"Every branch of the chart and its subcharts counts, so the keys of a feature that is off pass, as do those of free-form maps.",
	run: func(p *Pass) {
		charts := usesByChart(p.Apps)
		parallel.Each(p.ctx, len(charts), func(i int) { p.reportUnread(charts[i]) })
	},
}

// valuedChart is a chart with every use that gives it values.
type valuedChart struct {
	chart *helm.Chart
	uses  []valuedUse
}

type valuedUse struct {
	app    *App
	layers []model.Layer
}

func usesByChart(apps []*App) []*valuedChart {
	var charts []*valuedChart
	byDigest := map[model.Digest]*valuedChart{}
	for _, app := range apps {
		for _, use := range app.Evidence.Charts {
			if !slices.ContainsFunc(use.Values, func(layer model.Layer) bool { return len(layer.Values) > 0 }) {
				continue
			}
			digest := use.Chart.Digest()
			if byDigest[digest] == nil {
				byDigest[digest] = &valuedChart{chart: use.Chart}
				charts = append(charts, byDigest[digest])
			}
			byDigest[digest].uses = append(byDigest[digest].uses, valuedUse{app, use.Values})
		}
	}
	return charts
}

func (p *Pass) reportUnread(valued *valuedChart) {
	read, err := valued.chart.Reads()
	if err != nil {
		return // rendering reports a chart that cannot be loaded
	}
	hints := map[string]string{}
	for _, use := range valued.uses {
		for _, unread := range read.Check(use.layers) {
			path := unread.Path.String()
			if hints[path] == "" {
				hints[path] = read.Hint(unread)
			}
			p.reportApp(use.app, finding{
				message: fmt.Sprintf("nothing in the chart %s reads the value %s", valued.chart.Name(), path),
				hint:    hints[path],
				at:      use.layers[unread.Layer].Origin.At(unread.Path...),
			})
		}
	}
}
