package source

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// address is the URL of a file, chart repository or git repository.
type address struct {
	// url has no credentials; user has those that were written in it.
	url  *url.URL
	user *url.Userinfo
	// canonical names it in the lock.
	canonical string
}

func parseFileURL(text string) (address, error) {
	return parseAddress(text, "a file", "https", "http")
}

func parseChartRepo(text string) (address, error) {
	if !strings.Contains(text, "://") {
		text = "oci://" + text
	}
	return parseAddress(strings.TrimRight(text, "/"), "a chart repository", "https", "http", "oci")
}

// scpLike matches user@host:path, but neither an option nor git's transport::address.
var scpLike = regexp.MustCompile(`^((?:\w[\w.-]*@)?\w[\w.-]+):/?([^/:-].*)$`)

func parseGitURL(text string) (address, error) {
	text = strings.TrimRight(text, "/")
	match := scpLike.FindStringSubmatch(text)
	if match == nil {
		return parseAddress(text, "a git repository", "https", "http", "ssh", "git")
	}
	parsed, err := parseAddress("ssh://"+match[1]+"/"+match[2], "a git repository", "ssh")
	// In this form the path is relative to the user's home, so it stays as written.
	parsed.canonical = text
	return parsed, err
}

func parseAddress(text, what string, schemes ...string) (address, error) {
	parsed, err := url.Parse(text)
	if err != nil || strings.Trim(parsed.Hostname(), ".") == "" || !slices.Contains(schemes, parsed.Scheme) {
		return address{}, &diag.Finding{
			Message: fmt.Sprintf("%q is not the URL of %s", Redact(text), what),
			Hint:    "write it as " + strings.Join(schemes, "://host/path or ") + "://host/path",
			Cause:   model.CauseUnavailable,
		}
	}

	user := parsed.User
	parsed.User = nil
	parsed.Host = strings.ToLower(parsed.Host)
	parsed.Fragment = ""
	// An SSH user is part of the address, and no secret.
	if parsed.Scheme == "ssh" && user != nil {
		parsed.User = url.User(user.Username())
		user = nil
	}
	return address{url: parsed, user: user, canonical: parsed.String()}, nil
}

// account returns the credentials that were written in the URL.
func (a address) account() account {
	password, _ := a.user.Password()
	return account{origin: originOf(a.url), Username: a.user.Username(), Password: password}
}

// withLogin returns the address with the credentials that were written in it.
func (a address) withLogin() string {
	if a.user == nil {
		return a.canonical
	}
	whole := *a.url
	whole.User = a.user
	return whole.String()
}

// originOf returns the scheme, host and port, which bound where credentials go.
func originOf(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if u.Scheme == "http" {
		return "http://" + strings.TrimSuffix(host, ":80")
	}
	return "https://" + strings.TrimSuffix(host, ":443")
}

var (
	// userinfo captures what stays of a URL's beginning. It allows for a "/" in a password, unless
	// what follows the colon could be a port. An SSH URL keeps its user.
	userinfo = regexp.MustCompile(`(?i)` +
		`((?:https?|oci|git)://)(?:[^/\s]*|[^/\s:]*:[^/\s\d][^\s@]*|[^/\s:]*:\d+[^/\s\d][^\s@]*)@` +
		`|(ssh://[^/\s:@]*):[^/\s]*(@)`)
	queryValue = regexp.MustCompile(`[?&][\w.-]+=[^&\s"']*`)
)

// Redact removes from the URLs in a text whatever may be a credential: the user
// and password, and query values other than a ref or version.
func Redact(text string) string {
	return queryValue.ReplaceAllStringFunc(userinfo.ReplaceAllString(text, "$1$2$3"), func(pair string) string {
		name, _, _ := strings.Cut(pair, "=")
		if name[1:] == "ref" || name[1:] == "version" {
			return pair
		}
		return name + "=***"
	})
}
