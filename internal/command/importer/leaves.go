package importer

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// leaf is a field that layers and CUE take whole: anything but a map with entries.
// Leaves with different paths can be written in different places, and still add up to the same data.
type leaf struct {
	path  model.Path
	value any
	// key stands for the path, and text for the value.
	key, text string
}

func newLeaf(path model.Path, value any) leaf {
	return leaf{path: path, value: value, key: strings.Join(path, "\x00"), text: style.Value(value)}
}

// leavesOf returns the leaves of some fields, in the order of their paths, which all begin with prefix.
func leavesOf(fields map[string]any, prefix ...string) (leaves []leaf) {
	for _, key := range manifest.Keys(fields) {
		path := slices.Concat(prefix, []string{key})
		if child := manifest.Map(fields, key); len(child) > 0 {
			leaves = append(leaves, leavesOf(child, path...)...)
		} else {
			leaves = append(leaves, newLeaf(path, fields[key]))
		}
	}
	return leaves
}

func fieldsOf(leaves []leaf) map[string]any {
	fields := map[string]any{}
	for _, each := range leaves {
		fields = manifest.With(fields, each.value, each.path...)
	}
	return fields
}

func (l leaf) isBelow(path ...string) bool {
	return len(l.path) > len(path) && slices.Equal(l.path[:len(path)], path)
}

// readsCluster reports whether a value is, or holds, an expression that refers to the addon's cluster.
func readsCluster(value any) (reads bool) {
	manifest.EachLeaf(value, nil, func(_ model.Path, each any) {
		expression, _ := each.(cuetext.Expression)
		reads = reads || strings.HasPrefix(string(expression), "cluster.") ||
			strings.Contains(string(expression), clusterName)
	})
	return reads
}

// style keeps small entries, such as a container's variables, on one line each.
var style = cuetext.Style{Width: 100, First: []string{"name", "enabled", "params", "rule", "path"}}

// block is the lines of a CUE struct.
type block []string

func (b *block) add(line string) { *b = append(*b, line) }

func (b *block) field(name string, value any) { b.add(style.Field(name, value)) }

// fields adds all of some fields: those in order first, and then the rest.
func (b *block) fields(fields map[string]any, order ...string) {
	rest := lists.Filter(manifest.Keys(fields), func(name string) bool { return !slices.Contains(order, name) })
	for _, name := range slices.Concat(order, rest) {
		value, isSet := fields[name]
		helm := manifest.Map(value)
		switch {
		case name == "helm" && len(helm) > 1:
			var inner block
			inner.fields(helm, "repo", "git", "chart", "version", "release", "skipCrds", "valuesFiles")
			b.add("helm: " + inner.String())
		case name == "application" && isSet:
			for _, part := range manifest.Keys(value) {
				b.add("application: " + style.Field(part, manifest.Get(value, part)))
			}
		case name == "params" && isSet:
			// A label in quotes could not be referred to.
			b.add("params" + strings.TrimPrefix(style.Field(name, value), `"params"`))
		case isSet:
			b.field(name, value)
		}
	}
}

func (b block) String() string { return "{\n" + strings.Join(b, "\n") + "\n}" }
