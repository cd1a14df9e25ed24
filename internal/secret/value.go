package secret

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// Credential is one that lies in the clear in some settings.
type Credential struct {
	Path model.Path
	// What is as in "a private key".
	What, Value string
}

// Credentials returns those in decoded settings, such as Helm values, going by their form or their name.
func Credentials(settings any) (found []Credential) {
	manifest.EachLeaf(settings, nil, func(path model.Path, leaf any) {
		if len(path) == 0 {
			return
		}
		text, named := manifest.String(leaf), path
		const shortestPIN = 100_000 // a smaller number under such a key is a count or a duration
		if number, ok := leaf.(int64); ok && number >= shortestPIN {
			text = fmt.Sprint(number)
		}
		// A variable or parameter has its name beside its value.
		if path[len(path)-1] == "value" {
			named = append(slices.Clip(path), manifest.String(manifest.Get(settings, path[:len(path)-1]...), "name"))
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
	// Under these, a value names a Secret or one of its keys.
	refers := func(step string) bool {
		step = strings.ToLower(step)
		return strings.Contains(step, "existing") || slices.ContainsFunc([]string{"keys", "names", "ref", "refs", "annotations", "labels"}, func(ending string) bool {
			return strings.HasSuffix(step, ending)
		})
	}
	name := path[len(path)-1]
	// A secretKey more often names a key of a Secret than holds one.
	isKey := Suspect(name) && looksRandom(value)
	return (Key(name) || isKey) && !IsPlaceholder(value) && !slices.ContainsFunc(path, refers) &&
		!slices.Contains([]string{"true", "false"}, value) && !strings.HasPrefix(value, "/")
}

func looksRandom(value string) bool {
	return len(value) >= 24 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, "-_. \n")
}

var (
	login    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://(?:[^\s/@:]*:([^\s/@]+)|(\w{20,}))@`) })
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$(?:[{(].*|[A-Za-z_][\w.:-]*)$`) })
)

// HasLogin reports whether text has a URL with a password or token that is not filled in later.
func HasLogin(text string) bool {
	return strings.Contains(text, "@") && slices.ContainsFunc(login().FindAllStringSubmatch(text, -1), func(match []string) bool {
		return !IsPlaceholder(match[1] + match[2])
	})
}

// IsPlaceholder reports whether a value is empty, or stands for one that is filled in later.
func IsPlaceholder(value string) bool {
	value = strings.TrimSpace(value)
	return value == "" || value[0] == '$' && variable().MatchString(value) || strings.HasPrefix(value, "<") && strings.HasSuffix(value, ">") ||
		slices.ContainsFunc([]string{"{{", "ENC[", "ref+", "vault:"}, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
}
