package diff

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/tree"
)

func (c *comparison) report(hazards []hazard) Report {
	grid := c.grid(hazards)
	summary := Summary{
		Clusters: c.clusterNames(grid),
		Addons:   addonNames(grid),
		Effects:  map[predict.Effect]int{},
		Charts:   c.charts(),
		Images:   c.images(),
		Restarts: c.restarts(),
		Dangers:  dangers(hazards),

		UnmanagedCRDs: c.unmanagedCRDs(),
	}
	for _, p := range c.pairs {
		summary.Objects.count(p.action())
	}
	for _, object := range c.prediction.Objects {
		if object.Effect != "" {
			summary.Effects[object.Effect]++
		}
	}
	return Report{Summary: summary, Changes: c.changes(), Grid: grid}
}

func (c *comparison) grid(hazards []hazard) []Cell {
	cells := map[hydrated.Place]*Cell{}
	cell := func(place hydrated.Place) *Cell {
		if cells[place] == nil {
			cells[place] = &Cell{Cluster: place.Cluster, Addon: place.Addon}
		}
		return cells[place]
	}

	for _, cluster := range c.after.Clusters() {
		cell(hydrated.Place{Cluster: cluster})
		for _, addon := range c.after.Addons(cluster) {
			cell(hydrated.Place{Cluster: cluster, Addon: addon})
		}
	}
	for _, p := range c.pairs {
		cell(p.place()).Objects.count(p.action())
		cell(p.place()).Action = fields.Changed
	}
	for _, p := range c.reached {
		cell(p.place()).Action = fields.Changed
	}
	for place, application := range c.applications {
		cell(place).Action = actionOf(application.Pair)
	}
	for _, h := range hazards {
		cell(h.Place).Danger = true
	}

	var grid []Cell
	for _, place := range slices.SortedFunc(maps.Keys(cells), hydrated.Place.Compare) {
		grid = append(grid, *cells[place])
	}
	return grid
}

func (c *comparison) clusterNames(grid []Cell) Names {
	touched := map[string]bool{}
	for _, cell := range grid {
		if cell.Action != "" {
			touched[cell.Cluster] = true
		}
	}
	has := func(in *hydrated.Tree, cluster string) bool {
		return in.Has(tree.Apps(cluster)) || in.Has(tree.Hub(cluster))
	}
	return sortNames(touched, func(name string) (was, is bool) { return has(c.before, name), has(c.after, name) })
}

// addonNames calls an addon added or removed when it is so on every cluster that has it.
func addonNames(grid []Cell) Names {
	before := map[string]bool{}
	after := map[string]bool{}
	touched := map[string]bool{}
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
	names := Names{Added: []string{}, Changed: []string{}, Removed: []string{}}
	for _, name := range slices.Sorted(maps.Keys(touched)) {
		was, is := exists(name)
		switch {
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
