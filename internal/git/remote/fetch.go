package remote

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/garboard/garboard/internal/git/objects"
)

// Offer is what the server has at one moment.
type Offer struct {
	// Refs holds every ref by its full name, and Peeled the commit of each annotated tag among them.
	Refs, Peeled map[string]objects.Hash
	// Branches holds the branches again, by their short names.
	Branches map[string]objects.Hash
	// Head is zero if the server lists none.
	Head objects.Hash
	// AnyCommit says that a commit may be asked for that no branch points to.
	AnyCommit bool
}

func newOffer(advertised *packp.AdvRefs) Offer {
	offer := Offer{
		Refs:      advertised.References,
		Peeled:    advertised.Peeled,
		Branches:  map[string]objects.Hash{},
		AnyCommit: advertised.Capabilities.Supports(capability.AllowReachableSHA1InWant),
	}
	for name, hash := range advertised.References {
		if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			offer.Branches[branch] = hash
		}
	}
	if advertised.Head != nil {
		offer.Head = *advertised.Head
	}
	return offer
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

// Fetch lists the refs and, in the same session, fetches what choose asks for. In
// a second session a branch could have moved out of reach. receive gets the
// packfile, unless nothing is wanted. After an error it may still be running, so
// what it wrote must not be read.
func (c *Client) Fetch(ctx context.Context, choose func(Offer) Request, receive func(io.Reader) error) (Offer, error) {
	var offer Offer
	fetch := func(ctx context.Context, s session[transport.UploadPackSession]) error {
		offer = newOffer(s.advertised)
		wanted := choose(offer)
		if len(wanted.Wants) == 0 {
			return nil
		}

		request := wanted.encode(s.advertised.Capabilities)
		response, err := s.server.UploadPack(ctx, request)
		if err != nil {
			return err
		}
		defer response.Close()
		return receive(packOf(keepAliveReader{response, s.keepAlive}, request.Capabilities))
	}

	err := runSession(ctx, c, c.transport.NewUploadPackSession, fetch)
	switch {
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return newOffer(packp.NewAdvRefs()), nil
	case err != nil:
		return Offer{}, err
	}
	return offer, nil
}

func (r Request) encode(offered *capability.List) *packp.UploadPackRequest {
	request := packp.NewUploadPackRequest()
	use := func(feature capability.Capability, values ...string) bool {
		return offered.Supports(feature) && request.Capabilities.Set(feature, values...) == nil
	}
	use(capability.Agent, capability.DefaultAgent())
	use(capability.OFSDelta)
	// Progress on a sideband shows that a server which is still packing has not stalled.
	if !use(capability.Sideband64k) && !use(capability.Sideband) {
		use(capability.NoProgress)
	}

	request.Wants = r.Wants
	if use(capability.Shallow) {
		request.Haves = r.Haves
		request.Shallows = r.Haves
		request.Depth = packp.DepthCommits(r.Depth)
	}
	if r.CommitsOnly && use(capability.Filter) {
		request.Filter = packp.FilterTreeDepth(0)
	}
	return request
}

// packOf separates the packfile in a response from the progress messages around it.
func packOf(response io.Reader, agreed *capability.List) io.Reader {
	switch {
	case agreed.Supports(capability.Sideband64k):
		return sideband.NewDemuxer(sideband.Sideband64k, response)
	case agreed.Supports(capability.Sideband):
		return sideband.NewDemuxer(sideband.Sideband, response)
	}
	return response
}
