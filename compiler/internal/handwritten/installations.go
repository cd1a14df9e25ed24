package handwritten

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/ruleid"
)

// applyUnit is what is surely applied to one Argo CD: an overlay, a chart, a root
// Application with its descendants, or the other files of one folder.
type applyUnit struct {
	// environment and cluster are what its name says that it is for, if anything.
	name, environment, cluster string
	trees                      []*appTree
	// names holds its Applications and ApplicationSets, and roots those that are applied by hand and have children.
	names, roots map[string]bool
	// local holds the Applications that deploy to in-cluster.
	local map[string]bool
	// owners holds the Application that deploys each namespaced object.
	owners map[objectPlace]*node
	// site is the folder that it stands for, if that repeats the Applications of one beside it.
	site string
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
			other := groups[0][slices.IndexFunc(groups[0], each.isAlternativeTo)]
			each.warnOfCopiedFolder(other, collector)
			each.warnOfClash(other, collector)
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
func (u *applyUnit) warnOfCopiedFolder(other *applyUnit, collector *diag.Collector) {
	format := "%s repeats %s and other names of %s, so the two are taken to be for different Argo CDs"
	switch {
	case !u.sharesNamesWith(other) && u.isForOtherCluster(other):
		format = "%s repeats %s of %s, and the two are taken to be for the Argo CDs of different clusters"
	case u.trees[0].tool == model.Helm, len(u.roots) > 0, len(other.roots) > 0:
		return
	}
	for _, member := range u.trees {
		for _, node := range member.nodes {
			if other.names[node.qualifiedName()] {
				collector.Report(diag.Finding{
					Rule:     ruleid.DuplicateApplication,
					Severity: model.Warning,
					At:       node.Origin.At("metadata", "name"),
					Subject:  subjectOf(node.Resource, nil),
					Message:  fmt.Sprintf(format, u.name, node, other.name),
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
	sites := findSites(trees)
	for _, each := range trees {
		roots := map[string]bool{}
		for _, node := range each.nodes {
			if node.parent == nil && (each.tool != model.Directory || each.partOf != "" || isRootFile(node, trees)) {
				roots[node.String()] = true
			} else if node.parent != nil && node.parent.parent == nil && !node.parent.isSet() {
				roots[node.parent.String()] = true
			}
		}
		name := cmp.Or(each.partOf, each.title())
		var site string
		if len(roots) == 0 && each.variant == "" {
			site = sites.around(name)
			name = unitOfFolder(cmp.Or(site, path.Dir(name)), each, byName)
		}
		if byName[name] == nil {
			byName[name] = &applyUnit{
				name:        name,
				site:        site,
				environment: environmentIn(name),
				cluster:     clusterIn(name),
				local:       map[string]bool{},
				names:       map[string]bool{},
				roots:       map[string]bool{},
				owners:      map[objectPlace]*node{},
			}
			all = append(all, byName[name])
		}
		into := byName[name]
		maps.Copy(into.roots, roots)
		into.trees = append(into.trees, each)
		for _, node := range each.nodes {
			into.names[node.qualifiedName()] = true
			into.addOwner(node)
		}
	}
	return all
}

// unitOfFolder names the unit of a plain file. One that adds to the overlay beside it is for that overlay's Argo CD.
func unitOfFolder(folder string, file *appTree, units map[string]*applyUnit) string {
	overlay := units[folder]
	if overlay == nil || overlay.trees[0].tool != model.Kustomize {
		return folder + "/"
	}
	if slices.ContainsFunc(file.nodes, func(n *node) bool { return overlay.names[n.qualifiedName()] }) {
		return folder + "/"
	}
	return folder
}

// isRootFile reports whether an Application in a plain file is a root, although it shows no children: its
// name says so, or it is one of several variants, as site is in site-small.yaml and site-large.yaml.
func isRootFile(application *node, trees []*appTree) bool {
	if application.isSet() {
		return false
	}
	isVariant := func(file string) bool {
		stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
		return stem != application.Name && strings.Contains(stem, application.Name) || isRootName(stem)
	}
	file := application.Origin.File
	hasNamesake := func(other *appTree) bool {
		isBeside := other.name != file && path.Dir(other.name) == path.Dir(file)
		return isBeside && len(other.nodes) > 0 && other.nodes[0].Name == application.Name && isVariant(other.name)
	}
	return isRootName(application.Name) || isVariant(file) && slices.ContainsFunc(trees, hasNamesake)
}

// qualifiedName is a node's kind and name, with the cluster that holds it.
func (n *node) qualifiedName() string { return cmp.Or(n.hostCluster, "/") + n.String() }

// isAlternativeTo reports whether two units cannot be for one Argo CD.
func (u *applyUnit) isAlternativeTo(other *applyUnit) bool {
	return u.sharesNamesWith(other) || u.isForOtherCluster(other) || u.clashWithOtherEnvironment(other) != nil
}

// sharesNamesWith reports whether two units share a root, or most of their names.
func (u *applyUnit) sharesNamesWith(other *applyUnit) bool {
	shared := func(mine, theirs map[string]bool) (n int) {
		for name := range mine {
			if theirs[name] {
				n++
			}
		}
		return n
	}
	if u.trees[0].name == other.trees[0].name {
		return true // they are installations of one chart
	}
	names := shared(u.names, other.names)
	sharesMost := names > 1 && 2*names >= min(len(u.names), len(other.names))
	areSites := u.site != "" && other.site != "" && names > 1
	return shared(u.roots, other.roots) > 0 || sharesMost || areSites
}

type setKey struct{ hub, namespace, name string }

// checkSetName warns of two ApplicationSets of one name. If Applications deploy both, duplicate-object says so.
func (a *assembly) checkSetName(hub string, set *node) {
	key := setKey{hub, cmp.Or(set.Namespace, argo.DefaultNamespace), set.Name}
	other := a.sets[key]
	if other == nil {
		a.sets[key] = set
		return
	}
	if set.parent != nil && other.parent != nil || set.Origin.Position == other.Origin.Position {
		return
	}
	a.Collector.Report(diag.Finding{
		Rule:     ruleid.DuplicateApplication,
		Severity: model.Warning,
		At:       set.Origin.At("metadata", "name"),
		Subject:  subjectOf(set.Resource, nil),
		Message:  "two ApplicationSets are named " + set.Name + ", so the one applied last replaces the other",
		Notes:    []model.Note{{Message: "the other", Position: other.Origin.At("metadata", "name")}},
		Hint:     "if one Argo CD gets both, rename one of them",
	})
}
