package fleet

import (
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
		l.warnOfDefaultParams(d, params, where)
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
	// Repeat a cached failure, so that its finding names this cluster too.
	if spec == nil {
		spec = evaluate()
	}
	if spec == nil {
		return nil
	}
	return l.applyLayers(d, spec, matching, where)
}

// fill returns the addon with its cluster and params.
func (d *definition) fill(cluster *ClusterSpec, params map[string]any) cue.Value {
	inputs := map[string]any{}
	if d.readsCluster {
		inputs["cluster"] = allowedFields(child(d.value, "cluster"), cluster.input)
	}
	if len(params) > 0 {
		inputs["params"] = params
	}
	if len(inputs) == 0 {
		return d.value
	}
	return d.value.FillPath(cue.Path{}, expression(inputs))
}

// allowedFields leaves out the fields of input that a closed #Definition does not declare.
// An addon that states which vars it needs does not mean to forbid the others.
func allowedFields(declared cue.Value, input map[string]any) map[string]any {
	if !declared.Exists() {
		return input
	}
	kept := make(map[string]any, len(input))
	for name, value := range input {
		if declared.IncompleteKind() == cue.StructKind && !declared.Allows(cue.Str(name)) {
			continue
		}
		if fields, ok := value.(map[string]any); ok {
			value = allowedFields(declaredField(declared, name), fields)
		}
		kept[name] = value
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
				overrides[i] = incomplete{}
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
	// Add the errors of the addon as a whole, and those of fields that the loop did not visit.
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
	l.warnOfBytes(value, d.path, where)
	var spec addonSpec
	if !l.check(plain, shapes().addon, d.path, where) || !l.checkOrder(d, plain, where) {
		return nil
	}
	if !l.decode(plain, &spec, d.path) {
		return nil
	}
	return &spec
}
