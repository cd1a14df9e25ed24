package inspect

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/suggest"
)

// Value is a final Helm value with its history.
type Value struct {
	Key string `json:"key"`
	Setting
	// Inputs are the vars, labels and params that it is made from.
	Inputs []Input `json:"inputs,omitempty"`
	// Overrode holds what it replaced, latest first.
	Overrode []Setting `json:"overrode,omitempty"`
}

// Input is a var, label or param, with the line that sets it.
type Input struct {
	Name string `json:"name"`
	model.Position
}

// Setting is what one layer says about a key.
type Setting struct {
	// Value is JSON, with secrets hidden. null deletes the chart's default.
	Value json.RawMessage `json:"value"`
	Layer string          `json:"layer"`
	model.Position
}

func (s Setting) source() string {
	if s.File == "" {
		return s.Layer
	}
	if s.File == s.Layer {
		return shortPlace(s.Position)
	}
	return fmt.Sprintf("%s (%s)", s.Layer, shortPlace(s.Position))
}

// traceValues returns the values that the fleet sets. With a key, it returns those at or under it, defaults included.
func traceValues(application *model.Application, defaults map[string]any, key string) ([]Value, error) {
	chart := chartOf(application)
	if chart.Release == "" && key != "" {
		return nil, errors.New(application.Addon + " has no Helm chart, and so no values")
	}
	layers := append([]model.Layer{{Name: "the chart", Values: defaults}}, chart.Values...)
	var final map[string]any
	for _, layer := range chart.Values {
		final = manifest.Merge(final, layer.Values)
	}
	if key != "" {
		final = manifest.Merge(defaults, final)
	}

	var values []Value
	var keys []string
	eachLeaf(final, nil, func(path model.Path) {
		matches := key == ""
		for n := range path {
			keys = append(keys, path[:n+1].String())
			matches = matches || key == path[:n+1].String() || key == strings.Join(path[:n+1], ".")
		}
		// A list is one value, since it is replaced whole.
		if matches || strings.HasPrefix(key, path.String()+"[") {
			values = append(values, history(application, layers, path))
		}
	})
	if key != "" && values == nil {
		hint := cmp.Or(suggest.Hint(key, keys), "leave the key out to see what the fleet sets")
		return nil, fmt.Errorf("neither the fleet nor the chart sets %s; %s", key, hint)
	}
	return values, nil
}

func eachLeaf(values map[string]any, path model.Path, visit func(model.Path)) {
	for _, key := range manifest.Keys(values) {
		if below := manifest.Map(values, key); len(below) > 0 {
			eachLeaf(below, append(slices.Clip(path), key), visit)
		} else {
			visit(append(slices.Clip(path), key))
		}
	}
}

// history returns what each layer says about a path. The first layer is the chart's defaults.
func history(application *model.Application, layers []model.Layer, path model.Path) Value {
	var settings []Setting
	var inputs []Input
	parentReplaced := false
	for i, layer := range slices.Backward(layers) {
		_, isSet := lookUp(layer.Values, path)
		// A value that a later layer discarded cannot be the final one. The chart's defaults are never discarded.
		discarded := parentReplaced && settings == nil && i > 0
		if isSet && !discarded {
			if settings == nil {
				inputs = inputsOf(layer, path)
			}
			shown := shownAt(layer.Values, path, application)
			settings = append(settings, Setting{compactJSON(shown), layer.Name, layer.Origin.At(path...)})
		}
		parentReplaced = parentReplaced || replacesParent(layer, path)
	}
	return Value{Key: path.String(), Setting: settings[0], Inputs: inputs, Overrode: settings[1:]}
}

func inputsOf(layer model.Layer, path model.Path) (inputs []Input) {
	if layer.Inputs == nil {
		return nil
	}
	for _, note := range layer.Inputs(path) {
		inputs = append(inputs, Input{note.Message, note.Position})
	}
	return inputs
}

// lookUp tells a key that is set to null from one that is not set.
func lookUp(values map[string]any, path model.Path) (value any, isSet bool) {
	last := len(path) - 1
	value, isSet = manifest.Map(values, path[:last]...)[path[last]]
	return value, isSet
}

func compactJSON(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}

// replacesParent reports whether a layer puts something other than a map above a path,
// which discards what earlier layers set there.
func replacesParent(layer model.Layer, path model.Path) bool {
	for n := 1; n < len(path); n++ {
		if value, isSet := lookUp(layer.Values, path[:n]); isSet && manifest.Map(value) == nil {
			return true
		}
	}
	return false
}

// shownAt returns the value at a path with its secrets hidden.
func shownAt(values map[string]any, path model.Path, application *model.Application) any {
	// The fields beside a value, such as its name or kind, may be what shows it to be a credential.
	last := len(path) - 1
	keepShown := func(_ any, shown string) any { return shown }
	parent := secret.Hide(manifest.Get(values, path[:last]...), secret.Hidden, keepShown)
	isNamed := slices.Contains(path, "stringData") || slices.ContainsFunc(path, secret.Suspect)
	return hideSecrets(manifest.Get(parent, path[last]), isNamed, application)
}

// hideSecrets hides all that lies under the name of a credential, or ends up in a Secret.
func hideSecrets(value any, named bool, application *model.Application) any {
	switch value := value.(type) {
	case map[string]any:
		hidden := map[string]any{}
		for key, child := range value {
			hidden[key] = hideSecrets(child, named || secret.Suspect(key), application)
		}
		return hidden
	case []any:
		hidden := make([]any, len(value))
		for i, item := range value {
			hidden[i] = hideSecrets(item, named, application)
		}
		return hidden
	case string:
		if value != "" && (named || endsUpInSecret(value, application)) {
			return secret.Hidden
		}
	case int64, float64:
		if named {
			return secret.Hidden
		}
	}
	return value
}

func endsUpInSecret(text string, application *model.Application) bool {
	return slices.ContainsFunc(application.Resources, func(resource model.Resource) bool {
		if resource.Kind != "Secret" {
			return false
		}
		for _, field := range []string{"data", "stringData"} {
			for _, stored := range manifest.StringMap(resource.Body(), field) {
				decoded, _ := base64.StdEncoding.DecodeString(stored)
				if strings.Contains(stored, text) || bytes.Contains(decoded, []byte(text)) {
					return true
				}
			}
		}
		return false
	})
}
