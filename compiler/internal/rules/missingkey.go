package rules

import (
	"regexp"
	"slices"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

var missingKey = rule{
	id:       ruleid.MissingKey,
	severity: model.Error,
	summary: "A var that an addon needs is absent, a chart of your own prints a value that is not set, " +
		"or an ApplicationSet uses a key that its generator lacks",
	doc: "Helm and ApplicationSets print nothing, or a placeholder, and carry on. " +
		"Set the key, or give it a default where it is read. " +
		"In hand-written files it is a warning if that only leaves a field empty, and no key has a near name. " +
		"A missing var cannot be ignored, since the addon cannot be evaluated without it.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			checkUnsetValues(p, application)
		}
	},
}

func checkUnsetValues(p clusterPass, application *deployment.Application) {
	for _, use := range application.Evidence.Charts {
		for _, unset := range use.Unset {
			f := finding{
				at:      unset.At,
				message: sayf("the chart prints %s, which %s does not set", unset.Expression, application),
				hint:    unset.Hint,
			}
			if !application.Committed && leavesFieldEmpty(p.checker.collector.Line(unset.At), unset) {
				f.severity = model.Warning
			}
			if application.StandIn && !application.HasStandInCluster {
				f.severity = model.Warning // the installer of its root chart may pass on more values
			}
			if application.ValuesPath != nil {
				valuesAt := application.Origin.At(application.ValuesPath...)
				f.notes = []model.Note{{Message: "its values are given here", Position: valuesAt}}
			}
			p.reportApplication(application, f)
		}
	}
}

// wholeField matches a line whose value is one action, and captures the field.
var wholeField = regexp.MustCompile(`^[\s-]*([\w./"-]+): +["']?\{\{[^{}]*\}\}["']?\s*$`)

// wholeBlock matches a line that only prints a value as YAML.
var wholeBlock = regexp.MustCompile(`^\s*\{\{[^{}]*\btoYaml\b[^{}]*\}\}\s*$`)

// leavesFieldEmpty reports whether an unset value only leaves a field at its default, as many charts mean it to.
// If the field is required, invalid-object says so.
func leavesFieldEmpty(line string, unset helm.Unset) bool {
	match := wholeField.FindStringSubmatch(line)
	isOptional := match != nil && !slices.Contains([]string{"image", "tag", "host"}, match[1])
	return (isOptional || wholeBlock.MatchString(line)) && !unset.HasNearName
}
