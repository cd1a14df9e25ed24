package remote

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

func (b *builtin) push(ctx context.Context, u update) error {
	ref := plumbing.NewBranchReferenceName(u.branch)
	pack := u.fresh.Pack()
	push := func(ctx context.Context, s session[transport.ReceivePackSession]) error {
		if s.advertised.References[ref.String()] != u.old {
			return new(errMoved)
		}

		var messages bytes.Buffer
		request := packp.NewReferenceUpdateRequestFromCapabilities(s.advertised.Capabilities)
		hasSideband := s.advertised.Capabilities.Supports(capability.Sideband64k)
		if hasSideband && request.Capabilities.Set(capability.Sideband64k) == nil {
			request.Progress = &messages
		}
		request.Commands = []*packp.Command{{Name: ref, Old: u.old, New: u.next}}
		request.Packfile = io.NopCloser(bytes.NewReader(pack.Data))

		report, err := s.server.ReceivePack(ctx, request)
		switch {
		case report != nil && report.Error() != nil:
			return newRejection(u.branch, report, messages.String())
		case report == nil && err == nil:
			return errors.New("the server did not say whether it took the commit")
		}
		return err
	}
	return builtinFailure(runSession(ctx, b, transport.Transport.NewReceivePackSession, push))
}

func newRejection(branch string, report *packp.ReportStatus, messages string) error {
	reason := report.UnpackStatus
	if reason == "ok" {
		reason = report.CommandStatuses[0].Status
	}
	return rejection(branch, reason, messages)
}
