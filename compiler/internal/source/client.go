package source

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"time"
)

const userAgent = "garboard"

// client returns the HTTP client that has an account's TLS settings.
func (n *network) client(a account) (*http.Client, error) {
	a.Username, a.Password = "", ""
	return n.clients.Do(a, func() (*http.Client, error) {
		own, others, err := a.tlsConfigs()
		if err != nil {
			return nil, err
		}
		transport := byOrigin{origin: a.origin, own: n.transport(own), others: n.transport(others)}
		return &http.Client{Transport: n.retries.Transport(transport), CheckRedirect: checkRedirect}, nil
	})
}

func (n *network) transport(config *tls.Config) *http.Transport {
	dialer := net.Dialer{Timeout: n.connect}
	return &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		TLSClientConfig: config,
		IdleConnTimeout: n.stall / 2,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return stallTimeoutConn{conn, n.stall}, nil
		},
	}
}

// byOrigin keeps a client certificate, or a waived check, to the server that it is meant for.
type byOrigin struct {
	origin      string
	own, others http.RoundTripper
}

func (b byOrigin) RoundTrip(request *http.Request) (*http.Response, error) {
	if originOf(request.URL) == b.origin {
		return b.own.RoundTrip(request)
	}
	return b.others.RoundTrip(request)
}

// checkRedirect is stricter than net/http, which passes credentials on to
// subdomains and other ports, and a URL's query to anyone as the Referer.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	if len(earlier) > maxRedirects {
		return errors.New("the server redirects too many times")
	}
	if earlier[len(earlier)-1].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("the server redirects from HTTPS to plain HTTP")
	}
	next.Header.Del("Referer")
	if originOf(next.URL) != originOf(earlier[0].URL) {
		next.Header.Del("Authorization")
	}
	return nil
}

// stallTimeoutConn fails once nothing has moved in either direction for a while.
type stallTimeoutConn struct {
	net.Conn
	stall time.Duration
}

func (c stallTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Read(p)
}

func (c stallTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Write(p)
}
