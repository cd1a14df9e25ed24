package helm

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
	"github.com/garboard/garboard/internal/words"
)

// match returns the groups of a pattern in the failure's reason, or nil.
func (f failure) match(pattern string) []string {
	return regexp.MustCompile("(?s)" + pattern).FindStringSubmatch(f.reason)
}

// subject returns the failed expression, if it is a value as the chart's author wrote it.
func (f failure) subject() string {
	if strings.IndexAny(f.expression, ".$(") == 0 {
		return f.expression
	}
	return unknownSubject
}

// reword says in a chart author's terms what text/template says in Go's.
func (e *execution) reword(f failure) (message, hint string) {
	if message, hint := e.rewordValueFailure(f); message != "" {
		return message, hint
	}
	if message, hint := e.rewordCallFailure(f); message != "" {
		return message, hint
	}
	return f.reason, ""
}

// rewordValueFailure covers a value that is not set or has the wrong type. It returns "" for other failures.
func (e *execution) rewordValueFailure(f failure) (message, hint string) {
	subject := f.subject()
	if m := f.match(`^nil pointer evaluating .*\.(\w+)$`); m != nil {
		field := m[1]
		parent := parentOf(subject, field)
		return fmt.Sprintf("%s is not set, so .%s cannot be read from it", parent, field), e.missingHint(parent, field)
	}
	if m := f.match(`^can't evaluate field (\w+) in type (.*)`); m != nil {
		field := m[1]
		if strings.HasPrefix(subject, "."+field) {
			const hint = "inside range and with, the top is $, as in $.Values"
			return fmt.Sprintf("the dot has no field %s here", field), hint
		}
		return fmt.Sprintf("%s has no field %s", parentOf(subject, field), field), ""
	}
	if f.match(`^invalid value; expected|^wrong type for value; .* got interface \{\}$`) != nil {
		if misses := e.run.Misses; subject == unknownSubject && len(misses) > 0 {
			if last := misses[len(misses)-1].Site; last.Line == f.line {
				subject = last.Text
			}
		}
		return subject + " is not set, but is passed to a function that needs it", `set it, or add | default ""`
	}
	if m := f.match(`^wrong type for value; expected (.*); got (.*)`); m != nil {
		wanted, got := m[1], m[2]
		message := fmt.Sprintf("%s is %s, where a function needs %s", subject, typeName(got), typeName(wanted))
		return message, conversionHint(wanted)
	}
	if f.match(`^range can't iterate over`) != nil {
		return subject + " is neither a list nor a map, so range cannot go through it", ""
	}
	return "", ""
}

// rewordCallFailure covers the calls of functions and templates. It returns "" for other failures.
func (e *execution) rewordCallFailure(f failure) (message, hint string) {
	if message, hint := rewordUnknownFunction(f.reason, e.version); message != "" {
		return message, hint
	}
	if m := f.match(`^(?:error calling include: )?template "(.*?)" not defined`); m != nil {
		name := m[1]
		return fmt.Sprintf("%s as %q", UndefinedTemplate, name), suggest.Hint(name, e.definedNames())
	}
	if f.match(`incompatible types for comparison|invalid type for comparison`) != nil {
		const hint = "numbers from values are floats: convert with int, as in eq (int .Values.replicas) 1"
		return "values of different types are compared, or one of them is not set", hint
	}
	if m := f.match(`^error calling (\w+): (.*)`); m != nil {
		return describeFunctionError(m[1], m[2]), ""
	}
	if m := f.match(`^wrong number of args for (\w+): want (.*) got (\d+)`); m != nil {
		const format = "%s has the wrong number of arguments: it takes %s, not %s"
		return fmt.Sprintf(format, lowerFirst(m[1]), m[2], m[3]), ""
	}
	return "", ""
}

// rewordUnknownFunction returns "" for any other reason.
func rewordUnknownFunction(reason string, version model.HelmVersion) (message, hint string) {
	m := failure{reason: reason}.match(`function "(\w+)" not defined`)
	if m == nil {
		return "", ""
	}
	name := m[1]
	if engine.NeedsHelm4(name) {
		const hint = "Helm 4 has it: set helmVersion: 4 in a fleet, or give --helm-version 4 with a path"
		return "Helm 3 has no template function " + name, hint
	}
	return "Helm has no template function " + name, suggest.Hint(name, engine.FunctionNames(version))
}

func describeFunctionError(function, reason string) string {
	// Functions quote their arguments, which may be secret.
	quotation := regexp.MustCompile("(?s)\"(\\\\.|[^\"\\\\])*\"|`.*`")
	reason = quotation.ReplaceAllString(reason, `"..."`)
	if regexp.MustCompile(`nil pointer|untyped nil|zero Value`).MatchString(reason) {
		reason = "its argument is not set"
	}
	return fmt.Sprintf("%s fails: %s", lowerFirst(function), reason)
}

// parentOf returns what stands before a field in an expression such as .Values.a.b.
func parentOf(expression, field string) string {
	if end := strings.LastIndex(expression+".", "."+field+"."); end > 0 {
		return expression[:end]
	}
	return unknownSubject
}

func (e *execution) missingHint(parent, field string) string {
	dotted, isValue := strings.CutPrefix(strings.TrimPrefix(parent, "$"), ".Values.")
	if !isValue {
		return ""
	}
	path := strings.Split(dotted, ".")
	last := len(path) - 1
	siblings := slices.Collect(maps.Keys(manifest.Map(e.values, path[:last]...)))
	if hint := suggest.Hint(path[last], siblings); hint != "" && !e.dropsDefault(path) {
		return hint
	}
	const format = "set %s in the values or, if it is optional, write (%s).%s in the template"
	hint := fmt.Sprintf(format, dotted, parent, field)
	if last > 0 && len(siblings) > 0 {
		slices.Sort(siblings)
		hint = fmt.Sprintf("%s has only %s; %s", strings.Join(path[:last], "."), words.List(siblings), hint)
	}
	return hint
}

func (e *execution) definedNames() []string {
	names := slices.Collect(maps.Keys(e.active))
	for _, template := range e.active {
		names = append(names, template.source.Defines()...)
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

// unknownSubject stands in a message for an expression that cannot be quoted.
const unknownSubject = "a value"
