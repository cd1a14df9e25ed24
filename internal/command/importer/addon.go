package importer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/ruleid"
)

// addonWriter works out one addon, and each cluster's override.
type addonWriter struct {
	*drafter
	*addon
	entry *entry
}

func (d *drafter) addonEntry(a *addon) *entry {
	w := &addonWriter{drafter: d, addon: a, entry: &entry{title: a.name}}
	w.entry.set(w.expression("project", d.projectOf), "project")

	namespace := w.expression("namespace", func(p *placement) string {
		return cmp.Or(p.Destination.Namespace, "default")
	})
	if namespace != a.name {
		w.entry.set(namespace, "namespace")
	}
	if selector, ok := w.selector(); ok {
		w.entry.set(selector, "selector")
	} else {
		for _, p := range a.placements {
			w.override(p).set(true, "enabled")
		}
	}
	if after := w.previousWave(); len(after) > 0 {
		w.entry.set(after, "after")
	}

	w.addSources()
	w.addApplication()
	w.addIgnores()
	return w.entry
}

func addonText(name string, addon *entry) string {
	var body block
	fields := fieldsOf(addon.leaves)
	if readsCluster(fields) {
		body.add("cluster: _")
	}
	body.fields(fields, "params", "project", "namespace", "selector", "after",
		"helm", "kustomize", "manifests", "patches", "application", "onRemove")
	return "addons: " + cuetext.Label(name) + ": " + addon.unified() + body.String()
}

// selector returns one that picks exactly the addon's clusters: all, or several that share a label.
func (w *addonWriter) selector() (map[string]any, bool) {
	if len(w.placements) == len(w.used) {
		return map[string]any{}, true
	}
	if len(w.placements) < 2 {
		return nil, false
	}
	labels := w.placements[0].cluster.labels
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if w.selectsExactly(key, labels[key]) {
			return map[string]any{key: labels[key]}, true
		}
	}
	return nil, false
}

// selectsExactly reports whether the clusters with a label are just those that have the addon.
func (w *addonWriter) selectsExactly(key, value string) bool {
	for _, cluster := range w.used {
		actual, isSet := cluster.labels[key]
		hasLabel := isSet && actual == value
		hasAddon := w.placementOn(cluster) != nil
		if hasLabel != hasAddon {
			return false
		}
	}
	return true
}

// override returns what a placement's cluster says of the addon.
func (w *addonWriter) override(p *placement) *entry {
	if w.overrides[p] == nil {
		w.overrides[p] = &entry{title: w.name + " on " + p.cluster.name}
	}
	return w.overrides[p]
}

// textOf reads one setting of a placement.
type textOf = func(*placement) string

// pattern returns a string or an expression that gives each placement's text, perhaps through its cluster's name.
func (w *addonWriter) pattern(of textOf) (any, bool) {
	if text, agreed := commonValue(w.placements, of); agreed {
		return text, true
	}
	texts := map[*cluster]string{}
	for _, p := range w.placements {
		texts[p.cluster] = of(p)
	}
	return aroundClusterNames(texts)
}

// expression returns the value for a field that no override can set. Without a pattern, it declares a param.
func (w *addonWriter) expression(param string, of textOf) any {
	if value, ok := w.pattern(of); ok {
		return value
	}
	usual := w.usualValue(of, "params", param)
	w.entry.set(cuetext.Expression("string | *"+cuetext.Value(usual)), "params", param)
	return cuetext.Expression("params." + param)
}

// usualValue returns the usual value of a field that an override can set, and sets it where it differs.
func (w *addonWriter) usualValue(of textOf, field ...string) string {
	usual := mostCommon(w.placements, of)
	for _, p := range w.placements {
		if of(p) != usual {
			w.override(p).set(of(p), field...)
		}
	}
	return usual
}

// addLayer writes a field that is layered: in the addon at path what can be said for all, and the rest in overrides.
func (w *addonWriter) addLayer(of func(*placement) map[string]any, vars map[string]*clusterVar, path ...string) {
	uses := map[string]map[*cluster]leaf{}
	for _, p := range w.placements {
		for _, field := range leavesOf(of(p)) {
			if uses[field.key] == nil {
				uses[field.key] = map[*cluster]leaf{}
			}
			uses[field.key][p.cluster] = field
		}
	}
	for _, key := range slices.Sorted(maps.Keys(uses)) {
		common, isStated := leaf{}, false
		if len(uses[key]) == len(w.placements) {
			common, isStated = commonLeaf(uses[key], vars[key])
		}
		if isStated {
			w.entry.set(common.value, slices.Concat(path, common.path)...)
		}
		if _, isExpression := common.value.(cuetext.Expression); isExpression {
			continue
		}
		for _, p := range w.placements {
			if field, isSet := uses[key][p.cluster]; isSet && field.text != common.text {
				w.override(p).set(field.value, slices.Concat(path[len(path)-1:], field.path)...)
			}
		}
	}
}

// commonLeaf returns what an addon states for a field that all its clusters set: a value, or an expression.
func commonLeaf(uses map[*cluster]leaf, shared *clusterVar) (leaf, bool) {
	fields := slices.Collect(maps.Values(uses))
	path := fields[0].path
	isVar := true
	for each, field := range uses {
		isVar = isVar && shared.gives(each, field)
	}
	if isVar {
		return newLeaf(path, shared.expression), true
	}

	text := mostCommon(fields, func(field leaf) string { return field.text })
	usual := lists.Filter(fields, func(field leaf) bool { return field.text == text })
	if len(usual) == len(fields) {
		return usual[0], true
	}
	if expression, ok := aroundClusterNames(textsOf(uses)); ok {
		return newLeaf(path, expression), true
	}
	// An override replaces a value, but for a map and for sync options, which it merges.
	isMerged := func(field leaf) bool {
		return manifest.Map(field.value) != nil || slices.Equal(path, model.Path{"spec", "syncPolicy", "syncOptions"})
	}
	if len(usual) < 2 || slices.ContainsFunc(fields, isMerged) {
		return leaf{}, false
	}
	return usual[0], true
}

func (w *addonWriter) addApplication() {
	hasOwnNames := slices.ContainsFunc(w.placements, func(p *placement) bool {
		return p.Name != p.cluster.name+"-"+w.name
	})
	w.addLayer(func(p *placement) map[string]any {
		layer := manifest.Merge(applicationLayer(p, w.projectOf(p) == p.Project), addressLayer(p))
		if hasOwnNames {
			return manifest.With(layer, p.Name, "metadata", "name")
		}
		return layer
	}, nil, "application")

	onRemove := w.usualValue(func(p *placement) string {
		if argo.CascadingFinalizer(p.Body()) >= 0 {
			return "delete"
		}
		return "orphan"
	}, "onRemove")
	if onRemove != "delete" {
		w.entry.set(onRemove, "onRemove")
	}
}

func (w *addonWriter) addIgnores() {
	objects := map[string][]string{}
	for _, p := range w.placements {
		for each := range p.ignores {
			objects[each.rule] = append(objects[each.rule], each.object)
		}
	}

	// A rule that many objects break gets one entry, unless that could hide a credential.
	const mostObjects = 3
	var entries []any
	for _, rule := range slices.Sorted(maps.Keys(objects)) {
		names := lists.SortedSet(objects[rule])
		if names[0] == "" || len(names) > mostObjects && ruleid.ID(rule) != ruleid.PlaintextSecret {
			names = []string{""}
		}
		for _, object := range names {
			fields := map[string]any{"rule": rule, "reason": importedReason}
			if object != "" {
				fields["object"] = object
			}
			entries = append(entries, fields)
		}
	}
	if len(entries) > 0 {
		w.entry.set(entries, "ignore")
	}
}

// previousWave returns the addons of the sync wave before this one's, under the same parent.
func (w *addonWriter) previousWave() (names []any) {
	parent := w.placements[0].Parent
	if parent == nil || slices.ContainsFunc(w.placements, func(p *placement) bool { return p.dropsWave }) {
		return nil
	}
	var before []*addon
	for _, other := range w.addons {
		first := other.placements[0]
		if first.Set == nil && first.Parent == parent && other.wave() < w.wave() {
			before = append(before, other)
		}
	}

	for _, other := range before {
		// Waiting for a later wave implies waiting for this one, but only if it is on all of the addon's clusters.
		implies := func(later *addon) bool { return later.wave() > other.wave() && later.covers(w.addon) }
		if !slices.ContainsFunc(before, implies) {
			names = append(names, other.name)
		}
	}
	return names
}
