package handwritten

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// values returns a chart's values in Argo CD's order. The parameters are among
// them, and are returned as well, since Helm gives their numbers another type.
func (j *job) values(
	ctx context.Context, spec *sourceSpec, chart chartLocation,
) ([]model.Layer, []helm.Parameter, error) {
	if spec.Helm == nil {
		return nil, nil, nil
	}
	layers, err := j.valueFileLayers(ctx, spec, chart)
	inline, invalid := inlineValues(spec, j.HelmVersion)
	layers = append(layers, inline...)
	err = errors.Join(err, invalid)

	var set []helm.Parameter
	add := func(parameter helm.Parameter, at ...string) {
		layer, invalid := parameterLayer(layers, parameter, func() model.Position { return spec.at(at...) })
		layer.Origin.Position = spec.application.Origin.Position
		layers = append(layers, layer)
		set = append(set, parameter)
		err = errors.Join(err, invalid)
	}
	// Helm applies every --set before any --set-string.
	for _, asString := range []bool{false, true} {
		for i, each := range spec.Helm.Parameters {
			if each.ForceString == asString {
				value := spec.expand(each.Value, j.cluster.Kubernetes)
				parameter := helm.Parameter{Name: each.Name, Value: value, String: asString}
				add(parameter, "helm", "parameters", strconv.Itoa(i), "value")
			}
		}
	}
	for i, each := range spec.Helm.FileParameters {
		at := []string{"helm", "fileParameters", strconv.Itoa(i), "path"}
		data, unread := j.fileParameter(ctx, spec, chart, each.Path)
		if unread != nil {
			err = errors.Join(err, diag.Place(unread, spec.at(at...)))
			continue
		}
		add(helm.Parameter{Name: each.Name, Value: escapeText(string(data)), String: true}, at...)
	}
	return layers, set, err
}

// escapeText keeps --set-string from reading anything into a file's text.
func escapeText(text string) string {
	return strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`).Replace(text)
}

// inlineLayers returns the values that a source holds itself, for when its chart cannot be had.
func inlineLayers(spec *sourceSpec, version model.HelmVersion) []model.Layer {
	if spec.Helm == nil {
		return nil
	}
	layers, _ := inlineValues(spec, version)
	for i, each := range spec.Helm.Parameters {
		parameter := helm.Parameter{Name: each.Name, Value: each.Value, String: each.ForceString}
		layer, _ := parameterLayer(nil, parameter, func() model.Position {
			return spec.at("helm", "parameters", strconv.Itoa(i), "value")
		})
		layers = append(layers, layer)
	}
	return layers
}

// inlineValues returns valuesObject or, only if that is absent, values.
func inlineValues(spec *sourceSpec, version model.HelmVersion) ([]model.Layer, error) {
	field, values := "valuesObject", spec.Helm.ValuesObject
	if values == nil {
		field = "values"
		layers, err := decodeValues("helm.values", []byte(spec.Helm.Values), "", version)
		if invalid, ok := errors.AsType[*valuesError](err); ok {
			at := spec.at("helm", field)
			isBlock := strings.Contains(strings.TrimSpace(spec.Helm.Values), "\n")
			if isBlock && at.Column > 0 && spec.application.Origin.Via == "" {
				at.Line += invalid.line
				at.Column = 0
			}
			return nil, &diag.Finding{At: at, Message: "helm.values cannot be read: " + invalid.message}
		}
		for _, layer := range layers {
			values = manifest.Merge(values, layer.Values)
		}
	}
	if len(values) == 0 {
		return nil, nil
	}
	locate := func(path model.Path) model.Position { return spec.at(slices.Concat([]string{"helm", field}, path)...) }
	origin := model.Origin{Position: spec.application.Origin.Position, Locate: locate}
	return []model.Layer{{Name: "helm." + field, Values: values, Origin: origin}}, nil
}

// parameterLayer returns what a parameter changes in the values below it. A list that it reaches into is taken whole.
func parameterLayer(below []model.Layer, parameter helm.Parameter, at func() model.Position) (model.Layer, error) {
	origin := model.Origin{Locate: func(model.Path) model.Position { return at() }}
	layer := model.Layer{Name: "the parameter " + parameter.Name, Origin: origin}
	var merged map[string]any
	for _, each := range below {
		merged = manifest.Merge(merged, each.Values)
	}
	changed, err := helm.WithParameter(merged, parameter)
	if invalid, ok := errors.AsType[*helm.ValueError](err); ok {
		return layer, &diag.Finding{At: at(), Message: invalid.Message, Hint: invalid.Hint}
	}
	name, _, _ := strings.Cut(parameter.Name, "[")
	path := strings.Split(strings.ReplaceAll(name, `\.`, "\x00"), ".")
	for i, step := range path {
		path[i] = strings.ReplaceAll(step, "\x00", ".")
	}
	layer.Values, err = manifest.Plain(manifest.With(nil, manifest.Get(changed, path...), path...))
	return layer, err
}
