package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/garboard/garboard/internal/substring"
)

// meaning is what a name says about its value.
type meaning int

const (
	unrelated meaning = iota
	// seldomCredential is for a name such as tlsSecret. Its value matters only if that looks generated.
	seldomCredential
	// sometimesCredential is for a name such as secretKey, which more often names a key of a Secret than holds one.
	sometimesCredential
	// oftenCredential is for a name such as DB_PASS, which has other uses too.
	oftenCredential
	alwaysCredential
)

// credentialNames is the one list of how the names of credentials end, in lower case and without separators.
// The first ending that fits decides.
var credentialNames = []struct {
	meaning meaning
	endings []string
}{
	{alwaysCredential, []string{
		"password", "passwd", "passphrase", "token", "apikey", "privatekey", "licensekey", "secretaccesskey", "keydata",
		"clientsecret", "webhooksecret", "cookiesecret",
	}},
	{oftenCredential, []string{
		"dbpass", "pgpass", "adminpass", "rootpass", "userpass", "storepass", "keypass", "sshpass", "requirepass",
		"dbpwd", "bindpw", "rootpw", "masterauth", "secretkeybase", "passcode",
	}},
	{sometimesCredential, []string{
		"secretkey", "sharedsecret", "apisecret", "appsecret", "jwtsecret", "sessionsecret",
		"encryptionkey", "signingkey", "masterkey", "presharedkey",
	}},
	{seldomCredential, []string{
		"secret", "credential", "credentials", "accesskey", "accountkey", "authkey", "appkey", "adminkey",
		"routingkey", "servicekey", "integrationkey", "cookie", "auth", "pass", "pwd",
	}},
}

// abbreviations count only as a word of their own, which leaves out bypass and OLDPWD.
var abbreviations = []string{"pass", "pwd", "pw", "psk"}

// qualifiers may follow the name of a credential, as may a number: DB_PASSWORD_PROD, API_KEY_2.
var qualifiers = []string{
	"prod", "prd", "production", "staging", "stg", "dev", "test", "old", "new", "primary", "secondary",
	"ro", "rw", "value", "plain", "b", "base",
}

// upstreams are the directives with which nginx and Apache pass a request on.
var upstreams = []string{"proxypass", "fastcgipass", "uwsgipass", "scgipass", "grpcpass", "memcachedpass"}

// nameCues are a quick test that spares most text a closer look. Every name of a credential has one.
var nameCues = []string{"pass", "pw", "psk", "token", "secret", "key", "credential", "auth", "cookie"}

var withoutSeparators = strings.NewReplacer("-", "", "_", "", ".", "")

func meaningOf(name string) meaning {
	if !substring.ContainsAny(strings.ToLower(name), nameCues...) {
		return unrelated
	}
	if found := meaningOfEnding(name); found != unrelated {
		return found
	}
	if meaningOfEnding(withoutQualifier(name)) < oftenCredential {
		return unrelated
	}
	if name == strings.ToUpper(name) {
		return oftenCredential
	}
	return sometimesCredential
}

// withoutQualifier takes a number and a word such as "prod" or "b64" off the end of a name.
func withoutQualifier(name string) string {
	name = strings.TrimRight(name, digits+"-_.")
	if last := lastWord(name); slices.Contains(qualifiers, last) && strings.HasSuffix(strings.ToLower(name), last) {
		return name[:max(len(name)-len(last), 0)]
	}
	return name
}

func meaningOfEnding(name string) meaning {
	lower := strings.ToLower(name)
	joined := withoutSeparators.Replace(lower)
	found := unrelated
	for _, entry := range credentialNames {
		if substring.HasAnySuffix(joined, entry.endings...) {
			found = entry.meaning
			break
		}
	}

	switch {
	case slices.Contains(upstreams, joined) && name != strings.ToUpper(name):
		return seldomCredential
	case found <= seldomCredential && slices.Contains(abbreviations, lastWord(name)):
		return oftenCredential
	case found == sometimesCredential && name == strings.ToUpper(name):
		// A variable such as JWT_SECRET is read by a program, which has no use for the name of a Secret.
		return oftenCredential
	case found == seldomCredential && (lower == "secret" || strings.HasSuffix(lower, "_secret")):
		return sometimesCredential
	}
	return found
}

// Key reports whether a field's name says that its value is a credential. A
// name that refers to one, such as existingSecret or tokenPath, does not.
func Key(name string) bool { return meaningOf(name) == alwaysCredential && !holdsOtherThings(name) }

// Suspect reports whether a field's name says that its value may be a credential.
func Suspect(name string) bool { return meaningOf(name) >= sometimesCredential }

// isSwitch recognises a flag such as --no-password, which takes no value.
func isSwitch(flag string) bool {
	verbs := []string{"no-", "use-", "ask-", "prompt-", "show-", "skip-", "enable-", "disable-", "generate-"}
	return strings.HasPrefix(flag, "-") && substring.HasAnyPrefix(strings.TrimLeft(flag, "-"), verbs...)
}

// holdsOtherThings reports whether the values under a field are most likely the names of Secrets or of their keys.
func holdsOtherThings(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "existing") ||
		substring.HasAnySuffix(name, "keys", "names", "ref", "refs", "annotations", "labels")
}

// holdsPublicData reports whether the values under a field are safe to publish, however random they look.
func holdsPublicData(name string) bool {
	name = strings.ToLower(name)
	return substring.HasAnyPrefix(name, "checksum", "encrypted") ||
		substring.ContainsAny(name, "publickey", "public_key", "public-key")
}

// wordsOf splits a name, in any of the usual spellings, into its words in lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), isSeparator)
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func lastWord(name string) string {
	words := wordsOf(name)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}
