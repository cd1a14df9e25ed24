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

// applyUnit is what is surely applied to one Argo CD: an overlay, a chart, a root
// Application with its descendants, or the other files of one folder.
type applyUnit struct {
	name  string
	trees []*appTree
	// names holds its Applications and ApplicationSets, and roots those that are applied by hand and have children.
	names, roots map[string]bool
}

// installations returns the Argo CD that each tree is for; the first is "". A repository
// often serves several, and the only sign of that is that the same names occur for each.
func installations(trees []*appTree, collector *diag.Collector) map[*appTree]string {
	var groups [][]*applyUnit
	result := map[*appTree]string{}
	for _, each := range applyUnits(trees) {
		i := slices.IndexFunc(groups, func(group []*applyUnit) bool {
			return !slices.ContainsFunc(group, each.isAlternativeTo)
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		if i > 0 {
			each.warnOfCopiedFolder(groups[0], collector)
		}
		groups[i] = append(groups[i], each)
		for _, member := range each.trees {
			if i > 0 {
				result[member] = groups[i][0].name
			}
		}
	}
	return result
}

// warnOfCopiedFolder warns when only their names set two folders apart, since a copied folder looks the same.
func (u *applyUnit) warnOfCopiedFolder(others []*applyUnit, collector *diag.Collector) {
	i := slices.IndexFunc(others, u.isAlternativeTo)
	if len(u.roots) > 0 || len(others[i].roots) > 0 {
		return
	}
	const format = "%s repeats %s and other names of %s, so the two are taken to be for different Argo CDs"
	for _, member := range u.trees {
		for _, node := range member.nodes {
			if others[i].names[node.qualifiedName()] {
				collector.Report(diag.Finding{
					Rule:     ruleid.DuplicateApplication,
					Severity: model.Warning,
					At:       node.Origin.At("metadata", "name"),
					Subject:  subjectOf(node.Resource, nil),
					Message:  fmt.Sprintf(format, u.name, node, others[i].name),
					Hint:     "if one Argo CD reads both, rename them; if not, lint each folder by itself",
				})
				return
			}
		}
	}
}

func applyUnits(trees []*appTree) []*applyUnit {
	var all []*applyUnit
	byName := map[string]*applyUnit{}
	for _, each := range trees {
		roots := map[string]bool{}
		for _, node := range each.nodes {
			if node.parent == nil && each.tool != model.Directory {
				roots[node.String()] = true
			} else if node.parent != nil && node.parent.parent == nil && !node.parent.isSet() {
				roots[node.parent.String()] = true
			}
		}
		name := each.name
		if len(roots) == 0 {
			name = path.Dir(name) + "/"
		}
		if byName[name] == nil {
			byName[name] = &applyUnit{name: name, names: map[string]bool{}, roots: roots}
			all = append(all, byName[name])
		}
		into := byName[name]
		into.trees = append(into.trees, each)
		for _, node := range each.nodes {
			into.names[node.qualifiedName()] = true
		}
	}
	return all
}

// qualifiedName is a node's kind and name, with the cluster that holds it.
func (n *node) qualifiedName() string { return cmp.Or(n.hostCluster, "/") + n.String() }

// isAlternativeTo reports whether two units cannot be for one Argo CD: they share a root, or most of their names.
func (u *applyUnit) isAlternativeTo(other *applyUnit) bool {
	shared := func(mine, theirs map[string]bool) (n int) {
		for name := range mine {
			if theirs[name] {
				n++
			}
		}
		return n
	}
	names := shared(u.names, other.names)
	return shared(u.roots, other.roots) > 0 || names > 1 && 2*names >= min(len(u.names), len(other.names))
}
