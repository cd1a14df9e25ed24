package source

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"strings"
)

// shelf is where the versions of one chart are kept: a repository, a registry or the mirror.
type shelf interface {
	// choose returns the version that a version or range stands for.
	choose(ctx context.Context, version string) (string, error)
	archive(ctx context.Context, version string) ([]byte, error)
}

// Chart returns a chart's archive and its version. repo is an http, https or
// oci URL; without a scheme it is oci. version is exact, a range, or empty for
// the newest release.
func (r *Resolver) Chart(ctx context.Context, repo, name, version string) (archive []byte, resolvedVersion string, err error) {
	from, err := parseChartRepo(repo)
	if err != nil {
		return nil, "", err
	}
	if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, `\:`) {
		return nil, "", missing("", "%q is not the name of a chart", Redact(name))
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

func (r *Resolver) fetchChart(ctx context.Context, from address, wanted input, version string) (content, error) {
	shelf, err := r.shelf(ctx, from, wanted.name)
	if err != nil {
		return content{}, err
	}
	if wanted.version, err = shelf.choose(ctx, version); err != nil {
		return content{}, err
	}
	data, err := r.archives.Do(wanted, func() ([]byte, error) { return shelf.archive(ctx, wanted.version) })
	if err != nil {
		return content{}, err
	}
	// A proxy's login page must not end up in the lock and the cache.
	if gzipMagic := []byte{0x1f, 0x8b}; !bytes.HasPrefix(data, gzipMagic) {
		return content{}, missing("", "%s is not a .tgz archive", wanted)
	}
	return downloaded(data, wanted.version), nil
}

func (r *Resolver) shelf(ctx context.Context, repo address, name string) (shelf, error) {
	if r.mirror != "" {
		return r.mirror.shelf(repo, name)
	}
	if r.options.Offline {
		return nil, errOffline
	}
	login, err := r.network.accountFor(repo)
	if err != nil {
		return nil, err
	}
	if repo.url.Scheme == "oci" {
		return r.registryShelf(repo, login, name)
	}
	return r.indexShelf(ctx, repo, login, name)
}
