package remote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/git/program"
)

// Options configure a Client.
type Options struct {
	Credentials gitauth.Options
	// Dir is the folder whose git settings apply.
	Dir string
	// CloneObjects is the object folder of the clone there, if it has one.
	CloneObjects string
	Limits       program.Limits
	// HTTP serves go-git; nil means the default.
	HTTP *http.Client

	// fetched holds, with CloneObjects, the objects of a request's Haves and of a pushed commit's parents.
	fetched objects.Memory
}

// route is one way to a repository: a transport, a URL and credentials. Its errors are an *Error or the context's.
type route interface {
	// address is the URL without a login.
	address() string
	fetch(ctx context.Context, choose func(Offer) Request, receive func(io.Reader) error) (Offer, error)
	download(ctx context.Context, request Request, receive func(io.Reader) error) error
	push(ctx context.Context, u update) error
}

// Client reaches one repository by the first route that lets it in. It is safe for concurrent use.
type Client struct {
	endpoint *transport.Endpoint
	plan     func() routePlan
	// current is the index of the route that worked last.
	current atomic.Int32
}

// NewClient contacts nothing yet.
func NewClient(url string, options Options) (*Client, error) {
	endpoint, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	// A key is read once, as its file may be a pipe.
	auth := sync.OnceValues(func() (transport.AuthMethod, error) { return gitauth.For(url, options.Credentials) })
	// Without a key of garboard's, ssh has its own ways to find one.
	if endpoint.Protocol != "ssh" || options.Credentials.SSHKey != "" {
		if _, err := auth(); err != nil {
			return nil, err
		}
	}
	goGit := &builtin{options: options, url: url, endpoint: endpoint, auth: auth}
	plan := sync.OnceValue(func() routePlan { return planRoutes(goGit) })
	return &Client{endpoint: endpoint, plan: plan}, nil
}

// Fetch lists the refs, and fetches what choose asks for. choose may be called again, with a newer offer.
// receive gets the packfile, unless nothing is needed. After an error it may still be running, so
// what it wrote must not be read.
func (c *Client) Fetch(ctx context.Context, choose func(Offer) Request, receive func(io.Reader) error) (Offer, error) {
	var offer Offer
	err := c.use(func(r route) (err error) {
		offer, err = r.fetch(ctx, choose, receive)
		return err
	})
	return offer, err
}

// Download is Fetch for a request that is known beforehand.
func (c *Client) Download(ctx context.Context, request Request, receive func(io.Reader) error) error {
	return c.use(func(r route) error { return r.download(ctx, request, receive) })
}

// use tries the routes until one is let in. If none is, it reports the first failure that the user can best act on.
func (c *Client) use(attempt func(route) error) error {
	plan := c.plan()
	var reported *Error
	outOfReach := map[string]bool{}
	for i := int(c.current.Load()); i < len(plan.routes); i++ {
		way := plan.routes[i]
		_, isBuiltin := way.(*builtin)
		if outOfReach[way.address()] || isBuiltin && reported != nil && !reported.isOfThisMachine() {
			continue
		}
		err := attempt(way)
		if err == nil {
			c.current.Store(int32(i))
		}
		failure, ok := errors.AsType[*Error](err)
		if !ok {
			return err
		}
		if !failure.isDenial() && !failure.isOfThisMachine() && !failure.isOutOfReach() {
			return hide(failure, plan.secrets)
		}

		outOfReach[way.address()] = failure.isOutOfReach()
		if reported == nil || reported.Kind == Unusable || reported.Kind == Untrusted && failure.isDenial() {
			reported = failure
		}
	}
	return hide(reported, plan.secrets)
}
