package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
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
	body.add("project: " + w.varying("project", d.projectOf))
	if namespace := w.varying("namespace", func(p *placement) string { return cmp.Or(p.Destination.Namespace, "default") }); namespace != cuetext.Value(a.name) {
		body.add("namespace: " + namespace)
	}
	if selector, ok := w.selector(); ok {
		body.field("selector", selector)
	} else {
		for _, p := range a.placements {
			w.override(p, "enabled", true)
		}
	}
	if after := w.earlier(); len(after) > 0 {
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
	labels := w.placements[0].cluster.labels
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if len(w.placements) > 1 && !slices.ContainsFunc(w.used, func(each *cluster) bool {
			value, set := each.labels[key]
			return (set && value == labels[key]) != (w.on(each) != nil)
		}) {
			return map[string]any{key: labels[key]}, true
		}
	}
	return nil, false
}

func (w *addonWriter) override(p *placement, field string, value any) {
	w.overrides[p] = manifest.Merge(w.overrides[p], map[string]any{field: value})
}

// pattern returns a CUE string that gives each placement's text, if one can, perhaps through its cluster's name.
func (w *addonWriter) pattern(of func(*placement) string) (string, bool) {
	if text, agreed := same(w.placements, of); agreed {
		return cuetext.Value(text), true
	}
	around := func(index func(text, name string) int) ([2]string, bool) {
		return same(w.placements, func(p *placement) [2]string {
			text := of(p)
			if i := index(text, p.cluster.name); i >= 0 {
				return [2]string{text[:i], text[i+len(p.cluster.name):]}
			}
			return [2]string{text, "\n"}
		})
	}
	halves, agreed := around(strings.Index)
	if !agreed {
		halves, agreed = around(strings.LastIndex)
	}
	if !agreed || strings.Contains(halves[0]+halves[1], "\n") {
		return "", false
	}
	w.usesCluster = true
	return strings.TrimSuffix(cuetext.Value(halves[0]), `"`) + `\(cluster.name)` + strings.TrimPrefix(cuetext.Value(halves[1]), `"`), true
}

// varying returns the expression for a field that no override can set. What has no pattern becomes a param.
func (w *addonWriter) varying(param string, of func(*placement) string) string {
	if expression, ok := w.pattern(of); ok {
		return expression
	}
	usual := commonest(w.placements, of)
	w.params = append(w.params, fmt.Sprintf("%s: string | *%s", param, cuetext.Value(usual)))
	for _, p := range w.placements {
		if of(p) != usual {
			w.override(p, "params", map[string]any{param: of(p)})
		}
	}
	return "params." + param
}

// shared returns the usual value of a field that an override can set, and sets it where it differs.
func (w *addonWriter) shared(field string, of func(*placement) string) string {
	usual := commonest(w.placements, of)
	for _, p := range w.placements {
		if of(p) != usual {
			w.override(p, field, of(p))
		}
	}
	return usual
}

// factored is shared for a field that is layered.
func (w *addonWriter) factored(field string, of func(*placement) map[string]any) map[string]any {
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

func commonest(placements []*placement, of func(*placement) string) string {
	counts := map[string]int{}
	for _, p := range placements {
		counts[of(p)]++
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}

func (w *addonWriter) addApplication(body *block) {
	name := func(p *placement) string { return p.Name }
	expression, patterned := "", true
	if slices.ContainsFunc(w.placements, func(p *placement) bool { return p.Name != p.cluster.name+"-"+w.name }) {
		expression, patterned = w.pattern(name)
	}
	if expression != "" {
		body.add("application: metadata: name: " + expression)
	}
	argoNamespace := w.argoNamespace()
	layer := w.factored("application", func(p *placement) map[string]any {
		layer := applicationLayer(p, argoNamespace, w.projectOf(p) == p.Project)
		if !patterned && p.Name != p.cluster.name+"-"+w.name {
			return manifest.With(layer, p.Name, "metadata", "name")
		}
		return layer
	})
	if len(layer) > 0 {
		body.field("application", layer)
	}
	onRemove := w.shared("onRemove", func(p *placement) string {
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
	all := map[[2]string]bool{}
	for _, p := range w.placements {
		maps.Copy(all, p.ignores)
	}
	var entries []any
	for _, each := range slices.SortedFunc(maps.Keys(all), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		entry := map[string]any{"rule": each[0], "reason": importedReason}
		if each[1] != "" {
			entry["object"] = each[1]
		}
		entries = append(entries, entry)
	}
	if len(entries) > 0 {
		body.field("ignore", entries)
	}
}

// earlier returns the addons of the sync wave before this one's, under the same parent.
func (w *addonWriter) earlier() (names []any) {
	wave := func(a *addon) int {
		number, _ := strconv.Atoi(a.placements[0].Annotations[argo.WaveAnnotation])
		return number
	}
	parent := w.placements[0].Parent
	before := slices.DeleteFunc(slices.Clone(w.addons), func(other *addon) bool {
		return parent == nil || other.placements[0].Set != nil || other.placements[0].Parent != parent || wave(other) >= wave(w.addon)
	})
	for _, other := range before {
		// A later wave stands for it only on the clusters that have both.
		if !slices.ContainsFunc(before, func(later *addon) bool {
			return wave(later) > wave(other) && !slices.ContainsFunc(w.placements, func(p *placement) bool { return later.on(p.cluster) == nil })
		}) {
			names = append(names, other.name)
		}
	}
	return names
}
