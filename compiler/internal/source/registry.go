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

// registryShelf is a chart in an OCI registry. A tag has "_" where its version has "+".
type registryShelf struct {
	resolver *Resolver
	repo     address
	login    account
	name     string
}

func (r *Resolver) registryShelf(repo address, login account, name string) (shelf, error) {
	if chart := repo.url.JoinPath(name); referenceTo(chart).Validate() != nil {
		return nil, missing("names in a registry are in lower case, and the version has a field of its own", "%s is not the address of a chart", Redact(chart.String()))
	}
	return registryShelf{r, repo, login, name}, nil
}

func (s registryShelf) choose(ctx context.Context, version string) (string, error) {
	// Listing tags is slow, and some registries forbid it.
	if isExact(version) {
		return version, nil
	}
	return s.chooseAmongTags(ctx, version)
}

func (s registryShelf) chooseAmongTags(ctx context.Context, version string) (string, error) {
	versions, err := s.resolver.tags.Do(input{url: s.repo.canonical, name: s.name}, func() (tags []string, err error) {
		err = s.resolver.network.withRegistry(ctx, s.repo.url.JoinPath(s.name), s.login, func(ctx context.Context, chart *remote.Repository) error {
			tags, err = registry.Tags(ctx, chart)
			return err
		})
		for i, tag := range tags {
			tags[i] = strings.ReplaceAll(tag, "_", "+")
		}
		return tags, err
	})
	if isNotFound(err) {
		return "", missing("the repository is the address without the chart's name", "%s has no chart %s", s.repo.canonical, s.name)
	}
	if err != nil {
		return "", err
	}
	return chooseVersion(s.name, version, versions, s.repo.canonical)
}

func (s registryShelf) archive(ctx context.Context, version string) ([]byte, error) {
	data, err := s.resolver.network.pull(ctx, s.repo.url.JoinPath(s.name), s.login, version)
	if !isNotFound(err) {
		return data, err
	}
	spelt, listErr := s.chooseAmongTags(ctx, version)
	if listErr == nil {
		return nil, missing("the nearest it has: "+spelt, "%s has no version %s of chart %s", s.repo.canonical, version, s.name)
	}
	if isFault(listErr) {
		return nil, listErr
	}
	return nil, err
}

// pullLink follows an oci:// URL in an index, where some repositories keep their archives.
func (n *network) pullLink(ctx context.Context, link *url.URL, version string) ([]byte, error) {
	name, tag, _ := strings.Cut(link.Path, ":")
	return n.pull(ctx, &url.URL{Scheme: link.Scheme, Host: link.Host, Path: name}, account{origin: originOf(link)}, cmp.Or(tag, version))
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

func (n *network) withRegistry(ctx context.Context, target *url.URL, login account, use func(context.Context, *remote.Repository) error) error {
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
	})
}
