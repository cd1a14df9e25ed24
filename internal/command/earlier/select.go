package earlier

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// pattern is NAME or CLUSTER/NAME, where either may be a glob.
type pattern struct {
	written       string
	cluster, name glob.Glob
}

func readPattern(written string) (pattern, error) {
	cluster, name, hasCluster := strings.Cut(written, "/")
	if !hasCluster {
		cluster, name = "*", written
	}
	clusters, clusterErr := glob.Compile(cluster)
	names, nameErr := glob.Compile(name)
	if clusterErr != nil || nameErr != nil {
		return pattern{}, fmt.Errorf("--app %q is not a valid glob", written)
	}
	return pattern{written, clusters, names}, nil
}

func (p pattern) matches(d *deployer) bool {
	return d.Application != nil && argo.MatchGlob(p.name, d.Name) && argo.MatchGlob(p.cluster, d.place.Cluster)
}

// Select renders the hand-written Applications that match some globs, and no more than those depend on.
// Each that it returns has the cluster and addon that a diff shows it under. They are nil if the settings are at fault.
func Select(
	ctx context.Context, options compiler.LintOptions, globs []string,
) (*compiler.Result, []*model.Application, error) {
	var patterns []pattern
	for _, written := range globs {
		p, err := readPattern(written)
		if err != nil {
			return nil, nil, err
		}
		patterns = append(patterns, p)
	}
	r := &reach{manifests: map[model.Digest]bool{}}
	options.Focus = &model.Focus{RendersOnly: true, Wants: func(application *model.Object) bool {
		isNamed := func(p pattern) bool { return argo.MatchGlob(p.name, application.Name) }
		return r.wants(application) || slices.ContainsFunc(patterns, isNamed)
	}}

	for {
		result, err := compiler.Lint(ctx, options)
		if err != nil || result.Coverage == nil {
			return result, nil, err
		}
		_, all := pairSides(nil, result.Deployers)
		all.assignPlaces(nil)
		var selected []*model.Application
		for _, d := range all.all {
			if slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(d) }) {
				r.addProviders(all, d, d.Objects)
				application := *d.Application
				application.Cluster, application.Addon = d.place.Cluster, d.place.Addon
				selected = append(selected, &application)
			}
		}
		if r.isCovered(result) {
			return result, selected, all.checkMatched(patterns)
		}
	}
}

// checkMatched fails, with the nearest name, for a pattern that matches nothing.
func (s *side) checkMatched(patterns []pattern) error {
	for _, p := range patterns {
		if slices.ContainsFunc(s.all, p.matches) {
			continue
		}
		var names, unread []string
		for _, d := range s.all {
			switch {
			case d.Application != nil && strings.Contains(p.written, "/"):
				names = append(names, d.place.String())
			case d.Application != nil:
				names = append(names, d.Name)
			case d.Failure != "" && d.isRoot():
				unread = append(unread, d.Root)
			case d.Failure != "":
				unread = append(unread, d.String())
			}
		}
		hint := suggest.Hint(p.written, names)
		switch {
		case hint != "":
		case len(names) > 0:
			hint = "there is " + words.List(lists.SortedSet(names))
		default:
			hint = "none was found"
		}
		if len(unread) > 0 {
			hint += fmt.Sprintf(" (%s may give more: `garboard lint` says why not)", words.List(unread))
		}
		return fmt.Errorf("no Application matches %q; %s", p.written, hint)
	}
	return nil
}
