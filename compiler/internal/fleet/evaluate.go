package fleet

import (
	"fmt"
	"slices"
	"strconv"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/garboard/garboard/compiler/internal/memo"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// addonFor evaluates an addon for a cluster and layers its overrides. It
// returns nil after reporting a fault.
func (l *loader) addonFor(d *definition, cluster *Cluster) *Addon {
	var matching []int
	for i, selector := range d.overrides {
		if selector.Matches(cluster.Labels) {
			matching = append(matching, i)
		}
	}
	where := scope{addon: d.declared.Name, cluster: cluster, filled: func() cue.Value { return d.fill(cluster, nil) }}
	where.params = l.paramLayers(d, matching, where)
	var params map[string]any
	for _, layer := range where.params {
		if layer.Values == nil || !l.checkParams(child(d.value, "params"), layer, nil, where) {
			return nil
		}
		params = manifest.Merge(params, layer.Values)
	}
	params = manifest.WithoutNulls(params)
	where.filled = func() cue.Value { return d.fill(cluster, params) }

	evaluate := func() *addonSpec { return l.evaluateAddon(d, matching, where) }
	var spec *addonSpec
	if !d.readsCluster {
		spec = d.evaluations.Get(memo.Key(matching, params), evaluate)
	}
	// A shared failure is met again here, so that it names this cluster too.
	if spec == nil {
		if spec = evaluate(); spec == nil {
			return nil
		}
	}
	return l.layer(d, spec, matching, where)
}

// fill returns the addon with its cluster and params.
func (d *definition) fill(cluster *Cluster, params map[string]any) cue.Value {
	given := map[string]any{}
	if d.readsCluster {
		given["cluster"] = admitted(child(d.value, "cluster"), cluster.facts)
	}
	if len(params) > 0 {
		given["params"] = params
	}
	if len(given) == 0 {
		return d.value
	}
	return d.value.FillPath(cue.Path{}, expression(given))
}

// admitted leaves out the facts that a closed #Definition has no field for: an
// addon that states what it needs does not thereby forbid the rest.
func admitted(declared cue.Value, facts map[string]any) map[string]any {
	if !declared.Exists() {
		return facts
	}
	kept := make(map[string]any, len(facts))
	for name, fact := range facts {
		if declared.IncompleteKind() == cue.StructKind && !declared.Allows(cue.Str(name)) {
			continue
		}
		if fields, ok := fact.(map[string]any); ok {
			fact = admitted(declaredField(declared, name), fields)
		}
		kept[name] = fact
	}
	return kept
}

// declaredField returns a regular, optional or required field, or the pattern that covers it.
func declaredField(value cue.Value, name string) cue.Value {
	return value.LookupPath(cue.MakePath(cue.Str(name).Optional()))
}

// paramLayers returns the params that overrides set. A layer that cannot be
// evaluated is reported, and has no values.
func (l *loader) paramLayers(d *definition, matching []int, where scope) []model.Layer {
	var layers []model.Layer
	for _, i := range matching {
		path := model.Path{"overrides", strconv.Itoa(i), "params"}
		value := lookup(d.value, path...)
		if d.readsCluster && (value.Exists() && value.Validate(cue.Concrete(true)) != nil || lookup(d.value, path[:2]...).Kind() != cue.StructKind) {
			value = lookup(where.filled(), path...)
		}
		if !value.Exists() {
			continue
		}
		layer := model.Layer{Origin: l.origin(where, extend(d.path, path...)...)}
		if l.reportAddonErrors(value.Validate(cue.All(), cue.Concrete(true)), d, where) {
			layer.Values = manifest.Merge(manifest.Map(export(value, anyDepth)))
		}
		layers = append(layers, layer)
	}
	if params := where.cluster.overrides[where.addon].Params; params != nil {
		layers = append(layers, model.Layer{Values: params, Origin: l.origin(scope{}, "clusters", where.cluster.Name, "addons", where.addon, "params")})
	}
	return layers
}

// checkParams reports the params of a layer, below path, that the addon does not declare.
func (l *loader) checkParams(declared cue.Value, layer model.Layer, path model.Path, where scope) bool {
	var known []string
	if fields, err := declared.Fields(cue.Optional(true)); err == nil {
		for fields.Next() {
			known = append(known, fields.Selector().Unquoted())
		}
	}
	if len(path) > 0 && len(known) == 0 {
		return true // a free-form map, or not a struct
	}
	ok := true
	for _, name := range manifest.Keys(layer.Values, path...) {
		field, at := declaredField(declared, name), extend(path, name)
		if field.Exists() {
			ok = l.checkParams(field, layer, at, where) && ok
			continue
		}
		hint := suggest.Hint(name, known)
		if hint == "" {
			hint = "declare it in the addon's params, or set a chart's value under values"
		}
		l.report(where.label(model.Diagnostic{Position: layer.Origin.At(at...), Hint: hint, Message: fmt.Sprintf("%s has no param %s", where.addon, at)}, nil))
		ok = false
	}
	return ok
}

func (l *loader) evaluateAddon(d *definition, matching []int, where scope) *addonSpec {
	value := where.filled()
	plain := map[string]any{}
	var failures cueerrors.Error
	validate := func(value cue.Value) {
		if err := value.Validate(cue.All(), cue.Concrete(true)); err != nil {
			failures = cueerrors.Append(failures, cueerrors.Promote(err, ""))
		}
	}
	for fields, err := value.Fields(); err == nil && fields.Next(); {
		switch name := fields.Selector().Unquoted(); name {
		case "overrides":
			// One that does not match may read vars that this cluster lacks.
			overrides := slices.Repeat([]any{undecided{}}, len(d.overrides))
			for _, i := range matching {
				override := child(fields.Value(), strconv.Itoa(i))
				validate(override)
				overrides[i] = export(override, anyDepth)
			}
			plain[name] = overrides
		case "cluster", "params":
			validate(fields.Value())
		default:
			validate(fields.Value())
			plain[name] = export(fields.Value(), anyDepth)
		}
	}
	for _, failure := range cueerrors.Errors(value.Err()) {
		if len(failure.Path()) <= len(d.path) || failures == nil && failure.Path()[len(d.path)] != "overrides" {
			failures = cueerrors.Append(failures, failure)
		}
	}
	if failures != nil {
		l.reportAddonErrors(failures, d, where)
		return nil
	}
	if _, selects := plain["selector"]; selects && d.selector == nil {
		l.reject(where, extend(d.path, "selector"), "move it out of the `if`", "the selector of %s cannot depend on the cluster", where.addon)
		return nil
	}
	var spec addonSpec
	if !l.check(plain, shapes().addon, d.path, where) || !l.checkOrder(d, plain, where) || !l.decode(plain, &spec, d.path) {
		return nil
	}
	return &spec
}
