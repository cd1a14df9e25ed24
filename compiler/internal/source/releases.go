package source

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
)

// Releases lists the versions of a chart, or the tags of a git repository, in no order.
// It asks the mirror or the network, never the cache, and adds nothing to the lock.
func (r *Resolver) Releases(ctx context.Context, upstream model.Upstream) ([]model.Release, error) {
	list := r.chartReleases
	if upstream.Git != "" {
		list = r.gitTags
	}
	if r.mirror == "" && r.options.Offline {
		failure := environmentFault("--offline forbids listing the versions at %s", Redact(upstream.Repo+upstream.Git))
		failure.Hint = "run without --offline, or set GARBOARD_MIRROR"
		return nil, failure
	}
	return list(ctx, upstream)
}

func (r *Resolver) chartReleases(ctx context.Context, upstream model.Upstream) ([]model.Release, error) {
	from, err := parseChartRepo(upstream.Repo)
	if err := errors.Join(err, checkChartName(upstream.Chart)); err != nil {
		return nil, err
	}
	wanted := input{kind: chartKind, url: from.canonical, name: upstream.Chart}
	store, err := r.openChart(ctx, from, upstream.Chart)
	if err != nil {
		return nil, explain(err, wanted)
	}
	releases, err := store.list(ctx)
	return releases, explain(err, wanted)
}

func (r *Resolver) gitTags(ctx context.Context, upstream model.Upstream) ([]model.Release, error) {
	from, err := parseGitURL(upstream.Git)
	if err != nil {
		return nil, err
	}
	repo, _, err := r.repository(from)
	if err != nil {
		return nil, err
	}
	refs, err := repo.refs(ctx)
	return releasesNamed(tagsOf(refs)), explain(err, input{kind: gitKind, url: from.canonical, version: "its tags"})
}

func releasesNamed(versions []string) []model.Release {
	releases := make([]model.Release, len(versions))
	for i, version := range versions {
		releases[i].Version = version
	}
	return releases
}

func (s mirroredChart) list(context.Context) ([]model.Release, error) {
	return releasesNamed(s.versions), nil
}

func (s registryChart) list(ctx context.Context) ([]model.Release, error) {
	versions, err := s.versions(ctx)
	return releasesNamed(versions), err
}

func (s indexedChart) list(context.Context) ([]model.Release, error) {
	releases := releasesNamed(slices.Collect(maps.Keys(s.releases)))
	for i, each := range releases {
		entry := s.releases[each.Version]
		releases[i].Deprecated = entry.Deprecated == true
		releases[i].KubeVersion, _ = entry.KubeVersion.(string)
	}
	return releases, nil
}
