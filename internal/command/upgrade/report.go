package upgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
)

// Report says what an upgrade changes, and what its operator must. It holds no value of the fleet's.
type Report struct {
	Addon    string `json:"addon"`
	To       string `json:"to"`
	Selector string `json:"selector,omitempty"`
	// Moves also has the other addons that share the version.
	Moves []Move `json:"moves"`
	// Stays has the clusters on which the addon keeps another version.
	Stays []Use  `json:"stays"`
	Edits []Edit `json:"edits"`
	// Written says that the edits were made, and Compiles that the fleet has no error with them.
	Written  bool `json:"written"`
	Compiles bool `json:"compiles"`

	Values   []Value   `json:"values"`
	Defaults []Default `json:"defaults"`
	Notes    []Note    `json:"notes"`
	// Leftovers are the lines that still name a version which no source has any more.
	Leftovers []model.Position `json:"leftovers"`
	// Unchecked says what could not be compared.
	Unchecked []string `json:"unchecked"`
	// Summary compares the fleet's tree without the edits and with them. It is nil unless both compile.
	Summary *diff.Summary `json:"summary,omitempty"`

	isDryRun bool
}

// Move is a step from one version to another, on some clusters.
type Move struct {
	Addon    string   `json:"addon"`
	From     string   `json:"from"`
	To       string   `json:"to"`
	Clusters []string `json:"clusters"`
}

// Edit is a change to one of the user's files, in words.
type Edit struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

func newReport(p *planner, planned plan, options Options) *Report {
	r := &Report{
		Addon: options.Addon, To: p.target, Selector: options.Selector, Compiles: true, isDryRun: options.DryRun,
		Moves: []Move{}, Stays: []Use{}, Edits: append([]Edit{}, planned.edits...), Values: []Value{},
		Defaults: []Default{}, Notes: []Note{}, Leftovers: []model.Position{}, Unchecked: []string{},
	}
	var gone []model.Pin
	for _, moves := range bySteps(movesBetween(p.before, planned.survey)) {
		var pins []model.Pin
		for _, m := range moves {
			pins = append(pins, m.from)
		}
		from := pins[0]
		r.Moves = append(r.Moves, Move{from.Addon, from.Version, moves[0].to.Version, clustersOf(pins)})
		_, isVersion := parseVersion(from.Version)
		hasIt := func(pin model.Pin) bool { return pin.Version == from.Version }
		if isVersion && !slices.ContainsFunc(planned.survey.Pins, hasIt) && options.Selector == "" {
			gone = append(gone, from)
		}
	}
	for _, left := range planned.mentions(gone, p.target) {
		r.Leftovers = append(r.Leftovers, left.Position)
	}
	others := slices.DeleteFunc(slices.Clone(planned.survey.Pins), func(pin model.Pin) bool {
		return sourceOf(pin) != p.source || pin.Version == p.target
	})
	for _, alike := range byVersion(others) {
		r.Stays = append(r.Stays, useOf(alike))
	}
	return r
}

// bySteps groups the moves of one source between the same two versions, by addon and oldest first.
func bySteps(moves []move) [][]move {
	type step struct {
		addonSource
		from, to string
	}
	groups := lists.GroupBy(moves, func(m move) step { return step{sourceOf(m.from), m.from.Version, m.to.Version} })
	slices.SortStableFunc(groups, func(a, b []move) int {
		first, second := a[0].from, b[0].from
		return cmp.Or(cmp.Compare(first.Addon, second.Addon), compareVersions(first.Version, second.Version))
	})
	return groups
}

// compareCharts adds what differs between the old and the new version of each chart that moves.
func (r *Report) compareCharts(ctx context.Context, before *compiler.Survey, planned plan) {
	for _, moves := range bySteps(movesBetween(before, planned.survey)) {
		from, to := moves[0].from, moves[0].to
		if from.Chart == "" {
			continue
		}
		oldChart, oldErr := before.Chart(ctx, from)
		newChart, newErr := before.Chart(ctx, to)
		if err := cmp.Or(oldErr, newErr); err != nil {
			r.Unchecked = append(r.Unchecked, fmt.Sprintf("the values of %s %s: %v", from.Addon, from.Version, err))
			continue
		}
		c := charts{oldChart, newChart}
		behind := slices.DeleteFunc(slices.Clone(planned.survey.Pins), func(pin model.Pin) bool {
			return sourceOf(pin) != sourceOf(to) || pin.Version == to.Version ||
				isNewer(pin.Version, to.Version) != isNewer(from.Version, to.Version)
		})
		for _, m := range moves {
			r.compareValues(c, m, behind)
		}
		for _, note := range c.notes() {
			note.Addon = from.Addon
			if !slices.Contains(r.Notes, note) {
				r.Notes = append(r.Notes, note)
			}
		}
	}
	r.Values = mergeClusters(r.Values, func(v *Value) *[]string { return &v.Clusters })
	r.Defaults = mergeClusters(r.Defaults, func(d *Default) *[]string { return &d.Clusters })
}

func (r *Report) compareValues(c charts, m move, behind []model.Pin) {
	for _, change := range c.changedValues(m.to.Values) {
		value := change.describe(m.to, behind)
		if !r.Written {
			value.Position = placeOf(m.from.Values, change.path).Or(value.Position)
		}
		r.Values = append(r.Values, value)
	}
	for _, field := range c.changedDefaults(merged(m.to.Values)) {
		r.Defaults = append(r.Defaults, Default{Addon: m.to.Addon, Field: field, Clusters: []string{m.to.Cluster}})
	}
}

// mergeClusters makes one of the entries that differ only in their clusters.
func mergeClusters[T any](entries []T, clustersOf func(*T) *[]string) []T {
	withoutClusters := func(entry T) string {
		*clustersOf(&entry) = nil
		return fmt.Sprintf("%#v", entry)
	}
	result := []T{}
	for _, alike := range lists.GroupBy(entries, withoutClusters) {
		clusters := clustersOf(&alike[0])
		for _, other := range alike[1:] {
			*clusters = append(*clusters, *clustersOf(&other)...)
		}
		slices.Sort(*clusters)
		result = append(result, alike[0])
	}
	return result
}

// compareTrees adds the summary of a diff, as if the fleet had been published whole before the upgrade.
func (r *Report) compareTrees(old, next *compiler.Result) error {
	if next.Failed() {
		return nil
	}
	if old.Failed() {
		r.Unchecked = append(r.Unchecked, "the objects, since the fleet did not compile before the upgrade")
		return nil
	}
	compiled := diff.Compiled{Fleet: next.Fleet, Clusters: next.Clusters, Files: next.Files}
	// What is held, or in a later stage, gets the change too in the end.
	compiled.Fleet.Holds = nil
	compiled.Fleet.Stages = nil
	store := objects.NewDraft()
	planned, err := diff.Compare(store, store.AddFiles(old.Files), store.AddFiles(next.Files), compiled)
	if err != nil {
		return err
	}
	r.Summary = &planned.Report.Summary
	return nil
}

// covers reports whether Values says what a warning does, and more.
func (r *Report) covers(d model.Diagnostic) bool {
	isOfAddon := func(value Value) bool { return value.Addon == d.Addon }
	return d.Rule == string(ruleid.UnknownValue) && slices.ContainsFunc(r.Values, isOfAddon)
}
