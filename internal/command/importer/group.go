package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
)

// addon is the Applications that deploy the same thing, each to another cluster.
type addon struct {
	name, key  string
	placements []*placement
}

func (a *addon) file() string { return "addons/" + a.name + ".cue" }

func (a *addon) placementOn(c *cluster) *placement {
	if i := slices.IndexFunc(a.placements, func(p *placement) bool { return p.cluster == c }); i >= 0 {
		return a.placements[i]
	}
	return nil
}

// covers reports whether an addon is on every cluster that another is on.
func (a *addon) covers(other *addon) bool {
	return !slices.ContainsFunc(other.placements, func(p *placement) bool { return a.placementOn(p.cluster) == nil })
}

func (a *addon) wave() int {
	number, _ := strconv.Atoi(a.placements[0].Annotations[argo.WaveAnnotation])
	return number
}

// stem is an Application's name without that of its cluster or, at either end, a word that describes the cluster.
func (p *placement) stem() string {
	name := "-" + p.Name + "-"
	for _, cluster := range []string{p.cluster.name, p.cluster.knownAs} {
		if withoutCluster := strings.Replace(name, "-"+cluster+"-", "-", 1); withoutCluster != name {
			return cmp.Or(strings.Trim(withoutCluster, "-"), p.Name)
		}
	}
	for _, word := range p.cluster.ownWords {
		if rest, ok := strings.CutSuffix(p.Name, "-"+word); ok {
			return rest
		}
		if rest, ok := strings.CutPrefix(p.Name, word+"-"); ok {
			return rest
		}
	}
	return p.Name
}

// findOwnWords notes the words of each cluster's name and labels with which most of its Applications begin or end.
func (c *conversion) findOwnWords() {
	active := c.active()
	for _, each := range c.clusters {
		placements := lists.Filter(active, func(p *placement) bool { return p.cluster == each })
		labelValues := slices.Collect(maps.Values(each.labels))
		for _, word := range lists.SortedSet(strings.Split(each.name, "-"), labelValues) {
			users := lists.Filter(placements, func(p *placement) bool {
				return strings.HasSuffix(p.Name, "-"+word) || strings.HasPrefix(p.Name, word+"-")
			})
			if len(c.clusters) > 1 && 2*len(users) > len(placements) {
				each.ownWords = append(each.ownWords, word)
			}
		}
	}
}

// sourcesKey is equal for Applications that one addon can stand for. Each cluster may have an overlay of its own.
func (p *placement) sourcesKey(base string) string {
	var parts []string
	if p.replaces != nil {
		parts = append(parts, "parent", strings.Join(p.droppedKinds, " "))
	}
	if p.chart != nil {
		parts = append(parts, p.chart.URL, p.chart.Chart, p.chart.Path, fmt.Sprint(p.skipCRDs))
	}
	if p.kustomization != nil {
		parts = append(parts, "kustomize", cmp.Or(base, p.stem()))
	}
	for _, directory := range p.directories {
		parts = append(parts, directory.URL, directory.Resolved)
		parts = append(parts, directory.Files...)
	}
	return strings.Join(parts, "\x00")
}

// usedTwice returns the keys that two placements have on one cluster.
func usedTwice(placements []*placement, keysOf func(*placement) []string) map[string]bool {
	type use struct {
		key     string
		cluster *cluster
	}
	seen := map[use]bool{}
	twice := map[string]bool{}
	for _, p := range placements {
		for _, key := range keysOf(p) {
			twice[key] = twice[key] || seen[use{key, p.cluster}]
			seen[use{key, p.cluster}] = true
		}
	}
	return twice
}

// sharedBases returns the base that each overlay has in common with those of other clusters.
// A base that one cluster has twice is a library, and says nothing of what an Application is.
func sharedBases(placements []*placement) map[*placement]string {
	isLibrary := usedTwice(placements, func(p *placement) []string { return p.bases })
	users := map[string]int{}
	for _, p := range placements {
		for _, base := range p.bases {
			users[base]++
		}
	}
	shared := map[*placement]string{}
	for _, p := range placements {
		for _, base := range p.bases {
			if !isLibrary[base] && users[base] > 1 {
				shared[p] = base
			}
		}
	}
	return shared
}

func groupAddons(placements []*placement) []*addon {
	bases := sharedBases(placements)
	// A chart that one cluster has twice is told apart by name on all of them.
	twice := usedTwice(placements, func(p *placement) []string { return []string{p.sourcesKey(bases[p])} })

	var addons []*addon
	for _, p := range placements {
		key := p.sourcesKey(bases[p])
		if twice[key] {
			key += "\x00" + p.stem()
		}
		i := slices.IndexFunc(addons, func(each *addon) bool {
			return each.key == key && each.placementOn(p.cluster) == nil
		})
		if i < 0 {
			i = len(addons)
			addons = append(addons, &addon{key: key})
		}
		p.addon = addons[i]
		p.addon.placements = append(p.addon.placements, p)
	}

	taken := map[string]bool{}
	for _, each := range addons {
		each.name = uniqueLabel(each.naturalName(bases[each.placements[0]]), func(name string) bool {
			return taken[name]
		})
		taken[each.name] = true
	}
	return addons
}

// naturalName is what most of an addon's Applications are called or, failing that, what they deploy.
func (a *addon) naturalName(base string) string {
	usual := mostCommon(a.placements, (*placement).stem)
	namesakes := lists.Filter(a.placements, func(p *placement) bool { return p.stem() == usual })
	first := a.placements[0]
	if len(namesakes) > 1 || len(a.placements) == 1 || len(first.objects) > 0 {
		return usual
	}
	folder := cmp.Or(base, first.Sources[0].Chart, first.Sources[0].Path)
	for slices.Contains([]string{"base", "bases", "chart", "manifests"}, path.Base(folder)) {
		folder = path.Dir(folder)
	}
	if name := path.Base(folder); strings.Trim(name, "./") != "" {
		return name
	}
	return usual
}
