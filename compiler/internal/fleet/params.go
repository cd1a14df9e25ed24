package fleet

import (
	"cmp"
	"fmt"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// paramLayers returns the params that the matching overrides and the cluster set.
func (l *loader) paramLayers(d *definition, matching []override, where scope) ([]model.Layer, bool) {
	var layers []model.Layer
	for _, entry := range matching {
		params := child(entry.value, "params")
		if !params.Exists() {
			continue
		}
		if !l.reportAddonErrors(params.Validate(cue.All(), cue.Concrete(true)), d, where) {
			return nil, false
		}
		layers = append(layers, model.Layer{
			Values: manifest.Map(export(params, anyDepth)),
			Origin: l.origin(where, extend(entry.path(d), "params")...),
		})
	}
	if params := where.cluster.overrides[where.addon].Params; params != nil {
		origin := l.origin(scope{}, "clusters", where.cluster.Name, "addons", where.addon, "params")
		layers = append(layers, model.Layer{Values: params, Origin: origin})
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
	// A free-form map takes any key. For a disjunction, CUE itself picks the alternative that fits.
	if _, hasDefault := declared.Default(); len(path) > 0 && (len(known) == 0 || hasDefault) {
		return true
	}
	ok := true
	for _, name := range manifest.Keys(layer.Values, path...) {
		field := declaredField(declared, name)
		at := extend(path, name)
		if field.Exists() {
			ok = l.checkParams(field, layer, at, where) && ok
			continue
		}
		correction := suggest.Correct(name, known)
		const hint = "declare it in the addon's params, or set a chart's value under values"
		l.report(where.annotate(diag.Finding{
			At:         layer.Origin.At(at...),
			Message:    fmt.Sprintf("%s has no param %s", where.addon, at),
			Hint:       cmp.Or(correction.Hint(), hint),
			Correction: correction,
		}, nil))
		ok = false
	}
	return ok
}

// warnOfDefaultParams reports each reference to an overridden param that goes through
// `addons`, where CUE has only the addon as it is written.
func (l *loader) warnOfDefaultParams(d *definition, params map[string]any, where scope) {
	for _, reference := range d.paramReferences {
		inAddon := reference.path[len(d.path):]
		if len(params) == 0 || manifest.Get(params, inAddon[1:]...) == nil {
			continue
		}
		const hint = "inside %s, write %s; to share a setting between addons, make it a var of the cluster"
		l.report(where.annotate(diag.Finding{
			Severity: model.Warning,
			At:       reference.at,
			Message:  fmt.Sprintf("%s is the default, not the value that an override gives it", reference.path),
			Hint:     fmt.Sprintf(hint, where.addon, inAddon),
		}, nil))
	}
}
