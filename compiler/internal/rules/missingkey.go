package rules

import (
	"fmt"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

var missingKey = rule{
	id: "missing-key", severity: model.Error,
	summary: "A var that an addon needs is absent, a chart of your own prints a value that is not set, or an ApplicationSet uses a key that its generator lacks",
	doc: "Helm and ApplicationSets print nothing, or a placeholder, and carry on. Set the key, or give it a default where it is read. " +
		"A missing var cannot be ignored, since the addon cannot be evaluated without it.",
	run: func(p *Pass) {
		for _, app := range p.Apps {
			for _, use := range app.Evidence.Charts {
				for _, unset := range use.Unset {
					f := finding{at: unset.At, hint: unset.Hint, message: fmt.Sprintf("the chart prints %s, which %s does not set", unset.Expression, app.title())}
					if paths := argo.SourcePaths(app.Body()); !app.generated() && len(paths) > 0 {
						f.notes = []model.Note{{Message: "its values are given here", Position: app.Origin.At(append(paths[0], "helm")...)}}
					}
					p.reportApp(app, f)
				}
			}
		}
	},
}
