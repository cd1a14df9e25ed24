package reads_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
	"github.com/garboard/garboard/compiler/internal/render/helm/reads"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decodeValues(text string) map[string]any {
	return manifest.Map(must(manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})))
}

func chartOf(template string) *outline.Chart {
	return &outline.Chart{Name: "web", Templates: map[string]string{"templates/all.yaml": template}}
}

// analyze sends the result through JSON, as a cache would.
func analyze(chart *outline.Chart) *reads.Reads {
	read := &reads.Reads{}
	must(0, json.Unmarshal(must(json.Marshal(reads.Analyze(chart))), read))
	return read
}

func unreadPaths(read *reads.Reads, values map[string]any) []string {
	var paths []string
	for _, unread := range read.Check([]model.Layer{{Values: values}}) {
		paths = append(paths, unread.Path.String())
	}
	return paths
}

func expectUnread(t *testing.T, chart *outline.Chart, values, want string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.Join(unreadPaths(analyze(chart), decodeValues(values)), " ")); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// Each of these reads a.x and a.z, in its own way, and not a.bad.
func TestWaysToReadAKey(t *testing.T) {
	for name, template := range map[string]string{
		"fields":        `{{ .Values.a.x }}{{ (($.Values).a).z }}`,
		"both branches": `{{ if false }}{{ .Values.a.x }}{{ else if .Values.a }}{{ .Values.a.z }}{{ end }}`,
		"with":          `{{ with .Values.a }}{{ .x }}{{ else }}{{ .Values.a.z }}{{ end }}`,
		"variables": `{{ $v := dict }}{{ if true }}{{ $v = .Values.a }}{{ else }}{{ $v.bad }}{{ end }}` +
			`{{ $v.x }}{{ with $w := $v }}{{ $w.z }}{{ end }}`,
		"inner variable": `{{ $v := 1 }}{{ if kindIs "string" ($w := .Values.a) }}{{ $v = 2 }}{{ else }}{{ $w.x }}` +
			`{{ $w.z }}{{ end }}`,
		"shadowing":      `{{ $v := .Values.a }}{{ if true }}{{ $v := dict }}{{ $v.bad }}{{ end }}{{ $v.x }}{{ $v.z }}`,
		"index and get":  `{{ index .Values "a" "x" }}{{ get .Values.a "z" }}`,
		"dig and hasKey": `{{ dig "a" "x" 1 .Values.AsMap }}{{ hasKey .Values.a "z" }}`,
		"pluck and pick": `{{ pluck "x" .Values.a dict | first }}{{ pick .Values.a "z" | toYaml }}`,
		"choices": `{{ (.Values.a | default dict).x }}` +
			`{{ (coalesce nil (ternary dict (required "" .Values.a) true)).z }}`,
		"tests": `{{ if and .Values.a (not (empty .Values.a)) (kindIs "map" .Values.a) (len .Values.a) }}` +
			`{{ .Values.a.x }}{{ .Values.a.z }}{{ end }}`,
		"merge": `{{ $v := dict }}{{ $_ := mustMergeOverwrite $v (deepCopy .Values.a) }}{{ $v.x }}` +
			`{{ (merge dict (omit .Values.a "q")).z }}`,
		"set": `{{ $v := dict }}{{ $_ := set $v "in" .Values.a }}{{ $v.in.x }}{{ (unset $v "q").in.z }}`,
		"dict argument": `{{ define "h" }}{{ .it.x }}{{ index .root.Values.a .key }}{{ end }}` +
			`{{ include "h" (dict "it" .Values.a "root" $ "key" "z") }}`,
		"list argument": `{{ define "h" }}{{ (index . 1).x }}{{ (first .).Values.a.z }}{{ last . }}{{ end }}` +
			`{{ template "h" (list $ .Values.a "text") }}`,
		"computed name": `{{ define "web.x" }}{{ .x }}{{ end }}{{ define "is.z" }}{{ .z }}{{ end }}` +
			`{{ define "no" }}{{ .bad }}{{ end }}` +
			`{{ include (print .Chart.Name ".x") .Values.a }}{{ include (printf "is.%s" .Release.Name) .Values.a }}`,
		"user's name":   `{{ define "h" }}{{ .Values.a.x }}{{ toYaml . }}{{ end }}{{ include .Values.a.z . }}`,
		"computed key":  `{{ range list "x" "z" }}{{ index $.Values.a . }}{{ end }}`,
		"key of a dict": `{{ range $k, $_ := dict "x" 1 "z" 2 }}{{ index $.Values.a $k }}{{ end }}`,
		"key from include": `{{ define "k" }}{{ if . }}x{{ else }}z{{ end }}{{ end }}` +
			`{{ index .Values.a (include "k" .) }}`,
		"dotted path": `{{ range list "a.x" "a.z" }}{{ $v := $.Values }}{{ range splitList "." . }}` +
			`{{ $v = index $v . }}{{ end }}{{ $v }}{{ end }}`,
		"round trip": "{{ define \"h\" }}\n  {{ toYaml .Values.a }}\n" +
			"{{ end }}{{ (include \"h\" . | fromYaml).x }}{{ (.Values.a | toJson | fromJson).z }}",
		"built list": `{{ $l := list }}{{ range until 2 }}{{ $l = append $l $.Values.a }}{{ end }}` +
			`{{ range $l }}{{ .x }}{{ .z }}{{ end }}`,
		"next turn": `{{ $v := dict }}{{ range until 2 }}{{ $v.x }}{{ $v.z }}{{ $v = $.Values.a }}{{ end }}`,
		"break": `{{ $v := .Values.a }}{{ range list 1 }}{{ if . }}{{ break }}{{ end }}{{ $v = dict }}{{ end }}` +
			`{{ $v.x }}{{ $v.z }}`,
		"changed context": `{{ define "h" }}{{ .it.x }}{{ end }}` +
			`{{ include "h" . }}{{ $_ := set . "it" .Values.a }}{{ include "h" . }}{{ .it.z }}`,
		"changed argument": `{{ define "h" }}{{ $_ := set .to "it" .a }}{{ end }}` +
			`{{ $p := dict }}{{ $q := dict }}{{ include "h" (dict "to" $p "a" .Values.a) }}` +
			`{{ include "h" (dict "to" $q "a" .Values.a) }}{{ $p.it.x }}{{ $q.it.z }}`,
		"string or map": `{{ with .Values.a }}{{ if kindIs "string" . }}{{ . }}` +
			`{{ else if (eq (typeOf .) "string") }}{{ tpl $.Values.a $ }}{{ else }}{{ .x }}{{ .z }}{{ end }}{{ end }}`,
		"checksum": `{{ toYaml .Values | sha256sum }}{{ omit .Values "q" | toJson | sha1sum }}` +
			`{{ .Values.a.x }}{{ .Values.a.z }}`,
		"tpl of a literal": `{{ tpl "{{ .Values.a.x }}" . }}{{ .Values.a.z }}`,
	} {
		t.Run(name, func(t *testing.T) {
			expectUnread(t, chartOf(template), `{a: {x: 1, z: 2, bad: {deep: 3}}}`, "a.bad")
		})
	}
}

// Each of these may use any key of a, and reads nothing else.
func TestFreeFormMaps(t *testing.T) {
	for name, template := range map[string]string{
		"toYaml":           `{{ toYaml .Values.a | nindent 2 }}`,
		"printed":          `{{ with .Values.a }}{{ toJson . }}{{ end }}`,
		"range":            `{{ range $k, $v := .Values.a }}{{ $k }}: {{ $v }}{{ end }}`,
		"keys":             `{{ keys .Values.a | join "," }}`,
		"unknown function": `{{ $_ := novel .Values.a }}`,
		"user's key":       `{{ index .Values.a .Release.Name }}`,
		"unless a string": `{{ if kindIs "string" .Values.a }}{{ .Values.a }}{{ else }}` +
			`{{ toYaml .Values.a }}{{ end }}`,
		"inside a dict": `{{ dict "in" (list .Values.a) | toYaml }}`,
		"merged into":   `{{ $_ := merge .Values.c .Values.a }}{{ toYaml .Values.c }}`,
		"nested in text": "{{ define \"h\" }}in: {{ toJson .Values.a }}{{ end }}{{ (include \"h\" . " +
			"| fromYaml).in.q }}",
		"checksum": `{{ toYaml .Values.a | sha256sum }}`,
		"recursion": `{{ define "h" }}{{ include "h" (dict "v" .v.next "root" .root) }}{{ include "h" . }}` +
			`{{ end }}{{ include "h" (dict "v" .Values.a "root" $) }}`,
		"user's path": `{{ $v := .Values.a }}{{ range splitList "." .Release.Name }}{{ $v = index $v . }}{{ end }}` +
			`{{ $v.q }}`,
		"scope of tpl": `{{ tpl .Values.c (merge (dict "scope" .Values.a) .) }}`,
	} {
		t.Run(name, func(t *testing.T) {
			expectUnread(t, chartOf(template+`{{ .Values.a.x }}`), `{a: {any: {thing: {at: all}}}, b: 1}`, "b")
		})
	}
}

func TestValues(t *testing.T) {
	const items = `{{ range .Values.hosts }}{{ .name }}{{ range .paths }}{{ .path }}{{ end }}{{ end }}`
	const templated = `{{ tpl .Values.text . }}{{ define "spare" }}{{ .Values.spare }}{{ toYaml . }}{{ end }}`
	for name, c := range map[string]struct{ template, values, want string }{
		"list items": {
			items,
			`hosts: [{name: a}, {nam: b, paths: [{path: /, typ: c}]}]`,
			"hosts[1].nam hosts[1].paths[0].typ",
		},
		"map entries": {items, `hosts: {one: {name: a, port: 1}}`, "hosts.one.port"},
		"named and any": {
			items + `{{ .Values.hosts.one.port }}`,
			`hosts: {one: {name: a, port: 1}, two: {port: 1}}`,
			"hosts.two.port",
		},
		"only tested":    {`{{ if .Values.a }}on{{ end }}`, `a: {b: 1}`, ""},
		"no values read": {`text`, `{a: 1, global: {b: 1}}`, "a"},
		"nulls":          {`{{ .Values.a.x }}`, `{a: {x: null, bad: null}}`, "a.bad"},
		"anchors":        {`{{ .Values.a.x }}`, `{x-common: 1, .base: 1, a: {x-b: 1}}`, "a.x-b"},
		"globals":        {`{{ .Values.global.registry }}`, `global: {regstry: a, team: b}`, "global.regstry"},
		"all values":     {`{{ toYaml .Values }}{{ .Values.port }}`, `{ports: 1}`, ""},
		"own template": {
			templated,
			`{text: "{{ .Values.mine.x }}{{ index .Values \"my-key\" }}", mine: {x: 1, z: 2}, my-key: 1}`,
			"mine.z",
		},
		"partial template": {templated, `{text: "{{ if $v.Values.mine }}", mine: 1, b: 1}`, "b"},
		"own include":      {templated, `{text: '{{ include "spare" . }}', spare: 1, b: 1}`, "b"},
		"other template":   {templated, `{text: "{{ .Labels.Values | join }}", b: 1}`, "b"},
		"aliased chart": {
			`{{ tpl .Values.text (dict "root" $) }}`,
			`{text: "{{ .root.Values.mine }}", mine: 1, b: 1}`,
			"b",
		},
		"no tpl":         {`{{ .Values.text }}`, `{text: "{{ .Values.mine }}", mine: 1}`, "mine"},
		"not a template": {`{{ .Values.a `, `b: 1`, ""},
	} {
		t.Run(name, func(t *testing.T) { expectUnread(t, chartOf(c.template), c.values, c.want) })
	}
}

func TestTemplatesInDefaultsAndFiles(t *testing.T) {
	chart := chartOf(
		`{{ tpl .Values.text . }}{{ tpl (.Files.Get "a.conf") . }}{{ tpl (.Files.Glob "more/*").AsConfig . }}`,
	)
	chart.Defaults = decodeValues(`{text: "{{ .Values.fromDefault }}", stale: 1}`)
	chart.Files = map[string]string{
		"a.conf":    "{{ .Values.fromFile }}",
		"more/b":    "{{ .Values.fromGlob }}",
		"README.md": "{{ .Values.fromReadme }}",
	}
	expectUnread(t, chart, `{fromDefault: 1, fromFile: 1, fromGlob: 1, fromReadme: 1, stale: null}`, "fromReadme")
}

func TestSubcharts(t *testing.T) {
	database := chartOf(
		`{{ .Values.size }}{{ .Values.global.registry }}{{ define "db.port" }}{{ .Values.port }}{{ end }}`,
	)
	database.Name = "db"
	database.Conditions = []string{"db.enabled", "useDB"}
	database.Tags = []string{"storage"}
	database.ImportValues = []outline.Import{{Child: "exports.shared", Parent: "."}}
	library := &outline.Chart{Name: "lib", Library: true, Templates: map[string]string{
		"templates/_name.tpl":  `{{ define "lib.name" }}{{ .Values.name }}{{ end }}`,
		"templates/never.yaml": `{{ .Values.never }}`,
	}}
	chart := chartOf(`{{ include "lib.name" . }}{{ include "db.port" .Subcharts.db }}{{ .Values.db.user }}`)
	chart.Subcharts = []*outline.Chart{database, library}
	expectUnread(t, chart, `{name: a, useDB: true, size: 1, tags: {storage: true, other: true},
  global: {registry: a, regstry: b}, lib: {never: 1},
  db: {enabled: true, size: 1, port: 1, user: a, name: b, global: {registry: a}, exports: {shared: {name: c}}}}`,
		"db.name global.regstry lib.never size tags.other")
}

func TestValuesRebuiltByAnEarlierTemplate(t *testing.T) {
	var many strings.Builder
	for i := range 30 {
		fmt.Fprintf(&many, "{{ .Values.key%d }}", i)
	}
	chart := chartOf(
		many.String() + `{{ .Values.scaling.enabled }}{{ pick .Values "free" | toJson }} {{ toJson .Values }}`,
	)
	chart.Templates["templates/zzz.yaml"] = `{{ $_ := set $ "Values" (mergeOverwrite .Values._defaults .Values) }}`
	chart.Templates["templates/zzy.yaml"] = `{{ $_ := mergeOverwrite .Values (index .Values "legacy") }}`
	expectUnread(
		t,
		chart,
		`{scaling: {enabled: true, enabeld: true}, legacy: {key1: 1, scalng: {}}, free: {a: 1}, forOtherTools: 1}`,
		"legacy.scalng scaling.enabeld",
	)
}

func TestTooMuchWorkIsSilence(t *testing.T) {
	var template strings.Builder
	for i := range 60 {
		fmt.Fprintf(
			&template,
			`{{ define "h%d" }}{{ include "h%d" (print . "a") }}{{ include "h%[2]d" (print . "b") }}{{ end }}`,
			i,
			i+1,
		)
	}
	expectUnread(t, chartOf(template.String()+`{{ include "h0" "" }}{{ .Values.a }}`), `b: 1`, "")
}

func TestLastLayerIsBlamed(t *testing.T) {
	var got []string
	layers := []model.Layer{
		{Values: decodeValues(`{b: 1, c: 1}`)},
		{Values: decodeValues(`b: 2`)},
		{Values: decodeValues(`a: 1`)},
	}
	for _, unread := range analyze(chartOf(`{{ .Values.a }}`)).Check(layers) {
		got = append(got, fmt.Sprint(unread.Path, " ", unread.Layer))
	}
	if diff := cmp.Diff([]string{"b 1", "c 0"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestHints(t *testing.T) {
	chart := chartOf(`{{ .Values.log.level }}{{ .Values.log.format }}{{ .Values.settings.gates.spot }}` +
		`{{ .Values.old.gates.drift }}{{ .Values.api.replicas }}{{ .Values.worker.replicas }}`)
	chart.Defaults = decodeValues(`stale: 1`)
	read := analyze(chart)
	for values, want := range map[string]string{
		`log: {lvel: a}`:     `did you mean "level"?`,
		`gates: {spot: 1}`:   "the chart reads settings.gates; move it there",
		`api: {log: {}}`:     "the chart reads log; move it there",
		`replicas: 1`:        "the chart reads api.replicas and worker.replicas; move it there",
		`log: {colour: red}`: "remove it, or use a key that the chart reads there: format, level",
		`stale: 2`:           "the chart's values.yaml lists it, but no template uses it; remove it",
	} {
		if got := read.Hint(read.Check([]model.Layer{{Values: decodeValues(values)}})[0]); got != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestCorrections(t *testing.T) {
	chart := chartOf(`{{ .Values.log.level }}{{ .Values.port }}`)
	chart.Defaults = decodeValues(`ports: 1`)
	read := analyze(chart)
	for values, want := range map[string]suggest.Correction{
		`log: {lvel: a}`:     {Written: "lvel", Meant: "level"},
		`log: {colour: red}`: {},
		`ports: 2`:           {},
	} {
		unread := read.Check([]model.Layer{{Values: decodeValues(values)}})
		if got := read.Correction(unread[0]); got != want {
			t.Errorf("%s: got %+v, want %+v", values, got, want)
		}
	}
}
