package fleet

import (
	"cmp"
	"fmt"
	"strconv"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// matchingOverrides returns the indexes of the overrides that select the cluster.
// value is the addon as filled in, since an `if` may add to the list.
func (l *loader) matchingOverrides(d *definition, value cue.Value, where scope) (matching []int, ok bool) {
	list := child(value, "overrides")
	if !list.Exists() {
		return nil, true
	}
	entries, isList := export(list, 1).([]any)
	if !isList {
		if l.reportAddonErrors(list.Validate(cue.Concrete(true)), d, where) {
			l.check(export(list, 1), shapes().addon.fields["overrides"], extend(d.path, "overrides"), where)
		}
		return nil, false
	}
	for i := range entries {
		var selector Selector
		path := model.Path{"overrides", strconv.Itoa(i), "selector"}
		if !l.readSelector(&selector, lookup(value, path...), extend(d.path, path...), where) {
			return nil, false
		}
		if selector.Matches(where.cluster.Labels) {
			matching = append(matching, i)
		}
	}
	return matching, true
}

// paramLayers returns the params that the matching overrides and the cluster set.
func (l *loader) paramLayers(d *definition, value cue.Value, matching []int, where scope) (layers []model.Layer, ok bool) {
	for _, i := range matching {
		path := model.Path{"overrides", strconv.Itoa(i), "params"}
		params := lookup(value, path...)
		if !params.Exists() {
			continue
		}
		if !l.reportAddonErrors(params.Validate(cue.All(), cue.Concrete(true)), d, where) {
			return nil, false
		}
		layers = append(layers, model.Layer{Values: manifest.Map(export(params, anyDepth)), Origin: l.origin(where, extend(d.path, path...)...)})
	}
	if params := where.cluster.overrides[where.addon].Params; params != nil {
		layers = append(layers, model.Layer{Values: params, Origin: l.origin(scope{}, "clusters", where.cluster.Name, "addons", where.addon, "params")})
	}
	return layers, true
}

func mergeParams(layers []model.Layer) map[string]any {
	var params map[string]any
	for _, layer := range layers {
		params = manifest.Merge(params, layer.Values)
	}
	return manifest.WithoutNulls(params)
}

// checkParams reports the params of a layer, below path, that the addon does not declare.
func (l *loader) checkParams(declared cue.Value, layer model.Layer, path model.Path, where scope) bool {
	var known []string
	if fields, err := declared.Fields(cue.Optional(true)); err == nil {
		for fields.Next() {
			known = append(known, fields.Selector().Unquoted())
		}
	}
	// A free-form map takes any key, and of alternatives CUE itself picks the one that fits.
	if _, hasDefault := declared.Default(); len(path) > 0 && (len(known) == 0 || hasDefault) {
		return true
	}
	ok := true
	for _, name := range manifest.Keys(layer.Values, path...) {
		field, at := declaredField(declared, name), extend(path, name)
		if field.Exists() {
			ok = l.checkParams(field, layer, at, where) && ok
			continue
		}
		correction := suggest.Correct(name, known)
		l.report(where.label(diag.Finding{
			At:         layer.Origin.At(at...),
			Message:    fmt.Sprintf("%s has no param %s", where.addon, at),
			Hint:       cmp.Or(correction.Hint(), "declare it in the addon's params, or set a chart's value under values"),
			Correction: correction,
		}, nil))
		ok = false
	}
	return ok
}

// warnOfDefaults reports each reference to an overridden param that goes through
// `addons`, where CUE has only the addon as it is written.
func (l *loader) warnOfDefaults(d *definition, params map[string]any, where scope) {
	for _, reference := range d.paramReferences {
		if name := reference.path[len(d.path)+1:]; len(params) > 0 && manifest.Get(params, name...) != nil {
			l.report(where.label(diag.Finding{
				Severity: model.Warning, At: reference.at,
				Message: fmt.Sprintf("%s is the default, not the value that an override gives it", reference.path),
				Hint:    fmt.Sprintf("inside %s, write %s; to share a setting between addons, make it a var of the cluster", where.addon, reference.path[len(d.path):]),
			}, nil))
		}
	}
}
