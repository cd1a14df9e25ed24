package rules

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/generate"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

var validationOff = rule{
	id: "validation-off", severity: model.Warning,
	summary: "The sync option `Validate=false`",
	doc:     "The API server then drops a misspelt field instead of refusing it. The option is usually left over from a fault that has since been mended.",
	run: func(p *Pass) {
		const option, hint = "Validate=false", "remove the option, and mend what it was hiding"
		const effect = " turns validation off, so a misspelt field would be dropped in silence"
		for _, app := range p.Apps {
			if slices.Contains(argo.SyncOptions(app.Object), option) {
				p.reportApp(app, finding{path: generate.OptionPath(app.Application, option), message: app.title() + effect, hint: hint})
			}
		}
		p.eachObject(func(object *model.Object) []finding {
			if !slices.Contains(argo.ObjectOptions(object), option) {
				return nil
			}
			return []finding{{path: model.Path{"metadata", "annotations", argo.OptionsAnnotation}, message: object.String() + effect, hint: hint}}
		})
	},
}
