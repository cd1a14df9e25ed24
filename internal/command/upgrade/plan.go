package upgrade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/refusal"
)

// planner finds the edits that move some clusters to a version, and no others. CUE has too many ways to
// arrive at a string for syntax to tell which one counts, so it tries each edit, and evaluates the fleet.
type planner struct {
	// ctx is that of the upgrade, which a planner does not outlive.
	ctx     context.Context
	options compiler.Options
	before  *compiler.Survey
	source  addonSource
	target  string
	// moving holds the clusters that are to have the target.
	moving map[string]bool
	// obstacle is the first error that an attempt has met.
	obstacle string
}

// plan is a draft with what the fleet then evaluates to.
type plan struct {
	draft
	survey *compiler.Survey
}

// planFleet moves the version itself, and drops the overrides' versions that it catches up with.
func (p *planner) planFleet(start plan, pin model.Pin) (plan, error) {
	unpinned := start
	isAhead := func(pin model.Pin) bool { return isNewer(pin.Version, p.target) }
	goesBack := slices.ContainsFunc(p.pending(start), isAhead)
	// Going backwards keeps the positions of the rest.
	for _, override := range slices.Backward(p.before.VersionOverrides(pin)) {
		if pin.Chart == "" || isNewer(override.Version, p.target) && !goesBack {
			continue
		}
		attempt, ok := unpinned.withoutPin(override)
		if !ok {
			continue
		}
		if next, ok := p.try(attempt, p.moving); ok {
			unpinned = next
		}
	}
	best := p.replaceVersions(unpinned, p.moving)
	if len(p.pending(best)) > 0 && len(unpinned.edits) > 0 {
		best = p.replaceVersions(start, p.moving)
	}
	return best, p.checkDone(best)
}

// planSelection changes the versions that only the selected clusters have, and adds an override for the rest.
func (p *planner) planSelection(start plan, selector string) (plan, error) {
	// The addon's own version stays even if no other cluster has it, since a new cluster would.
	haveTheirOwn := map[string]bool{}
	for _, pin := range p.pending(start) {
		haveTheirOwn[pin.Cluster] = pin.Overridden || slices.ContainsFunc(pin.Inputs(), isOfCluster)
	}
	best := p.replaceVersions(start, haveTheirOwn)
	if len(p.pending(best)) == 0 {
		return best, nil
	}
	if p.source.Chart == "" {
		const hint = "take its ref from a var of the cluster, or upgrade without a selector"
		return plan{}, refusal.New("an override cannot replace the ref of manifests from git", hint)
	}
	field, err := selectorField(selector)
	if err != nil {
		return plan{}, err
	}
	override := fmt.Sprintf("{%s, version: %q}", field, p.target)
	for _, attempt := range best.withOverride(p.source.addon, override) {
		if next, ok := p.try(attempt, p.moving); ok && len(p.pending(next)) == 0 {
			return next, nil
		}
	}
	return best, p.checkDone(best)
}

func isOfCluster(input model.Note) bool { return strings.HasPrefix(input.Message, "cluster.vars.") }

// replaceVersions moves as many of some clusters as it can by changing the text of their versions.
func (p *planner) replaceVersions(start plan, clusters map[string]bool) plan {
	remaining := func(of plan) []model.Pin {
		return slices.DeleteFunc(p.pending(of), func(pin model.Pin) bool { return !clusters[pin.Cluster] })
	}
	all := start.mentions(remaining(start), p.target)
	likely := atPins(all, remaining(start))
	if len(likely) > 0 {
		if next, ok := p.try(start.replacing(likely), clusters); ok && len(remaining(next)) == 0 {
			return next
		}
	}
	attempts := slices.Concat(
		slices.Collect(slices.Chunk(likely, 1)),
		slices.Collect(slices.Chunk(all, 1)),
		// A field that is written twice can only change in both places.
		lists.GroupBy(all, func(m mention) string { return m.old }),
	)

	best := start
	var kept []mention
	for _, attempt := range attempts {
		fresh := slices.DeleteFunc(slices.Clone(attempt), func(m mention) bool { return slices.Contains(kept, m) })
		if len(fresh) == 0 || len(remaining(best)) == 0 {
			continue
		}
		next, ok := p.try(start.replacing(slices.Concat(kept, fresh)), clusters)
		if !ok || len(remaining(next)) >= len(remaining(best)) {
			continue
		}
		best = next
		kept = slices.Concat(kept, fresh)
		if len(fresh) == 1 {
			continue
		}
		// Some of several may be comments, or the version of another addon.
		for _, each := range fresh {
			fewer := slices.DeleteFunc(slices.Clone(kept), func(m mention) bool { return m == each })
			if next, ok := p.try(start.replacing(fewer), clusters); ok && len(remaining(next)) == len(remaining(best)) {
				best, kept = next, fewer
			}
		}
	}
	return best
}

// try evaluates a draft. It fails on an error, or if the source moves on other clusters than the given ones.
// Another source that shares the version moves along, but only within the selection.
func (p *planner) try(d draft, clusters map[string]bool) (plan, bool) {
	if d.err != nil {
		p.meet(d.err.Error())
		return plan{}, false
	}
	survey, err := compiler.NewSurvey(p.ctx, d.over(p.options))
	if err != nil {
		p.meet(err.Error())
		return plan{}, false
	}
	for _, each := range survey.Diagnostics {
		if each.Severity == model.Error {
			p.meet(each.String() + ": " + each.Message)
			return plan{}, false
		}
	}
	for _, m := range movesBetween(p.before, survey) {
		mayMove := p.before.SelectsCluster(m.from.Cluster)
		if sourceOf(m.from) == p.source {
			mayMove = clusters[m.from.Cluster]
		}
		if !mayMove {
			return plan{}, false
		}
	}
	return plan{d, survey}, true
}

func (p *planner) meet(obstacle string) {
	if p.obstacle == "" {
		p.obstacle = obstacle
	}
}

// pending returns the pins that are to move, and have not.
func (p *planner) pending(of plan) []model.Pin {
	return slices.DeleteFunc(slices.Clone(of.survey.Pins), func(pin model.Pin) bool {
		return sourceOf(pin) != p.source || !p.moving[pin.Cluster] || pin.Version == p.target
	})
}

func (p *planner) checkDone(best plan) error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	pins := p.pending(best)
	if len(pins) == 0 {
		return nil
	}
	message := fmt.Sprintf("found no edit that moves %s on %s to %s", p.source.addon, pins[0].Cluster, p.target)
	if p.obstacle != "" {
		message += " (" + p.obstacle + ")"
	}
	return refusal.New(message, "nothing was written; its version is set at "+pins[0].At.String())
}

// move is a pin whose version changes.
type move struct{ from, to model.Pin }

func movesBetween(before, after *compiler.Survey) (moves []move) {
	type place struct {
		cluster string
		addonSource
	}
	// An addon may take several paths from one repository, which are paired in order.
	unpaired := map[place][]model.Pin{}
	for _, pin := range before.Pins {
		key := place{pin.Cluster, sourceOf(pin)}
		unpaired[key] = append(unpaired[key], pin)
	}
	for _, pin := range after.Pins {
		key := place{pin.Cluster, sourceOf(pin)}
		if len(unpaired[key]) == 0 {
			continue
		}
		if from := unpaired[key][0]; from.Version != pin.Version {
			moves = append(moves, move{from, pin})
		}
		unpaired[key] = unpaired[key][1:]
	}
	return moves
}
