package fleet

import (
	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"

	"github.com/garboard/garboard/internal/memo"
)

// addonFor evaluates an addon for a cluster and layers its overrides. It
// returns nil after reporting a fault.
func (l *loader) addonFor(d *definition, cluster *ClusterSpec) *Addon {
	where := scope{addon: d.declared.Name, cluster: cluster, filled: func() cue.Value { return d.fill(cluster, nil) }}
	addon := d.fillForLayers(cluster, nil)
	matching, ok := l.matchingOverrides(d, addon, where)
	if ok {
		where.params, ok = l.paramLayers(d, matching, where)
	}
	for _, layer := range where.params {
		ok = l.checkParams(child(addon.value, "params"), layer, nil, where) && ok
	}
	params := mergeParams(where.params)
	if ok && len(params) > 0 {
		l.warnOfDefaultParams(d, params, where)
		where.filled = func() cue.Value { return d.fill(cluster, params) }
		addon = d.fillForLayers(cluster, params)
		matching, ok = l.overridesWithParams(d, addon, params, where)
	}
	if !ok {
		return nil
	}

	evaluate := func() *addonSpec { return l.evaluateAddon(d, addon.value, matching, where) }
	var spec *addonSpec
	if !d.readsCluster {
		spec = d.evaluations.Get(memo.Key(indexesOf(matching), params), evaluate)
	}
	// Repeat a cached failure, so that its finding names this cluster too.
	if spec == nil {
		spec = evaluate()
	}
	if spec == nil {
		return nil
	}
	return l.applyLayers(d, spec, indexesOf(matching), where)
}

// filledAddon is an addon with its cluster and params.
type filledAddon struct {
	value cue.Value
	// overrides is set when they are the same for every cluster. The value may then lack them.
	overrides *overrideList
}

// fillForLayers is fill, without evaluating the overrides again if they cannot change.
func (d *definition) fillForLayers(cluster *ClusterSpec, params map[string]any) filledAddon {
	if d.overrides != nil && d.bare.Exists() {
		value := d.fillInto(d.bare, cluster, params)
		// Another part of the addon may say something of its overrides too.
		if isOneStruct(value) && !declaredField(value, "overrides").Exists() {
			return filledAddon{value, d.overrides}
		}
	}
	if !d.readsCluster && len(params) == 0 {
		return filledAddon{d.value, d.overrides}
	}
	return filledAddon{value: d.fill(cluster, params)}
}

// fill returns the addon with its cluster and params.
func (d *definition) fill(cluster *ClusterSpec, params map[string]any) cue.Value {
	return d.fillInto(d.value, cluster, params)
}

func (d *definition) fillInto(addon cue.Value, cluster *ClusterSpec, params map[string]any) cue.Value {
	with := func(input map[string]any) cue.Value {
		inputs := map[string]any{}
		if d.readsCluster {
			inputs["cluster"] = allowedFields(child(d.value, "cluster"), input)
		}
		if len(params) > 0 {
			inputs["params"] = params
		}
		if len(inputs) == 0 {
			return addon
		}
		return addon.FillPath(cue.Path{}, expression(inputs))
	}
	if input, isLess := d.vars.of(cluster.input); d.readsCluster && isLess {
		if filled := with(input); d.vars.suffice(filled) {
			return filled
		}
	}
	return with(cluster.input)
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

func (l *loader) evaluateAddon(d *definition, value cue.Value, matching []override, where scope) *addonSpec {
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
		case "cluster", "params":
			validate(fields.Value())
		default:
			validate(fields.Value())
			plain[name] = export(fields.Value(), anyDepth)
		}
	}
	var overrides []any
	for _, entry := range matching {
		validate(entry.value)
		overrides = append(overrides, export(entry.value, anyDepth))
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
	ok := l.check(plain, shapes().addon, d.path, where)
	for i, entry := range matching {
		ok = l.check(overrides[i], shapes().addon.fields["overrides"].item, entry.path(d), where) && ok
	}
	if !ok || !l.checkOrder(d, plain, where) {
		return nil
	}
	plain["overrides"] = overrides
	var spec addonSpec
	if !l.decode(plain, &spec, d.path) {
		return nil
	}
	return &spec
}
