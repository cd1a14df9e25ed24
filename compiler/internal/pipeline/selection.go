package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/stage"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// selection is a parsed model.Selection. A nil one selects everything.
type selection struct {
	written  model.Selection
	clusters []glob.Glob
	addons   []glob.Glob
	labels   labels.Selector

	// published has the clusters of the hydrated branch, if knowsBranch is set.
	published   []model.PublishedCluster
	knowsBranch bool

	// known says of each cluster of the fleet or the branch whether it is selected.
	known map[string]bool
	// hubs holds the hubs of the selected clusters, both desired and published.
	hubs map[string]bool
}

func parseSelection(written model.Selection) (*selection, error) {
	if written.IsEverything() {
		return nil, nil
	}
	s := &selection{written: written, known: map[string]bool{}, hubs: map[string]bool{}}
	var clustersErr, addonsErr, labelsErr error
	s.clusters, clustersErr = compileGlobs(written.Clusters)
	s.addons, addonsErr = compileGlobs(written.Addons)
	s.labels, labelsErr = labels.Parse(written.Labels)
	if labelsErr != nil {
		labelsErr = fmt.Errorf("--selector takes labels as in env=prd,tier!=edge: %w", labelsErr)
	}
	return s, cmp.Or(clustersErr, addonsErr, labelsErr)
}

func compileGlobs(patterns []string) ([]glob.Glob, error) {
	var globs []glob.Glob
	for _, pattern := range patterns {
		compiled, err := glob.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("%q is not a valid glob; close its [ or {", pattern)
		}
		globs = append(globs, compiled)
	}
	return globs, nil
}

// matchesAny is true for no globs at all.
func matchesAny(globs []glob.Glob, name string) bool {
	matches := func(each glob.Glob) bool { return argo.MatchGlob(each, name) }
	return len(globs) == 0 || slices.ContainsFunc(globs, matches)
}

// readBranch asks for the published clusters, if the caller knows them.
func (s *selection) readBranch(
	published func(string, model.Fleet) []model.PublishedCluster, root string, settings model.Fleet,
) {
	if published != nil {
		s.published = published(root, settings)
		s.knowsBranch = true
	}
}

// resolve decides which clusters are selected. It returns an error for a part that matches nothing.
func (s *selection) resolve(spec *fleet.Fleet) error {
	clusters := slices.Clone(spec.Faulty)
	for _, cluster := range spec.Clusters {
		clusters = append(clusters, cluster.Cluster)
	}
	stages := s.assignStages(spec.Settings.Stages, clusters)
	isInStage := func(cluster string) bool { return s.written.Stage == "" || stages[cluster] == s.written.Stage }

	for _, cluster := range clusters {
		// A cluster whose file cannot be read may have any labels.
		hasUnknownLabels := cluster.Hub == "" && cluster.Labels == nil
		hasLabels := hasUnknownLabels || s.labels.Matches(labels.Set(cluster.Labels)) && isInStage(cluster.Name)
		s.decide(cluster.Name, cluster.Hub, hasLabels && matchesAny(s.clusters, cluster.Name))
	}
	var addons []string
	for _, addon := range spec.Declared {
		addons = append(addons, addon.Name)
	}
	for _, cluster := range s.published {
		isSelected, inFleet := s.known[cluster.Name]
		if !inFleet {
			hasLabels := s.hasPublishedLabels(cluster) && isInStage(cluster.Name)
			isSelected = hasLabels && matchesAny(s.clusters, cluster.Name)
		}
		s.decide(cluster.Name, cluster.Hub, isSelected)
		addons = append(addons, cluster.Addons...)
	}

	err := cmp.Or(
		s.checkStage(spec.Settings.Stages),
		firstUnmatched("cluster", s.written.Clusters, s.clusters, slices.Sorted(maps.Keys(s.known))),
		firstUnmatched("addon", s.written.Addons, s.addons, lists.SortedSet(addons)),
	)
	if err == nil && len(s.hubs) == 0 && s.written.Labels != "" {
		return s.whyNoCluster(clusters)
	}
	return err
}

func (s *selection) decide(cluster, hub string, isSelected bool) {
	s.known[cluster] = isSelected
	if isSelected {
		s.hubs[hub] = true
	}
}

// hasPublishedLabels is false for any selector if the branch does not record the cluster's labels.
func (s *selection) hasPublishedLabels(cluster model.PublishedCluster) bool {
	isRecorded := cluster.Labels != nil || cluster.Stage != ""
	return s.written.Labels == "" || isRecorded && s.labels.Matches(labels.Set(cluster.Labels))
}

// assignStages goes by the labels alone if the branch is not known.
func (s *selection) assignStages(stages []model.Stage, clusters []model.Cluster) map[string]string {
	if s.knowsBranch {
		return stage.Assign(stages, clusters, s.published)
	}
	assigned := map[string]string{}
	for _, cluster := range clusters {
		assigned[cluster.Name] = stage.Of(stages, cluster.Labels)
	}
	return assigned
}

func (s *selection) checkStage(stages []model.Stage) error {
	name := s.written.Stage
	if name == "" || stage.Index(stages, name) >= 0 {
		return nil
	}
	names := stage.Names(stages)
	return suggest.Unknown("stage", name, names, words.FleetHas(names))
}

func firstUnmatched(noun string, patterns []string, globs []glob.Glob, names []string) error {
	for i, pattern := range patterns {
		if slices.ContainsFunc(names, func(name string) bool { return argo.MatchGlob(globs[i], name) }) {
			continue
		}
		if glob.QuoteMeta(pattern) == pattern {
			return suggest.Unknown(noun, pattern, names, words.FleetHas(names))
		}
		hint := cmp.Or(suggest.Hint(pattern, names), words.FleetHas(names))
		return fmt.Errorf("no %s matches %q; %s", noun, pattern, hint)
	}
	return nil
}

// ErrNoLabels is wrapped by the error for a label selector that leaves no cluster.
var ErrNoLabels = errors.New("no cluster has the labels")

// whyNoCluster explains a label selector that leaves no cluster.
func (s *selection) whyNoCluster(clusters []model.Cluster) error {
	problem := fmt.Errorf("%w %s", ErrNoLabels, s.written.Labels)
	if len(s.clusters) > 0 {
		problem = fmt.Errorf("%w, among %s", problem, words.List(s.written.Clusters))
	}
	existing := map[string]bool{}
	for _, cluster := range clusters {
		for key, value := range cluster.Labels {
			existing[key+"="+value] = true
		}
	}
	for requirement := range strings.SplitSeq(s.written.Labels, ",") {
		hint := suggest.Hint(requirement, slices.Collect(maps.Keys(existing)))
		if hint != "" && !existing[requirement] {
			return fmt.Errorf("%w; %s", problem, hint)
		}
	}
	return problem
}

// whyNoAddon explains selected addons that are all off. It returns nil if none are named.
func (s *selection) whyNoAddon() error {
	if s == nil || len(s.addons) == 0 || s.hasPublishedAddon() {
		return nil
	}
	var clusters []string
	for _, name := range slices.Sorted(maps.Keys(s.known)) {
		if s.known[name] {
			clusters = append(clusters, name)
		}
	}
	if len(clusters) == 0 && s.written.Stage != "" {
		return nil
	}
	return fmt.Errorf("%s is off on %s; `garboard explain CLUSTER/ADDON` says why",
		words.List(s.written.Addons), cmp.Or(words.List(clusters), "every cluster"))
}

// hasPublishedAddon reports whether the branch has a selected addon on a selected cluster.
func (s *selection) hasPublishedAddon() bool {
	isSelected := func(addon string) bool { return matchesAny(s.addons, addon) }
	return slices.ContainsFunc(s.published, func(cluster model.PublishedCluster) bool {
		return s.known[cluster.Name] && slices.ContainsFunc(cluster.Addons, isSelected)
	})
}

// narrowsClusters reports whether some clusters may be left out.
func (s *selection) narrowsClusters() bool {
	return s != nil && (len(s.clusters) > 0 || s.written.Labels != "" || s.written.Stage != "")
}

// hasCluster also answers for an unknown cluster, which only its name selects.
func (s *selection) hasCluster(name string) bool {
	if s == nil {
		return true
	}
	if isSelected, isKnown := s.known[name]; isKnown {
		return isSelected
	}
	return s.written.Labels == "" && s.written.Stage == "" && matchesAny(s.clusters, name)
}

// covers reports whether a finding counts. One about a hub that names no addon
// does for all its spokes, since it concerns their Applications or projects.
func (s *selection) covers(cluster, addon string) bool {
	if addon == "" {
		return cluster == "" || s.hasCluster(cluster) || s.hubs[cluster]
	}
	return matchesAny(s.addons, addon) && (cluster == "" || s.hasCluster(cluster))
}

// SelectsCluster reports whether a cluster is in the run's selection, with all or some of its addons.
func (r *Run) SelectsCluster(cluster string) bool { return r.selection.hasCluster(cluster) }

// Selects reports whether an addon on a cluster is in the run's selection.
// With no addon it asks about the cluster as a whole.
func (r *Run) Selects(cluster, addon string) bool {
	s := r.selection
	if s == nil {
		return true
	}
	if addon == "" {
		return s.hasCluster(cluster) && len(s.addons) == 0
	}
	return s.hasCluster(cluster) && matchesAny(s.addons, addon)
}

// warnIfInexact warns when files that are to be compared with a branch were made
// without an addon whose errors do not count. Its CRDs decide waves and what charts render.
func (c *compilation) warnIfInexact(output *render.ClusterOutput) {
	if c.selection == nil || !c.options.Selection.WithHubs {
		return
	}
	for _, placement := range output.Placements {
		isRendered := slices.ContainsFunc(output.Rendered, func(addon *render.Addon) bool {
			return addon.Name == placement.Addon && addon.Err == nil
		})
		if !placement.On || isRendered || c.Selects(output.Name, placement.Addon) {
			continue
		}
		c.Collector.Report(diag.Finding{
			Rule: ruleid.NotChecked,
			At:   placement.At(),
			Message: fmt.Sprintf("%s is not selected but has an error, so what depends on it may differ",
				placement.Addon),
			Hint:    fmt.Sprintf("`garboard lint --cluster %s --addon %s` shows it", output.Name, placement.Addon),
			Subject: diag.Subject{Clusters: []string{output.Name}},
		})
	}
}
