package handwritten

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

// roots returns the families whose entries no other deploys, and one of each cycle.
func roots(families []*family) []*family {
	reach := map[*family]map[string]bool{}
	deployed := map[string]bool{}
	for _, each := range families {
		reach[each] = map[string]bool{}
		for _, node := range each.nodes {
			for _, name := range node.used {
				reach[each][name] = true
				deployed[name] = deployed[name] || name != each.name
			}
		}
	}
	rank := func(f *family) int {
		if deployed[f.name] {
			return len(reach[f])
		}
		return len(deployed) + 1
	}
	covered, chosen := map[string]bool{}, map[*family]bool{}
	for _, each := range slices.SortedStableFunc(slices.Values(families), func(a, b *family) int { return rank(b) - rank(a) }) {
		if chosen[each] = !covered[each.name]; chosen[each] {
			for name := range reach[each] {
				covered[name] = true
			}
		}
	}
	return slices.DeleteFunc(families, func(each *family) bool { return !chosen[each] })
}

// bundle is what is surely applied to one Argo CD: an overlay, a chart, a root
// with its descendants, or the other files of one folder.
type bundle struct {
	name     string
	families []*family
	// names holds its Applications and ApplicationSets, and tops those that a person applies and that have children.
	names, tops map[string]bool
}

// installations tells which Argo CD each family is for. A repository often
// serves several, with the same names on each; nothing in the files says so, but
// for that likeness. The first is "".
func installations(families []*family, collector *diag.Collector) map[*family]string {
	var groups [][]*bundle
	result := map[*family]string{}
	for _, each := range bundles(families) {
		i := slices.IndexFunc(groups, func(group []*bundle) bool { return !slices.ContainsFunc(group, each.rivals) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		if i > 0 {
			each.reportDoubt(groups[0], collector)
		}
		groups[i] = append(groups[i], each)
		for _, member := range each.families {
			if i > 0 {
				result[member] = groups[i][0].name
			}
		}
	}
	return result
}

// reportDoubt warns when only their names set two folders apart, since a copied folder looks the same.
func (b *bundle) reportDoubt(others []*bundle, collector *diag.Collector) {
	i := slices.IndexFunc(others, b.rivals)
	if len(b.tops) > 0 || len(others[i].tops) > 0 {
		return
	}
	for _, member := range b.families {
		for _, node := range member.nodes {
			if others[i].names[cmp.Or(node.away, "/")+node.String()] {
				collector.Report(diag.Finding{
					Rule:     ruleid.DuplicateApplication,
					Severity: model.Warning,
					At:       node.Origin.At("metadata", "name"),
					Subject:  subjectOf(node.Resource, nil),
					Message:  fmt.Sprintf("%s repeats %s and other names of %s, so the two are taken to be for different Argo CDs", b.name, node, others[i].name),
					Hint:     "if one Argo CD reads both, rename them; if not, lint each folder by itself",
				})
				return
			}
		}
	}
}

func bundles(families []*family) []*bundle {
	var all []*bundle
	byName := map[string]*bundle{}
	for _, each := range families {
		tops := map[string]bool{}
		for _, node := range each.nodes {
			if node.parent == nil && each.tool != model.Directory {
				tops[node.String()] = true
			} else if node.parent != nil && node.parent.parent == nil && !node.parent.isSet() {
				tops[node.parent.String()] = true
			}
		}
		name := each.name
		if len(tops) == 0 {
			name = path.Dir(name) + "/"
		}
		if byName[name] == nil {
			byName[name] = &bundle{name: name, names: map[string]bool{}, tops: tops}
			all = append(all, byName[name])
		}
		into := byName[name]
		into.families = append(into.families, each)
		for _, node := range each.nodes {
			into.names[cmp.Or(node.away, "/")+node.String()] = true
		}
	}
	return all
}

// rivals reports whether two bundles are alternatives: they have a top in common, or most of their names.
func (b *bundle) rivals(other *bundle) bool {
	shared := func(mine, theirs map[string]bool) (n int) {
		for name := range mine {
			if theirs[name] {
				n++
			}
		}
		return n
	}
	names := shared(b.names, other.names)
	return shared(b.tops, other.tops) > 0 || names > 1 && 2*names >= min(len(b.names), len(other.names))
}
