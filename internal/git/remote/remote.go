// Package remote fetches from and pushes to a git server, with nothing on disk.
// Client speaks the protocol. Remote adds what publishing needs: it keeps the
// objects that were fetched, and explains failures without their credentials.
package remote

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/objects"
)

const (
	answerTimeout  = time.Minute
	sessionTimeout = 15 * time.Minute
)

// Remote is a repository on a server, or at a local path.
type Remote struct {
	// Fetched holds every object received so far.
	Fetched objects.Memory

	client *Client
	name   string
	token  string
}

// Open contacts nothing yet.
func Open(url string, credentials gitauth.Options) (*Remote, error) {
	auth, err := gitauth.For(url, credentials)
	if err != nil {
		return nil, err
	}
	name := withoutCredentials(url)
	client, err := NewClient(url, ClientOptions{Auth: auth, AnswerTimeout: answerTimeout, StallTimeout: sessionTimeout})
	if err != nil {
		return nil, fmt.Errorf("%s is not an HTTPS or SSH URL, or a path", name)
	}
	token := strings.TrimSpace(credentials.Token)
	return &Remote{Fetched: objects.Memory{}, client: client, name: name, token: token}, nil
}

// String returns the URL without credentials.
func (r *Remote) String() string { return r.name }

// Local reports whether the repository is a folder on this machine.
func (r *Remote) Local() bool { return r.client.endpoint.Protocol == "file" }

// Branches lists the branches.
func (r *Remote) Branches(ctx context.Context) (map[string]objects.Hash, error) {
	return r.Fetch(ctx, func(Offer) Request { return Request{} })
}

// Fetch adds what choose asks for to Fetched, and returns the branches that choose was offered.
func (r *Remote) Fetch(ctx context.Context, choose func(Offer) Request) (map[string]objects.Hash, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, sessionTimeout, ErrTimeout)
	defer cancel()

	received := objects.Memory{}
	offer, err := r.client.Fetch(ctx, choose, received.Unpack)
	if err != nil {
		return nil, r.explain("read", err)
	}
	maps.Copy(r.Fetched, received)
	return offer.Branches, nil
}

// Push moves a branch from old to next, and fails if it is anywhere but at old.
// That is never a forced update as long as next descends from old.
func (r *Remote) Push(ctx context.Context, branch string, old, next objects.Hash, fresh objects.Memory) error {
	return r.explain("push to", r.client.push(ctx, branch, old, next, fresh.Pack()))
}
