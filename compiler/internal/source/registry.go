package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	orascontent "oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/garboard/garboard/internal/git/gitauth"
)

const (
	chartLayer       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayer = "application/tar+gzip"
	maxManifest      = 4 << 20
)

// registryChart is a chart in an OCI registry. A tag has "_" where its version has "+".
type registryChart struct {
	resolver *Resolver
	repo     address
	login    account
	name     string
}

func (r *Resolver) openRegistryChart(repo address, login account, name string) (chartStore, error) {
	if chart := repo.url.JoinPath(name); referenceTo(chart).Validate() != nil {
		const hint = "names in a registry are in lower case, and the version has a field of its own"
		return nil, missing(hint, "%s is not the address of a chart", Redact(chart.String()))
	}
	return registryChart{r, repo, login, name}, nil
}

func (s registryChart) resolveVersion(ctx context.Context, version string) (string, error) {
	// Listing tags is slow, and some registries forbid it.
	if isExact(version) {
		return version, nil
	}
	return s.resolveAmongTags(ctx, version)
}

func (s registryChart) resolveAmongTags(ctx context.Context, version string) (string, error) {
	key := input{url: s.repo.canonical, name: s.name}
	versions, err := s.resolver.tags.Do(key, func() ([]string, error) { return s.listVersions(ctx) })
	if isNotFound(err) {
		const hint = "the repository is the address without the chart's name"
		return "", missing(hint, "%s has no chart %s", s.repo.canonical, s.name)
	}
	if err != nil {
		return "", err
	}
	return chooseVersion(s.name, version, versions, s.repo.canonical)
}

func (s registryChart) listVersions(ctx context.Context) ([]string, error) {
	var versions []string
	list := func(ctx context.Context, chart *remote.Repository) error {
		tags, err := registry.Tags(ctx, chart)
		for _, tag := range tags {
			versions = append(versions, strings.ReplaceAll(tag, "_", "+"))
		}
		return err
	}
	err := s.resolver.network.withRegistry(ctx, s.repo.url.JoinPath(s.name), s.login, list)
	return versions, err
}

func (s registryChart) archive(ctx context.Context, version string) ([]byte, error) {
	data, err := s.resolver.network.pull(ctx, s.repo.url.JoinPath(s.name), s.login, version)
	if !isNotFound(err) {
		return data, err
	}

	// The tags may show what is wrong: the chart's name, or the spelling of the version, as with a leading "v".
	nearest, listErr := s.resolveAmongTags(ctx, version)
	if listErr == nil {
		hint := "the nearest it has: " + nearest
		return nil, missing(hint, "%s has no version %s of chart %s", s.repo.canonical, version, s.name)
	}
	if isFault(listErr) {
		return nil, listErr
	}
	return nil, err
}

// pullLink follows an oci:// URL in an index, where some repositories keep their archives.
func (n *network) pullLink(ctx context.Context, link *url.URL, version string) ([]byte, error) {
	name, tag, _ := strings.Cut(link.Path, ":")
	target := &url.URL{Scheme: link.Scheme, Host: link.Host, Path: name}
	return n.pull(ctx, target, account{origin: originOf(link)}, cmp.Or(tag, version))
}

func (n *network) pull(ctx context.Context, target *url.URL, login account, version string) (data []byte, err error) {
	err = n.withRegistry(ctx, target, login, func(ctx context.Context, chart *remote.Repository) error {
		descriptor, body, err := chart.FetchReference(ctx, strings.ReplaceAll(version, "+", "_"))
		if err != nil {
			return err
		}
		defer body.Close()
		text, err := readAtMost(body, descriptor.Size, maxManifest)
		if err != nil {
			return err
		}
		var manifest ocispec.Manifest
		_ = json.Unmarshal(text, &manifest) // what is not a manifest has no chart layer
		for _, layer := range manifest.Layers {
			if layer.MediaType != chartLayer && layer.MediaType != legacyChartLayer {
				continue
			}
			if layer.Size > maxDownload {
				return tooLarge(maxDownload)
			}
			data, err = orascontent.FetchAll(ctx, chart, layer)
			return err
		}
		return missing("", "%s:%s is not a Helm chart", target, version)
	})
	return data, err
}

func referenceTo(target *url.URL) registry.Reference {
	return registry.Reference{Registry: target.Host, Repository: strings.Trim(target.Path, "/")}
}

func (n *network) withRegistry(
	ctx context.Context, target *url.URL, login account, use func(context.Context, *remote.Repository) error,
) error {
	client, err := n.registries.Do(login, func() (*auth.Client, error) {
		plain, err := n.client(login)
		return &auth.Client{
			Client: plain,
			Header: http.Header{"User-Agent": {userAgent}},
			Cache:  auth.NewCache(),
			Credential: func(ctx context.Context, host string) (auth.Credential, error) {
				if login.hasLogin() && host == referenceTo(target).Host() {
					return auth.Credential{Username: login.Username, Password: login.Password}, nil
				}
				return registryLogin(ctx, host), nil
			},
		}, err
	})
	if err != nil {
		return err
	}
	return n.try(ctx, target, func(ctx context.Context) error {
		err := use(ctx, &remote.Repository{Client: client, Reference: referenceTo(target)})
		// As for Docker, a registry on this machine need not have TLS.
		if errors.Is(err, http.ErrSchemeMismatch) && gitauth.Loopback(target.Hostname()) {
			err = use(ctx, &remote.Repository{Client: client, Reference: referenceTo(target), PlainHTTP: true})
		}
		return registryError(err)
	})
}

// registryError puts the errors of ORAS in the terms of the other downloads.
func registryError(err error) error {
	if response, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return statusError(response.StatusCode)
	}
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return statusError(http.StatusNotFound)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return statusError(http.StatusUnauthorized)
	}
	return err
}
