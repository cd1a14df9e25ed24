// Package remote fetches from and pushes to a git server, with nothing on disk.
package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/objects"
)

const (
	answerTimeout   = time.Minute
	transferTimeout = 15 * time.Minute
)

// Remote is a repository on a server, or at a local path.
type Remote struct {
	// Fetched holds every object received so far.
	Fetched objects.Memory

	name      string
	endpoint  *transport.Endpoint
	transport transport.Transport
	auth      transport.AuthMethod
	token     string
}

// Open contacts nothing yet.
func Open(url string, credentials gitauth.Options) (*Remote, error) {
	auth, err := gitauth.For(url, credentials)
	if err != nil {
		return nil, err
	}
	r := &Remote{Fetched: objects.Memory{}, name: withoutCredentials(url), auth: auth, token: strings.TrimSpace(credentials.Token)}
	if r.endpoint, err = transport.NewEndpoint(url); err == nil {
		r.transport, err = client.NewClient(r.endpoint)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not an HTTPS or SSH URL, or a path", r)
	}
	return r, nil
}

// String returns the URL without credentials.
func (r *Remote) String() string { return r.name }

// Local reports whether the repository is a folder on this machine.
func (r *Remote) Local() bool { return r.endpoint.Protocol == "file" }

// Offer is what the server has at one moment.
type Offer struct {
	Branches map[string]objects.Hash
	// AnyCommit says that a commit may be asked for that no branch points to.
	AnyCommit bool
}

// Request says what to fetch.
type Request struct {
	Wants []objects.Hash
	// Haves are commits of which the caller has the whole tree, though maybe not the parents.
	Haves []objects.Hash
	// Depth limits the history; 0 means back to Haves.
	Depth int
	// CommitsOnly asks the server to leave out trees and files, if it can.
	CommitsOnly bool
}

// Branches lists the branches.
func (r *Remote) Branches(ctx context.Context) (map[string]objects.Hash, error) {
	return r.Fetch(ctx, func(Offer) Request { return Request{} })
}

// Fetch lists the branches and, in the same session, fetches what choose asks
// for. In a second session a branch could have moved out of reach.
func (r *Remote) Fetch(ctx context.Context, choose func(Offer) Request) (map[string]objects.Hash, error) {
	offer, received := Offer{Branches: map[string]objects.Hash{}}, objects.Memory{}
	err := converse(ctx, r, r.transport.NewUploadPackSession, func(ctx context.Context, session transport.UploadPackSession, advertised *packp.AdvRefs) error {
		for name, hash := range advertised.References {
			if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
				offer.Branches[branch] = hash
			}
		}
		offer.AnyCommit = advertised.Capabilities.Supports(capability.AllowReachableSHA1InWant)
		request := choose(offer)
		if len(request.Wants) == 0 {
			return nil
		}
		response, err := session.UploadPack(ctx, request.encode(advertised.Capabilities))
		if err != nil {
			return err
		}
		defer response.Close()
		return received.Unpack(response)
	})
	if err != nil && !errors.Is(err, transport.ErrEmptyRemoteRepository) {
		return nil, r.explain("read", err)
	}
	maps.Copy(r.Fetched, received)
	return offer.Branches, nil
}

func (q Request) encode(offered *capability.List) *packp.UploadPackRequest {
	request := packp.NewUploadPackRequest()
	use := func(feature capability.Capability) bool {
		return offered.Supports(feature) && request.Capabilities.Set(feature) == nil
	}
	use(capability.OFSDelta)
	use(capability.NoProgress)
	request.Wants = q.Wants
	if use(capability.Shallow) {
		request.Haves, request.Shallows, request.Depth = q.Haves, q.Haves, packp.DepthCommits(q.Depth)
	}
	if q.CommitsOnly && use(capability.Filter) {
		request.Filter = packp.FilterTreeDepth(0)
	}
	return request
}

// Push moves a branch from old to next, and fails if it is anywhere but at old.
// That is never a forced update as long as next descends from old.
func (r *Remote) Push(ctx context.Context, branch string, old, next objects.Hash, fresh objects.Memory) error {
	pack, ref := fresh.Pack(), plumbing.NewBranchReferenceName(branch)
	err := converse(ctx, r, r.transport.NewReceivePackSession, func(ctx context.Context, session transport.ReceivePackSession, advertised *packp.AdvRefs) error {
		if advertised.References[ref.String()] != old {
			return errors.New("the branch has moved")
		}
		var said bytes.Buffer
		request := packp.NewReferenceUpdateRequestFromCapabilities(advertised.Capabilities)
		if advertised.Capabilities.Supports(capability.Sideband64k) && request.Capabilities.Set(capability.Sideband64k) == nil {
			request.Progress = &said
		}
		request.Commands = []*packp.Command{{Name: ref, Old: old, New: next}}
		request.Packfile = io.NopCloser(bytes.NewReader(pack.Data))
		report, err := session.ReceivePack(ctx, request)
		switch {
		case report != nil && report.Error() != nil:
			return newRejection(branch, report, said.String())
		case report == nil && err == nil:
			return errors.New("the server did not say whether it took the commit")
		}
		return err
	})
	return r.explain("push to", err)
}

var errSilent = errors.New("it did not answer in time")

// converse runs one session within the time limits. It does not wait for a
// session that is cut off, because go-git's SSH handshake cannot be interrupted.
func converse[S transport.Session](
	ctx context.Context, r *Remote, open func(*transport.Endpoint, transport.AuthMethod) (S, error),
	talk func(context.Context, S, *packp.AdvRefs) error,
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(answerTimeout, func() { cancel(errSilent) })
	defer timer.Stop()
	run := func() error {
		session, err := open(r.endpoint, r.auth)
		if err != nil {
			return err
		}
		defer session.Close()
		advertised, err := session.AdvertisedReferencesContext(ctx)
		if err != nil {
			return err
		}
		timer.Reset(transferTimeout)
		return talk(ctx, session, advertised)
	}
	done := make(chan error, 1)
	go func() { done <- run() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
