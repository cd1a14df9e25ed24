package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

var nondeterministic = rule{
	id: "nondeterministic", severity: model.Error, mandatory: true,
	summary: "Output that depends on randomness, the clock or map order, after patches",
	doc: "Every render would change the object, and a generated key or password would be committed. Most charts can use an existing Secret, " +
		"or cert-manager for a webhook's certificate; otherwise a patch can remove or fix the field. Randomness that never reaches the output passes.",
	run: func(p *Pass) {
		for _, app := range p.Apps {
			type fault struct {
				object *model.Object
				cause  string
			}
			reported := map[fault]bool{}
			for _, drift := range app.Evidence.Drifts {
				// A CA and the certificate that it signs are one fault.
				if id := (fault{drift.Resource.Object, drift.Cause}); !reported[id] && (app.generated() || !tolerates(app, drift.Resource.Object)) {
					reported[id] = true
					p.report(Item{Resource: drift.Resource, App: app}, describeDrift(drift))
				}
			}
		}
	},
}

// drifts reports whether one of an Application's objects differs from one render to the next.
func (a *App) drifts(object *model.Object) bool {
	return slices.ContainsFunc(a.Evidence.Drifts, func(drift render.Drift) bool { return drift.Resource.Digest == object.Digest })
}

// tolerates reports whether Argo CD leaves an object of a hand-written Application out of its comparison.
func tolerates(app *App, object *model.Object) bool {
	isHook := object.Annotations[argo.HookAnnotation] != "" || object.Annotations[argo.HelmHookAnnotation] != ""
	return isHook || slices.ContainsFunc(manifest.List(app.Body(), "spec", "ignoreDifferences"), func(entry any) bool {
		kind, name := manifest.String(entry, "kind"), manifest.String(entry, "name")
		return (kind == object.Kind || kind == "*") && (name == "" || name == object.Name)
	})
}

func describeDrift(drift render.Drift) finding {
	subject := drift.Resource.String()
	if len(drift.Path) > 0 {
		subject = fmt.Sprintf("%s of %s", drift.Path, drift.Resource)
	}
	f := finding{at: drift.At, message: fmt.Sprintf("%s depends on %s, through %s", subject, drift.Cause, drift.Function)}
	if drift.At.File == "" {
		f.at = drift.Resource.Origin.Position
		f.message += fmt.Sprintf(" in %s, line %d", drift.Template, drift.Line)
	}
	switch {
	case drift.Cause == "map order":
		f.hint = "sort it, as in `keys $map | sortAlpha`, or fix the field with a patch"
	case drift.Cause == "the clock":
		f.hint = "turn off the value that adds it, or remove the field with a patch"
	case strings.HasPrefix(drift.Function, "gen"):
		f.hint = "have the chart use cert-manager or an existing Secret for its certificate; look for such a switch in its values"
	default:
		f.hint = "point the chart at an existing Secret, which an ExternalSecret can fill, or remove the field with a patch"
	}
	return f
}
