// Package remote fetches from and pushes to a git server. Client does so through
// the user's git, or through go-git where that cannot. Remote adds what publishing
// needs: it keeps the objects that were fetched, retries, and explains failures.
package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/program"
	"github.com/garboard/garboard/internal/retry"
)

// TokenVariable is the environment variable that holds the token for HTTPS.
const TokenVariable = "GARBOARD_GIT_TOKEN"

const (
	answerTimeout  = time.Minute
	sessionTimeout = 15 * time.Minute
)

// Remote is a repository on a server, or at a local path.
type Remote struct {
	// Fetched holds every object received so far.
	Fetched objects.Memory

	client   *Client
	name     string
	hasLogin bool
}

// Open contacts nothing yet. It sets the limits itself.
func Open(url string, options Options) (*Remote, error) {
	options.Limits = program.Limits{Connect: answerTimeout, Answer: answerTimeout, Stall: sessionTimeout}
	options.fetched = objects.Memory{}
	client, err := NewClient(url, options)
	if err != nil {
		return nil, err
	}
	hasLogin := strings.TrimSpace(options.Credentials.Token) != "" || client.endpoint.User != ""
	return &Remote{Fetched: options.fetched, client: client, name: withoutCredentials(url), hasLogin: hasLogin}, nil
}

// String returns the URL without credentials.
func (r *Remote) String() string { return r.name }

// Local reports whether the repository is a folder on this machine.
func (r *Remote) Local() bool { return r.client.endpoint.Protocol == "file" }

// MayUseSSH reports whether an SSH key could play a part.
func (r *Remote) MayUseSSH() bool { return r.client.plan().mayUseSSH }

// Branches lists the branches.
func (r *Remote) Branches(ctx context.Context) (map[string]objects.Hash, error) {
	return r.Fetch(ctx, func(Offer) Request { return Request{} })
}

// Fetch adds what choose asks for to Fetched, and returns the branches that choose was last offered.
func (r *Remote) Fetch(ctx context.Context, choose func(Offer) Request) (map[string]objects.Hash, error) {
	var branches map[string]objects.Hash
	err := r.try(ctx, "read", func(ctx context.Context) error {
		received := objects.Memory{}
		offer, err := r.client.Fetch(ctx, choose, received.Unpack)
		if err == nil {
			maps.Copy(r.Fetched, received)
			branches = offer.Branches
		}
		return err
	})
	return branches, err
}

// Push moves a branch from old to next, and fails if it is anywhere but at old, so it is safe to repeat.
// That is never a forced update as long as next descends from old.
func (r *Remote) Push(ctx context.Context, branch string, old, next objects.Hash, fresh objects.Memory) error {
	return r.try(ctx, "push to", func(ctx context.Context) error {
		return r.client.use(func(way route) error { return way.push(ctx, update{branch, old, next, fresh}) })
	})
}

func (r *Remote) try(ctx context.Context, action string, attempt func(context.Context) error) error {
	err := retry.Default.Do(ctx, func() error {
		bounded, cancel := context.WithTimeout(ctx, sessionTimeout)
		defer cancel()
		err := attempt(bounded)
		if failure, ok := errors.AsType[*Error](err); ok {
			return failure.ForRetry()
		}
		return err
	})
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("cannot %s %s: %s%s", action, r, r.cause(failure), failure.Said)
	}
	return fmt.Errorf("cannot %s %s: %w", action, r, err)
}

func (r *Remote) cause(failure *Error) string {
	switch status := failure.Status; {
	case status == http.StatusUnauthorized && r.hasLogin:
		return "authentication failed: the server does not accept the token; check " + TokenVariable
	case status == http.StatusUnauthorized:
		return "authentication is required; set " + TokenVariable
	case status == http.StatusForbidden && r.hasLogin:
		return "permission denied: the token lacks the right to do so"
	case status == http.StatusForbidden:
		return "permission denied; check git's credentials, or set " + TokenVariable
	case status == http.StatusNotFound && r.Local():
		return "there is no git repository at that path"
	case status == http.StatusNotFound:
		return "there is no such repository, or the credentials may not see it"
	}
	return failure.Text
}
