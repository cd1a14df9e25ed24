package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// meaning says how to read the scalars that YAML leaves in doubt, such as `no` and `0644`.
type meaning int

const (
	// inDoubt refuses them.
	inDoubt meaning = iota
	// asText is for a place that takes only strings.
	asText
	// asKubernetes reads them as Helm and kubectl do.
	asKubernetes
)

func clusterMeaning(path model.Path) meaning {
	switch {
	case len(path) > 0 && path[0] == "labels":
		return asText
	case len(path) > 2 && path[0] == "addons" && path[2] != "params", len(path) > 0 && path[0] == "application":
		return asKubernetes
	}
	return inDoubt
}

func varsMeaning(model.Path) meaning { return inDoubt }

// readDocument returns the one document of a file and its fields, as Helm reads them.
func readDocument(space *workspace.Space, name string) (manifest.Document, map[string]any, error) {
	data, err := space.ReadFile(name)
	if err != nil {
		return manifest.Document{}, nil, err
	}
	failure := func(line int, message, hint string) error {
		return &diag.Finding{Rule: ruleid.Schema, Message: message, Hint: hint, At: space.Position(name, line, 0)}
	}
	only, fields := manifest.Document{Line: 1}, map[string]any(nil)
	for _, document := range manifest.Split(manifest.Text(data)) {
		value, err := manifest.Decode(document)
		if invalid, ok := errors.AsType[*manifest.Error](err); ok {
			return only, nil, failure(invalid.Line, invalid.Message, "")
		}
		next, isMap := value.(map[string]any)
		switch {
		case value == nil:
		case !isMap:
			return only, nil, failure(document.FirstLine(), "the file must hold keys with values", "")
		case fields != nil:
			return only, nil, failure(document.FirstLine(), "the file holds more than one YAML document", "remove the --- line, or make it two files")
		default:
			only, fields = document, next
		}
	}
	return only, fields, nil
}

// readData returns a YAML or JSON file as plain data.
func readData(space *workspace.Space, name string, meaningOf func(model.Path) meaning) (map[string]any, model.Origin, error) {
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
	reader := dataReader{file: origin.File, firstLine: document.Line, meaningOf: meaningOf}
	fields, _ = reader.value(root.Content[0], nil).(map[string]any)
	return fields, origin, errors.Join(reader.faults...)
}

// dataReader converts YAML that has already passed manifest.Decode, and so
// neither nests nor repeats itself without end.
type dataReader struct {
	file      string
	firstLine int
	meaningOf func(model.Path) meaning
	faults    []error
}

func (r *dataReader) fail(node *yaml.Node, hint, format string, args ...any) {
	at := model.Position{File: r.file, Line: r.firstLine + node.Line - 1, Column: node.Column}
	r.faults = append(r.faults, &diag.Finding{Rule: ruleid.Schema, Message: fmt.Sprintf(format, args...), Hint: hint, At: at})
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

var (
	leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)
	// A short commit hash such as 4471e02 has the form of a number.
	hashLike = regexp.MustCompile(`^[0-9]{2,}e[0-9]+$`)
)

// longestMode is the length of a file mode such as 02755. A longer number with a leading zero is an id.
const longestMode = 5

func (r *dataReader) scalar(node *yaml.Node, path model.Path) any {
	text, how := node.Value, r.meaningOf(path)
	if node.Style != 0 && node.Style != yaml.TaggedStyle || node.Style == yaml.TaggedStyle && node.Tag == "!!str" {
		return text
	}
	value, _ := manifest.Decode(manifest.Document{Text: []byte("- " + text)})
	shown := describeBare(text, path)
	switch value := manifest.Get(value, "0").(type) {
	case nil:
		return nil
	case bool:
		switch {
		case strings.EqualFold(text, "true") || strings.EqualFold(text, "false") || how == asKubernetes:
			return value
		case how == inDoubt:
			r.fail(node, fmt.Sprintf(`write %t, or "%s" in quotes`, value, text), "%s is %s, which YAML reads as either %t or text", path, text, value)
		}
	case int64, float64:
		switch {
		case leadingZero.MatchString(text) && (how != asKubernetes || len(text) > longestMode):
			r.fail(node, fmt.Sprintf(`put it in quotes: "%s"`, shown), "%s is %s, which YAML reads as a number without its leading zero", path, shown)
		case hashLike.MatchString(text) && how != asKubernetes:
			r.fail(node, fmt.Sprintf(`put it in quotes: "%s"`, shown), "%s is %s, which YAML reads as a number with an exponent", path, shown)
		case json.Valid([]byte(text)):
			return json.Number(text)
		default:
			return json.Number(fmt.Sprint(value))
		}
	}
	return text
}

func describeBare(text string, path model.Path) string {
	if isSensitive(path) {
		return "..."
	}
	return text
}
