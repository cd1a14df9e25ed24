package diff

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/lists"
)

// StageChange is the part of a change that reaches the clusters of one stage.
type StageChange struct {
	Name string `json:"name"`
	// Now is false for a part that waits.
	Now      bool     `json:"now"`
	Clusters []string `json:"clusters"`
	Addons   []string `json:"addons"`
}

// Held is a cluster or addon that stays as it is published.
type Held struct {
	Cluster string `json:"cluster"`
	Addon   string `json:"addon,omitempty"`
	Reason  string `json:"reason"`
	// Pending names the addons whose change it keeps back.
	Pending []string `json:"pending"`
}

// summarize says what is held and, in a preview, what moves now and what waits in which stage.
func (c *composition) summarize(summary *Summary) error {
	if c.isPlain() {
		return nil
	}
	pending, err := c.pendingAddons()
	if err != nil {
		return err
	}
	showsStages := c.compiled.Commit.IsPreview && len(c.compiled.Fleet.Stages) > 0
	if showsStages {
		isKnown, err := c.addPendingElsewhere(pending)
		if err != nil {
			return err
		}
		summary.RestUnknown = !isKnown
		summary.Stages = c.stageChanges(pending)
	}

	recorded := recordedHolds(c.records)
	for _, place := range sortedPlaces(c.holds) {
		// Any publish records a new hold, even outside its selection.
		isNew := recorded[place].Reason == ""
		isShown := showsStages || isNew || c.selectsAnyOf(place.Cluster)
		if !isShown || !c.isFrozen(place) {
			continue
		}
		addons := slices.DeleteFunc(lists.SortedSet(pending[place.Cluster]), func(addon string) bool {
			return addon == "" || place.Addon != "" && addon != place.Addon
		})
		held := Held{Cluster: place.Cluster, Addon: place.Addon, Reason: c.holds[place].Reason, Pending: addons}
		summary.Held = append(summary.Held, held)
	}
	return c.published.Err()
}

// addPendingElsewhere adds what differs from the branch on the clusters outside the selection, if that can be known.
func (c *composition) addPendingElsewhere(pending map[string][]string) (isKnown bool, err error) {
	isElsewhere := func(cluster string) bool { return !c.isRendered(cluster) }
	clusters := lists.SortedSet(c.published.Clusters(), slices.Collect(maps.Keys(c.inFleet)))
	if !slices.ContainsFunc(clusters, isElsewhere) {
		return true, nil
	}
	goal, err := c.wholeGoal()
	if goal == nil {
		return false, err
	}
	for place := range hydrated.ChangedBetween(c.published, goal).Places {
		// A held cluster with an error has no files to compare.
		isUnknown := c.isHeld(place.WholeCluster()) && !goal.Has(place.WholeCluster().Folder())
		if isElsewhere(place.Cluster) && !isUnknown {
			pending[place.Cluster] = append(pending[place.Cluster], place.Addon)
		}
	}
	return true, nil
}

// stageChanges sorts what is not held by stage. A selection moves now; without one, the first stage does.
func (c *composition) stageChanges(pending map[string][]string) []StageChange {
	type part struct {
		stage string
		now   bool
	}
	stages := c.stages()
	var parts lists.Groups[part, hydrated.Place]
	for cluster, addons := range pending {
		for _, addon := range addons {
			if place := (hydrated.Place{Cluster: cluster, Addon: addon}); !c.isFrozen(place) {
				parts.Add(part{stages[cluster], c.compiled.Selects != nil && c.selects(place)}, place)
			}
		}
	}

	var changes []StageChange
	for _, each := range c.compiled.Fleet.Stages {
		for _, now := range []bool{true, false} {
			if places := parts.Of(part{each.Name, now}); len(places) > 0 {
				changes = append(changes, newStageChange(each.Name, now, places))
			}
		}
	}
	if c.compiled.Selects == nil && len(changes) > 0 {
		changes[0].Now = true
	}
	return changes
}

func newStageChange(name string, now bool, places []hydrated.Place) StageChange {
	var clusters, addons []string
	for _, place := range places {
		clusters = append(clusters, place.Cluster)
		if place.Addon != "" {
			addons = append(addons, place.Addon)
		}
	}
	return StageChange{Name: name, Now: now, Clusters: lists.SortedSet(clusters), Addons: lists.SortedSet(addons)}
}
