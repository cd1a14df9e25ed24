package fleet

import (
	"reflect"
	"slices"
	"strconv"

	"cuelang.org/go/cue"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/suggest"
)

// definition is an addon as written, before it is evaluated for a cluster.
type definition struct {
	declared Declared
	path     model.Path
	value    cue.Value
	// overrides is nil unless they are known without a cluster. bare is the value without them, if it exists.
	overrides *overrideList
	bare      cue.Value
	// vars is nil when it may need any.
	vars *neededVars
	// selector is nil when the addon has none.
	selector Selector
	// paramReferences are those that reach its params through `addons`.
	paramReferences []reference
	// readsCluster is false when the addon does not declare `cluster`, and so
	// evaluates alike wherever its params and overrides are alike.
	readsCluster bool
	// broken marks an addon with a fault that does not depend on the cluster.
	broken bool
	// addons names all the addons of the fleet.
	addons []string

	evaluations memo.Map[model.Digest, *addonSpec]
}

func (l *loader) readDefinition(name string, addons []string) *definition {
	d := &definition{path: model.Path{"addons", name}, addons: addons}
	defer l.beginField(d.path, "")()
	d.evaluations.Clock = l.clock
	d.value = lookup(l.root, d.path...)
	d.declared = Declared{Name: name, Origin: l.origin(scope{}, d.path...)}
	d.readsCluster = d.value.LookupPath(cue.MakePath(cue.Str("cluster").Optional())).Exists()
	plain := export(d.value, anyDepth)
	d.declared.Project = declaredProject(d.value, plain)

	// Conflicts were reported with those of the whole fleet.
	ok := d.value.Validate() == nil
	ok = l.check(plain, shapes().addon, d.path, scope{awaitsCluster: d.readsCluster}) && ok
	ok = l.checkOrder(d, plain, scope{}) && ok
	if selector := child(d.value, "selector"); ok && selector.Exists() {
		ok = l.readSelector(&d.selector, selector, extend(d.path, "selector"), scope{})
	}
	for _, reference := range l.syntax.paramReferences {
		if reference.path[1] == name {
			d.paramReferences = append(d.paramReferences, reference)
		}
	}
	d.broken = !ok
	if ok {
		d.overrides = fixedOverrides(d.value)
		d.bare = withoutOverrides(d.value)
		d.vars = l.varsNeededBy(d.value)
	}
	return d
}

// declaredProject returns an addon's project: "" if it has none, and nil if that is not known yet.
func declaredProject(addon cue.Value, plain any) *string {
	if project, ok := manifest.Get(plain, "project").(string); ok {
		return &project
	}
	_, isMisspelt := suggest.Closest("project", manifest.Keys(plain))
	if addon.Kind() == cue.StructKind && !child(addon, "project").Exists() && !isMisspelt {
		return new("")
	}
	return nil
}

const selectorHint = "a selector chooses the clusters, so it cannot read `cluster` or `params`, " +
	"or stand under an `if` that does"

func (l *loader) readSelector(selector *Selector, value cue.Value, path model.Path, where scope) bool {
	if !value.Exists() {
		return l.reject(where, path, "`selector: {}` matches every cluster", "%s is required", path)
	}
	if value.Validate(cue.Concrete(true)) != nil {
		return l.reject(where, path, selectorHint, "%s has no definite value", path)
	}
	plain := export(value, anyDepth)
	return l.check(plain, shapes().addon.fields["selector"], path, where) && l.decode(plain, selector, path)
}

// keepsSelector checks that filling an addon in has left its selector as it was.
func (l *loader) keepsSelector(d *definition, filled cue.Value, where scope) bool {
	before := child(d.value, "selector")
	after := child(filled, "selector")
	if !before.Exists() && !after.Exists() {
		return true
	}
	if before.Exists() && after.Exists() && reflect.DeepEqual(export(before, anyDepth), export(after, anyDepth)) {
		return true
	}
	path := extend(d.path, "selector")
	return l.reject(where, path, selectorHint, "the selector of %s depends on the cluster", where.addon)
}

// checkOrder checks that needs and after name addons.
func (l *loader) checkOrder(d *definition, plain any, where scope) bool {
	ok := true
	for _, field := range []string{"needs", "after"} {
		for i, item := range manifest.List(plain, field) {
			if name, isText := item.(string); isText && !slices.Contains(d.addons, name) {
				path := extend(d.path, field, strconv.Itoa(i))
				l.report(scope{}.annotate(unknownName(l.locateIn(where, path), "addon", name, d.addons), path))
				ok = false
			}
		}
	}
	return ok
}
