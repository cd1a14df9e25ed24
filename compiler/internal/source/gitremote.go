package source

import (
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/program"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/retry"
)

// remoteRepository is a git repository on the network.
type remoteRepository struct {
	resolver *Resolver
	address
}

// offer lists the repository's refs, once in a run.
func (g remoteRepository) offer(ctx context.Context) (remote.Offer, error) {
	return g.resolver.offers.Do(g.canonical, func() (remote.Offer, error) {
		var offer remote.Offer
		err := g.try(ctx, func(ctx context.Context, client *remote.Client) (err error) {
			offer, err = client.Fetch(ctx, func(remote.Offer) remote.Request { return remote.Request{} }, nil)
			return err
		})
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
		// A server that does not give the commit so says that in its own words.
		if err == nil || errors.Is(err, tooLarge(maxPack)) || isTimeout(err) {
			return objects, err
		}
	}
	return g.history(ctx)
}

func (g remoteRepository) download(ctx context.Context, request remote.Request) (*pack, error) {
	var data []byte
	err := g.try(ctx, func(ctx context.Context, client *remote.Client) error {
		// An attempt that timed out may still be running, so each has a variable of its own.
		var received []byte
		err := client.Download(ctx, request, func(pack io.Reader) (err error) {
			received, err = readAtMost(pack, -1, maxPack)
			if errors.Is(err, tooLarge(maxPack)) {
				return &remote.Error{Kind: remote.TooLarge}
			}
			return err
		})
		if err == nil {
			data = received
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return indexPack(data)
}

// try gives an attempt the repository's client, and the network's retries.
func (g remoteRepository) try(ctx context.Context, attempt func(context.Context, *remote.Client) error) error {
	// git may have a proxy or a mirror for a host that other downloads cannot reach.
	target := *g.url
	target.Scheme = "git+" + target.Scheme
	return g.resolver.network.try(ctx, &target, func(ctx context.Context) error {
		client, err := g.resolver.remotes.Do(g.withLogin(), g.newClient)
		if err != nil {
			return err
		}
		err = attempt(ctx, client)
		failure, ok := errors.AsType[*remote.Error](err)
		switch {
		case !ok:
			return err
		case failure.Kind == remote.TooLarge:
			return tooLarge(maxPack)
		case failure.Kind == remote.Status && !retry.MayPass(failure.Status):
			return refusal{statusError(failure.Status), failure.Said}
		}
		return failure.ForRetry()
	})
}

func (g remoteRepository) newClient() (*remote.Client, error) {
	network := g.resolver.network
	run := g.resolver.options
	options := remote.Options{
		Dir:    run.GitDir,
		Limits: program.Limits{Connect: network.connect, Answer: network.stall, Stall: network.stall, Bytes: maxPack},
		HTTP:   &http.Client{Transport: network.transport(nil), CheckRedirect: checkRedirect},
	}
	// A password in the URL wins over the run's token.
	if g.account().Password == "" && gitauth.SameHost(g.canonical, run.GitTokenURL) {
		options.Credentials.Token = run.GitToken
	}
	return remote.NewClient(g.withLogin(), options)
}
