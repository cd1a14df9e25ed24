package remote

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

// ErrTimeout is returned when the server has been silent for too long.
var ErrTimeout = errors.New("it did not answer in time")

// Client speaks git's protocol with one repository. Its errors are go-git's own,
// and may repeat credentials: the caller words them.
type Client struct {
	options   ClientOptions
	endpoint  *transport.Endpoint
	transport transport.Transport
}

// ClientOptions configure a Client.
type ClientOptions struct {
	// Auth is nil for anonymous access.
	Auth transport.AuthMethod
	// HTTP serves http and https URLs; nil means go-git's default.
	HTTP *http.Client
	// AnswerTimeout bounds the wait for the server's list of refs, and StallTimeout any silence after it.
	AnswerTimeout, StallTimeout time.Duration
}

// NewClient contacts nothing yet.
func NewClient(url string, options ClientOptions) (*Client, error) {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil {
		return nil, err
	}
	c := &Client{options: options, endpoint: endpoint}
	isWeb := endpoint.Protocol == "https" || endpoint.Protocol == "http"
	if isWeb && options.HTTP != nil {
		c.transport = githttp.NewClient(options.HTTP)
		return c, nil
	}
	c.transport, err = client.NewClient(endpoint)
	return c, err
}

// session is an upload-pack or receive-pack session in which the server has listed its refs.
type session[S transport.Session] struct {
	server     S
	advertised *packp.AdvRefs
	// keepAlive restarts the stall timeout.
	keepAlive func()
}

// runSession opens a session and uses it within the client's timeouts. It does not
// wait for a session that is cut off, because go-git's SSH handshake cannot be
// interrupted. So after an error, use may still be running.
func runSession[S transport.Session](
	ctx context.Context,
	c *Client,
	open func(*transport.Endpoint, transport.AuthMethod) (S, error),
	use func(context.Context, session[S]) error,
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(c.options.AnswerTimeout, func() { cancel(ErrTimeout) })
	defer timer.Stop()
	keepAlive := func() { timer.Reset(c.options.StallTimeout) }

	run := func() error {
		server, err := open(c.endpoint, c.options.Auth)
		if err != nil {
			return err
		}
		defer server.Close()
		advertised, err := server.AdvertisedReferencesContext(ctx)
		if err != nil {
			return err
		}
		keepAlive()
		return use(ctx, session[S]{server, advertised, keepAlive})
	}

	done := make(chan error, 1)
	go func() { done <- run() }()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// keepAliveReader restarts a session's stall timeout at each read.
type keepAliveReader struct {
	io.Reader
	keepAlive func()
}

func (r keepAliveReader) Read(p []byte) (int, error) {
	r.keepAlive()
	return r.Reader.Read(p)
}
