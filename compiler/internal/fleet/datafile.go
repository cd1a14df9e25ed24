package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	yaml "go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// dataDocument is a document of a file, with its fields.
type dataDocument struct {
	manifest.Document
	fields map[string]any
}

// readDocument returns the one document of a file and its fields, as Helm 3 reads them.
func readDocument(space *workspace.Space, name string) (manifest.Document, map[string]any, error) {
	documents, err := readDocuments(space, name, model.Helm3)
	if err != nil {
		return manifest.Document{}, nil, err
	}
	return documents[0].Document, documents[0].fields, nil
}

// readDocuments returns the documents of a file that are not empty, or else one that is.
// Only Helm 4 reads more than one, so for Helm 3 a second is a fault.
func readDocuments(space *workspace.Space, name string, version model.HelmVersion) ([]dataDocument, error) {
	data, err := space.ReadFile(name)
	if err != nil {
		return nil, err
	}
	failure := func(line int, message, hint string) error {
		return &diag.Finding{Rule: ruleid.Schema, Message: message, Hint: hint, At: space.Position(name, line, 0)}
	}

	text := manifest.Text(data)
	if version == model.Helm4 {
		text = manifest.EndLine(text)
	}
	var documents []dataDocument
	for _, document := range manifest.Split(text) {
		value, err := manifest.DecodeWhole(document)
		if invalid, ok := errors.AsType[*manifest.Error](err); ok {
			return nil, failure(invalid.Line, invalid.Message, "")
		}
		fields, isMap := value.(map[string]any)
		switch {
		case value == nil:
		case !isMap:
			return nil, failure(document.FirstLine(), "the file must hold keys with values", "")
		case documents != nil && version != model.Helm4:
			const hint = "remove the --- line, or make it two files"
			return nil, failure(document.FirstLine(), "the file holds more than one YAML document", hint)
		default:
			documents = append(documents, dataDocument{document, fields})
		}
	}
	if documents == nil {
		documents = []dataDocument{{Document: manifest.Document{Line: 1}}}
	}
	return documents, nil
}

// readData returns a YAML or JSON file as plain data.
func readData(space *workspace.Space, name string, modeOf scalarModes) (map[string]any, model.Origin, error) {
	document, fields, err := readDocument(space, name)
	origin := document.Origin(space.Position(name, 0, 0).File)
	if err != nil || fields == nil {
		return map[string]any{}, origin, err
	}
	if json.Valid(document.Text) {
		decoder := json.NewDecoder(bytes.NewReader(document.Text))
		decoder.UseNumber()
		return fields, origin, decoder.Decode(&fields)
	}
	var root yaml.Node
	if err := yaml.Unmarshal(document.Text, &root); err != nil {
		return map[string]any{}, origin, &diag.Finding{Message: "invalid YAML", At: origin.Position}
	}
	reader := dataReader{file: origin.File, firstLine: document.Line, modeOf: modeOf}
	fields, _ = reader.value(root.Content[0], nil).(map[string]any)
	return fields, origin, errors.Join(reader.faults...)
}

// dataReader converts YAML that has already passed manifest.Decode, and so
// has no endless nesting or alias expansion.
type dataReader struct {
	file      string
	firstLine int
	modeOf    scalarModes
	faults    []error
}

func (r *dataReader) fail(node *yaml.Node, hint, format string, args ...any) {
	r.faults = append(r.faults, r.finding(node, hint, fmt.Sprintf(format, args...)))
}

func (r *dataReader) finding(node *yaml.Node, hint, message string) *diag.Finding {
	at := model.Position{File: r.file, Line: r.firstLine + node.Line - 1, Column: node.Column}
	return &diag.Finding{Rule: ruleid.Schema, Message: message, Hint: hint, At: at}
}

func (r *dataReader) value(node *yaml.Node, path model.Path) any {
	switch node.Kind {
	case yaml.AliasNode:
		return r.value(node.Alias, path)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.value(item, extend(path, strconv.Itoa(i)))
		}
		return items
	case yaml.MappingNode:
		return r.fields(node, path)
	}
	return r.scalar(node, path)
}

func (r *dataReader) fields(node *yaml.Node, path model.Path) map[string]any {
	fields := map[string]any{}
	var inherited []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		switch _, repeated := fields[key.Value]; {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			inherited = append(inherited, value.Content...)
		case key.Tag == "!!merge":
			inherited = append(inherited, value)
		case repeated:
			r.fail(key, "keep one of them", "%s is set twice", extend(path, key.Value))
		default:
			fields[key.Value] = r.value(value, extend(path, key.Value))
		}
	}
	for _, parent := range inherited {
		for key, value := range manifest.Map(r.value(parent, path)) {
			if _, set := fields[key]; !set {
				fields[key] = value
			}
		}
	}
	return fields
}
