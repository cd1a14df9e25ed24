package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/manifest"
)

// addonWriter writes one addon, and notes each cluster's override.
type addonWriter struct {
	*drafter
	*addon
	// params declares the settings that differ by cluster.
	params      []string
	usesCluster bool
}

func (d *drafter) addonText(a *addon) string {
	w := &addonWriter{drafter: d, addon: a}
	var body block
	body.add("project: " + w.expression("project", d.projectOf))

	namespace := w.expression("namespace", func(p *placement) string {
		return cmp.Or(p.Destination.Namespace, "default")
	})
	if namespace != cuetext.Value(a.name) {
		body.add("namespace: " + namespace)
	}
	if selector, ok := w.selector(); ok {
		body.field("selector", selector)
	} else {
		for _, p := range a.placements {
			w.override(p, "enabled", true)
		}
	}
	if after := w.previousWave(); len(after) > 0 {
		body.field("after", after)
	}

	w.addSources(&body)
	w.addApplication(&body)
	w.addIgnores(&body)

	if len(w.params) > 0 {
		body = slices.Insert(body, 0, "params: "+block(w.params).String())
	}
	if w.usesCluster {
		body = slices.Insert(body, 0, `cluster: _`)
	}
	return "addons: " + cuetext.Label(a.name) + ": " + body.String()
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

func (w *addonWriter) override(p *placement, field string, value any) {
	w.overrides[p] = manifest.Merge(w.overrides[p], map[string]any{field: value})
}

// pattern returns a CUE string that gives each placement's text, if one can, perhaps through its cluster's name.
func (w *addonWriter) pattern(of textOf) (string, bool) {
	if text, agreed := commonValue(w.placements, of); agreed {
		return cuetext.Value(text), true
	}

	before, after, ok := w.aroundClusterName(of, strings.Index)
	if !ok {
		before, after, ok = w.aroundClusterName(of, strings.LastIndex)
	}
	if !ok || strings.Contains(before+after, "\n") {
		return "", false
	}
	w.usesCluster = true
	opening := strings.TrimSuffix(cuetext.Value(before), `"`)
	closing := strings.TrimPrefix(cuetext.Value(after), `"`)
	return opening + `\(cluster.name)` + closing, true
}

// aroundClusterName returns the text on each side of the cluster's name, if it is the same for every placement.
func (w *addonWriter) aroundClusterName(of textOf, index func(text, name string) int) (before, after string, ok bool) {
	type sides struct {
		before, after string
		found         bool
	}
	first, agreed := commonValue(w.placements, func(p *placement) sides {
		text := of(p)
		i := index(text, p.cluster.name)
		if i < 0 {
			return sides{}
		}
		return sides{before: text[:i], after: text[i+len(p.cluster.name):], found: true}
	})
	return first.before, first.after, agreed && first.found
}

// textOf reads one setting of a placement.
type textOf = func(*placement) string

// expression returns the expression for a field that no override can set. Without a pattern, it declares a param.
func (w *addonWriter) expression(param string, of textOf) string {
	if expression, ok := w.pattern(of); ok {
		return expression
	}
	usual := mostCommon(w.placements, of)
	w.params = append(w.params, fmt.Sprintf("%s: string | *%s", param, cuetext.Value(usual)))
	for _, p := range w.placements {
		if of(p) != usual {
			w.override(p, "params", map[string]any{param: of(p)})
		}
	}
	return "params." + param
}

// usualValue returns the usual value of a field that an override can set, and sets it where it differs.
func (w *addonWriter) usualValue(field string, of textOf) string {
	usual := mostCommon(w.placements, of)
	for _, p := range w.placements {
		if of(p) != usual {
			w.override(p, field, of(p))
		}
	}
	return usual
}

// commonLayer returns what all placements have in a field that is layered, and overrides it with the rest.
func (w *addonWriter) commonLayer(field string, of func(*placement) map[string]any) map[string]any {
	var all []map[string]any
	for _, p := range w.placements {
		all = append(all, of(p))
	}
	common, rest := factor(all)
	for i, p := range w.placements {
		if len(rest[i]) > 0 {
			w.override(p, field, rest[i])
		}
	}
	return common
}

func mostCommon(placements []*placement, of textOf) string {
	counts := map[string]int{}
	for _, p := range placements {
		counts[of(p)]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}

func (w *addonWriter) addApplication(body *block) {
	hasOwnName := func(p *placement) bool { return p.Name != p.cluster.name+"-"+w.name }
	overrideNames := false
	if slices.ContainsFunc(w.placements, hasOwnName) {
		if expression, ok := w.pattern(func(p *placement) string { return p.Name }); ok {
			body.add("application: metadata: name: " + expression)
		} else {
			overrideNames = true
		}
	}

	argoNamespace := w.argoNamespace()
	layer := w.commonLayer("application", func(p *placement) map[string]any {
		layer := applicationLayer(p, argoNamespace, w.projectOf(p) == p.Project)
		if overrideNames && hasOwnName(p) {
			return manifest.With(layer, p.Name, "metadata", "name")
		}
		return layer
	})
	if len(layer) > 0 {
		body.field("application", layer)
	}

	onRemove := w.usualValue("onRemove", func(p *placement) string {
		if argo.CascadingFinalizer(p.Body()) >= 0 {
			return "delete"
		}
		return "orphan"
	})
	if onRemove != "delete" {
		body.field("onRemove", onRemove)
	}
}

func (w *addonWriter) addIgnores(body *block) {
	all := map[ignore]bool{}
	for _, p := range w.placements {
		maps.Copy(all, p.ignores)
	}
	byRule := func(a, b ignore) int { return cmp.Or(cmp.Compare(a.rule, b.rule), cmp.Compare(a.object, b.object)) }

	var entries []any
	for _, each := range slices.SortedFunc(maps.Keys(all), byRule) {
		entry := map[string]any{"rule": each.rule, "reason": importedReason}
		if each.object != "" {
			entry["object"] = each.object
		}
		entries = append(entries, entry)
	}
	if len(entries) > 0 {
		body.field("ignore", entries)
	}
}

// previousWave returns the addons of the sync wave before this one's, under the same parent.
func (w *addonWriter) previousWave() (names []any) {
	parent := w.placements[0].Parent
	if parent == nil {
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
