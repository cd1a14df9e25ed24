package importer

import (
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/lists"
)

// clusterVar is a Helm value that depends on the cluster and not on the addon, such as a domain.
type clusterVar struct {
	values map[*cluster]leaf
	// expression is how an addon reads it.
	expression cuetext.Expression
}

// gives reports whether a cluster's var has the value of a leaf.
func (v *clusterVar) gives(c *cluster, field leaf) bool {
	return v != nil && v.values[c].text == field.text
}

// findVars returns, by the key of a leaf, the values that differ by cluster and that several addons take from theirs.
func (d *drafter) findVars() map[string]*clusterVar {
	uses := map[string]map[*placement]leaf{}
	for _, p := range d.active() {
		for _, field := range leavesOf(p.inlineValues()) {
			if uses[field.key] == nil {
				uses[field.key] = map[*placement]leaf{}
			}
			uses[field.key][p] = field
		}
	}

	vars := map[string]*clusterVar{}
	names := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(uses)) {
		found := d.varOf(uses[key])
		if found == nil {
			continue
		}
		vars[key] = found
		if expression, ok := aroundClusterNames(textsOf(found.values)); ok {
			found.expression = expression
			continue
		}
		steps := strings.Split(key, "\x00")
		if steps[0] == "global" && len(steps) > 1 {
			steps = steps[1:]
		}
		name := uniqueIdentifier(steps[max(len(steps)-2, 0):], names)
		found.expression = cuetext.Expression("cluster.vars." + cuetext.Label(name))
		for each, field := range found.values {
			d.vars[each] = append(d.vars[each], newLeaf([]string{name}, field.value))
		}
	}
	return vars
}

// varOf returns the var that the uses of one Helm value amount to, or nil.
func (d *drafter) varOf(uses map[*placement]leaf) *clusterVar {
	onCluster := map[*cluster][]leaf{}
	for p, field := range uses {
		if field.value != nil {
			onCluster[p.cluster] = append(onCluster[p.cluster], field)
		}
	}
	usual := &clusterVar{values: map[*cluster]leaf{}}
	for each, fields := range onCluster {
		text := mostCommon(fields, func(field leaf) string { return field.text })
		usual.values[each] = lists.Filter(fields, func(field leaf) bool { return field.text == text })[0]
	}

	readers := lists.Filter(d.addons, func(a *addon) bool {
		return !slices.ContainsFunc(a.placements, func(p *placement) bool {
			field, isSet := uses[p]
			return !isSet || !usual.gives(p.cluster, field)
		})
	})
	read := &clusterVar{values: map[*cluster]leaf{}}
	texts := map[string]bool{}
	reads := 0
	for _, reader := range readers {
		for _, p := range reader.placements {
			read.values[p.cluster] = usual.values[p.cluster]
			texts[uses[p].text] = true
			reads++
		}
	}
	if len(texts) < 2 || reads < 2*len(read.values) {
		return nil
	}
	return read
}

// textsOf returns the values of some leaves, with "" for those that are no strings.
func textsOf(fields map[*cluster]leaf) map[*cluster]string {
	texts := map[*cluster]string{}
	for each, field := range fields {
		texts[each], _ = field.value.(string)
	}
	return texts
}

const clusterName = `\(cluster.name)`

// aroundClusterNames returns a CUE expression that gives each cluster's text through its name, if one can.
func aroundClusterNames(texts map[*cluster]string) (cuetext.Expression, bool) {
	const mark = "\x00"
	markLast := func(text, name string) string {
		if i := strings.LastIndex(text, name); i >= 0 {
			return text[:i] + mark + text[i+len(name):]
		}
		return text
	}
	markFirst := func(text, name string) string { return strings.Replace(text, name, mark, 1) }
	markAll := func(text, name string) string { return strings.ReplaceAll(text, name, mark) }

	clusters := slices.Collect(maps.Keys(texts))
	for _, marked := range []func(text, name string) string{markFirst, markLast, markAll} {
		pattern, agreed := commonValue(clusters, func(each *cluster) string { return marked(texts[each], each.name) })
		if !agreed || !strings.Contains(pattern, mark) || strings.Contains(pattern, "\n") {
			continue
		}
		if pattern == mark {
			return "cluster.name", true
		}
		parts := strings.Split(pattern, mark)
		for i, part := range parts {
			quoted := cuetext.Value(part)
			parts[i] = quoted[1 : len(quoted)-1]
		}
		return cuetext.Expression(`"` + strings.Join(parts, clusterName) + `"`), true
	}
	return "", false
}
