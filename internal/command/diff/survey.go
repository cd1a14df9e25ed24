package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/stage"
	"github.com/garboard/garboard/internal/tree"
)

// Survey returns the state of each selected cluster, in the order in which they are to get a change.
// It takes the same arguments as Compare.
func Survey(draft *objects.Draft, baseline, generated objects.Hash, compiled Compiled) ([]ClusterState, error) {
	c, err := compose(draft, baseline, generated, compiled)
	if err != nil {
		return nil, err
	}
	pending, err := c.pendingAddons()
	if err != nil {
		return nil, err
	}

	stages := c.stages()
	sources := withSources(c.records, c.published, compiled.Commit.OfBaseline)
	states := []ClusterState{}
	for _, name := range c.selectedClusters() {
		state := c.stateOf(name, sources.Clusters[name])
		state.Stage = stages[name]
		state.OwnFilesPending = slices.Contains(pending[name], "") && c.selects(hydrated.Place{Cluster: name})
		state.Pending = lists.SortedSet(slices.DeleteFunc(pending[name], func(addon string) bool {
			return addon == "" || !c.selects(hydrated.Place{Cluster: name, Addon: addon})
		}))
		states = append(states, state)
	}
	slices.SortStableFunc(states, func(a, b ClusterState) int {
		byStage := stage.Index(compiled.Fleet.Stages, a.Stage) - stage.Index(compiled.Fleet.Stages, b.Stage)
		return cmp.Or(byStage, c.turnInStage(a)-c.turnInStage(b))
	})
	err = c.markWaiting(states)
	return states, cmp.Or(err, c.published.Err())
}

func (c *composition) stages() map[string]string {
	return stage.Assign(c.compiled.Fleet.Stages, c.compiled.Clusters, publishedClusters(c.published, c.records))
}

func (c *composition) selectedClusters() []string {
	names := slices.Concat(c.published.Clusters(), c.desired.Clusters(), slices.Collect(maps.Keys(c.heldClusters)))
	return slices.DeleteFunc(lists.SortedSet(names), func(name string) bool { return !c.selectsAnyOf(name) })
}

// pendingAddons returns, for each compiled cluster, what differs from the branch. "" stands for its own files.
func (c *composition) pendingAddons() (map[string][]string, error) {
	goal, err := c.goal()
	if err != nil {
		return nil, err
	}
	pending := map[string][]string{}
	for place := range hydrated.ChangedBetween(c.published, goal).Places {
		pending[place.Cluster] = append(pending[place.Cluster], place.Addon)
	}
	for place, hold := range c.holds {
		if hold.failed && place.Addon != "" {
			pending[place.Cluster] = append(pending[place.Cluster], place.Addon)
		}
	}
	return pending, nil
}

func (c *composition) stateOf(name string, record tree.ClusterRecord) ClusterState {
	cluster := hydrated.Place{Cluster: name}
	state := ClusterState{
		Name:         name,
		Hub:          cmp.Or(c.inFleet[name].Hub, c.published.Hub(name)),
		SourceCommit: record.Source,
		AddonCommits: map[string]string{},
		Held:         c.isHeld(cluster),
		Hold:         c.holds[cluster].Reason,
		HeldAddons:   c.heldAddons(name),
		New:          !c.published.Has(cluster.Folder()),
		Removed:      !c.desired.Has(cluster.Folder()) && !c.hasFailed(cluster),
	}
	for _, addon := range c.published.Addons(name) {
		if source := record.Of(addon).Source; source != record.Source {
			state.AddonCommits[addon] = source
		}
	}
	return state
}

// heldAddons returns the reason for each addon of a cluster that has a hold of its own.
func (c *composition) heldAddons(cluster string) map[string]string {
	reasons := map[string]string{}
	for place, hold := range c.holds {
		if place.Cluster == cluster && place.Addon != "" {
			reasons[place.Addon] = hold.Reason
		}
	}
	return reasons
}

// turnInStage puts a new hub before the other clusters, and one that is removed after them.
func (c *composition) turnInStage(state ClusterState) int {
	wasHub := c.published.Hub(state.Name) == state.Name
	switch {
	case !wasHub && state.Hub == state.Name:
		return -1
	case wasHub && state.Removed:
		return 1
	}
	return 0
}

// markWaiting finds the clusters that it would take a commit to publish. A hub's own files go with its first cluster.
func (c *composition) markWaiting(states []ClusterState) error {
	var plan Plan
	if err := c.newRecorder(c.next).mark(&plan); err != nil {
		return err
	}
	if plan.Tree == c.published.Root && len(c.findings) == 0 {
		return nil
	}
	records, err := c.published.Tree(plan.Tree).Records()
	changed := hydrated.ChangedBetween(c.published, c.next)
	waiting := map[string]bool{}
	for place := range changed.Places {
		waiting[place.Cluster] = true
	}
	// A refusal is for the publish to report.
	for _, finding := range c.findings {
		waiting[finding.Clusters[0]] = true
	}

	for i, state := range states {
		isRecorded := c.records.Clusters[state.Name].Matches(records.Clusters[state.Name])
		states[i].Waiting = waiting[state.Name] || changed.Hubs[state.Hub] || records.Exist() && !isRecorded
		delete(changed.Hubs, state.Hub)
	}
	if len(states) > 0 && !slices.ContainsFunc(states, func(state ClusterState) bool { return state.Waiting }) {
		// Only the marker changes.
		states[0].Waiting = true
	}
	return err
}
