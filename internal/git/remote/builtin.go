package remote

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/garboard/garboard/internal/git/program"
)

// builtin is the route through go-git. It needs no program, and knows none of git's settings.
type builtin struct {
	options  Options
	url      string
	endpoint *transport.Endpoint
	auth     func() (transport.AuthMethod, error)
}

func (b *builtin) address() string { return withoutCredentials(b.url) }

// allowMultiAck stops go-git from hiding that capability. It cannot negotiate with it, but a request here is one round.
var allowMultiAck = sync.OnceFunc(func() {
	transport.UnsupportedCapabilities = []capability.Capability{capability.ThinPack}
})

// transport returns one that calls keepAlive as an HTTP response arrives.
func (b *builtin) transport(keepAlive func()) (transport.Transport, error) {
	allowMultiAck()
	if !isWeb(b.endpoint) {
		return client.NewClient(b.endpoint)
	}
	web := *cmp.Or(b.options.HTTP, http.DefaultClient)
	web.Transport = keepAliveTransport{cmp.Or(web.Transport, http.DefaultTransport), keepAlive}
	return githttp.NewClient(&web), nil
}

// session is an upload-pack or receive-pack session in which the server has listed its refs.
type session[S transport.Session] struct {
	server     S
	advertised *packp.AdvRefs
	// keepAlive restarts the stall timeout.
	keepAlive func()
}

// runSession opens a session and uses it within the limits. It does not
// wait for a session that is cut off, because go-git's SSH handshake cannot be
// interrupted. So after an error, use may still be running.
func runSession[S transport.Session](
	ctx context.Context,
	b *builtin,
	open func(transport.Transport, *transport.Endpoint, transport.AuthMethod) (S, error),
	use func(context.Context, session[S]) error,
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(b.options.Limits.Answer, func() { cancel(program.ErrSilent) })
	defer timer.Stop()
	keepAlive := func() { timer.Reset(b.options.Limits.Stall) }

	run := func() error {
		auth, err := b.auth()
		if err != nil {
			return &Error{Kind: Unusable, Text: err.Error()}
		}
		wire, err := b.transport(keepAlive)
		if err != nil {
			return err
		}
		endpoint := *b.endpoint // go-git rewrites it after a redirect
		server, err := open(wire, &endpoint, auth)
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

type keepAliveTransport struct {
	next      http.RoundTripper
	keepAlive func()
}

func (t keepAliveTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = struct {
			io.Reader
			io.Closer
		}{keepAliveReader{response.Body, t.keepAlive}, response.Body}
	}
	return response, err
}
