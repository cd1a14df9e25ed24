package appset

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// unpredictableFunctions depend on the clock or on randomness.
var unpredictableFunctions = []string{
	"now", "ago",
	"randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4",
	"bcrypt", "htpasswd", "encryptAES", "derivePassword", "genPrivateKey",
	"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// functions returns Argo CD's template functions, each within the limits.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	merge := boundedMerge(all["mustMerge"])
	mergeOverwrite := boundedMerge(all["mustMergeOverwrite"])
	maps.Copy(all, template.FuncMap{
		"merge":              merge,
		"mustMerge":          merge,
		"mergeOverwrite":     mergeOverwrite,
		"mustMergeOverwrite": mergeOverwrite,

		"normalize":     normalize,
		"slugify":       slugify,
		"toYaml":        toYAML,
		"fromYaml":      fromYAML[map[string]any],
		"fromYamlArray": fromYAML[[]any],
		"keys":          sortedKeys,
		"values":        sortedValues,
		"print":         fmt.Sprint,
		"printf":        fmt.Sprintf,
		"println":       fmt.Sprintln,
	})
	for name, function := range all {
		all[name] = bounded(name, reflect.ValueOf(function))
	}
	for _, name := range unpredictableFunctions {
		all[name] = func(...any) (string, error) {
			message := "what " + name + " gives cannot be known beforehand"
			return "", &templateError{message: message, near: name, notChecked: true}
		}
	}
	return all
})

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

func normalize(name string) string {
	const maxLength = 253
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), maxLength)], "-.")
}

// slugify takes [max [smartTruncate]] name. Unlike Argo CD's, it does not spell other scripts in Latin letters.
func slugify(arguments ...any) string {
	maxLength := 50
	smartTruncate := true
	name := ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			maxLength = argument
		case bool:
			smartTruncate = argument
		case string:
			name = argument
		}
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(normalize(name), "-"), "-")
	if maxLength <= 0 || len(slug) <= maxLength {
		return slug
	}
	if end := strings.LastIndex(slug[:maxLength+1], "-"); smartTruncate && end > 0 {
		return slug[:end]
	}
	return strings.TrimRight(slug[:maxLength], "-")
}

func toYAML(value any) (string, error) {
	data, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(data), "\n"), err
}

func fromYAML[T any](text string) (value T, err error) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		const message = "fromYaml or fromYamlArray is given text that is not YAML of that shape"
		err = &templateError{message: message, near: "fromYaml"}
	}
	return value, err
}

func sortedKeys(dictionaries ...map[string]any) (keys []string) {
	for _, each := range dictionaries {
		keys = append(keys, slices.Sorted(maps.Keys(each))...)
	}
	return keys
}

func sortedValues(dictionary map[string]any) (values []any) {
	for _, key := range sortedKeys(dictionary) {
		values = append(values, dictionary[key])
	}
	return values
}
