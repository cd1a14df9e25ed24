package handwritten

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/substring"
)

// isHidden reports whether a fault only says that something could not be seen.
func isHidden(fault diag.Finding) bool {
	return fault.Unavailable() || fault.Cause == model.CausePlugin || fault.Rule == ruleid.NotChecked
}

// isFailure reports whether err has a fault of the user's.
func isFailure(err error) bool {
	return slices.ContainsFunc(diag.All(err), func(fault diag.Finding) bool { return !isHidden(fault) })
}

// withoutFaults returns the faults in err that drops does not accept.
func withoutFaults(err error, drops func(diag.Finding) bool) error {
	var kept []error
	for _, fault := range diag.All(err) {
		if !drops(fault) {
			kept = append(kept, &fault)
		}
	}
	return errors.Join(kept...)
}

// renderChart renders a chart, even if some of its dependencies cannot be had.
// It then returns their faults, with the objects that do not rest on them.
func (r *reader) renderChart(ctx context.Context, request render.ChartRequest) (render.Output, error) {
	request.Ref.HelmVersion = r.HelmVersion
	request.Ref.Partial = true
	output, err := r.Renderer.Chart(ctx, request)
	if len(output.Missing) == 0 {
		return output, err
	}
	var hidden error
	keys := []string{".Subcharts"}
	for _, each := range output.Missing {
		hidden = errors.Join(hidden, diag.Place(each.Fault, request.At))
		keys = append(keys, each.Keys...)
	}
	err = withoutFaults(err, func(fault diag.Finding) bool {
		return r.restsOn(fault, keys) || strings.Contains(fault.Message, helm.UndefinedTemplate)
	})
	// A dependency has defaults under its own keys, and may export others.
	mayBeSet := func(unset helm.Unset) bool {
		isKey := func(step string) bool { return slices.Contains(keys, step) }
		return unset.Path == nil || slices.ContainsFunc(unset.Path, isKey) || slices.Contains(keys, helm.AnyKey)
	}
	return withoutUnset(output, mayBeSet), errors.Join(err, hidden)
}

// restsOn reports whether a chart's failure, or the lines that lead to it, name one of some keys.
func (r *reader) restsOn(fault diag.Finding, keys []string) bool {
	const linesBefore, linesToName = 3, 4
	if fault.IsSyntax {
		return false
	}
	text := fault.Message
	if lines := r.Collector.Lines(fault.At.File); fault.At.Line > 0 && fault.At.Line <= len(lines) {
		end := fault.At.Line
		// A fault of a whole object is put at its start, a few lines above its name.
		if strings.HasPrefix(lines[end-1], "apiVersion:") {
			end = min(end+linesToName, len(lines))
		}
		text += strings.Join(lines[max(0, fault.At.Line-1-linesBefore):end], "\n")
	}
	return substring.ContainsAny(text, keys...)
}

// withoutUnset takes back that some values are not set, and drops the objects that they were printed into.
func withoutUnset(output render.Output, mayBeSet func(helm.Unset) bool) render.Output {
	output.Charts = slices.Clone(output.Charts)
	for i, use := range output.Charts {
		output.Charts[i].Unset = slices.DeleteFunc(slices.Clone(use.Unset), mayBeSet)
		for _, unset := range use.Unset {
			if !mayBeSet(unset) {
				continue
			}
			isShared := strings.HasPrefix(path.Base(unset.At.File), "_")
			output.Resources = slices.DeleteFunc(slices.Clone(output.Resources), func(each model.Resource) bool {
				return isShared || each.Origin.File == unset.At.File
			})
		}
	}
	return output
}

// uncertain returns what is worth checking of objects that were rendered without all of their input.
// Argo CD's own objects are left out, since to follow them would spread the doubt.
func (j *job) uncertain(output render.Output) render.Output {
	j.isUncertain = true
	return render.Output{Resources: slices.DeleteFunc(slices.Clone(output.Resources), func(each model.Resource) bool {
		return argo.IsOwnKind(each.Object) || isCheckedAlone(each.Object)
	})}
}

// otherTool matches the names of plugins whose input is not manifests, even where it looks like them.
var otherTool = regexp.MustCompile(`(?i)ytt|tanka|jsonnet|cue|kcl|pkl|cdk8s|helmfile|jinja|gomplate`)

// underPlugin renders the source of a plugin as if it had none. Most plugins only fill in secrets or variables.
func (j *job) underPlugin(ctx context.Context, spec *sourceSpec) render.Output {
	if otherTool.MatchString(spec.Plugin.Name) || spec.Chart != "" {
		return render.Output{}
	}
	plain := *spec
	plain.Plugin = nil
	// A job of its own keeps the files from counting as deployed, so they are still checked by themselves.
	trial := &job{reader: j.reader, application: j.application, specs: j.specs, cluster: j.cluster}
	trial.survey = j.survey
	output, _ := trial.gitSource(ctx, &plain, &model.Source{At: spec.position()})
	return j.uncertain(output)
}
