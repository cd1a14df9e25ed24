package handwritten

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// traceToValues returns the objects of one of the user's charts, with each field of an
// Argo CD object located at the value that it was printed from. One line of a
// template makes many Applications, and is seldom the one to edit.
func (r *reader) traceToValues(resources []model.Resource, chart location, values []model.Layer) []model.Resource {
	resources = slices.Clone(resources)
	layers := sync.OnceValue(func() []model.Layer {
		defaults, _ := r.readValues(chart.join("values.yaml"))
		return slices.Concat(defaults, values)
	})
	indexed := sync.OnceValue(func() []indexedLayer { return indexLayers(layers()) })
	for i, resource := range resources {
		if !argo.IsOwnKind(resource.Object) || resource.Origin.Via != "" {
			continue
		}
		trace := func(field model.Path) model.Position {
			at := resource.Origin.At(field...)
			lines := r.Collector.Lines(at.File)
			if at.Line < 1 || at.Line > len(lines) || !strings.Contains(lines[at.Line-1], "{{") {
				return at
			}
			if key := helmValueIn(field); key != nil && !strings.Contains(lines[at.Line-1], key[len(key)-1]+":") {
				if found := findHandedOn(resource.Name, key, indexed()); found.File != "" {
					return found
				}
			}
			return findValue(resource.Object, field, layers()).Or(at)
		}
		var known memo.Map[string, model.Position]
		resources[i].Origin.Locate = func(field model.Path) model.Position {
			return known.Get(strings.Join(field, "\x00"), func() model.Position { return trace(field) })
		}
	}
	return resources
}

// findValue returns the position of the one value that a field most likely came from, if there is just one.
func findValue(object *model.Object, field model.Path, layers []model.Layer) model.Position {
	want := manifest.Get(object.Body(), field...)
	var best model.Path
	var from model.Layer
	highest, tied := 0, false
	for _, layer := range layers {
		manifest.EachLeaf(layer.Values, nil, func(path model.Path, value any) {
			if len(path) == 0 || !reflect.DeepEqual(value, want) {
				return
			}
			score := 1
			if path[len(path)-1] == field[len(field)-1] {
				score++
			}
			if isAbout(layer.Values, path, object.Name) {
				score += 2
			}
			if score >= highest {
				tied = score == highest && (tied || !slices.Equal(path, best))
				highest = score
				best = path
				from = layer
			}
		})
	}
	if best == nil || tied {
		return model.Position{}
	}
	return from.Origin.At(best...)
}

// isAbout reports whether a path leads through an entry that an object is named for.
func isAbout(values map[string]any, path model.Path, name string) bool {
	for i, step := range path[:len(path)-1] {
		for _, label := range []string{step, manifest.String(manifest.Get(values, path[:i+1]...), "name")} {
			if label != "" && strings.Contains("-"+name+"-", "-"+label+"-") {
				return true
			}
		}
	}
	return false
}
