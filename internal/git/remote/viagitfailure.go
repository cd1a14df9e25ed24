package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/git/program"
)

// gitMessages class what git, curl and ssh say about a connection. The first match counts.
var gitMessages = []struct {
	pattern string
	failure Error
}{
	{`REMOTE HOST IDENTIFICATION HAS CHANGED`, errChangedHost},
	{`Host key verification failed`, errUnknownHost},
	{`Permission denied \(|Too many authentication failures`, errKeyRefused},
	{`ssh: (command )?not found|No user exists for uid`, Error{Kind: Unusable, Text: "git cannot run ssh"}},
	{`unable to find remote helper|is not a git command`, Error{Kind: Unusable, Text: "git lacks a remote helper"}},
	{`Operation too slow|timed out|Timeout was reached`, errTimedOut},
	{`unadvertised object|not our ref`, Error{Kind: notOffered, Text: "it does not give that commit"}},
	{`does not support shallow`, Error{Kind: noShallow, Text: "it does not serve shallow clones"}},
	{`is this a git repository\?|bad line length character`, errNotGit},
}

const (
	unknownName    = `(?:Could not resolve (?:host|proxy):|Could not resolve hostname|unable to look up) ([^\s:]+)`
	cannotConnect  = `(?:Failed to connect to|ssh: connect to host) .*: (.+)|errno=(.+)`
	badCertificate = `(?:server (?:certificate )?verification failed|SSL certificate problem|` +
		`certificate subject name|SSL: no alternative|SEC_E_UNTRUSTED_ROOT)[^\n]*`
	noRepository = `(?i)repository not found|does not appear to be a git repository|repository does not exist|` +
		`no such repository|repository not exported|project you were looking for could not be found`
	brokenConnection = `early EOF|unexpected disconnect|hung up unexpectedly|RPC failed|Empty reply|Recv failure|` +
		`Connection (reset|closed)|closed by remote host|transfer closed|non-properly terminated|unexpected eof|` +
		`not closed cleanly|are still expected`
)

// gitFailure classes the failure of a git command.
func gitFailure(err error, report *program.Report) error {
	_, hasRun := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, program.ErrSilent), errors.Is(err, context.DeadlineExceeded):
		return new(errTimedOut)
	case errors.Is(err, program.ErrTooLarge):
		return &Error{Kind: TooLarge, Text: err.Error()}
	case !hasRun:
		return &Error{Kind: Unusable, Text: "git cannot be run"}
	}

	local := strings.Join(report.Local, "\n")
	server := strings.Join(report.Server, "\n")
	find := func(pattern string) []string { return regexp.MustCompile(pattern).FindStringSubmatch(local) }
	for _, known := range gitMessages {
		if find(known.pattern) != nil && report.Status < http.StatusBadRequest {
			return new(known.failure)
		}
	}
	if find(`Protocol "?http"? (is disabled|not supported)`) != nil {
		return new(errDropsTLS)
	}
	if match := find(unknownName); match != nil {
		return unreachable("the host " + match[1] + " was not found")
	}
	if match := find(cannotConnect); match != nil {
		return unreachable(strings.ToLower(cmp.Or(report.ConnectError, match[1], match[2])))
	}
	if match := find(badCertificate); match != nil {
		reason, _, _ := strings.Cut(match[0], ". CAfile")
		return untrusted(reason)
	}

	switch {
	case report.Status >= http.StatusMultipleChoices:
		failure := statusFailure(report.Status, report.RetryAfter, server)
		if report.Status == http.StatusUnauthorized {
			failure.Said = quote("", fromHelpers(report.Local))
		}
		return failure
	case regexp.MustCompile(noRepository).MatchString(local + "\n" + server):
		return statusFailure(http.StatusNotFound, "", "")
	case find(brokenConnection) != nil:
		return &Error{Kind: Broken, Text: errBroken.Text, Said: quote("remote: ", server)}
	}
	return &Error{Text: "git failed", Said: quote("remote: ", server) + quote("", local)}
}

// refusedURL matches the URL at which git gave up, which insteadOf may have changed.
var refusedURL = regexp.MustCompile(`fatal: unable to access '(.+?)/?': `)

// redirectIn returns the repository's old and new URL, if git stopped at a redirect to one.
func redirectIn(report *program.Report) (from, to string, ok bool) {
	match := refusedURL.FindStringSubmatch(strings.Join(report.Local, "\n"))
	if match == nil || report.Status/100 != 3 {
		return "", "", false
	}
	const listOfRefs = "/info/refs"
	target, err := url.Parse(match[1] + listOfRefs)
	if err == nil {
		target, err = target.Parse(report.Location)
	}
	if err != nil || report.Location == "" || target.Scheme != "https" && target.Scheme != "http" {
		return "", "", false
	}
	to, ok = strings.CutSuffix(target.Scheme+"://"+target.Host+target.EscapedPath(), listOfRefs)
	return match[1], to, ok
}

// fromHelpers returns the lines that are not git's own account of a refused login.
func fromHelpers(lines []string) string {
	own := regexp.MustCompile(`^(fatal: (could not read|Authentication failed|unable to access|` +
		`the remote end|expected)|warning: redirecting|error: (RPC failed|failed to push)|send-pack: |Pushing to )`)
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), own.MatchString), "\n")
}
