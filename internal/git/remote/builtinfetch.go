package remote

import (
	"context"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// fetch uses one session, as in a second a branch could have moved out of reach.
func (b *builtin) fetch(ctx context.Context, choose func(Offer) Request, receive func(io.Reader) error) (Offer, error) {
	var offer Offer
	fetch := func(ctx context.Context, s session[transport.UploadPackSession]) error {
		offer = advertisedOffer(s.advertised)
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

	err := runSession(ctx, b, transport.Transport.NewUploadPackSession, fetch)
	switch {
	case errors.Is(err, transport.ErrEmptyRemoteRepository):
		return advertisedOffer(packp.NewAdvRefs()), nil
	case err != nil:
		return Offer{}, builtinFailure(err)
	}
	return offer, nil
}

func (b *builtin) download(ctx context.Context, request Request, receive func(io.Reader) error) error {
	_, err := b.fetch(ctx, func(Offer) Request { return request }, receive)
	return err
}

func advertisedOffer(advertised *packp.AdvRefs) Offer {
	offer := newOffer(advertised.References, advertised.Peeled)
	offer.AnyCommit = advertised.Capabilities.Supports(capability.AllowReachableSHA1InWant)
	if advertised.Head != nil {
		offer.Head = *advertised.Head
	}
	return offer
}

func (r Request) encode(offered *capability.List) *packp.UploadPackRequest {
	request := packp.NewUploadPackRequest()
	use := func(feature capability.Capability, values ...string) bool {
		return offered.Supports(feature) && request.Capabilities.Set(feature, values...) == nil
	}
	use(capability.Agent, capability.DefaultAgent())
	use(capability.OFSDelta)
	// Azure DevOps refuses a request without one of these.
	if !use(capability.MultiACKDetailed) {
		use(capability.MultiACK)
	}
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
