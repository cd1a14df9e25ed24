package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/substring"
)

// format is a kind of credential that can be told by its looks.
type format struct {
	what       string
	confidence Confidence
	// cues are cheap to search for; the expression runs only where one occurs.
	cues       []string
	expression func() *regexp.Regexp
}

func newFormat(what string, confidence Confidence, expression string, cues ...string) format {
	return format{what, confidence, cues, lazyRegexp(expression)}
}

func (f format) findIn(text string) []Match {
	if !substring.ContainsAny(text, f.cues...) {
		return nil
	}
	var matches []Match
	for _, bounds := range f.expression().FindAllStringSubmatchIndex(text, -1) {
		match := part(text, bounds[len(bounds)-2], bounds[len(bounds)-1])
		match.What = f.what
		match.Confidence = f.confidence
		matches = append(matches, match)
	}
	return matches
}

// A line break in a private key may be escaped, as it is in JSON.
const (
	lineBreaks = `(?:\s|\\+[rn])+`
	pemBegin   = `-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----` + lineBreaks
	pemHeaders = `(?:[A-Za-z-]+: [^\n\\]*` + lineBreaks + `)*`
	pemBody    = `[A-Za-z0-9+/]{40,}(?:[A-Za-z0-9+/=\s]|\\+[rn])*`
)

// formats lists what is common in a cluster's configuration. Where an expression has a group, that is the credential.
// The tokens of other services are found by the names that they are given.
var formats = []format{
	newFormat("a private key", Certain, pemBegin+pemHeaders+pemBody, "PRIVATE KEY"),
	newFormat("a private key", Possible, `(?s)PRIVATE KEY[A-Z ]*-----(.+?)(?:-----END |$)`, "PRIVATE KEY"),
	newFormat("a GitHub token", Certain, `gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}`,
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	newFormat("a GitLab token", Certain, `gl(?:pat|dt|rt)-[\w-]{20,}`, "glpat-", "gldt-", "glrt-"),
	newFormat("a Slack token", Certain, `xox[abeprs]-\d{6,}-[A-Za-z0-9-]{10,}`, "xox"),
	newFormat(whatAWSKey, Certain, `\b(?:AKIA|ASIA)[A-Z2-7]{16}\b`, "AKIA", "ASIA"),
	newFormat("a Vault token", Certain, `hvs\.[\w-]{24,}`, "hvs."),
	newFormat("a Docker Hub token", Certain, `dckr_pat_[\w-]{20,}`, "dckr_pat_"),
	newFormat("a signed bearer token", Certain, `eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`, ".eyJ"),
	newFormat("an age key", Likely, `AGE-SECRET-KEY-1[A-Z0-9]{58}`, "AGE-SECRET-KEY-"),
	newFormat("a Google API key", Likely, `\bAIza[\w-]{35}`, "AIza"),
	newFormat("a Grafana token", Likely, `\bgl(?:sa|c)_[\w+/=]{32,}`, "glsa_", "glc_"),
	newFormat("a Stripe key", Likely, `\b[rs]k_live_\w{20,}`, "k_live_"),
	newFormat("a Tailscale key", Likely, `\btskey-[a-z]+-\w+-\w{20,}`, "tskey-"),
	newFormat("a webhook's secret URL", Likely,
		`(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{12,})`,
		"hooks.slack.com", "/api/webhooks/"),
	newFormat("a bearer token", Likely, `Bearer ([\w./+=-]{12,})`, "Bearer "),
	newFormat("a bearer token", Likely, `Authorization: (?:[Tt]oken|ApiKey) ([\w./+=-]{12,})`, "Authorization: "),
	newFormat("a signed URL", Likely, `[?&](?:sig|X-Amz-Signature)=([\w%+/=]{12,})`, "sig=", "X-Amz-Signature="),
	// A password with a slash, which a port and a path must not pass for.
	newFormat(whatLogin, Likely, `://[\w.-]*:(\d*[^\s\d/@:"'$][^\s@:"']*/[^\s@:"']*)@\w`, "@"),
	newFormat(whatPassword, Likely, `Basic ([A-Za-z0-9+/]{12,}=*)`, "Basic "),
	newFormat(whatPassword, Likely, `\w:([^\s:@]+)@tcp\(`, "@tcp("),
}

const whatAWSKey = "an AWS access key"

// IsKeyID reports whether a match only identifies a key, and is not its secret half.
func IsKeyID(match Match) bool { return match.What == whatAWSKey }

// findTokens returns the parts of a text that have one of the formats.
func findTokens(text string) []Match {
	const shortest = 12
	if len(text) < shortest {
		return nil
	}
	var matches []Match
	for _, each := range formats {
		for _, match := range each.findIn(text) {
			match.ByForm = true
			isWords := each.confidence == Likely && (isComputed(match.Value) || !looksGenerated(match.Value))
			if isWords || isSample(match.Value) {
				match.Confidence = Possible
			}
			matches = append(matches, match)
		}
	}
	return matches
}

// isSample recognises the tokens that documentation uses.
func isSample(token string) bool {
	return strings.HasSuffix(token, "EXAMPLE") || strings.HasSuffix(strings.ToLower(token), "xxxxxxxx")
}

// Find names the first private key or well-known token that text holds, or returns "".
func Find(text string) string {
	for _, match := range findTokens(text) {
		if match.Confidence == Certain {
			return match.What
		}
	}
	return ""
}

// A password may hold an "@", so it ends at the last one.
var userInfo = lazyRegexp(`(?:https?|oci)://([^\s/@:"']+:?)@|://([^\s/@:"']*:[^\s/@"']+(?:@[^\s/@"',;?]+)*)@`)

// findLogins returns the user and password of each URL in a text.
func findLogins(text string) []Match {
	if !strings.Contains(text, "@") || !strings.Contains(text, "://") {
		return nil
	}
	var matches []Match
	for _, bounds := range userInfo().FindAllStringSubmatchIndex(text, -1) {
		// Only one of the two groups has matched.
		match := part(text, max(bounds[2], bounds[4]), max(bounds[3], bounds[5]))
		match.What = whatLogin
		match.Confidence = judgeLogin(match.Value, text[bounds[1]:])
		matches = append(matches, match)
	}
	return matches
}

// judgeLogin takes the parts of a URL before and after its "@".
func judgeLogin(login, address string) Confidence {
	user, password, hasPassword := strings.Cut(login, ":")
	if !hasPassword {
		const shortestToken = 20
		host, _, _ := strings.Cut(address, "/")
		switch {
		case isComputed(user), strings.Contains(host, "sentry"): // the key in Sentry's DSN is public
			return Possible
		case len(user) >= shortestToken && !strings.ContainsAny(user, ".-%"):
			return Certain
		case looksGenerated(user):
			return Likely
		}
		return Possible
	}

	isSample := slices.Contains([]string{"user:pass", "user:password", "username:password"}, strings.ToLower(login))
	switch {
	case isSample, isComputed(password), keyword().MatchString(password):
		return Possible
	case ResemblesPlaceholder(password):
		return Likely
	}
	return Certain
}

// HasLogin reports whether text has a URL with a password or token that is not filled in later.
func HasLogin(text string) bool {
	return slices.ContainsFunc(findLogins(text), func(match Match) bool { return match.Confidence == Certain })
}
