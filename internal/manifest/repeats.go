package manifest

import (
	"slices"
	"strconv"

	yaml "go.yaml.in/yaml/v3"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/quick"
)

// Repeat is a key that its map sets again further down. Decode keeps only the last.
type Repeat struct {
	Path         model.Path
	Line, Column int
	// LaterLine is where it is set again.
	LaterLine int
	// isSame is set if the later value is the same.
	isSame bool
}

// Repeats returns the keys that a later one replaces by something else.
func (d Document) Repeats() []Repeat {
	return slices.DeleteFunc(d.AllRepeats(), func(repeat Repeat) bool { return repeat.isSame })
}

// AllRepeats also returns those that are set to the same again.
func (d Document) AllRepeats() []Repeat {
	if quick.RepeatsNoKey(d.Text) {
		return nil
	}
	var root yaml.Node
	if yaml.Unmarshal(d.Text, &root) != nil || len(root.Content) == 0 {
		return nil
	}
	return d.repeatsIn(root.Content[0], nil)
}

func (d Document) repeatsIn(node *yaml.Node, path model.Path) []Repeat {
	var repeats []Repeat
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			repeats = append(repeats, d.repeatsIn(item, append(slices.Clip(path), strconv.Itoa(i)))...)
		}
		return repeats
	}

	earlier := map[string][]*yaml.Node{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		at := append(slices.Clip(path), key.Value)
		if first := earlier[key.Value]; first != nil && key.Tag != "!!merge" {
			repeat := Repeat{Path: at, Line: d.Line + first[0].Line - 1, Column: first[0].Column}
			repeat.LaterLine = d.Line + key.Line - 1
			repeat.isSame = isSame(first[1], value)
			repeats = append(repeats, repeat)
		}
		earlier[key.Value] = pair
		repeats = append(repeats, d.repeatsIn(value, at)...)
	}
	return repeats
}

func isSame(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, isSame)
}
