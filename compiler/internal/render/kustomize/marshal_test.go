package kustomize

import (
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

func TestMarshalEqualsTheLibrary(t *testing.T) {
	values := []string{
		"text", "'1'", `"on"`, "on", "1", "0o17", "017", "0x1F", "1_000", "1.10", "1e3", ".inf", "true", "~",
		"null", "",
		"2024-01-02", "'2024-01-02'", "2024-01-02T03:04:05Z", "!!str 1", "!!float 1", "!!binary aGk=", "!own x", "<<",
		"|\n  a\n    b\n", "|+\n  a\n\n", "|2\n    a\n  b\n", "|\n\n  a\n", ">\n  a\n    b\n  c\n", "'a\n\n  b'",
		`"a \n b\t"`, `"\n"`, `"\u2028"`, "{1: a}", "{b: 1, b: 2}", "{<<: {b: 1}}", "[]", "{}", "[a, [1, {b: }]]",
		"99999999999999999999", "a # comment",
	}
	// These are what transformers do to a node.
	changes := []func(*yaml.Node){
		func(*yaml.Node) {},
		func(node *yaml.Node) { node.Tag = "" },
		func(node *yaml.Node) { node.Tag = yaml.NodeTagString },
		func(node *yaml.Node) { node.Tag = yaml.NodeTagInt },
		func(node *yaml.Node) { node.Style = yaml.DoubleQuotedStyle },
		func(node *yaml.Node) { node.Style = 0 },
		func(node *yaml.Node) { node.Style, node.Tag = 0, "" },
	}
	for _, value := range values {
		for i, change := range changes {
			object := yaml.MustParse("a: " + value)
			change(object.YNode().Content[1])
			got, gotErr := marshal(object)
			want, wantErr := object.MarshalJSON()
			if string(got) != string(want) || (gotErr == nil) != (wantErr == nil) {
				t.Errorf("%q with change %d: got %s, %v; want %s, %v", value, i, got, gotErr, want, wantErr)
			}
		}
	}
}
