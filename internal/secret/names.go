package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// credentialNames is the one list of how the names of credentials end. A space stands for an optional separator.
var credentialNames = []struct {
	ending string
	// certain is false where the field often holds something else, such as the name of a Secret or of its key.
	// Such a value is hidden in all that garboard prints, but its name alone is not enough for a rule to report it.
	certain bool
}{
	{"password", true},
	{"passwd", true},
	{"passphrase", true},
	{"token", true},
	{"api key", true},
	{"private key", true},
	{"license key", true},
	{"secret access key", true},
	{"key data", true},
	{"client secret", true},
	{"webhook secret", true},
	{"cookie secret", true},
	{"secret key", false},
	{"shared secret", false},
	{"api secret", false},
	{"app secret", false},
	{"jwt secret", false},
	{"session secret", false},
	{"_secret", false},
}

var (
	withoutSeparators = strings.NewReplacer("-", "", "_", "", ".", "")

	certainEndings = sync.OnceValue(func() []string {
		var endings []string
		for _, name := range credentialNames {
			if name.certain {
				endings = append(endings, strings.ReplaceAll(name.ending, " ", ""))
			}
		}
		return endings
	})

	suspectName = lazyRegexp(`(?i)` + anyEnding() + `$|^secret$`)
)

// anyEnding returns an expression that matches each of credentialNames.
func anyEnding() string {
	var endings []string
	for _, name := range credentialNames {
		endings = append(endings, strings.ReplaceAll(name.ending, " ", `[-_.]?`))
	}
	return "(?:" + strings.Join(endings, "|") + ")"
}

// Key reports whether a field's name says that its value is a credential. A
// name that refers to one, such as existingSecret or tokenPath, does not.
func Key(name string) bool {
	name = strings.ToLower(withoutSeparators.Replace(name))
	return !strings.Contains(name, "existing") && hasAnySuffix(name, certainEndings()...)
}

// Suspect reports whether a field's name says that its value may be a credential.
func Suspect(name string) bool {
	return mentionsSecret(name) && (suspectName().MatchString(name) || Key(name))
}

// mentionsSecret is a quick test that spares most text the regular expressions. Each of credentialNames passes it.
func mentionsSecret(text string) bool {
	return containsAny(strings.ToLower(text), "pass", "token", "secret", "key")
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnySuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// lazyRegexp compiles an expression on first use, since most runs need few of them.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
