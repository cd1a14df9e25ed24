package diff

import (
	"fmt"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/command/diff/predict"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
	"github.com/garboard/garboard/internal/words"
)

// hold is one that the source states, or that the branch records and no later commit has dropped.
type hold struct {
	tree.HoldRecord
	// isStated is false for one that only the branch knows.
	isStated bool
	// failed says that the desired tree lacks its files, because of an error.
	failed bool
}

func (c *composition) resolveHolds() {
	c.holds = map[hydrated.Place]hold{}
	recorded := recordedHolds(c.records)
	for _, stated := range c.compiled.Fleet.Holds {
		place := hydrated.Place{Cluster: stated.Cluster, Addon: stated.Addon}
		record, isRecorded := recorded[place]
		if !isRecorded {
			record.Needs = c.statedNeeds(place)
		}
		record.Reason = stated.Reason
		record.Source = c.compiled.Commit.Hash
		c.holds[place] = hold{HoldRecord: record, isStated: true, failed: stated.Failed}
	}
	for _, place := range sortedPlaces(recorded) {
		if !c.holds[place].isStated && !c.releases(place, recorded[place]) {
			c.holds[place] = hold{HoldRecord: recorded[place]}
		}
	}

	c.heldClusters = map[string]bool{}
	for _, place := range sortedPlaces(c.holds) {
		c.heldClusters[place.Cluster] = true
		if c.isRemoved(place) && c.selects(place) && (!c.isBehind() || c.rollsBack(place.Cluster)) {
			c.refuseRemoval(place)
		}
	}
}

// statedNeeds returns the addons that one needs, as the source has it now.
func (c *composition) statedNeeds(place hydrated.Place) []string {
	for _, placement := range c.inFleet[place.Cluster].Addons {
		if placement.Addon == place.Addon {
			return placement.Needs
		}
	}
	return nil
}

func sortedPlaces[V any](byPlace map[hydrated.Place]V) []hydrated.Place {
	return slices.SortedFunc(maps.Keys(byPlace), hydrated.Place.Compare)
}

func recordedHolds(records tree.Records) map[hydrated.Place]tree.HoldRecord {
	holds := map[hydrated.Place]tree.HoldRecord{}
	for name, cluster := range records.Clusters {
		for _, addon := range append(slices.Collect(maps.Keys(cluster.Addons)), "") {
			if record := cluster.Of(addon).Hold; record.Reason != "" {
				holds[hydrated.Place{Cluster: name, Addon: addon}] = record
			}
		}
	}
	return holds
}

// releases reports whether this commit ends a recorded hold that it does not state.
// A commit that removes what is held takes the hold's line with it, which is no release.
func (c *composition) releases(place hydrated.Place, record tree.HoldRecord) bool {
	commit := c.compiled.Commit
	if commit.follows(record.Source) {
		return !c.isRemoved(place) || !c.selects(place)
	}

	relation := commit.relate(record.Source)
	if !commit.Rollback && c.selects(place) && (relation == objects.Unknown || relation == objects.Diverged) {
		c.report(ruleid.NotChecked, model.Warning, place,
			fmt.Sprintf("%s stays held: this commit is not known to follow %.10s, which holds it",
				describe(place), record.Source),
			"fetch the history; if that was rewritten, publish the hold again with a new reason, and then drop it")
	}
	return false
}

// isRemoved reports whether something is published, and was compiled to nothing.
func (c *composition) isRemoved(place hydrated.Place) bool {
	isPublished := c.published.Has(place.Folder())
	if isPublished && place.Addon != "" {
		// The delete hooks of an addon that is gone may still be there.
		isPublished = c.published.Application(place) != nil
	}
	return isPublished && c.isCompiled(place) && !c.desired.Has(place.Folder())
}

func (c *composition) refuseRemoval(place hydrated.Place) {
	c.report(ruleid.Deletion, model.Error, place,
		fmt.Sprintf("%s is held (%s), so it cannot be removed", describe(place), c.holds[place].Reason),
		"put it back, publish a commit that only drops its hold, and remove it after that")
}

// checkHeldObjects refuses a step that leaves a held addon's files alone, and still deletes its objects,
// as by a cascade from another addon's Namespace.
func (c *composition) checkHeldObjects(step *comparison) {
	for _, place := range sortedPlaces(step.published) {
		if !c.isFrozen(place) {
			continue
		}
		var lost []string
		for _, object := range step.published[place] {
			if object.Effect == predict.Deleted || object.Effect == predict.Replaced {
				lost = append(lost, object.Before.String())
			}
		}
		if len(lost) > 0 {
			c.report(ruleid.Deletion, model.Error, place,
				fmt.Sprintf("%s is held, but would lose %s", describe(place), words.List(lost)),
				"no permission covers what is held: release it first, or hold the addon that causes the deletion too")
		}
	}
}

func describe(place hydrated.Place) string {
	if place.Addon == "" {
		return "cluster " + place.Cluster
	}
	return "addon " + place.Addon
}

// isBehind reports whether the branch has had a newer source commit than this one.
func (c *composition) isBehind() bool { return c.compiled.Commit.precedes(c.records.Source) }

// rollsBack reports whether a cluster is to go back to this commit, held or not.
func (c *composition) rollsBack(cluster string) bool {
	commit := c.compiled.Commit
	return commit.Rollback && slices.Contains(commit.Named, cluster) && c.isBehind()
}

func (c *composition) hasFailed(place hydrated.Place) bool {
	return c.holds[place].failed || c.holds[place.WholeCluster()].failed
}

// isHeld reports whether a hold covers a cluster or addon.
func (c *composition) isHeld(place hydrated.Place) bool {
	return c.holds[place].Reason != "" || c.holds[place.WholeCluster()].Reason != ""
}

// isFrozen reports whether a hold keeps a cluster or addon as it is published.
func (c *composition) isFrozen(place hydrated.Place) bool {
	switch {
	case !c.heldClusters[place.Cluster]:
		return false
	case c.hasFailed(place):
		return true
	case c.isRemoved(place.WholeCluster()):
		// A held addon needs its cluster.
		return true
	}
	return c.isHeld(place) && !c.rollsBack(place.Cluster)
}
