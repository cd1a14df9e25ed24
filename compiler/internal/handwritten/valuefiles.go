package handwritten

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

func (j *job) valueFileLayers(ctx context.Context, spec *sourceSpec, chart chartLocation) ([]model.Layer, error) {
	var layers []model.Layer
	var failures error
	found := make([][]chartInput, len(spec.Helm.ValueFiles))
	// A file that is listed by name keeps its own place in the order, whatever globs match it.
	listed := map[location]bool{}
	at := func(i int) model.Position { return spec.at("helm", "valueFiles", strconv.Itoa(i)) }
	for i, written := range spec.Helm.ValueFiles {
		var err error
		found[i], err = j.findInputs(ctx, spec, chart, written)
		_, isMissing := errors.AsType[missingFileError](err)
		if err != nil && (!isMissing || !spec.Helm.IgnoreMissingValueFiles) {
			failures = errors.Join(failures, diag.Place(err, at(i)))
		}
		if len(found[i]) == 1 && !isGlob(written) {
			listed[found[i][0].file] = true
		}
	}
	for i, inputs := range found {
		for _, input := range inputs {
			if isGlob(spec.Helm.ValueFiles[i]) && input.file.space != nil && listed[input.file] {
				continue
			}
			listed[input.file] = true
			read, err := j.readInput(input)
			if err != nil {
				failures = errors.Join(failures, diag.Place(err, at(i)))
			}
			for _, layer := range read {
				if layer.Origin.File == "" {
					locate := func(model.Path) model.Position { return at(i) }
					layer.Origin = model.Origin{Via: layer.Name, Locate: locate}
				}
				layers = append(layers, layer)
			}
		}
	}
	return layers, failures
}

func (j *job) readInput(input chartInput) ([]model.Layer, error) {
	if input.file.space == nil {
		return j.valuesOrFault(input.name, input.data, "")
	}
	j.use(input.file)
	return j.readValues(input.file)
}

func (r *reader) readValues(file location) ([]model.Layer, error) {
	return r.valueFiles.Do(file, func() ([]model.Layer, error) {
		data, err := file.space.ReadFile(file.name)
		if err != nil {
			return nil, err
		}
		return r.valuesOrFault(file.name, data, file.space.Position(file.name, 0, 0).File)
	})
}

func (r *reader) valuesOrFault(name string, data []byte, file string) ([]model.Layer, error) {
	layers, err := decodeValues(name, data, file, r.HelmVersion)
	invalid, ok := errors.AsType[*valuesError](err)
	switch {
	case !ok:
		return layers, nil
	case file == "":
		return nil, &diag.Finding{Message: fmt.Sprintf("%s, line %d: %s", name, invalid.line, invalid.message)}
	}
	at := model.Position{File: file, Line: invalid.line}
	return nil, &diag.Finding{At: at, Message: name + " cannot be read: " + invalid.message}
}

func (j *job) fileParameter(ctx context.Context, spec *sourceSpec, chart chartLocation, name string) ([]byte, error) {
	inputs, err := j.findInputs(ctx, spec, chart, name)
	switch {
	case len(inputs) == 0:
		return nil, err
	case inputs[0].file.space == nil:
		return inputs[0].data, nil
	}
	return inputs[0].file.space.ReadFile(inputs[0].file.name)
}

// valuesError is a fault in a values file, by its line.
type valuesError struct {
	line    int
	message string
}

func (v *valuesError) Error() string { return v.message }

// decodeValues returns a layer for each document of a text that Helm reads. file is its name if it is the user's.
func decodeValues(name string, data []byte, file string, version model.HelmVersion) ([]model.Layer, error) {
	var documents []manifest.Document
	if version == model.Helm4 {
		documents = manifest.Split(manifest.EndLine(manifest.Text(data)))
	} else if all := manifest.Split(manifest.Text(data)); len(all) > 0 {
		documents = all[:1]
	}
	var layers []model.Layer
	for _, document := range documents {
		value, err := manifest.DecodeWhole(document)
		if invalid, ok := errors.AsType[*manifest.Error](err); ok {
			return nil, &valuesError{invalid.Line, invalid.Message}
		}
		fields, isMap := value.(map[string]any)
		if !isMap && value != nil {
			return nil, &valuesError{document.FirstLine(), "it must hold keys with values"}
		}
		layer := model.Layer{Name: name, Values: fields}
		if file != "" {
			layer.Origin = document.Origin(file)
		}
		layers = append(layers, layer)
	}
	return layers, nil
}
