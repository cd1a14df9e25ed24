package kustomize

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// marshal returns what the library's MarshalJSON does. That prints YAML and parses it
// again, so it is left for the objects in which the round trip could change something.
func marshal(object *yaml.RNode) ([]byte, error) {
	if value, ok := ordinaryValue(object.YNode()); ok {
		return json.Marshal(value)
	}
	return object.MarshalJSON()
}

func ordinaryValue(node *yaml.Node) (_ any, ok bool) {
	if node.Style&(yaml.TaggedStyle|yaml.FoldedStyle) != 0 {
		return nil, false
	}
	switch node.Kind {
	case yaml.MappingNode:
		return ordinaryFields(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], ok = ordinaryValue(item); !ok {
				return nil, false
			}
		}
		return items, node.ShortTag() == yaml.NodeTagSeq
	case yaml.ScalarNode:
		return ordinaryScalar(node)
	}
	return nil, false
}

func ordinaryFields(node *yaml.Node) (_ any, ok bool) {
	fields := make(map[string]any, len(node.Content)/2)
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, _ := ordinaryValue(node.Content[i])
		name, isText := key.(string)
		if _, isRepeated := fields[name]; !isText || isRepeated || name == "<<" {
			return nil, false
		}
		if fields[name], ok = ordinaryValue(node.Content[i+1]); !ok {
			return nil, false
		}
	}
	return fields, node.ShortTag() == yaml.NodeTagMap
}

func ordinaryScalar(node *yaml.Node) (value any, ok bool) {
	tag := node.ShortTag()
	if tag == yaml.NodeTagString {
		// The printer misplaces the indentation of lines that follow white space.
		startsWithSpace := strings.TrimLeft(node.Value, " \t\r\n") != node.Value
		hasOddBreak := strings.ContainsAny(node.Value, "\u0085\u2028\u2029")
		if startsWithSpace && strings.Contains(node.Value, "\n") || hasOddBreak || !utf8.ValidString(node.Value) {
			return nil, false
		}
		return node.Value, true
	}
	// A transformer can leave a node with a tag that its text and style do not have.
	untagged := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	if node.Style != 0 || node.Value == "" || untagged.ShortTag() != tag || untagged.Decode(&value) != nil {
		return nil, false
	}
	return value, true
}
