package handwritten

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/ruleid"
)

// omission is a kustomization or a directory source that would deploy a file, but leaves it out.
type omission struct {
	// folder is what the kustomization or source deploys.
	folder string
	// how says who leaves it out.
	how string
	// isExplicit is set when the file is commented out or excluded, and not just absent from a list.
	isExplicit bool
}

// withoutLeftOut sets aside the files that a kustomization or a parent leaves out, but for roots applied by hand.
func (r *reader) withoutLeftOut(trees []*appTree) []*appTree {
	r.leftOut = nil
	filters := directoryFilters(trees)
	used := usedBy(trees)
	return slices.DeleteFunc(trees, func(t *appTree) bool {
		name := cmp.Or(t.partOf, t.name)
		if t.tool == model.Helm || !t.holdsArgoObject() || !r.isBelowPath(name) || used[name] {
			return false
		}
		left := cmp.Or(r.commentedOut(name), r.unlisted(name, used), omissionByFilter(name, filters))
		if left == nil || t.isAppliedByHand(left) {
			return false
		}
		r.leftOut = append(r.leftOut, asideEntry{entry: t.entry, reason: asideReason{
			rule:      ruleid.UnusedEntry,
			folder:    left.folder,
			predicate: "is not deployed, and so not checked: " + left.how,
			plural:    "are not deployed, and so not checked: " + left.how,
			hint:      "list or remove such a file; to check one that is applied by hand, give lint its path",
		}})
		return true
	})
}

// commentedOut finds the kustomization that has commented out a file, or a folder that it is in.
func (r *reader) commentedOut(name string) *omission {
	for ; r.isBelowPath(name); name = path.Dir(name) {
		if folder, isCommented := r.folders.commented[name]; isCommented && !r.folders.isBase(name) {
			return &omission{folder: folder, how: "left out of " + r.folders.kustomizationIn(folder), isExplicit: true}
		}
	}
	return nil
}

// unlisted looks at the nearest kustomization above a file or kustomization that none names.
func (r *reader) unlisted(name string, used map[string]bool) *omission {
	folder := path.Dir(name)
	for !r.folders.hasKustomization(folder) {
		if folder == path.Dir(folder) {
			return nil
		}
		folder = path.Dir(folder)
	}
	switch {
	case slices.Contains(r.folders.bases[folder], name):
		return nil
	case r.folders.hasCommentedOutBeside(folder, name):
		return &omission{folder: folder, how: "left out of " + r.folders.kustomizationIn(folder)}
	}
	// A kustomization at the top of a repository says little about the folders below it.
	isInReach := folder == path.Dir(name) || used[folder] || folder != "." && r.folders.isBase(folder) ||
		path.Base(path.Dir(name)) == "patches"
	if r.folders.hasKustomization(name) {
		isInReach = folder != "." && folder == path.Dir(name) && r.folders.isLikeListed(name)
	}
	if !isInReach || !r.folders.listsApplications(folder) {
		return nil
	}
	return &omission{folder: folder, how: "left out of " + r.folders.kustomizationIn(folder)}
}

// directoryFilter is a directory source of this repository that takes only some files.
type directoryFilter struct {
	directoryFields
	source      model.Source
	application *node
}

func directoryFilters(trees []*appTree) []directoryFilter {
	var filters []directoryFilter
	for _, each := range trees {
		for _, n := range each.nodes {
			for _, source := range n.sources {
				if source.Tool == model.Directory && source.URL == "" {
					filters = append(filters, filtersOf(n, source)...)
				}
			}
		}
	}
	return filters
}

func filtersOf(application *node, source model.Source) (filters []directoryFilter) {
	for _, at := range argo.SourcePaths(application.Body()) {
		spec := readSource(application.Resource, at)
		if (spec.Directory.Include != "" || spec.Directory.Exclude != "") && spec.position() == source.At {
			filters = append(filters, directoryFilter{spec.Directory, source, application})
		}
	}
	return filters
}

func omissionByFilter(file string, filters []directoryFilter) *omission {
	for _, each := range filters {
		folder := each.source.Path
		name := dirs.Trim(file, folder)
		if !dirs.Below(file, folder) || !each.Recurse && strings.Contains(name, "/") || each.selects(name) {
			continue
		}
		isExcluded := !directoryFields{Exclude: each.Exclude}.selects(name)
		isBesideIncluded := slices.ContainsFunc(each.application.output.Resources, func(other model.Resource) bool {
			return isApplicationOrSet(other.Object) && path.Dir(other.Origin.File) == path.Dir(file)
		})
		if isExcluded || isBesideIncluded {
			return &omission{folder: folder, how: "left out by " + each.application.String(), isExplicit: isExcluded}
		}
	}
	return nil
}

// isRootName recognises what people call the Application that they apply by hand.
func isRootName(name string) bool {
	return rootWord.MatchString(name) && !strings.Contains(name, "root-ca") && !strings.Contains(name, "root-cert")
}

var rootWord = regexp.MustCompile(`(?i)(^|[-_.])(root|bootstrap|app-?of-?apps)($|[-_.])`)

// isAppliedByHand reports whether a file is left out because it is where Argo CD starts.
func (t *appTree) isAppliedByHand(left *omission) bool {
	// Argo CD itself and its projects are often applied before the Applications that need them.
	if len(t.nodes) == 0 && t.err == nil || namesArgoCD(cmp.Or(t.partOf, t.name)) {
		return true
	}
	return slices.ContainsFunc(t.nodes, func(n *node) bool {
		deploysFolder := slices.ContainsFunc(n.sources, func(source model.Source) bool {
			return source.URL == "" && source.Path == left.folder
		})
		isCalledRoot := isRootName(path.Base(t.name)) || isRootName(t.nodes[0].Name)
		showsParent := n.parent != nil && !n.parent.isSet() || n.deploysToArgoCD()
		if left.isExplicit {
			return deploysFolder || isCalledRoot && showsParent
		}
		return deploysFolder || isCalledRoot || showsParent
	})
}

// deploysToArgoCD reports whether an Application deploys to the namespace that it is in, as a parent does.
func (n *node) deploysToArgoCD() bool {
	return argo.ReadDestination(n.Body()).Namespace == cmp.Or(n.Namespace, argo.DefaultNamespace)
}
