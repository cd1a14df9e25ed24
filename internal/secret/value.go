package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/garboard/garboard/internal/substring"
)

// judge says how sure it is that a value is a credential, or 0 if it is none.
// names ends in the value's own name, after those of the fields that it lies under.
func judge(names []string, value string) Confidence {
	name := names[len(names)-1]
	meaning := meaningOf(name)
	value = strings.TrimSpace(value)
	if meaning == unrelated || isSwitch(name) || value == "" || value == "true" || value == "false" {
		return 0
	}

	isCredential := !isSomethingElse(name, value) && !slices.ContainsFunc(names, holdsPublicData)
	isReference := slices.ContainsFunc(names, holdsOtherThings)
	if meaning < oftenCredential || isReference {
		isCredential = isCredential && looksGenerated(value)
	}
	// As in nginx's proxy_pass.
	isUpstream := lastWord(name) == "pass" && substring.HasAnyPrefix(value, "http://", "https://")
	switch {
	case !isCredential && meaning == seldomCredential, isUpstream:
		return 0
	case !isCredential:
		return Possible
	case isReference, ResemblesPlaceholder(value), strings.HasPrefix(value, "/"):
		return Likely
	case meaning == alwaysCredential, isLongKey(value) && Suspect(name) && endsInSecret(name):
		return Certain
	}
	return Likely
}

func endsInSecret(name string) bool {
	return substring.HasAnySuffix(strings.ToLower(withoutSeparators.Replace(name)), "secret", "secretkey")
}

var (
	keyword = lazyRegexp(`(?i)^(?:true|false|yes|no|on|off|none|null|nil|~|auto|enabled?|disabled?|required|optional|` +
		`str|string|[^\pL\d]+|x{3,}|todo|tbd|n/a|unused|\W*(?:redacted|placeholder|hidden)\W*|` +
		`all|any|files|compat|dummy|do[-_]not[-_]use|x-[a-z-]+|<[/|][a-z_|]+>|` +
		`(?:replace|insert|your)[-_].*|.*[-_](?:here|not[-_]needed|required)|` +
		`not[-_]?(?:needed|used|set)|(?:sk-)?noauth)$`)
	quantity = lazyRegexp(`^(?:-?\d{1,5}(?:\.\d+)?|\d+(?:ms|s|m|h|d))$`)
	location = lazyRegexp(`^(?:(?:\.{0,2}|~)/[\w./@-]*$|[a-z][\w+.-]*://|[a-z]+:/[\w./-]+$|arn:|` +
		`projects/\S+/secrets/|[a-z][a-z_.-]*(?:/[a-z][a-z_.-]*)+$|(?:[\w.-]+/)*id_(?:rsa|ecdsa|ed25519)$|` +
		`[\w./-]+\.(?:key|pem|crt|pub|p8|p12|pfx|jks|txt|json|ya?ml|env|conf|ini|gpg|asc)$)`)
	// certificateName is that of a Secret which holds one, as operators take it in a variable.
	certificateName = lazyRegexp(`^[a-z]+(?:-[a-z]+)*-(?:certs?|tls)$`)
	// Sealed Secrets puts the length of an RSA block first, which base64 writes in this way.
	sealed = lazyRegexp(`^A[gQ][A-D][A-Za-z0-9+/]{300,}=*$`)
)

// isSomethingElse reports whether a value is evidently no credential, whatever its name says.
func isSomethingElse(name, value string) bool {
	if strings.HasPrefix(value, "-----BEGIN") {
		return !strings.Contains(value, "PRIVATE KEY") || isComputed(value)
	}
	const shortestKey = 4
	isTooShort := len(value) < shortestKey && strings.HasSuffix(lastWord(name), "key")
	isQuantity := quantity().MatchString(value) && lastWord(name) != "password"
	isLabel := value != name && strings.EqualFold(value, name) && value[1:] == name[1:] // as in a translation
	namesSecret := lastWord(name) == "secret" && certificateName().MatchString(value)
	return isTooShort || isQuantity || isLabel || namesSecret || keyword().MatchString(value) ||
		IsDummy(value) || location().MatchString(value) || isComputed(value) || sealed().MatchString(value) ||
		isProse(name, value)
}

// address matches a host with its port, or an e-mail address.
var address = lazyRegexp(`^(?:[\w.+-]+@)?(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?$`)

// settingNames are the last words of the keys under which a Secret holds what goes with a credential.
var settingNames = []string{
	"name", "user", "username", "host", "hostname", "port", "region", "bucket", "database", "type",
}

// IsSetting reports whether an entry of a Secret is evidently no credential: an address, a
// number, the name of a bucket, a file in which none is found, or words that ask for one.
func IsSetting(key, value string) bool {
	value = strings.TrimSpace(value)
	if hasRandomRun(value) || len(Credentials(map[string]any{key: value})) > 0 {
		return false
	}
	if Suspect(key) {
		return keyword().MatchString(value)
	}
	isFile := strings.Contains(value, "\n") && isProse(key, value) && !strings.HasPrefix(value, "-----BEGIN")
	return isFile || slices.Contains(settingNames, lastWord(key)) || address().MatchString(value) ||
		keyword().MatchString(value) || quantity().MatchString(value) || location().MatchString(value)
}

var publicBlocks = lazyRegexp(
	`^(?:\s*-----BEGIN (?:CERTIFICATE|PUBLIC KEY)-----[A-Za-z0-9+/=\s]+-----END (?:CERTIFICATE|PUBLIC KEY)-----)+\s*$`)

// IsPublic reports whether a value has certificates or public keys in PEM, and nothing else.
func IsPublic(value string) bool { return publicBlocks().MatchString(value) }

var (
	oneWord = lazyRegexp(`^[\w.-]+$`)
	server  = lazyRegexp(`^(?:[a-z]+://)?[\w.-]+(?::\d+)?/?$`)
)

// IsPlainSetting is IsSetting for an entry that is to be copied. Both its key and its form must show
// what it is, as a file, a number or the path of a URL may be secret in a way that is not recognised.
func IsPlainSetting(key, value string) bool {
	value = strings.TrimSpace(value)
	// A key such as PASSWORD_DATABASE or PASS_USER says whose password it holds.
	namesCredential := slices.ContainsFunc(wordsOf(key), func(word string) bool {
		return word == "key" || meaningOf(word) != unrelated
	})
	isName := slices.Contains(settingNames, lastWord(key)) && oneWord().MatchString(value) && !namesCredential
	isServer := slices.Contains([]string{"host", "url", "endpoint", "addr", "address"}, lastWord(key)) &&
		server().MatchString(value)
	isSwitch := value == "true" || value == "false"
	return IsPublic(value) || (isName || isServer || isSwitch) && IsSetting(key, value)
}

// isProse reports whether a value is a sentence, a script or a file.
func isProse(name, value string) bool {
	words := strings.Fields(value)
	if len(words) == 1 || !strings.Contains(value, " ") {
		return false
	}
	isCredential := lastWord(name) == "passphrase" || slices.ContainsFunc(words, isRandom)
	return !isCredential || strings.Contains(value, "\n")
}

// isPassphrase reports whether a variable gives a program some words as its password.
func isPassphrase(name, value string) bool {
	return lastWord(name) == "password" && isProse(name, value) && !isComputed(value) && !strings.Contains(value, "\n")
}

// isKeyName reports whether a value only repeats the names that lead to it, as in `MAIL_PASSWORD: mail-password`.
// That is how a chart is told which key of a Secret to read.
func isKeyName(names []string, value string) bool {
	words := wordsOf(value)
	if len(words) < 2 || looksGenerated(value) {
		return false
	}
	last := words[len(words)-1]
	if meaningOf(value) == unrelated && !slices.Contains([]string{"key", "creds", "secrets", "auth"}, last) {
		return false
	}
	// A field such as secretEnv maps variables to keys.
	isAboutSecret := func(name string) bool { return strings.Contains(strings.ToLower(name), "secret") }
	if slices.ContainsFunc(names[:len(names)-1], isAboutSecret) || value == strings.ToUpper(value) {
		return true
	}
	known := withoutSeparators.Replace(strings.ToLower(strings.Join(names, " ")))
	return !slices.ContainsFunc(words[:len(words)-1], func(word string) bool { return !strings.Contains(known, word) })
}

// looksGenerated tells the output of a password generator from a name that is made of words.
func looksGenerated(value string) bool {
	const shortest = 8
	if len(value) < shortest || strings.ContainsAny(value, " \n") {
		return false
	}
	hasSymbol := strings.ContainsAny(value, "!#$%^&*+") && strings.ContainsAny(value, digits)
	return hasSymbol || isLongKey(value) || hasRandomRun(nameSuffix().ReplaceAllString(value, ""))
}

func hasRandomRun(value string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(value, isSeparator), isRandom)
}

const digits = "0123456789"

// nameSuffix is the hash that kustomize adds to the name of a Secret.
var nameSuffix = lazyRegexp(`-[245-9bcdfghkmt]{10}$`)

// isRandom reports whether a run of characters changes between digits, small letters and capitals too often for words.
func isRandom(run string) bool {
	numbers := strings.FieldsFunc(run, func(r rune) bool { return !unicode.IsDigit(r) })
	hasManyNumbers := len(run) >= 8 && len(numbers) >= 2 && strings.ContainsFunc(run, unicode.IsLetter)
	hasShortWords := len(run) >= 12 && len(wordsOf(run))*7 >= len(run)*2
	return !strings.ContainsAny(run, ".:/-") && (hasManyNumbers || hasShortWords)
}

func isLongKey(value string) bool {
	return len(value) >= 24 && strings.ContainsAny(value, digits) && !strings.ContainsAny(value, "-_. \n")
}
