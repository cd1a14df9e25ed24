package diff

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

func (c *comparison) report(hazards []hazard) Report {
	grid := c.grid(hazards)
	summary := Summary{
		Clusters: c.clusterNames(grid),
		Addons:   addonNames(grid),
		Charts:   c.charts(),
		Images:   c.images(),
		Restarts: c.restarts(),
		Dangers:  dangers(hazards),
	}
	for _, p := range c.pairs {
		summary.Objects.count(p.action())
	}
	return Report{Summary: summary, Changes: c.changes(), Grid: grid}
}

func (c *comparison) grid(hazards []hazard) []Cell {
	cells := map[place]*Cell{}
	cell := func(where place) *Cell {
		if cells[where] == nil {
			cells[where] = &Cell{Cluster: where.cluster, Addon: where.addon}
		}
		return cells[where]
	}
	for _, cluster := range c.compiled.Clusters {
		cell(place{cluster: cluster.Name})
		for _, placement := range cluster.Addons {
			if placement.On {
				cell(place{cluster.Name, placement.Addon})
			}
		}
	}
	for _, p := range c.pairs {
		changed := cell(p.place)
		changed.Objects.count(p.action())
		changed.Action = cmp.Or(changed.Action, fields.Changed)
	}
	for where, application := range c.applications() {
		cell(where).Action = application.action()
	}
	for _, h := range hazards {
		cell(h.place).Danger = true
	}
	var grid []Cell
	for _, where := range slices.SortedFunc(maps.Keys(cells), place.compare) {
		grid = append(grid, *cells[where])
	}
	return grid
}

func (c *comparison) clusterNames(grid []Cell) Names {
	current, touched := map[string]bool{}, map[string]bool{}
	for _, cluster := range c.compiled.Clusters {
		current[cluster.Name] = true
	}
	for _, cell := range grid {
		if cell.Action != "" {
			touched[cell.Cluster] = true
		}
	}
	return sortNames(touched, func(name string) (was, is bool) { return slices.Contains(c.published, name), current[name] })
}

// addonNames calls an addon added or removed when it is so on every cluster that has it.
func addonNames(grid []Cell) Names {
	before, after, touched := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, cell := range grid {
		before[cell.Addon] = before[cell.Addon] || cell.Action != fields.Added
		after[cell.Addon] = after[cell.Addon] || cell.Action != fields.Removed
		if cell.Action != "" && cell.Addon != "" {
			touched[cell.Addon] = true
		}
	}
	return sortNames(touched, func(name string) (was, is bool) { return before[name], after[name] })
}

func sortNames(touched map[string]bool, exists func(string) (was, is bool)) Names {
	names := Names{[]string{}, []string{}, []string{}}
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		switch was, is := exists(name); {
		case is && !was:
			names.Added = append(names.Added, name)
		case was && !is:
			names.Removed = append(names.Removed, name)
		default:
			names.Changed = append(names.Changed, name)
		}
	}
	return names
}

type upgrade struct{ addon, before, after string }

func upgrades(found *tally[upgrade]) []Upgrade {
	list := []Upgrade{}
	for u, clusters := range found.all {
		list = append(list, Upgrade{u.addon, u.before, u.after, clusters})
	}
	slices.SortFunc(list, func(a, b Upgrade) int {
		return cmp.Or(cmp.Compare(a.Addon, b.Addon), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	return list
}

// charts goes by an addon's Application and, where that names no chart, by its objects' labels.
func (c *comparison) charts() []Upgrade {
	var found tally[upgrade]
	named := map[place]bool{}
	for where, p := range c.applications() {
		if before, after := chartInfo(p.before), chartInfo(p.after); before != after && before != "" && after != "" {
			found.add(upgrade{where.addon, before, after}, where.cluster)
			named[where] = true
		}
	}
	for _, p := range c.pairs {
		if p.level != inAddon || p.action() != fields.Changed || named[p.place] {
			continue
		}
		if before, after := chartLabel(p.before), chartLabel(p.after); before != after && before != "" && after != "" {
			found.add(upgrade{p.addon, splitChartLabel(before), splitChartLabel(after)}, p.cluster)
		}
	}
	return upgrades(&found)
}

func chartInfo(application *document) string {
	if application != nil {
		for _, item := range manifest.List(application.body, "spec", "info") {
			if manifest.String(item, "name") == "chart" {
				return manifest.String(item, "value")
			}
		}
	}
	return ""
}

func chartLabel(object *document) string { return object.text("metadata", "labels", "helm.sh/chart") }

var chartAndVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?)-(v?\d+\.\d+.*)$`) })

func splitChartLabel(label string) string { return chartAndVersion().ReplaceAllString(label, "$1 $2") }

func (c *comparison) images() []Upgrade {
	var found tally[upgrade]
	for _, p := range c.pairs {
		if p.level != inAddon || p.action() != fields.Changed || p.after.Kind == "CustomResourceDefinition" {
			continue
		}
		for _, field := range p.fields {
			before, wasText := field.Old.(string)
			after, isText := field.New.(string)
			if wasText && isText && strings.HasSuffix(field.Path, ".image") {
				found.add(upgrade{p.addon, before, after}, p.cluster)
			}
		}
	}
	return upgrades(&found)
}

func (c *comparison) restarts() []Restart {
	var found tally[[2]string]
	for _, p := range c.pairs {
		if p.action() == fields.Changed && rollsOut(p.after) && slices.ContainsFunc(p.fields, inPodTemplate) {
			found.add([2]string{p.addon, p.after.String()}, p.cluster)
		}
	}
	list := []Restart{}
	for workload, clusters := range found.all {
		list = append(list, Restart{workload[0], workload[1], clusters})
	}
	slices.SortFunc(list, func(a, b Restart) int { return cmp.Or(cmp.Compare(a.Addon, b.Addon), cmp.Compare(a.Object, b.Object)) })
	return list
}

func inPodTemplate(field fields.Field) bool { return strings.HasPrefix(field.Path, "spec.template.") }

func rollsOut(object *document) bool {
	isWorkload := object.is("apps", "Deployment") || object.is("apps", "StatefulSet") || object.is("apps", "DaemonSet") || object.is("argoproj.io", "Rollout")
	return isWorkload && object.text("spec", "updateStrategy", "type") != "OnDelete" && manifest.Get(object.body, "spec", "paused") != true
}
