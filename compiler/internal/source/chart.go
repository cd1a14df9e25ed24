package source

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// chartStore holds the versions of one chart: in a repository, a registry or the mirror.
type chartStore interface {
	// resolveVersion returns the version that a version or range stands for.
	resolveVersion(ctx context.Context, version string) (string, error)
	archive(ctx context.Context, version string) ([]byte, error)
	list(ctx context.Context) ([]model.Release, error)
}

// Chart returns a chart's archive and its version. repo is an http, https or
// oci URL; without a scheme it is oci. version is exact, a range, or empty for
// the newest release.
func (r *Resolver) Chart(ctx context.Context, repo, name, version string) ([]byte, string, error) {
	from, err := parseChartRepo(repo)
	if err != nil {
		return nil, "", err
	}
	if err := checkChartName(name); err != nil {
		return nil, "", err
	}
	wanted := input{kind: chartKind, url: from.canonical, name: name, version: strings.TrimSpace(version)}
	found, err := r.resolve(wanted, from, func(pinned pin) (content, error) {
		found, err := r.fetchChart(ctx, from, wanted, cmp.Or(pinned.version, wanted.version))
		return found, explain(err, wanted)
	})
	if err != nil {
		return nil, "", err
	}
	return found.data, found.version, nil
}

func checkChartName(name string) error {
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `\:`) {
		return missing("", "%q is not the name of a chart", Redact(name))
	}
	return nil
}

func (r *Resolver) fetchChart(ctx context.Context, from address, wanted input, version string) (content, error) {
	store, err := r.openChart(ctx, from, wanted.name)
	if err != nil {
		return content{}, err
	}
	wanted.version, err = store.resolveVersion(ctx, version)
	if err != nil {
		return content{}, err
	}
	data, err := r.archives.Do(wanted, func() ([]byte, error) { return store.archive(ctx, wanted.version) })
	if err != nil {
		return content{}, err
	}

	// A proxy's login page must not end up in the lock and the cache.
	gzipMagic := []byte{0x1f, 0x8b}
	if !bytes.HasPrefix(data, gzipMagic) {
		return content{}, missing("", "%s is not a .tgz archive", wanted)
	}
	return downloaded(data, wanted.version), nil
}

func (r *Resolver) openChart(ctx context.Context, repo address, name string) (chartStore, error) {
	if r.mirror != "" {
		return r.mirror.openChart(repo, name)
	}
	if r.options.Offline {
		return nil, errOffline
	}
	login, err := r.network.accountFor(repo)
	if err != nil {
		return nil, err
	}
	if repo.url.Scheme == "oci" {
		return r.openRegistryChart(repo, login, name)
	}
	return r.openIndexedChart(ctx, repo, login, name)
}
