package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/git/program"
)

// builtinFailure classes an error of go-git's.
func builtinFailure(err error) error {
	if wrapper, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = wrapper.Err
	}
	if _, classed := errors.AsType[*Error](err); classed || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if answer, ok := errors.AsType[*githttp.Err](err); ok {
		return statusFailure(answer.StatusCode(), answer.Response.Header.Get("Retry-After"), "")
	}
	switch {
	case errors.Is(err, transport.ErrAuthenticationRequired):
		return statusFailure(http.StatusUnauthorized, "", "")
	case errors.Is(err, transport.ErrAuthorizationFailed):
		_, body, _ := strings.Cut(err.Error(), ": ")
		return statusFailure(http.StatusForbidden, "", body)
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return statusFailure(http.StatusNotFound, "", "")
	case errors.Is(err, exec.ErrNotFound):
		return &Error{Kind: Unusable, Text: "a repository at a local path needs git to be installed"}
	case strings.Contains(err.Error(), "ssh: unable to authenticate"):
		return new(errKeyRefused)
	case errors.Is(err, gitauth.ErrNoKnownHosts):
		return &Error{Kind: UnknownHost, Text: err.Error()}
	}
	return connectionFailure(err)
}

// connectionFailure classes a failure to reach the server, or to trust it.
func connectionFailure(err error) error {
	if key, ok := errors.AsType[*knownhosts.KeyError](err); ok {
		if len(key.Want) > 0 {
			return new(errChangedHost)
		}
		return new(errUnknownHost)
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted(certificate.Err.Error())
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return unreachable("the host " + lookup.Name + " was not found")
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || errors.Is(err, program.ErrSilent) {
		return new(errTimedOut)
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case isNetwork && (network.Op == "dial" || network.Op == "proxyconnect"):
		if call, ok := errors.AsType[*os.SyscallError](network); ok {
			return unreachable(call.Err.Error())
		}
		return unreachable(network.Err.Error())
	case isNetwork && network.Op != "remote error", errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return new(errBroken)
	case strings.Contains(err.Error(), "pkt-l"):
		return new(errNotGit)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return &Error{Text: err.Error()}
}
