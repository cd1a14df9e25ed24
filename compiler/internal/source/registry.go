package source

import (
	"cmp"
	"context"
	"crypto/tls"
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

	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/git/gitauth"
)

const (
	chartLayer       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartLayer = "application/tar+gzip"
	maxManifest      = 4 << 20
	// mostManifests bounds those that are read for one tag.
	mostManifests = 64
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
	if argo.IsExactVersion(version) {
		return version, nil
	}
	resolved, err := s.resolveAmongTags(ctx, version)
	cannotList := err != nil && !isFault(err)
	if cannotList && isVersion(version) {
		return version, nil // Helm would only ever have asked for this tag
	}
	return resolved, err
}

func (s registryChart) resolveAmongTags(ctx context.Context, version string) (string, error) {
	versions, err := s.versions(ctx)
	if err != nil {
		return "", err
	}
	return chooseVersion(s.name, version, versions, s.repo, s.repo.canonical)
}

// versions lists the chart's tags, once in a run.
func (s registryChart) versions(ctx context.Context) ([]string, error) {
	key := input{url: s.repo.canonical, name: s.name}
	versions, err := s.resolver.tags.Do(key, func() ([]string, error) { return s.listVersions(ctx) })
	if isNotFound(err) {
		const hint = "the repository is the address without the chart's name"
		return nil, missing(hint, "%s has no chart %s", s.repo.canonical, s.name)
	}
	return versions, err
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
		layer, err := findChartLayer(ctx, chart, strings.ReplaceAll(version, "+", "_"))
		switch {
		case err != nil:
			return err
		case layer == nil:
			return missing("", "%s:%s is not a Helm chart", target, version)
		case layer.Size > maxDownload:
			return tooLarge(maxDownload)
		}
		data, err = orascontent.FetchAll(ctx, chart, *layer)
		return err
	})
	return data, err
}

// findChartLayer looks in a tag's manifest or, if that is an image index, in those that it lists.
func findChartLayer(ctx context.Context, chart *remote.Repository, tag string) (*ocispec.Descriptor, error) {
	references := []string{tag}
	for i := 0; i < min(len(references), mostManifests); i++ {
		descriptor, body, err := chart.FetchReference(ctx, references[i])
		if err != nil {
			return nil, err
		}
		text, err := readAtMost(body, descriptor.Size, maxManifest)
		body.Close()
		if err != nil {
			return nil, err
		}

		var manifest struct{ Layers, Manifests []ocispec.Descriptor }
		_ = json.Unmarshal(text, &manifest) // what is not a manifest has no chart layer
		for _, layer := range manifest.Layers {
			if layer.MediaType == chartLayer || layer.MediaType == legacyChartLayer {
				return &layer, nil
			}
		}
		for _, listed := range manifest.Manifests {
			references = append(references, listed.Digest.String())
		}
	}
	return nil, nil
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
				// A store that fails counts as empty, as public charts need none. A refusal then names the failure.
				stored, err := registryLogin(ctx, host)
				if err != nil {
					n.loginFailures.Store(host, cause(err))
				}
				return stored, nil
			},
		}, err
	})
	if err != nil {
		return err
	}
	return n.try(ctx, target, func(ctx context.Context) error {
		err := use(ctx, &remote.Repository{Client: client, Reference: referenceTo(target)})
		// As for Docker, a registry on this machine need not have TLS.
		if lacksTLS(err) && gitauth.Loopback(target.Hostname()) {
			err = use(ctx, &remote.Repository{Client: client, Reference: referenceTo(target), PlainHTTP: true})
		}
		return n.registryError(err, referenceTo(target).Host())
	})
}

// lacksTLS reports whether a server answered a TLS handshake with something else, which need not be HTTP.
func lacksTLS(err error) bool {
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	return isNotTLS || errors.Is(err, http.ErrSchemeMismatch)
}

// registryError puts the errors of ORAS in the terms of the other downloads.
func (n *network) registryError(err error, host string) error {
	var refused refusal
	response, hasResponse := errors.AsType[*errcode.ErrorResponse](err)
	switch {
	case hasResponse:
		refused.statusError = statusError(response.StatusCode)
	case errors.Is(err, errdef.ErrNotFound):
		return statusError(http.StatusNotFound)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		refused.statusError = http.StatusUnauthorized
	default:
		return err
	}

	isDenial := refused.statusError == http.StatusUnauthorized || refused.statusError == http.StatusForbidden
	if failure, ok := n.loginFailures.Load(host); ok && isDenial {
		refused.said = "the stored login cannot be read: " + failure.(string)
	} else if refused.statusError == http.StatusForbidden && len(response.Errors) > 0 {
		refused.said = response.Errors[0].Message
	}
	return refused
}
