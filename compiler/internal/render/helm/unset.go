package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// unset returns the values that the user's templates printed into objects although they are not set.
func (e *execution) unset() []Unset {
	if len(e.run.Misses) == 0 {
		return nil
	}
	givesObjects := e.sourcesWithObjects()
	paths := map[uintptr]model.Path{}
	indexMaps(e.liveValues, model.Path{}, paths)

	var all []Unset
	reported := map[*engine.Site]bool{}
	for _, miss := range e.run.Misses {
		if !miss.Source.Local || !givesObjects[miss.File] || reported[miss.Site] {
			continue
		}
		path := pathOf(miss, paths)
		isNull := miss.Null() || e.dropsDefault(path)
		if miss.AsData && (isNull || isNullAt(e.release.Values, path)) {
			continue
		}
		reported[miss.Site] = true
		nearName := ""
		if len(miss.Rest) > 0 && !isNull {
			nearName = suggest.Hint(miss.Rest[0], slices.Collect(maps.Keys(miss.Parent)))
		}
		all = append(all, Unset{
			Expression:  miss.Site.Text,
			Path:        path,
			At:          model.Position{File: miss.Source.Name, Line: miss.Site.Line, Column: miss.Site.Column},
			Hint:        cmp.Or(nearName, unsetHint(miss, path)),
			HasNearName: nearName != "",
		})
	}

	slices.SortStableFunc(all, func(a, b Unset) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), a.At.Line-b.At.Line, a.At.Column-b.At.Column)
	})
	return all
}

// sourcesWithObjects returns the template files that printed an object which the release keeps.
func (e *execution) sourcesWithObjects() map[*engine.Source]bool {
	hasObjects := func(d document) bool { return len(d.objects) > 0 && d.role.keptIn(e.release) }
	sources := map[*engine.Source]bool{}
	for name := range e.outputs {
		if slices.ContainsFunc(e.documents(name), hasObjects) {
			sources[e.active[name].source] = true
		}
	}
	return sources
}

// isNullAt reports whether some values say null at a path, or above it.
func isNullAt(values map[string]any, path model.Path) bool {
	for i, key := range path {
		if value, isGiven := manifest.Map(values, path[:i]...)[key]; isGiven && value == nil {
			return true
		}
	}
	return false
}

// indexMaps notes the path of each map in the values, by its address: a template
// reaches them through with, range, variables and includes.
func indexMaps(value any, path model.Path, paths map[uintptr]model.Path) {
	if list, isList := value.([]any); isList {
		for i, item := range list {
			indexMaps(item, append(slices.Clip(path), strconv.Itoa(i)), paths)
		}
	}
	table, isMap := value.(map[string]any)
	if !isMap || paths[plain.Address(table)] != nil {
		return
	}
	paths[plain.Address(table)] = path
	for _, key := range slices.Sorted(maps.Keys(table)) {
		indexMaps(table[key], append(slices.Clip(path), key), paths)
	}
}

func pathOf(miss engine.Miss, paths map[uintptr]model.Path) model.Path {
	if parent, isValue := paths[plain.Address(miss.Parent)]; isValue {
		return slices.Concat(parent, miss.Rest)
	}
	return nil
}

func unsetHint(miss engine.Miss, path model.Path) string {
	name := "it"
	if path != nil {
		name = path.String()
	}
	if miss.AsData {
		return fmt.Sprintf("set %s in the values; if it may be empty, give it {} or [] in values.yaml", name)
	}
	return fmt.Sprintf(`set %s in the values or, if it may be empty, add | default ""`, name)
}
