package secret

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Credential is a secret that some settings hold in plain text.
type Credential struct {
	Path model.Path
	// What is as in "a private key".
	What, Value string
}

// Credentials finds the credentials in decoded settings, such as Helm values, by their form or their name.
func Credentials(settings any) (found []Credential) {
	manifest.EachLeaf(settings, nil, func(path model.Path, leaf any) {
		if len(path) == 0 {
			return
		}
		text := manifest.String(leaf)
		const shortestPIN = 100_000 // a smaller number under such a key is a count or a duration
		if number, ok := leaf.(int64); ok && number >= shortestPIN {
			text = fmt.Sprint(number)
		}
		// A variable or parameter has its name beside its value.
		named := path
		if path[len(path)-1] == "value" {
			variable := manifest.Get(settings, path[:len(path)-1]...)
			named = append(slices.Clip(path), manifest.String(variable, "name"))
		}

		switch what := Find(text); {
		case what != "":
			found = append(found, Credential{path, what, text})
		case isNamedCredential(named, text):
			found = append(found, Credential{path, "a password or token", text})
		case HasLogin(text):
			found = append(found, Credential{path, "a URL with a password or token", text})
		}
	})
	return found
}

func isNamedCredential(path model.Path, value string) bool {
	if IsPlaceholder(value) || value == "true" || value == "false" || strings.HasPrefix(value, "/") {
		return false
	}
	name := path[len(path)-1]
	// A secretKey more often names a key of a Secret than holds one, so its value must look like a credential too.
	soundsSecret := Key(name) || Suspect(name) && looksRandom(value)
	return soundsSecret && !slices.ContainsFunc(path, holdsReferences)
}

// holdsReferences reports whether the values under a field name a Secret or one of its keys.
func holdsReferences(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "existing") ||
		hasAnySuffix(name, "keys", "names", "ref", "refs", "annotations", "labels")
}

func looksRandom(value string) bool {
	return len(value) >= 24 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, "-_. \n")
}

var (
	login    = lazyRegexp(`://(?:[^\s/@:]*:([^\s/@]+)|(\w{20,}))@`)
	variable = lazyRegexp(`^\$(?:[{(].*|[A-Za-z_][\w.:-]*)$`)
)

// HasLogin reports whether text has a URL with a password or token that is not filled in later.
func HasLogin(text string) bool {
	if !strings.Contains(text, "@") {
		return false
	}
	return slices.ContainsFunc(login().FindAllStringSubmatch(text, -1), func(match []string) bool {
		password, token := match[1], match[2]
		return !IsPlaceholder(password + token)
	})
}

// IsPlaceholder reports whether a value is empty, or stands for one that is filled in later.
func IsPlaceholder(value string) bool {
	value = strings.TrimSpace(value)
	isVariable := strings.HasPrefix(value, "$") && variable().MatchString(value)
	isBracketed := strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">")
	return value == "" || isVariable || isBracketed || hasAnyPrefix(value, "{{", "ENC[", "ref+", "vault:")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
