package rules

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

var nondeterministic = rule{
	id:        ruleid.Nondeterministic,
	severity:  model.Error,
	mandatory: true,
	summary:   "Output that depends on randomness, the clock or map order, after patches",
	doc: "Every render would change the object, and a generated key or password would be committed. " +
		"Most charts can use an existing Secret, or cert-manager for a webhook's certificate; " +
		"otherwise a patch can remove or fix the field. For a generated Secret, the hint is the text that puts " +
		"an ExternalSecret in its place. Randomness that never reaches the output passes.",
	cluster: func(p clusterPass) {
		for _, application := range p.Applications {
			checkDrifts(p, application)
		}
	},
}

func checkDrifts(p clusterPass, application *deployment.Application) {
	// A CA and the certificate that it signs are one fault.
	type fault struct {
		object *model.Object
		cause  string
	}
	reported := map[fault]bool{}
	reportOnce := func(item deployment.Item, cause string, f finding) {
		if id := (fault{item.Object, cause}); !reported[id] {
			reported[id] = true
			p.report(item, f)
		}
	}
	matters := func(item deployment.Item) bool { return item.IsCommitted() || !isLeftUncompared(item) }

	for _, drift := range application.Evidence.Drifts {
		first := application.Item(drift.Resource)
		if !matters(first) {
			continue
		}
		makesSecret := false
		for _, change := range drift.Changes {
			if item := application.Item(change.Resource); matters(item) && randomKeys(drift, item.Object) != nil {
				makesSecret = true
				reportOnce(item, "", describeGenerated(p, item))
			}
		}
		if !makesSecret {
			reportOnce(first, drift.Cause, describeDrift(drift))
		}
	}
}

// isLeftUncompared reports whether Argo CD leaves an object out of its comparison.
func isLeftUncompared(item deployment.Item) bool {
	ignored := manifest.List(item.Application.Body(), "spec", "ignoreDifferences")
	return argo.IsHook(item.Object) || slices.ContainsFunc(ignored, func(entry any) bool {
		kind := manifest.String(entry, "kind")
		name := manifest.String(entry, "name")
		return (kind == item.Kind || kind == "*") && (name == "" || name == item.Name)
	})
}

func describeDrift(drift render.Drift) finding {
	subject := sayf("%s", drift.Resource)
	if len(drift.Path) > 0 {
		subject = sayf("%s of %s", drift.Path, drift.Resource)
	}
	f := atCall(drift, sayf("%s depends on %s, through %s", subject, drift.Cause, drift.Function))
	f.hint = driftHint(drift)
	return f
}

// atCall returns a finding at the call that causes a drift, or one that names the call if that is in a remote chart.
func atCall(drift render.Drift, text message) finding {
	if drift.At.File != "" {
		return finding{at: drift.At, message: text}
	}
	text = sayf("%s in %s, line %d", text, drift.Template, drift.Line)
	return finding{at: drift.Resource.Origin.Position, message: text}
}

func driftHint(drift render.Drift) string {
	isSecretData := drift.Resource.Kind == "Secret" && !slices.Contains(drift.Path, "metadata")
	switch {
	case drift.Cause == engine.MapOrder:
		return "sort it, as in `keys $map | sortAlpha`, or fix the field with a patch"
	case drift.Cause == engine.Clock:
		return "turn off the value that adds it, or remove the field with a patch"
	case strings.HasPrefix(drift.Function, "gen"):
		return "have the chart use cert-manager or an existing Secret for its certificate; " +
			"look for such a switch in its values"
	case isSecretData:
		return "point the chart at an existing Secret, which an ExternalSecret can fill"
	case slices.Contains(drift.Path, "annotations"):
		return "turn off the value that adds the annotation, or remove it with a patch"
	}
	return "give it a fixed value, through the chart's values or with a patch"
}
