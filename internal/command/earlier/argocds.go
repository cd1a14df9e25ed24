package earlier

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// argoCD is one of those that a revision serves.
type argoCD struct {
	name  string
	roots []string
	// applications has the name and destination of each.
	applications map[[3]string]bool
}

func argoCDsOf(deployers []*model.Deployer) []*argoCD {
	byName := map[string]*argoCD{}
	var all []*argoCD
	for _, d := range deployers {
		if byName[d.ArgoCD] == nil {
			byName[d.ArgoCD] = &argoCD{name: d.ArgoCD, applications: map[[3]string]bool{}}
			all = append(all, byName[d.ArgoCD])
		}
		into := byName[d.ArgoCD]
		if d.Parent == nil {
			into.roots = append(into.roots, d.Root)
			continue
		}
		// The first has no name of its own.
		into.name = cmp.Or(into.name, d.Root)
		if d.Application != nil {
			to := d.Application.Destination
			into.applications[[3]string{d.Name, to.Name, to.Server}] = true
		}
	}
	// One that fails has no Application to be named after.
	for _, d := range deployers {
		if d.Failure != "" {
			byName[d.ArgoCD].name = cmp.Or(byName[d.ArgoCD].name, d.Root)
		}
	}
	return all
}

func (a *argoCD) sharedWith(other *argoCD) (shared int) {
	for application := range a.applications {
		if other.applications[application] {
			shared++
		}
	}
	return shared
}

// pairSides returns both revisions, with one name for each Argo CD in both. Which of them is first, and so how the
// compiler names them, can differ from one revision to the next.
func pairSides(before, after []*model.Deployer) (_, _ *side) {
	was, is := argoCDsOf(before), argoCDsOf(after)
	// A root that cannot be read is not told apart from the others, so the side that shows more is the better guide.
	var earlier, later map[string]string
	if len(was) > len(is) {
		earlier, later = nameArgoCDs(was, is)
	} else {
		later, earlier = nameArgoCDs(is, was)
	}
	return newSide(before, earlier), newSide(after, later)
}

// nameArgoCDs returns the name of the Argo CD that each root is for, on both sides. A lone one has none.
func nameArgoCDs(guides, others []*argoCD) (guideNames, otherNames map[string]string) {
	guideNames = map[string]string{}
	otherNames = map[string]string{}
	if len(guides) < 2 {
		return guideNames, otherNames
	}
	for _, guide := range guides {
		for _, root := range guide.roots {
			guideNames[root] = guide.name
		}
	}
	claimed := map[string]bool{}
	for _, other := range others {
		for _, root := range other.roots {
			claimed[guideNames[root]] = true
		}
	}

	for _, other := range others {
		name := other.counterpart(guides, guideNames, claimed)
		claimed[name] = true
		for _, root := range other.roots {
			otherNames[root] = cmp.Or(guideNames[root], name)
		}
	}
	shorten(guideNames, otherNames)
	return guideNames, otherNames
}

// counterpart names the guide that has one of its roots or, if all were renamed, most of its Applications.
func (a *argoCD) counterpart(guides []*argoCD, guideNames map[string]string, claimed map[string]bool) string {
	for _, root := range a.roots {
		if name := guideNames[root]; name != "" {
			return name
		}
	}
	name, most := a.name, (len(a.applications)-1)/2
	for _, guide := range guides {
		if shared := a.sharedWith(guide); shared > most && !claimed[guide.name] {
			name, most = guide.name, shared
		}
	}
	return name
}

// shorten drops the steps that all names begin or end with, and their extensions.
func shorten(sides ...map[string]string) {
	steps := map[string][]string{}
	for _, names := range sides {
		for _, name := range names {
			bare := strings.TrimSuffix(name, "/")
			// One chart serves several, and its last values file or a value tells them apart.
			if strings.Contains(bare, " with ") {
				bare = strings.TrimPrefix(path.Base(bare[strings.LastIndexAny(bare, " =")+1:]), "values-")
			}
			if slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(bare)) {
				bare = strings.TrimSuffix(bare, path.Ext(bare))
			}
			steps[name] = strings.FieldsFunc(bare, func(r rune) bool { return r == '/' || r == ' ' })
		}
	}
	dropShared := func() {
		for {
			firsts := map[string]bool{}
			for _, each := range steps {
				if len(each) < 2 {
					return
				}
				firsts[each[0]] = true
			}
			if len(firsts) != 1 {
				return
			}
			for name := range steps {
				steps[name] = steps[name][1:]
			}
		}
	}
	for range 2 {
		dropShared()
		for _, each := range steps {
			slices.Reverse(each)
		}
	}

	short := map[string]string{}
	for name, each := range steps {
		short[name] = strings.Join(each, "/")
	}
	if len(slices.Compact(slices.Sorted(maps.Values(short)))) < len(short) {
		return
	}
	for _, names := range sides {
		for root, name := range names {
			names[root] = short[name]
		}
	}
}
