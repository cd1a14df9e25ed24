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
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// selection is a parsed model.Selection. A nil one selects everything.
type selection struct {
	written  model.Selection
	clusters []glob.Glob
	addons   []glob.Glob
	labels   labels.Selector

	// inFleet says of each of the fleet's clusters whether it is selected.
	inFleet map[string]bool
	// hubs holds the hubs of the selected clusters.
	hubs map[string]bool
}

func parseSelection(written model.Selection) (*selection, error) {
	if written.IsEverything() {
		return nil, nil
	}
	s := &selection{written: written, inFleet: map[string]bool{}, hubs: map[string]bool{}}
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

// resolve decides which of a fleet's clusters are selected. It returns an error for a part that matches nothing.
func (s *selection) resolve(spec *fleet.Fleet) error {
	var clusters []model.Cluster
	for _, cluster := range spec.Clusters {
		clusters = append(clusters, cluster.Cluster)
	}
	for _, cluster := range clusters {
		s.decide(cluster, s.labels.Matches(labels.Set(cluster.Labels)))
	}
	for _, cluster := range spec.Faulty {
		// A cluster whose labels cannot be read may have any.
		s.decide(cluster, cluster.Labels == nil || s.labels.Matches(labels.Set(cluster.Labels)))
	}
	isAnySelected := len(s.hubs) > 0

	var addons []string
	for _, addon := range spec.Declared {
		addons = append(addons, addon.Name)
	}
	err := cmp.Or(
		firstUnmatched("cluster", s.written.Clusters, s.clusters, slices.Sorted(maps.Keys(s.inFleet))),
		firstUnmatched("addon", s.written.Addons, s.addons, addons),
	)
	if err == nil && !isAnySelected && s.written.Labels != "" {
		return s.whyNoCluster(clusters)
	}
	return err
}

// decide records whether a cluster is selected, given whether it has the labels.
func (s *selection) decide(cluster model.Cluster, hasLabels bool) {
	isSelected := hasLabels && matchesAny(s.clusters, cluster.Name)
	s.inFleet[cluster.Name] = isSelected
	if isSelected {
		s.hubs[cluster.Hub] = true
	}
}

func firstUnmatched(noun string, patterns []string, globs []glob.Glob, names []string) error {
	for i, pattern := range patterns {
		if slices.ContainsFunc(names, func(name string) bool { return argo.MatchGlob(globs[i], name) }) {
			continue
		}
		problem := fmt.Sprintf("there is no %s named %q", noun, pattern)
		if glob.QuoteMeta(pattern) != pattern {
			problem = fmt.Sprintf("no %s matches %q", noun, pattern)
		}
		hint := suggest.Hint(pattern, names)
		if hint == "" {
			hint = "the fleet has: " + cmp.Or(words.List(names), "none")
		}
		return fmt.Errorf("%s; %s", problem, hint)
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
	if s == nil || len(s.addons) == 0 {
		return nil
	}
	var clusters []string
	for _, name := range slices.Sorted(maps.Keys(s.inFleet)) {
		if s.inFleet[name] {
			clusters = append(clusters, name)
		}
	}
	return fmt.Errorf("%s is off on %s; `garboard explain CLUSTER/ADDON` says why",
		words.List(s.written.Addons), cmp.Or(words.List(clusters), "every cluster"))
}

// narrowsClusters reports whether some clusters may be left out.
func (s *selection) narrowsClusters() bool {
	return s != nil && (len(s.clusters) > 0 || s.written.Labels != "")
}

// hasCluster also answers for a cluster that the fleet no longer has, which no labels select.
func (s *selection) hasCluster(name string) bool {
	if s == nil {
		return true
	}
	if isSelected, isKnown := s.inFleet[name]; isKnown {
		return isSelected
	}
	return s.written.Labels == "" && matchesAny(s.clusters, name)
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
