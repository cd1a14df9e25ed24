package diff

import (
	"cmp"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/stage"
	"github.com/garboard/garboard/internal/tree"
)

// PublishedClusters returns the clusters of a published folder, with what its marker records of them.
func PublishedClusters(store objects.Store, baseline objects.Hash) ([]model.PublishedCluster, error) {
	published := hydrated.NewReader(store).Tree(baseline)
	records, err := readRecords(published)
	if err != nil {
		return nil, err
	}
	clusters := publishedClusters(published, records)
	return clusters, published.Err()
}

func publishedClusters(published *hydrated.Tree, records tree.Records) []model.PublishedCluster {
	var clusters []model.PublishedCluster
	for _, name := range published.Clusters() {
		clusters = append(clusters, model.PublishedCluster{
			Name:   name,
			Hub:    published.Hub(name),
			Stage:  records.Clusters[name].Stage,
			Labels: records.Clusters[name].Labels,
			Addons: published.Addons(name),
		})
	}
	return clusters
}

// withSources returns records that name a source commit for everything in a tree.
// Where the tree has no records, all of it is at the commit that source returns.
func withSources(records tree.Records, in *hydrated.Tree, source func() string) tree.Records {
	if records.Exist() || source == nil || len(in.Hubs()) == 0 {
		return records
	}
	records = tree.Records{Source: source(), Hubs: map[string]string{}, Clusters: map[string]tree.ClusterRecord{}}
	for _, hub := range in.Hubs() {
		records.Hubs[hub] = records.Source
	}
	for _, cluster := range in.Clusters() {
		records.Clusters[cluster] = tree.ClusterRecord{Record: tree.Record{Source: records.Source}}
	}
	return records
}

// recorder writes the marker of a tree that follows the published one.
type recorder struct {
	*composition
	tree    *hydrated.Tree
	changed hydrated.Changed
	// before names a source commit for all that is published.
	before tree.Records
	// isPreparation says that the tree is a step towards the desired one, so that the change itself still waits.
	isPreparation bool
	// restored has the records of the earlier tip that is put back, if one is.
	restored *tree.Records
}

func (c *composition) newRecorder(next *hydrated.Tree) *recorder {
	return &recorder{composition: c, tree: next}
}

// mark gives the plan its tree, with the marker, and the source commits that this replaces.
func (r *recorder) mark(plan *Plan) error {
	marked := newPatch(r.draft, r.tree)
	if err := r.writeMarker(marked); err != nil {
		return err
	}
	next, err := marked.apply()
	plan.Tree = next.Root
	plan.HasRecords = r.records.Exist()
	plan.OnlyRecords = !r.isPlain() && r.tree.Root == r.published.Root
	plan.Replaces = r.replacedSources()
	return err
}

func (r *recorder) writeMarker(marked *patch) error {
	if r.isPlain() {
		marked.write(tree.Marker, tree.MarkerText())
		return nil
	}
	next, err := r.nextRecords()
	if err != nil {
		return err
	}

	isLate := !r.compiled.Commit.Rollback && r.isBehind()
	switch {
	case isLate && !r.changed.Any():
	case !isLate && next.Format == tree.FormatWhole && len(r.compiled.Fleet.Stages) == 0:
		marked.write(tree.Marker, tree.MarkerText())
	case r.changed.Any() || !matchingRecords(r.records, next):
		next.Edited = r.remainingEdits()
		text, err := next.Text()
		marked.write(tree.Marker, text)
		return err
	}
	return nil
}

// remainingEdits returns the edits by hand that this commit leaves, and would otherwise hide from a later one.
func (r *recorder) remainingEdits() []string {
	if r.compiled.Commit.EditedByHand == nil {
		return r.records.Edited
	}
	return slices.DeleteFunc(r.compiled.Commit.EditedByHand(), func(path string) bool {
		file := r.published.File(path)
		isAdopted := file != nil && r.moves(file.Place)
		return path == tree.Marker || isAdopted || r.tree.Entry(path).Hash != r.published.Entry(path).Hash
	})
}

// matchingRecords ignores source commits, since a new one alone is no reason for a commit.
func matchingRecords(a, b tree.Records) bool {
	return a.Format == b.Format && maps.EqualFunc(a.Clusters, b.Clusters, tree.ClusterRecord.Matches)
}

func (r *recorder) nextRecords() (tree.Records, error) {
	commit := r.compiled.Commit
	r.changed = hydrated.ChangedBetween(r.published, r.tree)
	r.before = withSources(r.records, r.published, commit.OfBaseline)

	next := tree.Records{
		Format:   tree.FormatWhole,
		Source:   commit.Hash,
		Hubs:     map[string]string{},
		Clusters: map[string]tree.ClusterRecord{},
	}
	for _, hub := range r.tree.Hubs() {
		next.Hubs[hub] = r.hubSource(hub)
	}
	for _, cluster := range lists.SortedSet(r.tree.Clusters(), slices.Collect(maps.Keys(r.heldClusters))) {
		next.Clusters[cluster] = r.clusterRecord(cluster)
	}

	isStaged := len(recordedHolds(next)) > 0
	var err error
	if !isStaged {
		isStaged, err = r.anythingWaits()
	}
	if isStaged && next.Exist() {
		next.Format = tree.FormatStaged
	}
	// Only a rollback that leaves nothing behind takes the whole branch back.
	if commit.precedes(r.before.Source) && (isStaged || !commit.Rollback) {
		next.Source = r.before.Source
	}
	return next, err
}

func (r *recorder) hubSource(hub string) string {
	published := r.before.Hubs[hub]
	isCurrent := !r.isPreparation && r.selectsAnyOf(hub)
	switch {
	case !r.changed.Hubs[hub] && (!isCurrent || r.restored != nil):
		return published
	case r.restored != nil:
		return r.restored.Hubs[hub]
	}
	return r.compiled.Commit.replace(published)
}

// sourceOf returns the source commit that a cluster or addon is at in the next tree.
func (r *recorder) sourceOf(place hydrated.Place) string {
	published := r.before.Clusters[place.Cluster].Of(place.Addon).Source
	switch {
	case !r.changed.Places[place] && (r.isPreparation || !r.moves(place)):
		return published
	case r.restored != nil:
		return r.restored.Clusters[place.Cluster].Of(place.Addon).Source
	}
	return r.compiled.Commit.replace(published)
}

// holdOf returns the hold to record. An older commit neither brings back a hold nor rewords one.
func (r *recorder) holdOf(place hydrated.Place) tree.HoldRecord {
	recorded := r.records.Clusters[place.Cluster].Of(place.Addon).Hold
	inForce, isHeld := r.holds[place]
	switch {
	case isHeld && !r.compiled.Commit.precedes(r.before.Source):
		return inForce.HoldRecord
	case !isHeld && r.selects(place) && !r.isPreparation:
		return tree.HoldRecord{}
	}
	return recorded
}

func (r *recorder) clusterRecord(name string) tree.ClusterRecord {
	cluster := hydrated.Place{Cluster: name}
	record := tree.ClusterRecord{
		Record: tree.Record{Source: r.sourceOf(cluster), Hold: r.holdOf(cluster)},
		Addons: map[string]tree.Record{},
	}
	record.Stage, record.Labels = r.stageAndLabels(cluster, record.Source)

	addons := slices.Collect(maps.Keys(r.before.Clusters[name].Addons))
	addons = slices.Concat(addons, r.published.Addons(name), r.tree.Addons(name))
	if r.heldClusters[name] {
		addons = append(addons, slices.Collect(maps.Keys(r.heldAddons(name)))...)
	}
	for _, addon := range lists.SortedSet(addons) {
		place := hydrated.Place{Cluster: name, Addon: addon}
		own := tree.Record{Source: r.sourceOf(place), Hold: r.holdOf(place)}
		if own.Source == record.Source {
			own.Source = ""
		}
		if own.Source != "" || own.Hold.Reason != "" {
			record.Addons[addon] = own
		}
	}
	return record
}

// stageAndLabels are the desired ones once the cluster is published. Until then its stage can only become later.
func (r *recorder) stageAndLabels(cluster hydrated.Place, source string) (string, map[string]string) {
	commit, stages := r.compiled.Commit, r.compiled.Fleet.Stages
	published := r.before.Clusters[cluster.Cluster]
	if r.restored != nil && r.moves(cluster) {
		published = r.restored.Clusters[cluster.Cluster]
	}
	desired, inFleet := r.inFleet[cluster.Cluster]
	isPublishedNow := r.moves(cluster) && source == commit.Hash && !r.isPreparation && r.restored == nil
	isUnrecorded := published.Stage == "" && published.Labels == nil

	switch {
	case !inFleet || !r.tree.Has(cluster.Folder()):
		return published.Stage, published.Labels
	case isPublishedNow && (len(stages) > 0 || !r.isBehind()) || isUnrecorded:
		return stage.Of(stages, desired.Labels), desired.Labels
	case r.isBehind():
		return published.Stage, published.Labels
	}
	current := stage.Published(stages, model.PublishedCluster{Stage: published.Stage, Labels: published.Labels})
	return stage.Later(stages, stage.Of(stages, desired.Labels), current), published.Labels
}

// anythingWaits reports whether the branch will still lack a part of the desired tree.
func (r *recorder) anythingWaits() (bool, error) {
	wasStaged := r.records.Format == tree.FormatStaged
	switch {
	case !r.changed.Any() && !wasStaged:
		// That something begins to wait is no reason for a commit.
		return false, nil
	case r.isPreparation || r.restored != nil:
		return true, nil
	case wasStaged && r.isBehind() && !r.compiled.Commit.Rollback:
		// An older commit cannot tell what a newer one has left waiting.
		return true, nil
	}

	goal, err := r.goal()
	if err != nil || hydrated.ChangedBetween(r.tree, goal).Any() {
		return true, err
	}
	if r.compiled.Rendered == nil {
		return false, nil
	}
	return r.restWaits()
}

// restWaits answers for the clusters outside the selection. If they cannot be compiled, they wait.
func (r *recorder) restWaits() (bool, error) {
	goal, err := r.wholeGoal()
	return goal == nil || hydrated.ChangedBetween(r.tree, goal).Any(), err
}

// replacedSources returns the recorded source commits of what changes, sorted.
func (r *recorder) replacedSources() []string {
	var sources []string
	for place := range r.changed.Places {
		// A cluster without a record may have been removed by any commit up to the newest.
		sources = append(sources, cmp.Or(r.records.Clusters[place.Cluster].Of(place.Addon).Source, r.records.Source))
	}
	for hub := range r.changed.Hubs {
		sources = append(sources, cmp.Or(r.records.Hubs[hub], r.records.Source))
	}
	return slices.DeleteFunc(lists.SortedSet(sources), func(source string) bool { return source == "" })
}
