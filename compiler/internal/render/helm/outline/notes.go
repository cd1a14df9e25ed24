package outline

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Note is what a chart's authors say of a value.
type Note struct {
	Description string
	// Types are those that values.schema.json states outright.
	Types []string
}

// Notes returns what the chart and its subcharts say of their values, by path.
func (c *Chart) Notes() map[string]Note {
	found := notes{}
	found.addChart(nil, c)
	return found
}

type notes map[string]Note

func (n notes) addChart(path model.Path, chart *Chart) {
	for _, subchart := range chart.Subcharts {
		n.addChart(append(slices.Clip(path), subchart.Name), subchart)
	}
	// A file that is absent or broken only leaves the values without notes.
	var schema any
	if json.Unmarshal(manifest.Text(chart.Schema), &schema) == nil {
		n.addSchema(path, schema)
	}
	var document yaml.Node
	// The parser takes a carriage return after a comment for an empty line.
	text := strings.ReplaceAll(string(manifest.Text(chart.DefaultsText)), "\r\n", "\n")
	if yaml.Unmarshal([]byte(text), &document) == nil && len(document.Content) > 0 {
		n.addComments(path, document.Content[0])
	}
}

func (n notes) addSchema(path model.Path, schema any) {
	note := n[path.String()]
	note.Description = cmp.Or(manifest.String(schema, "description"), note.Description)
	switch stated := manifest.Get(schema, "type").(type) {
	case string:
		note.Types = []string{stated}
	case []any:
		note.Types = nil
		for _, name := range stated {
			note.Types = append(note.Types, manifest.String(name))
		}
	}
	n[path.String()] = note
	for name, property := range manifest.Map(schema, "properties") {
		n.addSchema(append(slices.Clip(path), name), property)
	}
}

func (n notes) addComments(path model.Path, node *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		return
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		childPath := append(slices.Clip(path), key.Value)
		note := n[childPath.String()]
		comment := cmp.Or(key.HeadComment, key.LineComment, value.LineComment)
		note.Description = cmp.Or(description(comment), note.Description)
		n[childPath.String()] = note
		n.addComments(childPath, value)
	}
}

// description returns the end of a comment, since what comes before an empty
// line, or before the "--" of helm-docs, is often an example for the previous key.
func description(comment string) string {
	var lines []string
	for line := range strings.Lines(comment) {
		if strings.TrimSpace(line) == "" {
			lines = nil
		}
		text := strings.TrimSpace(strings.TrimLeft(line, "# \t"))
		if rest, starts := strings.CutPrefix(text, "-- "); starts {
			lines = []string{rest}
		} else if text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}
