package manifest

import (
	"slices"
	"strconv"
	"sync"

	yaml "go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// Origin returns the origin of a document of a file.
func (d Document) Origin(file string) model.Origin {
	parsed := &locator{Document: d}
	return model.Origin{
		Position: model.Position{File: file, Line: d.FirstLine(), Column: 1},
		Locate: func(path model.Path) model.Position {
			line, column := parsed.locate(path)
			return model.Position{File: file, Line: line, Column: column}
		},
	}
}

// ObjectOrigin returns the origin of one of the document's objects, which may
// be an item of a list.
func (d Document) ObjectOrigin(file string, object *model.Object) model.Origin {
	origin := d.Origin(file)
	locate := origin.Locate
	item := sync.OnceValue(func() model.Path {
		value, _ := Decode(d)
		return pathToItem(value, object)
	})
	origin.Locate = func(path model.Path) model.Position { return locate(slices.Concat(item(), path)) }
	return origin
}

func pathToItem(list any, object *model.Object) model.Path {
	for i, item := range List(list, "items") {
		inner := pathToItem(item, object)
		kind := String(item, "kind")
		if inner != nil || String(item, "metadata", "name") == object.Name && (kind == object.Kind || kind == "") {
			return append(model.Path{"items", strconv.Itoa(i)}, inner...)
		}
	}
	return nil
}

// Locate returns where a field is written, or else its nearest parent. It
// follows aliases and merge keys, and goes on into YAML that is held in a "|"
// block, such as inline Helm values.
func (d Document) Locate(path model.Path) (line, column int) {
	return (&locator{Document: d}).locate(path)
}

// locator parses a document when it is first asked, and keeps it: one values file can be asked thousands of times.
type locator struct {
	Document
	once sync.Once
	top  *yaml.Node
	// blocks holds the YAML within "|" blocks.
	blocks memo.Map[*yaml.Node, *locator]
}

func (d *locator) locate(path model.Path) (line, column int) {
	d.once.Do(func() {
		var root yaml.Node
		if yaml.Unmarshal(d.Text, &root) == nil && len(root.Content) > 0 {
			d.top = root.Content[0]
		}
	})
	if d.top == nil {
		return d.FirstLine(), 1
	}
	node := d.top
	at := node
	for i, step := range path {
		if node.Kind == yaml.ScalarNode && node.Style == yaml.LiteralStyle {
			block := d.blocks.Get(node, func() *locator {
				return &locator{Document: Document{[]byte(node.Value), d.Line + node.Line}}
			})
			line, column = block.locate(path[i:])
			return line, at.Column + 1 + column
		}
		label, value := child(node, step, 0)
		if label == nil {
			break
		}
		at, node = label, value
	}
	return d.Line + at.Line - 1, at.Column
}

func child(node *yaml.Node, step string, hops int) (label, value *yaml.Node) {
	const mostHops = 50 // an anchor may hold an alias of itself
	switch {
	case hops > mostHops:
	case node.Kind == yaml.AliasNode:
		return child(node.Alias, step, hops+1)
	case node.Kind == yaml.SequenceNode:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i]
		}
	case node.Kind == yaml.MappingNode:
		// Of repeated keys, the last counts.
		for i := len(node.Content) - 2; i >= 0; i -= 2 {
			if node.Content[i].Value == step {
				return node.Content[i], node.Content[i+1]
			}
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if node.Content[i].Value == "<<" {
				return child(node.Content[i+1], step, hops+1)
			}
		}
	}
	return nil, nil
}
