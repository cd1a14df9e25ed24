package remote

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/retry"
)

// Kind classes a failure, whichever route met it.
type Kind int

// The kinds of failure.
const (
	Other Kind = iota
	// Status is an HTTP status, or its equal in another protocol.
	Status
	Unreachable
	TimedOut
	// Broken is a connection that ended early.
	Broken
	TooLarge
	// Untrusted is a TLS certificate, and UnknownHost an SSH host key, that nothing vouches for.
	Untrusted
	UnknownHost
	KeyRefused
	// Unusable is a route that lacks something on this machine, such as ssh.
	Unusable
	// notOffered is a commit that the server does not give by its hash.
	notOffered
	// noShallow is a server that gives only whole histories.
	noShallow
)

// Error is a failure to fetch or push. A Client's have no credentials in them.
type Error struct {
	Kind Kind
	Text string
	// Status and RetryAfter are set for the kind Status.
	Status     int
	RetryAfter string
	// Said is what the server or a credential helper gave as the reason, on lines of its own.
	Said string
}

func (e *Error) Error() string { return e.Text + e.Said }

// Is makes errors of one kind and status equal.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && e.Kind == other.Kind && e.Status == other.Status
}

// ForRetry marks the error if another attempt may succeed.
func (e *Error) ForRetry() error {
	if e.Kind == Broken || e.Kind == Status && retry.MayPass(e.Status) {
		return &retry.Passing{Err: e, Status: e.Status, RetryAfter: e.RetryAfter}
	}
	return e
}

// isOfThisMachine reports whether the connection failed for want of a program, a key or trust.
func (e *Error) isOfThisMachine() bool {
	return e.Kind == Unusable || e.Kind == Untrusted || e.Kind == UnknownHost || e.Kind == KeyRefused
}

func (e *Error) isOutOfReach() bool { return e.Kind == Unreachable || e.Kind == TimedOut }

// isDenial reports whether other credentials might do.
// Hosts answer 404 for a repository that they hide, and 302 to show their sign-in page.
func (e *Error) isDenial() bool {
	denials := []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusFound}
	return slices.Contains(denials, e.Status)
}

var (
	errMoved       = Error{Text: "the branch has moved"}
	errTimedOut    = Error{Kind: TimedOut, Text: "it did not answer in time"}
	errBroken      = Error{Kind: Broken, Text: "the server closed the connection early"}
	errNotGit      = Error{Text: "the server does not answer in git's protocol"}
	errDropsTLS    = Error{Text: "the server redirects from HTTPS to plain HTTP"}
	errKeyRefused  = Error{Kind: KeyRefused, Text: "authentication failed: the server does not accept the SSH key"}
	errChangedHost = Error{Text: "its host key differs from the one in known_hosts; " +
		"find out why before you replace that"}
	errUnknownHost = Error{Kind: UnknownHost, Text: "its host key is not in known_hosts; " +
		"add it to ~/.ssh/known_hosts, or to the file that SSH_KNOWN_HOSTS names"}
)

// statusFailure quotes the server only for a 403, whose text may say what to do, as when it demands single sign-on.
func statusFailure(status int, retryAfter, body string) *Error {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", status, http.StatusText(status)))
	failure := &Error{Kind: Status, Text: text, Status: status, RetryAfter: retryAfter}
	if status == http.StatusForbidden && !strings.HasPrefix(strings.TrimSpace(body), "<") {
		failure.Said = quote("remote: ", body)
	}
	return failure
}

func unreachable(reason string) *Error {
	return &Error{Kind: Unreachable, Text: "it is unreachable: " + reason}
}

func untrusted(reason string) *Error {
	return &Error{Kind: Untrusted, Text: "its certificate is not trusted: " + reason}
}

// rejection quotes the messages of the server and its hooks.
func rejection(branch, reason, messages string) *Error {
	text := fmt.Sprintf("it rejected the commit on branch %s: %s", branch, reason)
	return &Error{Text: text, Said: quote("remote: ", messages)}
}

// quote starts each line of a text on a new line, after a prefix.
func quote(prefix, text string) string {
	const mostBytes = 8000
	var quoted strings.Builder
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && quoted.Len()+len(line) < mostBytes {
			quoted.WriteString("\n" + prefix + line)
		}
	}
	return quoted.String()
}
