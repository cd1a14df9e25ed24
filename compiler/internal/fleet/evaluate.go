package fleet

import (
	"reflect"
	"strconv"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// addonFor evaluates an addon for a cluster and layers its overrides. It
// returns nil after reporting a fault.
func (l *loader) addonFor(d *definition, cluster *ClusterSpec) *Addon {
	where := scope{addon: d.declared.Name, cluster: cluster, filled: func() cue.Value { return d.fill(cluster, nil) }}
	value := where.filled()
	matching, ok := l.matchingOverrides(d, value, where)
	if ok {
		where.params, ok = l.paramLayers(d, value, matching, where)
	}
	for _, layer := range where.params {
		ok = l.checkParams(child(value, "params"), layer, nil, where) && ok
	}
	params := mergeParams(where.params)
	if ok && len(params) > 0 {
		l.warnOfDefaults(d, params, where)
		where.filled = func() cue.Value { return d.fill(cluster, params) }
		value = where.filled()
		matching, ok = l.overridesWithParams(d, value, params, where)
	}
	if !ok {
		return nil
	}

	evaluate := func() *addonSpec { return l.evaluateAddon(d, value, matching, where) }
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

// overridesWithParams matches the overrides again, as params may have added
// some. Those may set anything but params, which would never settle.
func (l *loader) overridesWithParams(d *definition, value cue.Value, params map[string]any, where scope) ([]int, bool) {
	matching, ok := l.matchingOverrides(d, value, where)
	if !ok {
		return nil, false
	}
	layers, ok := l.paramLayers(d, value, matching, where)
	if ok && !reflect.DeepEqual(params, mergeParams(layers)) {
		ok = l.reject(where, extend(d.path, "overrides"), "derive the value in params itself", "the params that the overrides of %s set cannot depend on params", where.addon)
	}
	return matching, ok
}

// fill returns the addon with its cluster and params.
func (d *definition) fill(cluster *ClusterSpec, params map[string]any) cue.Value {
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

func (l *loader) evaluateAddon(d *definition, value cue.Value, matching []int, where scope) *addonSpec {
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
			overrides := manifest.List(export(fields.Value(), 1))
			for i := range overrides {
				overrides[i] = undecided{}
			}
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
	if !l.keepsSelector(d, value, where) {
		return nil
	}
	var spec addonSpec
	if !l.check(plain, shapes().addon, d.path, where) || !l.checkOrder(d, plain, where) || !l.decode(plain, &spec, d.path) {
		return nil
	}
	return &spec
}
