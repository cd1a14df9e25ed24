package appset

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// functions returns Argo CD's template functions, each within the limits.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, template.FuncMap{
		"normalize": normalize, "slugify": slugify, "toYaml": toYAML, "fromYaml": fromYAML[map[string]any], "fromYamlArray": fromYAML[[]any],
		"keys": sortedKeys, "values": sortedValues, "print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
	})
	for name, function := range all {
		all[name] = bounded(name, reflect.ValueOf(function))
	}
	for name := range strings.FieldsSeq(`now ago randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd
		encryptAES derivePassword genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`) {
		all[name] = func(...any) (string, error) {
			return "", &failure{message: "what " + name + " gives cannot be known beforehand", near: name, unknowable: true}
		}
	}
	return all
})

// bounded wraps a function so that it refuses to build too much. text/template turns the panic into an error.
func bounded(name string, function reflect.Value) any {
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		if forecast(name, arguments) > MaxBytes {
			panic(errTooLarge())
		}
		call := function.Call
		if function.Type().IsVariadic() {
			call = function.CallSlice
		}
		results := call(arguments)
		if room := MaxBytes; !fits(results[0], &room, 0) {
			panic(errTooLarge())
		}
		return results
	}).Interface()
}

// forecast bounds the size of a result that can be far larger than the arguments.
func forecast(name string, arguments []reflect.Value) float64 {
	number := func(value reflect.Value) float64 { return math.Abs(float64(value.Int())) }
	switch name {
	case "repeat":
		return number(arguments[0]) * float64(arguments[1].Len())
	case "indent", "nindent":
		return number(arguments[0]) * float64(strings.Count(arguments[1].String(), "\n")+1)
	case "replace":
		return float64(strings.Count(arguments[2].String(), arguments[0].String())) * float64(arguments[1].Len())
	case "regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return float64(arguments[1].Len()) * float64(arguments[2].Len()) / 16
	case "seq":
		var bounds []reflect.Value
		for _, bound := range arguments[0].Seq2() {
			bounds = append(bounds, bound)
		}
		return forecast("until", bounds)
	case "until", "untilStep":
		sum := 0.0
		for _, bound := range arguments {
			sum += number(bound) * itemSize
		}
		return sum
	}
	return 0
}

const itemSize = 16

// fits takes a value's size from room. A map that holds itself does not fit.
func fits(value reflect.Value, room *int, depth int) bool {
	const deepest = 100
	if *room -= itemSize; *room < 0 || depth > deepest {
		return false
	}
	switch value.Kind() {
	case reflect.String:
		*room -= value.Len()
	case reflect.Interface:
		return fits(value.Elem(), room, depth)
	case reflect.Map, reflect.Slice:
		for _, item := range value.Seq2() {
			if !fits(item, room, depth+1) {
				return false
			}
		}
	}
	return *room >= 0
}

var (
	notInName = regexp.MustCompile(`[^-a-z0-9.]`)
	notInSlug = regexp.MustCompile(`[^a-z0-9]+`)
)

func normalize(name string) string {
	const longest = 253
	name = notInName.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes [max [smartTruncate]] name. Unlike Argo CD's, it does not spell other scripts in Latin letters.
func slugify(arguments ...any) string {
	longest, atWords, name := 50, true, ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			longest = argument
		case bool:
			atWords = argument
		case string:
			name = argument
		}
	}
	slug := strings.Trim(notInSlug.ReplaceAllString(normalize(name), "-"), "-")
	if longest <= 0 || len(slug) <= longest {
		return slug
	}
	if end := strings.LastIndex(slug[:longest+1], "-"); atWords && end > 0 {
		return slug[:end]
	}
	return strings.TrimRight(slug[:longest], "-")
}

func toYAML(value any) (string, error) {
	data, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(data), "\n"), err
}

func fromYAML[T any](text string) (value T, err error) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		err = &failure{message: "fromYaml or fromYamlArray is given text that is not YAML of that shape", near: "fromYaml"}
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
