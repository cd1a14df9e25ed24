package editor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
)

// anchorKeys matches the top-level keys that usually hold YAML anchors, and that no chart reads.
const anchorKeys = "^(x-|[._])"

// allTypes is in the order in which the types of a value are written.
var allTypes = []string{"null", "boolean", "integer", "number", "string", "array", "object"}

// Values is the schema of a chart's values. It prints as a CUE file, and marshals as a JSON Schema.
type Values struct {
	top *model.ValueSchema
	cue []byte
}

// DescribeValues returns the schema of the chart that a target has in a result.
func DescribeValues(result *compiler.Result, target Target) (*Values, error) {
	top, err := result.ChartValues(target.Cluster, target.Addon)
	if err != nil {
		return nil, err
	}
	if top == nil {
		return nil, whyNoChart(result, target)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "// Made by `garboard schema --values %s/%s`.\n", target.Cluster, target.Addon)
	fmt.Fprintf(&text, "package fleet\n\n%s: {\n", definitionName(target.Addon))
	writeFields(&text, top)
	fmt.Fprintf(&text, "[=~%q]: _\n}\n", anchorKeys)
	formatted, err := cuetext.Format([]byte(text.String()))
	return &Values{top: top, cue: formatted}, err
}

func (v *Values) String() string { return string(v.cue) }

func whyNoChart(result *compiler.Result, target Target) error {
	if target.Cluster == "" {
		return fmt.Errorf("%s is on for no cluster, and its chart may depend on one; turn it on first", target.Addon)
	}
	isTarget := func(each *model.Application) bool {
		return each.Cluster == target.Cluster && each.Addon == target.Addon
	}
	if !slices.ContainsFunc(result.Applications, isTarget) {
		return fmt.Errorf("%s is not on for %s", target.Addon, target.Cluster)
	}
	return fmt.Errorf("%s has no Helm chart on %s", target.Addon, target.Cluster)
}

// definitionName gives #ValuesOfCertManager for cert-manager.
func definitionName(addon string) string {
	name := "#ValuesOf"
	for word := range strings.FieldsFuncSeq(addon, func(r rune) bool { return r == '-' }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// typesOf returns the types that a value may have, or nil if nothing about it is known.
func typesOf(schema *model.ValueSchema) []string {
	if len(schema.Types) == 0 && len(schema.Fields) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(allTypes), func(name string) bool {
		if len(schema.Types) == 0 {
			return name == "integer"
		}
		return name != "null" && !slices.Contains(schema.Types, name)
	})
}

// writeFields leaves defaults to comments, since a CUE default would become a value that the user sets.
func writeFields(text *strings.Builder, schema *model.ValueSchema) {
	for _, name := range slices.Sorted(maps.Keys(schema.Fields)) {
		field := schema.Fields[name]
		for line := range strings.Lines(field.Description) {
			writeComment(text, line)
		}
		if field.Default != nil && !strings.Contains(fmt.Sprint(field.Default), "\n") {
			writeComment(text, "Default: "+cuetext.Value(field.Default))
		}
		fmt.Fprintf(text, "%s?: ", cuetext.Label(name))
		writeType(text, field)
		text.WriteString("\n")
	}
	if !schema.Closed {
		text.WriteString("...\n")
	}
}

// writeComment drops what CUE's parser refuses even in a comment.
func writeComment(text *strings.Builder, line string) {
	words := strings.FieldsFunc(line, func(r rune) bool { return r <= ' ' || r == '\ufeff' })
	fmt.Fprintf(text, "// %s\n", strings.Join(words, " "))
}

func writeType(text *strings.Builder, schema *model.ValueSchema) {
	types := typesOf(schema)
	if types == nil {
		text.WriteString("_")
	}
	for i, name := range types {
		if i > 0 {
			text.WriteString(" | ")
		}
		switch {
		case name == "boolean":
			text.WriteString("bool")
		case name == "integer":
			text.WriteString("int")
		case name == "array":
			text.WriteString("[...]")
		case name == "object" && len(schema.Fields) == 0:
			text.WriteString("{...}")
		case name == "object":
			text.WriteString("{\n")
			writeFields(text, schema)
			text.WriteString("}")
		default:
			text.WriteString(name)
		}
	}
}
