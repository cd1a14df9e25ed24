package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	gotemplate "text/template"

	"github.com/BurntSushi/toml"
	"github.com/Masterminds/sprig/v3"
	yaml3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/compiler/model"
)

var sprigFunctions = sync.OnceValue(sprig.GenericFuncMap)

// helm4Functions are those that Helm 3 lacks.
var helm4Functions = map[string]any{"mustToYaml": Call.MustToYaml, "mustToToml": mustToToml}

// helm3Functions and functions are set by init, as include and tpl lead back to them.
var (
	helm3Functions func() map[string]any
	functions      func() map[string]*function
)

func init() {
	helm3Functions = sync.OnceValue(listFunctions)
	functions = sync.OnceValue(func() map[string]*function {
		all := map[string]*function{}
		for _, table := range knownFunctions(model.Helm4) {
			for name, value := range table {
				all[name] = newFunction(name, reflect.ValueOf(value))
			}
		}
		return all
	})
}

func knownFunctions(version model.HelmVersion) []map[string]any {
	if version == model.Helm4 {
		return []map[string]any{helm3Functions(), helm4Functions}
	}
	return []map[string]any{helm3Functions()}
}

// NeedsHelm4 reports whether a template function is one that Helm 3 lacks.
func NeedsHelm4(function string) bool { return helm4Functions[function] != nil }

// FunctionNames returns the functions that a template can call.
func FunctionNames(version model.HelmVersion) (names []string) {
	for _, table := range knownFunctions(version) {
		names = slices.AppendSeq(names, maps.Keys(table))
	}
	return names
}

func listFunctions() map[string]any {
	all := maps.Clone(sprigFunctions())
	delete(all, "env")
	delete(all, "expandenv")

	// The compiler evaluates and and or itself. They are here for the parser, and to refuse a call with no argument.
	logical := func(first reflect.Value, _ ...reflect.Value) reflect.Value { return first }
	maps.Copy(all, map[string]any{
		"and": logical, "or": logical, "not": func(value reflect.Value) bool { return !isTrue(value) },
		"len": length, "call": callValue, "print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": gotemplate.HTMLEscaper, "js": gotemplate.JSEscaper, "urlquery": gotemplate.URLQueryEscaper,
		"eq": equalsAny, "ne": negated(func(a, b reflect.Value) (bool, error) { return equalsAny(a, b) }),
		"lt": less, "le": lessOrEqual, "gt": negated(lessOrEqual), "ge": negated(less),

		"toYamlPretty": toYamlPretty, "toToml": toToml, "toJson": toJSON,
		"fromToml": decodeMap(toml.Unmarshal), "fromJson": decodeMap(json.Unmarshal),
		"fromYamlArray": decodeList(unmarshalYAML), "fromJsonArray": decodeList(json.Unmarshal),
		"lookup":        func(_, _, _, _ string) map[string]any { return map[string]any{} },
		"getHostByName": func(string) string { return "" },

		// These follow the machine's path separator in sprig; Argo CD renders on Linux.
		"osBase": path.Base, "osClean": path.Clean, "osDir": path.Dir, "osExt": path.Ext, "osIsAbs": path.IsAbs,

		"date_in_zone":        Call.DateInZone,
		"mustRegexReplaceAll": Call.RegexReplaceAll, "mustRegexReplaceAllLiteral": Call.RegexReplaceAllLiteral,
	})
	for method := range reflect.TypeFor[Call]().Methods() {
		if name := strings.ToLower(method.Name[:1]) + method.Name[1:]; !NeedsHelm4(name) {
			all[name] = method.Func.Interface()
		}
	}
	return all
}

// Helm's conversions do not fail: they give nothing, or the error in the place of the result.

func toYamlPretty(value any) string {
	var text strings.Builder
	encoder := yaml3.NewEncoder(&text)
	encoder.SetIndent(2)
	if encoder.Encode(value) != nil {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func toJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func toToml(value any) string {
	text, err := mustToToml(value)
	if err != nil {
		return err.Error()
	}
	return text
}

func unmarshalYAML(text []byte, into any) error { return yaml.Unmarshal(text, into) }

func decodeMap(unmarshal func([]byte, any) error) func(string) map[string]any {
	return func(text string) map[string]any {
		decoded := map[string]any{}
		if err := unmarshal([]byte(text), &decoded); err != nil {
			decoded["Error"] = err.Error()
		}
		return decoded
	}
}

func decodeList(unmarshal func([]byte, any) error) func(string) []any {
	return func(text string) []any {
		decoded := []any{}
		if err := unmarshal([]byte(text), &decoded); err != nil {
			return []any{err.Error()}
		}
		return decoded
	}
}
