package fleet

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"

	yaml "go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/compiler/model"
)

// fileSpec is an entry of valuesFiles or varsFiles.
type fileSpec struct {
	Path     string `json:"path"`
	Optional bool   `json:"optional"`
}

func (f *fileSpec) UnmarshalJSON(data []byte) error {
	type fields fileSpec
	return unmarshalTextOr(data, &f.Path, (*fields)(f))
}

type valuesFileKey struct {
	name    string
	version model.HelmVersion
}

// valuesFile reads a file of Helm values, as a version of Helm does. It returns a layer for each document.
func (l *loader) valuesFile(name string, version model.HelmVersion) ([]model.Layer, error) {
	name = path.Clean(name)
	return l.valuesFiles.Do(valuesFileKey{name, version}, func() ([]model.Layer, error) {
		documents, err := readDocuments(l.space, name, version)
		if err != nil {
			return nil, err
		}
		var layers []model.Layer
		var faults []error
		for _, document := range documents {
			var root yaml.Node
			reader := dataReader{file: name, firstLine: document.Line, modeOf: valuesScalarMode}
			if mayHoldID.Match(document.Text) && yaml.Unmarshal(document.Text, &root) == nil {
				reader.checkScalars(root.Content[0], nil)
			}
			layers = append(layers, model.Layer{Name: name, Values: document.fields, Origin: document.Origin(name)})
			faults = append(faults, reader.faults...)
		}
		return layers, errors.Join(faults...)
	})
}

// mayHoldID matches a long number with a leading zero. Only a file that has one is parsed again.
var mayHoldID = regexp.MustCompile(`\b0[0-9_]{5}`)

// checkScalars reports the scalars that would change in reading, and nothing else.
func (r *dataReader) checkScalars(node *yaml.Node, at model.Path) {
	switch node.Kind {
	case yaml.ScalarNode:
		r.scalar(node, at)
	case yaml.SequenceNode:
		for i, item := range node.Content {
			r.checkScalars(item, extend(at, strconv.Itoa(i)))
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			r.checkScalars(pair[1], extend(at, pair[0].Value))
		}
	}
}
