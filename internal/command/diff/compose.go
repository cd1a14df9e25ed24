package diff

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/tree"
)

// composition works out the next tree from the published one, the desired one, the selection and the holds.
// What that step does to the clusters is for a comparison to say.
type composition struct {
	draft              *objects.Draft
	compiled           Compiled
	permissions        permissions
	published, desired *hydrated.Tree
	// inFleet has the fleet's clusters by name.
	inFleet map[string]model.Cluster

	// records are those of the published tree, and holds those that are in force.
	records tree.Records
	holds   map[hydrated.Place]hold
	// heldClusters has the clusters that are held, or of which an addon is.
	heldClusters map[string]bool

	// next still has the published marker.
	next     *hydrated.Tree
	findings []model.Diagnostic
}

func compose(draft *objects.Draft, baseline, generated objects.Hash, compiled Compiled) (*composition, error) {
	reader := hydrated.NewReader(draft)
	c := &composition{
		draft:       draft,
		compiled:    compiled,
		permissions: newPermissions(compiled),
		published:   reader.Tree(baseline),
		desired:     reader.Tree(generated),
		inFleet:     map[string]model.Cluster{},
	}
	for _, cluster := range compiled.Clusters {
		c.inFleet[cluster.Name] = cluster
	}
	var err error
	c.records, err = readRecords(c.published)
	if err != nil {
		return nil, err
	}
	c.resolveHolds()

	if compiled.Selects == nil && len(c.holds) == 0 {
		c.next, err = c.replaceAll(c.desired)
		return c, err
	}
	c.next, err = c.replace(c.selects, c.moves)
	if err != nil {
		return nil, err
	}
	c.next, err = c.keepNeededRights(c.next)
	if err != nil {
		return nil, err
	}
	c.checkNewHubs()
	return c, reader.Err()
}

func readRecords(published *hydrated.Tree) (tree.Records, error) {
	records, err := published.Records()
	if err != nil && published.Err() == nil {
		const hint = "restore that file from the branch's history"
		err = refusal.New("the published tree cannot be used: "+err.Error(), hint)
	}
	return records, cmp.Or(published.Err(), err)
}

// isPlain reports whether the whole of a fleet without stages replaces another such.
func (c *composition) isPlain() bool {
	return c.compiled.Selects == nil && len(c.holds) == 0 && len(c.compiled.Fleet.Stages) == 0 && !c.records.Exist()
}

func (c *composition) selects(place hydrated.Place) bool {
	return c.compiled.Selects == nil || c.compiled.Selects(place.Cluster, place.Addon)
}

// selectsAnyOf reports whether a cluster is selected, with all or some of its addons.
func (c *composition) selectsAnyOf(cluster string) bool {
	return slices.ContainsFunc(c.placesOf(cluster), c.selects)
}

// moves reports whether the next tree has the desired files of a cluster or addon.
func (c *composition) moves(place hydrated.Place) bool { return c.selects(place) && !c.isFrozen(place) }

// placesOf returns a cluster itself, and then its published and desired addons.
func (c *composition) placesOf(cluster string) []hydrated.Place {
	places := []hydrated.Place{{Cluster: cluster}}
	for _, addon := range lists.SortedSet(c.published.Addons(cluster), c.desired.Addons(cluster)) {
		places = append(places, hydrated.Place{Cluster: cluster, Addon: addon})
	}
	return places
}

// replaceAll returns the published tree with all of garboard's folders replaced. Other files stay.
func (c *composition) replaceAll(desired *hydrated.Tree) (*hydrated.Tree, error) {
	patch := newPatch(c.draft, c.published)
	for _, folder := range tree.Folders() {
		patch.copyFrom(desired, folder)
	}
	next, err := patch.apply()
	if err != nil {
		return nil, err
	}
	return keepDeleteHooks(c.draft, c.published, next, c.permissions)
}

// goal returns the tree that the branch will hold once all that was compiled has been published.
func (c *composition) goal() (*hydrated.Tree, error) { return c.replace(c.isCompiled, c.isCompiled) }

func (c *composition) isRendered(cluster string) bool {
	return c.compiled.Rendered == nil || c.compiled.Rendered(cluster)
}

// isCompiled reports whether the desired tree has all that the source says of a cluster or addon.
func (c *composition) isCompiled(place hydrated.Place) bool {
	return c.isRendered(place.Cluster) && !c.hasFailed(place)
}

// wholeGoal is goal for the fleet without a selection. It is nil if that cannot be compiled.
func (c *composition) wholeGoal() (*hydrated.Tree, error) {
	var files []model.File
	if c.compiled.WholeFleet != nil {
		files = c.compiled.WholeFleet()
	}
	if files == nil {
		return nil, nil
	}
	return c.replaceAll(c.published.Tree(c.draft.AddFiles(files)))
}

// report adds a finding about a cluster. It names no addon, since findings about those outside a selection are dropped.
func (c *composition) report(rule ruleid.ID, severity model.Severity, place hydrated.Place, message, hint string) {
	at, _ := c.compiled.decision(place)
	c.findings = append(c.findings, model.Diagnostic{
		Rule:     rule.String(),
		Severity: severity,
		Message:  message,
		Hint:     hint,
		Position: at,
		Clusters: []string{place.Cluster},
	})
}
