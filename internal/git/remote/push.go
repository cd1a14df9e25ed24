package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/garboard/garboard/internal/git/objects"
)

// push sends a pack, and moves a branch to next if it is still at old.
func (c *Client) push(ctx context.Context, branch string, old, next objects.Hash, pack *objects.Pack) error {
	ref := plumbing.NewBranchReferenceName(branch)
	push := func(ctx context.Context, s session[transport.ReceivePackSession]) error {
		if s.advertised.References[ref.String()] != old {
			return errors.New("the branch has moved")
		}

		var messages bytes.Buffer
		request := packp.NewReferenceUpdateRequestFromCapabilities(s.advertised.Capabilities)
		hasSideband := s.advertised.Capabilities.Supports(capability.Sideband64k)
		if hasSideband && request.Capabilities.Set(capability.Sideband64k) == nil {
			request.Progress = &messages
		}
		request.Commands = []*packp.Command{{Name: ref, Old: old, New: next}}
		request.Packfile = io.NopCloser(bytes.NewReader(pack.Data))

		report, err := s.server.ReceivePack(ctx, request)
		switch {
		case report != nil && report.Error() != nil:
			return newRejection(branch, report, messages.String())
		case report == nil && err == nil:
			return errors.New("the server did not say whether it took the commit")
		}
		return err
	}
	return runSession(ctx, c, c.transport.NewReceivePackSession, push)
}

// newRejection quotes the messages of the server and its hooks.
func newRejection(branch string, report *packp.ReportStatus, messages string) error {
	reason := report.UnpackStatus
	if reason == "ok" {
		reason = report.CommandStatuses[0].Status
	}
	text := fmt.Sprintf("it rejected the commit on branch %s: %s", branch, reason)
	for line := range strings.Lines(messages) {
		line = strings.TrimSpace(line)
		if line != "" {
			text += "\nremote: " + line
		}
	}
	return errors.New(text)
}
