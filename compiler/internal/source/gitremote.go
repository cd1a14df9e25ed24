package source

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
	gitprotocol "github.com/go-git/go-git/v5/plumbing/transport/git"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"

	"github.com/garboard/garboard/internal/git/gitauth"
)

// remoteRepository is a git repository on the network.
type remoteRepository struct {
	resolver *Resolver
	address
}

func (g remoteRepository) advertised(ctx context.Context) (*packp.AdvRefs, error) {
	return g.resolver.refs.Do(g.canonical, func() (*packp.AdvRefs, error) {
		answer, err := g.ask(ctx, nil, false)
		if errors.Is(err, transport.ErrEmptyRemoteRepository) {
			return packp.NewAdvRefs(), nil
		}
		if isNotFound(err) {
			return nil, missing("check the URL; some hosts also say this of a private repository", "there is no git repository at %s", Redact(g.canonical))
		}
		return answer.refs, err
	})
}

func (g remoteRepository) refs(ctx context.Context) (map[string]plumbing.Hash, error) {
	advertised, err := g.advertised(ctx)
	if err != nil {
		return nil, err
	}
	refs := map[string]plumbing.Hash{}
	for name, hash := range advertised.References {
		if commit, annotated := advertised.Peeled[name]; annotated {
			hash = commit
		}
		refs[name] = hash
	}
	if advertised.Head != nil {
		refs[head] = *advertised.Head
	}
	return refs, nil
}

func (g remoteRepository) history(ctx context.Context) (objectStore, error) {
	advertised, err := g.advertised(ctx)
	if err != nil {
		return nil, err
	}
	return g.resolver.histories.Do(g.canonical, func() (*pack, error) {
		var tips []plumbing.Hash
		for name, hash := range advertised.References {
			if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
				tips = append(tips, hash)
			}
		}
		if len(tips) == 0 {
			return nil, plumbing.ErrObjectNotFound
		}
		plumbing.HashesSort(tips)
		return g.download(ctx, slices.Compact(tips), false)
	})
}

// objects fetches the one commit where the server allows that, and else the whole history.
func (g remoteRepository) objects(ctx context.Context, commit plumbing.Hash) (objectStore, error) {
	advertised, err := g.advertised(ctx)
	if err != nil {
		return nil, err
	}
	for name, hash := range advertised.References {
		if peeled, annotated := advertised.Peeled[name]; hash == commit || annotated && peeled == commit {
			return g.download(ctx, []plumbing.Hash{hash}, true)
		}
	}
	if advertised.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		if objects, err := g.download(ctx, []plumbing.Hash{commit}, true); err == nil {
			return objects, nil
		}
	}
	return g.history(ctx)
}

func (g remoteRepository) download(ctx context.Context, wants []plumbing.Hash, shallow bool) (*pack, error) {
	answer, err := g.ask(ctx, wants, shallow)
	if err != nil {
		return nil, err
	}
	return indexPack(answer.pack)
}

type gitAnswer struct {
	refs *packp.AdvRefs
	pack []byte
	err  error
}

// ask lists the refs and fetches wants, if any. go-git's SSH transport heeds no
// context while it connects, so a conversation that stalls is left behind.
func (g remoteRepository) ask(ctx context.Context, wants []plumbing.Hash, shallow bool) (answer gitAnswer, err error) {
	network := g.resolver.network
	err = network.try(ctx, g.url, func(ctx context.Context) error {
		stalled := time.NewTimer(network.stall)
		defer stalled.Stop()
		done := make(chan gitAnswer, 1)
		go func() { done <- g.converse(ctx, wants, shallow, func() { stalled.Reset(network.stall) }) }()
		select {
		case answer = <-done:
			return gitError(answer.err)
		case <-stalled.C:
			return os.ErrDeadlineExceeded
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return answer, err
}

func (g remoteRepository) converse(ctx context.Context, wants []plumbing.Hash, shallow bool, alive func()) gitAnswer {
	session, err := g.connect()
	if err != nil {
		return gitAnswer{err: err}
	}
	defer session.Close()
	refs, err := session.AdvertisedReferencesContext(ctx)
	if err != nil || len(wants) == 0 {
		return gitAnswer{refs: refs, err: err}
	}
	alive()
	request := packp.NewUploadPackRequestFromCapabilities(refs.Capabilities)
	request.Wants = wants
	if shallow && refs.Capabilities.Supports(capability.Shallow) {
		request.Depth = packp.DepthCommits(1)
		_ = request.Capabilities.Set(capability.Shallow) // fails only for a capability with values
	}
	response, err := session.UploadPack(ctx, request)
	if err != nil {
		return gitAnswer{err: err}
	}
	defer response.Close()
	var stream io.Reader = watchedReader{response, alive}
	if request.Capabilities.Supports(capability.Sideband64k) {
		stream = sideband.NewDemuxer(sideband.Sideband64k, stream)
	} else if request.Capabilities.Supports(capability.Sideband) {
		stream = sideband.NewDemuxer(sideband.Sideband, stream)
	}
	data, err := readAtMost(stream, -1, maxPack)
	return gitAnswer{pack: data, err: err}
}

func (g remoteRepository) connect() (transport.UploadPackSession, error) {
	endpoint, err := transport.NewEndpoint(g.canonical)
	if err != nil {
		return nil, err
	}
	login, err := g.login()
	if err != nil {
		return nil, err
	}
	switch g.url.Scheme {
	case "ssh":
		return gitssh.NewClient(nil).NewUploadPackSession(endpoint, login)
	case "git":
		return gitprotocol.DefaultClient.NewUploadPackSession(endpoint, nil)
	}
	client, err := g.resolver.network.client(g.account())
	if err != nil {
		return nil, err
	}
	return githttp.NewClient(client).NewUploadPackSession(endpoint, login)
}

func (g remoteRepository) login() (transport.AuthMethod, error) {
	options, written := g.resolver.options, g.account()
	hasToken := options.GitToken != "" && gitauth.SameHost(g.canonical, options.GitTokenURL)
	switch {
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
	case err == nil:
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

type watchedReader struct {
	io.Reader
	alive func()
}

func (w watchedReader) Read(p []byte) (int, error) {
	w.alive()
	return w.Reader.Read(p)
}
