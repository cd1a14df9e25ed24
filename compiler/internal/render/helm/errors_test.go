package helm_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
)

func TestTemplateErrors(t *testing.T) {
	const at = "web/templates/a.yaml:6: "
	for _, test := range []struct{ value, want string }{
		{
			`{{ .Values.ingress.host }}`,
			at + ".Values.ingress is not set, so .host cannot be read from it " +
				"(set ingress in the values or, if it is optional, write (.Values.ingress).host in the template)",
		},
		{`{{ .Values.imgae.tag }}`, at +
			`.Values.imgae is not set, so .tag cannot be read from it (did you mean "image"?)`},
		{`{{ .Values.password.a }}`, at + ".Values.password has no field a"},
		{
			`{{ .Values.host | b64enc }}`,
			at + `.Values.host is not set, but is passed to a function that needs it (set it, or add | default "")`,
		},
		{
			`{{ upper .Values.host }}`,
			at + `.Values.host is not set, but is passed to a function that needs it (set it, or add | default "")`,
		},
		{
			`{{ upper .Values.image }}`,
			at + ".Values.image is a map, where a function needs a string (convert it with toString or toYaml)",
		},
		{
			`{{ range .Values.password }}{{ end }}`,
			at + ".Values.password is neither a list nor a map, so range cannot go through it",
		},
		{
			`{{ range list "a" }}{{ .Values.a }}{{ end }}`,
			at + "the dot has no field Values here (inside range and with, the top is $, as in $.Values)",
		},
		{
			`{{ eq .Values.image.tag 1 }}`,
			at + "values of different types are compared, or one of them is not set " +
				"(numbers from values are floats: convert with int, as in eq (int .Values.replicas) 1)",
		},
		{`{{ index .Values.no "a" }}`, at + "index fails: its argument is not set"},
		{`{{ randAlpha }}`, at + "randAlpha has the wrong number of arguments: it takes 1, not 0"},
		{`{{ toYAML . }}`, at + `Helm has no template function toYAML (did you mean "toYaml"?)`},
		{`{{ include "web.hots" . }}`, at + `no template is defined as "web.hots" (did you mean "web.host"?)`},
		{`{{ include "web.host" . }}`, "web/templates/_helpers.tpl:3: the chart refuses to render: set a host"},
		{`{{ fail .Values.password }}`, at + "the chart refuses to render: (hidden)"},
		{
			`{{ mustToDate "2006" "hunter3" }}`,
			at + `mustToDate fails: parsing time "..." as "...": cannot parse "..." as "..."`,
		},
		{
			`{{ tpl "{{ .Values.a.b }}" . }}`,
			at + "in the text passed to tpl, .Values.a is not set, so .b cannot be read from it " +
				"(set a in the values or, if it is optional, write (.Values.a).b in the template)",
		},
		{`{{ tpl "hunter3 {{ nope }}" . }}`, at + `Helm has no template function nope`},
		{"{{ .Values.a\n\n", at + `the template is not valid: unclosed action`},
		{`{{ if true }}`, at + "the template is not valid: an if, range, with or define has no {{ end }}"},
		{
			`{{ "x\n\n\n  b: c: d" }}`,
			at + `in what the template prints, invalid YAML: ": " cannot stand here; check the indentation, ` +
				`or quote the value (pass a map or list through toYaml and nindent, and text through quote)`,
		},
	} {
		t.Run(test.value, func(t *testing.T) {
			content := files{
				"Chart.yaml":       chartFile,
				"templates/a.yaml": configMap + "  a: " + test.value,
				"templates/_helpers.tpl": "{{/* a\ncomment */}}{{ define \"web.host\" -}}\n" +
					"{{ required \"set a host\" .Values.host }}{{ end }}",
			}
			given := release("{password: hunter2, image: {tag: 1}}")
			// A remote chart's fault has no position, and begins with the same one in its message.
			_, local := folderChart(t, content).Render(t.Context(), given)
			_, remote := remoteChart(pack(content)).Render(t.Context(), given)
			got := []string{describe(local), describe(remote)}
			if diff := cmp.Diff([]string{test.want, test.want}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestValuesSchema(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a schema was fetched")
	}))
	defer server.Close()
	chart := folderChart(t, files{
		"values.schema.json": `{"required": ["name"], "additionalProperties": false,
			"definitions": {"count": {"type": "integer", "minimum": 1}},
			"properties": {
				"name": {}, "sub": {}, "replicas": {"$ref": "#/definitions/count"},
				"token": {"pattern": "^t-"}, "mode": {"enum": ["a", "b"]},
				"port": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
				"remote": {"$ref": "` + server.URL + `/a.json#/definitions/b"}}}`,
		"charts/sub/Chart.yaml":         "name: sub\nversion: 1.0.0",
		"charts/sub/values.schema.json": `{"properties": {"tags": {"items": {"type": "string"}}}}`,
	})
	given := release("{replicas: 0, replica: 1, token: hunter2, mode: c, port: a, remote: 1, sub: {tags: [a, 1]}}")
	_, err := chart.Render(t.Context(), given)
	want := `values.mode: the value mode must be one of ["a","b"], says the schema of the chart web
values.name: the value name is required, says the schema of the chart web
values.port: the value port must be a whole number or null, not a string, says the schema of the chart web
values.replica: the value replica is not a known key, says the schema of the chart web (did you mean "replicas"?)
values.replicas: the value replicas must be at least 1, says the schema of the chart web
values.token: the value token must match ^t-, says the schema of the chart web
values.sub.tags[1]: the value sub.tags[1] must be a string, not a number, says the schema of the chart sub ` +
		`(put the value in quotes)`
	if diff := cmp.Diff(want, describe(err)); diff != "" {
		t.Error(diff)
	}
	given.SkipSchema = true
	render(t, chart, given)
}

func TestRenderLimits(t *testing.T) {
	const (
		steps  = "the templates loop or call each other more than the limit of 1000000 times"
		depth  = "templates call each other deeper than the limit of 1000 levels"
		size   = "the templates build more than the limit of 64 MiB of text"
		merged = "a map holds itself, so it cannot be merged"
		cycle  = "a map holds itself, so it cannot be printed or copied"
	)
	for _, test := range []struct{ template, want string }{
		{`{{ range until 1000000000 }}{{ end }}`, steps},
		{`{{ range 1000000000000 }}{{ end }}`, steps},
		{`{{ seq 1 1 1000000000 }}`, steps},
		{`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`, depth},
		{`{{ define "a" }}{{ template "a" . }}{{ end }}{{ template "a" . }}`, depth},
		{`{{ tpl .Values.text . }}`, "in the text passed to tpl, " + depth},
		{`{{ repeat 1000000000 "abc" }}`, size},
		{`{{ indent 2000000000 "a" }}`, size},
		{`{{ $a := repeat 100000 "a" }}{{ regexReplaceAll "a" $a $a }}`, size},
		{`{{ until 100000 | join (repeat 100000 "a") }}`, size},
		{
			`{{ define "a" }}{{ upper . }}{{ end }}` +
				`{{ $a := repeat 999999 "a" }}{{ range 9999 }}{{ include "a" $a }}{{ end }}`,
			size,
		},
		{`{{ randAlpha 2000000000 }}`, size},
		{`{{ $a := repeat 100000 "a" }}{{ replace "a" $a $a }}`, size},
		{`{{ $a := "a" }}{{ range until 99 }}{{ $a = print $a $a }}{{ end }}`, size},
		{`{{ $a := repeat 999999 "a" }}{{ range until 9999 }}{{ $a }}{{ end }}`, size},
		{`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ deepCopy $a }}`, cycle},
		{`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ $a }}`, cycle},
		{`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ quote $a }}`, cycle},
		{`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ merge $a $a }}`, merged},
		{`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ $a | mustMergeOverwrite $a }}`, merged},
		{`{{ $a := dict "b" 1 }}{{ $_ := mergeOverwrite $a (dict "a" $a) (dict "a" $a) }}`, merged},
		{`{{ $_ := set .Values "a" .Values }}{{ mustMerge .Values .Values }}`, merged},
	} {
		t.Run(test.template, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			chart := folderChart(t, files{"templates/a.yaml": test.template})
			_, err := chart.Render(t.Context(), release("text: '{{ tpl .Values.text . }}'"))
			runtime.ReadMemStats(&after)
			if diff := cmp.Diff("web/templates/a.yaml:1: "+test.want, describe(err)); diff != "" {
				t.Error(diff)
			}
			if grown := (after.Sys - before.Sys) >> 20; grown > 512 {
				t.Errorf("the process grew by %d MiB", grown)
			}
		})
	}
}

// A function that follows the map overflows the stack, which ends the whole test binary.
func TestNoFunctionFollowsAMapThatHoldsItself(t *testing.T) {
	const prelude = `{{ $m := .Values }}{{ $_ := set $m "m" $m }}{{ $l := list $m }}{{ $_ := set $m "l" $l }}`
	// Each call has its number of arguments.
	calls := map[string]int{
		"F $m": 1, "$l | F": 1, "F (chunk 1 $l)": 1, "$m | F $m": 2, "F $l $l": 2, "F $l $m": 2,
		"F 1 $l": 2, `F "m" $l`: 2, `F $m "m"`: 2, `F $m "m" $m`: 3,
	}
	builtins := []string{
		"and", "or", "not", "len", "slice", "call", "eq", "ne", "lt", "html", "js", "urlquery", "println",
	}
	signatures := sprig.GenericFuncMap()
	for _, function := range append(engine.FunctionNames(model.Helm4), builtins...) {
		for call, arguments := range calls {
			if !mayTakeAMap(signatures[function], arguments) {
				continue
			}
			template := prelude + "{{ " + strings.Replace(call, "F", function, 1) + " }}"
			chart := folderChartAs(t, model.Helm4, files{"templates/a.yaml": template})
			if output, err := chart.Render(t.Context(), release("")); err == nil && len(output.Resources) > 0 {
				t.Errorf("%s renders an object", template)
			}
		}
	}
}

// mayTakeAMap leaves out the calls that text/template refuses by themselves. function is nil if it is not sprig's.
func mayTakeAMap(function any, arguments int) bool {
	if function == nil {
		return true
	}
	signature := reflect.TypeOf(function)
	fits := signature.IsVariadic() || signature.NumIn() == arguments
	return fits && strings.Contains(strings.Split(signature.String(), ")")[0], "interface")
}

func TestCancelledRenderIsForgotten(t *testing.T) {
	chart := folderChart(t, files{"templates/a.yaml": "{{ range until 200000 }}{{ end }}" + configMap})
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := chart.Render(ctx, release("{}")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if got := strings.Join(names(render(t, chart, release("{}"))), " "); got != "settings" {
		t.Errorf("got %q", got)
	}
}
