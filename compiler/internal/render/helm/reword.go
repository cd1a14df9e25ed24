package helm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/render/helm/probe"
	"github.com/garboard/garboard/compiler/internal/render/helm/rewrite"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

// reword says in a chart author's terms what text/template says in Go's.
func (e *execution) reword(f failure) (message, hint string) {
	subject := "a value"
	if isPlain := !strings.Contains(f.expression, rewrite.Frame) && strings.IndexAny(f.expression, ".$(") == 0; isPlain {
		subject = f.expression
	}
	match := func(pattern string) []string {
		return regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(f.reason)
	}
	if m := match(`^nil pointer evaluating .*\.(\w+)$`); m != nil {
		parent := parentOf(subject, m[1])
		return fmt.Sprintf("%s is not set, so its %s cannot be read", parent, m[1]), e.missingHint(parent, m[1])
	}
	if m := match(`^can't evaluate field (\w+) in type (.*)`); m != nil {
		if strings.HasPrefix(subject, "."+m[1]) {
			return fmt.Sprintf("the dot has no field %s here", m[1]), "inside range and with, the top is $, as in $.Values"
		}
		return fmt.Sprintf("%s has no field %s", parentOf(subject, m[1]), m[1]), ""
	}
	if match(`^invalid value; expected|^wrong type for value; .* got interface \{\}$`) != nil {
		if misses := e.run.Misses; subject == "a value" && len(misses) > 0 && misses[len(misses)-1].Site.Line == f.line {
			subject = misses[len(misses)-1].Site.Text
		}
		return subject + " is not set, but is passed to a function that needs it", `set it, or add | default ""`
	}
	if m := match(`^wrong type for value; expected (.*); got (.*)`); m != nil {
		return fmt.Sprintf("%s is %s, where a function needs %s", subject, typeName(m[2]), typeName(m[1])), conversionHint(m[1])
	}
	if match(`^range can't iterate over`) != nil {
		return subject + " is neither a list nor a map, so range cannot go through it", ""
	}
	if m := match(`function "(\w+)" not defined`); m != nil {
		return fmt.Sprintf("Helm has no template function %s", m[1]), suggest.Hint(m[1], probe.FunctionNames())
	}
	if m := match(`no template "(.*?)" associated|^template "(.*?)" not defined`); m != nil {
		return fmt.Sprintf("no template is defined as %q", m[1]+m[2]), suggest.Hint(m[1]+m[2], e.definedNames())
	}
	if match(`incompatible types for comparison|invalid type for comparison`) != nil {
		return "values of different types are compared, or one of them is not set", "numbers from values are floats: convert with int, as in eq (int .Values.replicas) 1"
	}
	if m := match(`^error calling (\w+): (.*)`); m != nil {
		// Functions quote their arguments, which may be secret.
		reason := regexp.MustCompile("(?s)\"(\\\\.|[^\"\\\\])*\"|`.*`").ReplaceAllString(m[2], `"..."`)
		if strings.Contains(reason, "nil pointer") || strings.Contains(reason, "untyped nil") || strings.Contains(reason, "zero Value") {
			reason = "its argument is not set"
		}
		if m[1] == "Capabilities" || m[1] == "Files" {
			return reason, ""
		}
		return fmt.Sprintf("%s fails: %s", lowerFirst(m[1]), reason), ""
	}
	if m := match(`^wrong number of args for (\w+): want (.*) got (\d+)`); m != nil {
		return fmt.Sprintf("%s has the wrong number of arguments: it takes %s, not %s", lowerFirst(m[1]), m[2], m[3]), ""
	}
	return strings.ReplaceAll(f.reason, rewrite.Frame, ""), ""
}

// parentOf returns what stands before a field in an expression such as .Values.a.b.
func parentOf(expression, field string) string {
	if end := strings.LastIndex(expression+".", "."+field+"."); end > 0 {
		return expression[:end]
	}
	return "a value"
}

func (e *execution) missingHint(parent, field string) string {
	if dotted, isValue := strings.CutPrefix(strings.TrimPrefix(parent, "$"), ".Values."); isValue {
		path := strings.Split(dotted, ".")
		last := len(path) - 1
		if hint := suggest.Hint(path[last], slices.Collect(maps.Keys(manifest.Map(e.values, path[:last]...)))); hint != "" {
			return hint
		}
		return fmt.Sprintf("set %s in the values or, if it is optional, write (%s).%s in the template", dotted, parent, field)
	}
	return ""
}

func (e *execution) definedNames() []string {
	names := slices.Collect(maps.Keys(e.active))
	for _, template := range e.active {
		names = append(names, template.source.Defines...)
	}
	return names
}

func typeName(goType string) string {
	switch {
	case goType == "string":
		return "a string"
	case goType == "bool":
		return "a boolean"
	case goType == "float64":
		return "a number"
	case strings.Contains(goType, "[]"):
		return "a list"
	case strings.HasPrefix(goType, "map["), strings.HasSuffix(goType, "Values"):
		return "a map"
	case strings.HasPrefix(goType, "int"), strings.HasPrefix(goType, "uint"):
		return "an " + goType
	}
	return "another kind of value"
}

func conversionHint(goType string) string {
	switch goType {
	case "string":
		return "convert it with toString or toYaml"
	case "int", "int64":
		return "convert it with " + goType
	}
	return ""
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }
