package remote

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/garboard/garboard/internal/git/program"
	"github.com/garboard/garboard/internal/lists"
)

// shortestSecret keeps ordinary words in the user's settings from being hidden in messages.
const shortestSecret = 8

// hide leaves out credentials even where the server repeats them.
func hide(failure *Error, secrets []string) *Error {
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	for _, text := range []*string{&failure.Text, &failure.Said} {
		*text = withoutCredentials(*text)
		for _, secret := range secrets {
			if secret != "" {
				*text = strings.ReplaceAll(*text, secret, "(hidden)")
			}
		}
		*text = strings.Map(func(c rune) rune {
			if unicode.IsControl(c) && c != '\n' {
				return ' '
			}
			return c
		}, *text)
	}
	return failure
}

// hideSent leaves out the logins that git sent in one run. It may have them from a credential helper or .netrc.
func hideSent(err error, report *program.Report) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	var secrets []string
	for _, login := range report.Logins {
		secrets = append(secrets, headerSecrets(login)...)
	}
	return hide(failure, secrets)
}

// secretsIn returns the credentials in a header, or in the URL that insteadOf leads to.
func secretsIn(setting program.Setting) []string {
	if _, ok := setting.Is("http", "extraheader"); ok {
		isLongEnough := func(secret string) bool { return len(secret) >= shortestSecret }
		return lists.Filter(headerSecrets(setting.Value), isLongEnough)
	}
	for _, name := range []string{"insteadof", "pushinsteadof"} {
		base, ok := setting.Is("url", name)
		if endpoint, err := parseURL(base); ok && err == nil && len(endpoint.Password) >= shortestSecret {
			return []string{endpoint.Password}
		}
	}
	return nil
}

// headerSecrets returns the last word of a header and, if that is a Basic credential, the secret in it.
func headerSecrets(header string) []string {
	word := header[strings.LastIndexAny(header, " :")+1:]
	decoded, _ := base64.StdEncoding.DecodeString(word)
	user, password, isBasic := strings.Cut(string(decoded), ":")
	switch {
	case !isBasic:
		return []string{word}
	case password == "" || password == "x-oauth-basic":
		return []string{word, user} // the user's name is a token
	}
	return []string{word, password}
}
