package source

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/remote"
	"github.com/garboard/garboard/internal/ruleid"
)

var errOffline = errors.New("offline")

// statusError is an HTTP status other than success.
type statusError int

func (s statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s))))
}

// refusal is a status with the reason that the server or a credential helper gave.
type refusal struct {
	statusError
	said string
}

func (r refusal) Unwrap() error { return r.statusError }

// tooLarge is the limit, in bytes, that a download went past.
type tooLarge int64

func (t tooLarge) Error() string { return fmt.Sprintf("larger than the limit of %d MiB", t>>20) }

// missing is the fault of an input that names something which is not there.
func missing(hint, format string, args ...any) error {
	return &diag.Finding{Message: fmt.Sprintf(format, args...), Hint: hint, Cause: model.CauseUnavailable}
}

func digestMismatch(wanted input, pinned, found pin) error {
	const format = "%s differs from its digest in %s: it is locked to %s, and is now %s"
	return &diag.Finding{
		Rule:    ruleid.Lock,
		Message: fmt.Sprintf(format, wanted, LockName, pinned, found),
		Hint:    "find out why it changed; to accept the new content, run: garboard compile --update",
	}
}

// environmentFault is a failure for which this machine or its network is to blame, and not the input.
func environmentFault(format string, args ...any) *diag.Finding {
	return &diag.Finding{Message: fmt.Sprintf(format, args...), Cause: model.CauseEnvironment}
}

func isFault(err error) bool {
	_, ok := errors.AsType[*diag.Finding](err)
	return ok
}

func isNotFound(err error) bool {
	return errors.Is(err, statusError(http.StatusNotFound)) || errors.Is(err, statusError(http.StatusGone))
}

// explain turns a failure to fetch an input into a fault.
func explain(err error, wanted input) error {
	if err == nil || isFault(err) {
		return err
	}
	if limit, ok := errors.AsType[tooLarge](err); ok {
		return missing("", "%s is %v", wanted, limit)
	}
	if isNotFound(err) {
		return missing("", "%s does not exist: %v", wanted, cause(err))
	}

	failure := environmentFault("cannot fetch %s: %s%s", wanted, cause(err), reasonGiven(err))
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, errOffline):
		failure.Message = fmt.Sprintf("%s is not in the cache, and --offline forbids fetching it", wanted)
		failure.Hint = "run once without --offline, or set GARBOARD_MIRROR"
	case errors.Is(err, statusError(http.StatusUnauthorized)), errors.Is(err, statusError(http.StatusForbidden)):
		failure.Hint = loginHint(wanted)
	case errors.Is(err, statusError(http.StatusTooManyRequests)):
		failure.Hint = "the server limits its rate: sign in to it, try again later, or set GARBOARD_MIRROR"
	case isGitFailure(err, remote.Untrusted):
		failure.Hint = "if the server has a private CA, name its certificate in git's http.sslCAInfo"
	case untrusted:
		failure.Hint = "if the server has a private CA, name its certificate in SSL_CERT_FILE"
	case isUnreachable(err) || isTimeout(err):
		failure.Hint = "check the address and the network, or set GARBOARD_MIRROR"
	}
	return failure
}

func loginHint(wanted input) string {
	registry, isOCI := strings.CutPrefix(wanted.url, "oci://")
	switch {
	case wanted.kind == imageKind:
		host, _, _ := strings.Cut(wanted.url, "/")
		return "check the image's name; if it is private, run: docker login " + host
	case isOCI:
		host, _, _ := strings.Cut(registry, "/")
		return "check the chart's name; if it is private, run: helm registry login " + host
	case wanted.kind == chartKind:
		return "give Helm the credentials: helm repo add NAME " + Redact(wanted.url) + " --username USER"
	case wanted.kind == gitKind:
		return "check the URL; a private repository needs git's credentials or, " +
			"on the host of fleet.repo, GARBOARD_GIT_TOKEN"
	}
	return ""
}

// reasonGiven returns, on one line, what a server or a program said of a failure.
func reasonGiven(err error) string {
	var said string
	if refused, ok := errors.AsType[refusal](err); ok {
		said = refused.said
	} else if failure, ok := errors.AsType[*remote.Error](err); ok {
		said = failure.Said
	}
	words := strings.FieldsFunc(strings.ReplaceAll(said, "\nremote: ", " "), func(c rune) bool {
		return unicode.IsSpace(c) || unicode.IsControl(c)
	})
	if len(words) == 0 {
		return ""
	}
	return ": " + Redact(strings.Join(words, " "))
}

// cause words an error without the URLs, local ports and paths that its wrappers add.
func cause(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return "the host " + lookup.Name + " cannot be found"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "the server's TLS certificate is not trusted"
	}
	switch {
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case isTimeout(err):
		return "timed out"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the server closed the connection early"
	}
	if system, ok := errors.AsType[*os.SyscallError](err); ok {
		err = system.Err
	} else if file, ok := errors.AsType[*fs.PathError](err); ok {
		err = file.Err
	} else if link, ok := errors.AsType[*os.LinkError](err); ok {
		err = link.Err
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	return Redact(firstLine)
}

func isTimeout(err error) bool {
	failure, ok := errors.AsType[net.Error](err)
	return ok && failure.Timeout() || errors.Is(err, os.ErrDeadlineExceeded) || isGitFailure(err, remote.TimedOut)
}

func isUnreachable(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && (failure.Op == "dial" || failure.Op == "proxyconnect") || isGitFailure(err, remote.Unreachable)
}

func isGitFailure(err error, kind remote.Kind) bool { return errors.Is(err, &remote.Error{Kind: kind}) }
