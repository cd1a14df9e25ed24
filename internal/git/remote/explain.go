package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"golang.org/x/crypto/ssh/knownhosts"
)

// TokenVariable is the environment variable that holds the token for HTTPS.
const TokenVariable = "GARBOARD_GIT_TOKEN"

// explain names the cause of a failure, and leaves out credentials even where the server repeats them.
func (r *Remote) explain(action string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	cause := withoutCredentials(r.cause(err))
	for _, secret := range []string{r.token, r.client.endpoint.Password} {
		if secret != "" {
			cause = strings.ReplaceAll(cause, secret, "(hidden)")
		}
	}
	cause = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' {
			return ' '
		}
		return c
	}, cause)
	return fmt.Errorf("cannot %s %s: %s", action, r, cause)
}

func (r *Remote) cause(err error) string {
	if wrapper, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = wrapper.Err
	}
	anonymous := r.client.options.Auth == nil && r.client.endpoint.User == ""
	unauthenticated := errors.Is(err, transport.ErrAuthenticationRequired)
	unauthorized := errors.Is(err, transport.ErrAuthorizationFailed)
	switch {
	case anonymous && (unauthenticated || unauthorized):
		return "authentication is required; set " + TokenVariable
	case unauthenticated:
		return "authentication failed: the server does not accept the token; check " + TokenVariable
	case unauthorized:
		return "permission denied: the token lacks the right to do so"
	case errors.Is(err, transport.ErrRepositoryNotFound) && r.Local():
		return "there is no git repository at that path"
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return "there is no such repository, or the credentials may not see it"
	case errors.Is(err, exec.ErrNotFound):
		return "a repository at a local path needs git to be installed"
	case strings.Contains(err.Error(), "ssh: unable to authenticate"):
		return "authentication failed: the server does not accept the SSH key"
	}
	return connectionCause(err)
}

// connectionCause words a failure to reach the server, or to trust it.
func connectionCause(err error) string {
	if key, ok := errors.AsType[*knownhosts.KeyError](err); ok {
		if len(key.Want) > 0 {
			return "its host key differs from the one in known_hosts; find out why before you replace that"
		}
		return "its host key is not in known_hosts; " +
			"add it to ~/.ssh/known_hosts, or to the file that SSH_KNOWN_HOSTS names"
	}
	if status, ok := errors.AsType[*githttp.Err](err); ok {
		return "the server answered " + status.Response.Status
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "its certificate is not trusted: " + certificate.Err.Error()
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "it is unreachable: the host " + lookup.Name + " was not found"
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		if call, ok := errors.AsType[*os.SyscallError](network); ok {
			return "it is unreachable: " + call.Err.Error()
		}
		return "it is unreachable: " + network.Err.Error()
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	return err.Error()
}

// withoutCredentials drops the user and password from the HTTP URLs in a text, and the password from others.
func withoutCredentials(text string) string {
	text = regexp.MustCompile(`(?i)(https?://)[^/\s]*@`).ReplaceAllString(text, "$1")
	return regexp.MustCompile(`(://[^/\s:@]*):[^/\s]*@`).ReplaceAllString(text, "$1@")
}

// Same reports whether two URLs name one repository, over whichever protocol.
func Same(a, b string) bool {
	identify := func(url string) string {
		endpoint, err := transport.NewEndpoint(url)
		if err != nil {
			return url
		}
		host := strings.ToLower(endpoint.Host)
		if port := endpoint.Port; port != 0 && port != 22 && port != 443 {
			host += fmt.Sprint(":", port)
		}
		return host + "/" + strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git")
	}
	return identify(a) == identify(b)
}
