// Package secret recognises credentials, so that rules can report them and
// messages can leave them out.
package secret

import (
	"regexp"
	"strings"
)

// Hidden stands for a value that is not shown.
const Hidden = "***"

type pattern struct {
	what string
	// cues are cheap to search for; the expression runs only where one occurs.
	cues       []string
	expression func() *regexp.Regexp
}

// A line break in a private key may be escaped, as it is in JSON.
const (
	lineBreaks = `(?:\s|\\+[rn])+`
	pemBegin   = `-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----` + lineBreaks
	pemHeaders = `(?:[A-Za-z-]+: [^\n\\]*` + lineBreaks + `)*`
	pemBody    = `[A-Za-z0-9+/]{40,}(?:[A-Za-z0-9+/=\s]|\\+[rn])*`
)

var patterns = []pattern{
	{"a private key", []string{"PRIVATE KEY"}, lazyRegexp(pemBegin + pemHeaders + pemBody)},
	{
		"a GitHub token",
		[]string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"},
		lazyRegexp(`gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}`),
	},
	{"a GitLab token", []string{"glpat-", "gldt-", "glrt-"}, lazyRegexp(`gl(?:pat|dt|rt)-[\w-]{20,}`)},
	{"a Slack token", []string{"xox"}, lazyRegexp(`xox[abeprs]-\d{6,}-[A-Za-z0-9-]{10,}`)},
	{"an AWS access key", []string{"AKIA", "ASIA"}, lazyRegexp(`\b(?:AKIA|ASIA)[A-Z2-7]{16}\b`)},
	{"a Vault token", []string{"hvs."}, lazyRegexp(`hvs\.[\w-]{24,}`)},
	{"a Docker Hub token", []string{"dckr_pat_"}, lazyRegexp(`dckr_pat_[\w-]{20,}`)},
	{"a signed bearer token", []string{".eyJ"}, lazyRegexp(`eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}`)},
}

func (p pattern) mayOccurIn(text string) bool { return containsAny(text, p.cues...) }

// Find names the first kind of credential that text holds, or returns "".
// The placeholders that documentation uses do not count.
func Find(text string) string {
	for _, p := range patterns {
		if !p.mayOccurIn(text) {
			continue
		}
		for _, match := range p.expression().FindAllString(text, -1) {
			if !strings.HasSuffix(match, "EXAMPLE") && !strings.HasSuffix(strings.ToLower(match), "xxxxxxxx") {
				return p.what
			}
		}
	}
	return ""
}

var userInfo = lazyRegexp(`(https?://|oci://)[^\s/@"']+@|(://)[^\s/@:"']*:[^\s/@"']+@`)

// Mask hides the tokens, keys and URL credentials in text.
func Mask(text string) string {
	for _, p := range patterns {
		if p.mayOccurIn(text) {
			text = p.expression().ReplaceAllString(text, Hidden)
		}
	}
	if strings.Contains(text, "@") {
		text = userInfo().ReplaceAllString(text, "$1$2"+Hidden+"@")
	}
	return text
}
