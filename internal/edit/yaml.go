package edit

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// properties matches the anchor and tag before a value.
	properties   = regexp.MustCompile(`^([&!][^\s,\[\]{}]*\s*)*`)
	quotedScalar = regexp.MustCompile(`^(?s:"(\\.|[^"\\])*"|'(''|[^'])*')`)
	// flowEnd matches from a flow collection's last entry to its closing bracket.
	flowEnd = regexp.MustCompile(`^([\s,:]|#.*)*[\]}]`)
)

func (d *Document) parseYAML() error {
	decoder := yaml.NewDecoder(strings.NewReader(d.content))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s is not valid YAML: %w", d.name, err)
		}
		for _, content := range document.Content {
			if content.Tag != "!!null" {
				d.roots = append(d.roots, d.yamlNode(content))
			}
		}
	}
}

// yamlNode works out where a value ends, since the parser tells only where it starts.
func (d *Document) yamlNode(syntax *yaml.Node) *Node {
	start, _ := d.offset(syntax.Line, syntax.Column, false)
	node := &Node{document: d, start: start, isAnchored: syntax.Anchor != ""}
	start += len(properties.FindString(d.content[start:]))
	node.value = span{start, start}

	switch syntax.Kind {
	case yaml.AliasNode:
		node.value.end = min(start+len("*"+syntax.Value), len(d.content))
	case yaml.ScalarNode:
		node.kind = scalar
		node.literal = syntax.Value
		node.value.end = d.endOfScalar(syntax, start)
	case yaml.SequenceNode:
		node.kind = list
		for _, item := range syntax.Content {
			node.adopt(d.yamlNode(item))
		}
		d.endCollection(node, syntax)
	case yaml.MappingNode:
		node.kind = mapping
		for i := 0; i+1 < len(syntax.Content); i += 2 {
			node.adopt(d.yamlField(syntax.Content[i], syntax.Content[i+1]))
		}
		d.endCollection(node, syntax)
	}
	return node
}

func (d *Document) yamlField(key, value *yaml.Node) *Node {
	label := d.yamlNode(key)
	field := d.yamlNode(value)
	field.start = label.start
	field.label = label.value
	field.name = key.Value
	if field.value.start == field.value.end {
		afterColon := d.skip(label.value.end, ":")
		field.value = span{afterColon, afterColon}
	}
	return field
}

func (d *Document) endOfScalar(syntax *yaml.Node, start int) int {
	if syntax.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return start + len(quotedScalar.FindString(d.content[start:]))
	}
	end := start
	if syntax.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		end = d.lineEnd(start)
	}
	// Only blanks differ between such a value and how it is written.
	for word := range strings.FieldsSeq(syntax.Value) {
		if i := strings.Index(d.content[end:], word); i >= 0 {
			end += i + len(word)
		}
	}
	return end
}

func (d *Document) endCollection(node *Node, syntax *yaml.Node) {
	rest := d.content[node.value.start:]
	hasBracket := strings.HasPrefix(rest, "[") || strings.HasPrefix(rest, "{")
	node.isEnclosed = syntax.Style&yaml.FlowStyle != 0 && hasBracket
	if len(node.children) > 0 {
		node.value.end = node.last().value.end
	} else if node.isEnclosed {
		node.value.end++
	}
	if node.isEnclosed {
		node.value.end += len(flowEnd.FindString(d.content[node.value.end:]))
	}
}
