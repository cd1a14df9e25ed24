package source

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/remote"
)

// remoteRepository is a git repository on the network.
type remoteRepository struct {
	resolver *Resolver
	address
}

// offer lists the repository's refs, once in a run.
func (g remoteRepository) offer(ctx context.Context) (remote.Offer, error) {
	return g.resolver.offers.Do(g.canonical, func() (remote.Offer, error) {
		offer, _, err := g.fetch(ctx, remote.Request{})
		if isNotFound(err) {
			const hint = "check the URL; some hosts also say this of a private repository"
			return offer, missing(hint, "there is no git repository at %s", Redact(g.canonical))
		}
		return offer, err
	})
}

func (g remoteRepository) refs(ctx context.Context) (map[string]plumbing.Hash, error) {
	offer, err := g.offer(ctx)
	if err != nil {
		return nil, err
	}
	refs := map[string]plumbing.Hash{}
	maps.Copy(refs, offer.Refs)
	maps.Copy(refs, offer.Peeled)
	if !offer.Head.IsZero() {
		refs[head] = offer.Head
	}
	return refs, nil
}

func (g remoteRepository) history(ctx context.Context) (objectStore, error) {
	offer, err := g.offer(ctx)
	if err != nil {
		return nil, err
	}
	return g.resolver.histories.Do(g.canonical, func() (*pack, error) {
		var tips []plumbing.Hash
		for name, hash := range offer.Refs {
			if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
				tips = append(tips, hash)
			}
		}
		if len(tips) == 0 {
			return nil, plumbing.ErrObjectNotFound
		}
		plumbing.HashesSort(tips)
		return g.download(ctx, remote.Request{Wants: slices.Compact(tips)})
	})
}

// objects fetches the one commit where the server allows that, and else the whole history.
func (g remoteRepository) objects(ctx context.Context, commit plumbing.Hash) (objectStore, error) {
	offer, err := g.offer(ctx)
	if err != nil {
		return nil, err
	}
	for name, hash := range offer.Refs {
		peeled, annotated := offer.Peeled[name]
		if hash == commit || annotated && peeled == commit {
			return g.download(ctx, remote.Request{Wants: []plumbing.Hash{hash}, Depth: 1})
		}
	}
	if offer.AnyCommit {
		objects, err := g.download(ctx, remote.Request{Wants: []plumbing.Hash{commit}, Depth: 1})
		if err == nil {
			return objects, nil
		}
	}
	return g.history(ctx)
}

func (g remoteRepository) download(ctx context.Context, request remote.Request) (*pack, error) {
	_, data, err := g.fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	return indexPack(data)
}

// fetch lists the refs and downloads the pack that a request wants, if any, with the network's retries.
func (g remoteRepository) fetch(ctx context.Context, request remote.Request) (remote.Offer, []byte, error) {
	var offer remote.Offer
	var data []byte
	err := g.resolver.network.try(ctx, g.url, func(ctx context.Context) error {
		client, err := g.client()
		if err != nil {
			return err
		}

		// An attempt that timed out may still be running, so each has a variable of its own.
		var received []byte
		receive := func(pack io.Reader) (err error) {
			received, err = readAtMost(pack, -1, maxPack)
			return err
		}
		offer, err = client.Fetch(ctx, func(remote.Offer) remote.Request { return request }, receive)
		if err != nil {
			return gitError(err)
		}
		data = received
		return nil
	})
	return offer, data, err
}

func (g remoteRepository) client() (*remote.Client, error) {
	network := g.resolver.network
	auth, err := g.auth()
	if err != nil {
		return nil, err
	}
	httpClient, err := network.client(g.account())
	if err != nil {
		return nil, err
	}
	return remote.NewClient(g.canonical, remote.ClientOptions{
		Auth:          auth,
		HTTP:          httpClient,
		AnswerTimeout: network.stall,
		StallTimeout:  network.stall,
	})
}

// auth prefers a password in the URL to the run's token.
func (g remoteRepository) auth() (transport.AuthMethod, error) {
	options := g.resolver.options
	written := g.account()
	hasToken := options.GitToken != "" && gitauth.SameHost(g.canonical, options.GitTokenURL)
	switch {
	case g.url.Scheme == "git":
		return nil, nil // the git protocol has no authentication
	case written.Password != "" || written.Username != "" && !hasToken:
		return &githttp.BasicAuth{Username: written.Username, Password: written.Password}, nil
	case hasToken:
		return gitauth.For(g.canonical, gitauth.Options{Token: options.GitToken})
	}
	return gitauth.For(g.canonical, gitauth.Options{})
}

// gitError puts go-git's errors in the terms of the other downloads.
func gitError(err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	if response, ok := errors.AsType[*githttp.Err](err); ok {
		return statusError(response.StatusCode())
	}
	switch {
	case errors.Is(err, remote.ErrTimeout):
		return os.ErrDeadlineExceeded
	case errors.Is(err, transport.ErrAuthenticationRequired):
		return statusError(http.StatusUnauthorized)
	case errors.Is(err, transport.ErrAuthorizationFailed):
		return statusError(http.StatusForbidden)
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return statusError(http.StatusNotFound)
	case strings.Contains(err.Error(), "knownhosts: key is unknown"):
		return errors.New("the host's SSH key is not in known_hosts")
	case strings.Contains(err.Error(), "knownhosts: key mismatch"):
		return errors.New("the host's SSH key differs from the one in known_hosts")
	case strings.Contains(err.Error(), "unable to authenticate"):
		return errors.New("the server accepts none of the SSH agent's keys")
	case strings.Contains(err.Error(), "pkt-l"):
		return errors.New("the server does not answer in git's protocol")
	}
	return err
}
