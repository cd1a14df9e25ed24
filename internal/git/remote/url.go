package remote

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/transport"
)

// helperSyntax is how a URL names a program for git to run, as in ext::command.
var helperSyntax = regexp.MustCompile(`^[\w+.-]*::`)

// parseURL refuses what git or ssh could take for an option or a command.
func parseURL(text string) (*transport.Endpoint, error) {
	endpoint, err := transport.NewEndpoint(text)
	if err == nil && (endpoint.Protocol == "file" || isPlainAddress(text, endpoint)) {
		return endpoint, nil
	}
	return nil, fmt.Errorf("%s is not an HTTPS or SSH URL, or a path", withoutCredentials(text))
}

func isPlainAddress(text string, endpoint *transport.Endpoint) bool {
	isOption := func(part string) bool { return strings.HasPrefix(part, "-") }
	return slices.Contains([]string{"https", "http", "ssh", "git"}, endpoint.Protocol) &&
		endpoint.Host != "" &&
		!helperSyntax.MatchString(text) &&
		!slices.ContainsFunc([]string{text, endpoint.Host, endpoint.Path}, isOption) &&
		(isWeb(endpoint) || !isOption(endpoint.User)) &&
		!strings.ContainsFunc(text+endpoint.User+endpoint.Password, unicode.IsControl)
}

func isWeb(endpoint *transport.Endpoint) bool {
	return endpoint.Protocol == "https" || endpoint.Protocol == "http"
}

// splitLogin returns a URL that can be an argument of a process, and its scheme and host alone.
func splitLogin(text string) (bare, origin string) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" {
		return text, ""
	}
	origin = parsed.Scheme + "://" + parsed.Host
	switch {
	case parsed.User == nil:
		return text, origin
	case parsed.Scheme == "ssh":
		parsed.User = url.User(parsed.User.Username())
	default:
		parsed.User = nil
	}
	return parsed.String(), origin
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
