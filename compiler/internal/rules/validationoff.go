package rules

import (
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

const noValidation = "Validate=false"

var validationOff = rule{
	id:       ruleid.ValidationOff,
	severity: model.Warning,
	summary:  "The sync option `Validate=false`",
	doc: "The API server then drops a misspelt field instead of refusing it. " +
		"The option is usually left over from a fault that has since been mended.",
	object: func(object *model.Object) []finding {
		if !slices.Contains(argo.ObjectOptions(object), noValidation) {
			return nil
		}
		return []finding{turnsValidationOff(object, model.Path{"metadata", "annotations", argo.OptionsAnnotation})}
	},
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			if slices.Contains(argo.SyncOptions(application.Object), noValidation) {
				p.reportApplication(application, turnsValidationOff(application, optionPath(application, noValidation)))
			}
		}
	},
}

func turnsValidationOff(who fmt.Stringer, path model.Path) finding {
	return finding{
		path:    path,
		message: sayf("%s turns validation off, so a misspelt field would be dropped in silence", who),
		hint:    "remove the option, and mend what it was hiding",
	}
}
