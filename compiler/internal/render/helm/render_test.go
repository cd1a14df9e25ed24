package helm_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm"
)

func TestOrigins(t *testing.T) {
	chart := folderChart(t, files{
		"templates/_helpers.tpl": "{{ define \"labels\" }}\na: b\nc: d{{ end }}",
		"templates/a.yaml": `{{/* two
lines */}}
{{- range list "one" "two" }}
---
# comment
apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    {{- include "labels" . | nindent 4 }}
  name: {{ . }}
{{- end }}
` + strings.Repeat("# filler\n", 200) + "---\n" + configMap,
	})
	var got []string
	for _, resource := range render(t, chart, release("{}")).Resources {
		origin := resource.Origin
		label := origin.At("metadata", "labels", "c")
		name := origin.At("metadata", "name")
		got = append(got, fmt.Sprint(origin.Position, label.Line, name.Line))
	}
	want := []string{"web/templates/a.yaml:6 10 11", "web/templates/a.yaml:6 10 11", "web/templates/a.yaml:214 216 217"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOptions(t *testing.T) {
	object := func(name, hook string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {%s}}}\n", name, hook)
	}
	chart := folderChart(t, files{
		"crds/a.yaml": object("crd", ""),
		"templates/a.yaml": object("plain", "") + object("hook", "helm.sh/hook: 'Pre-Install, post-delete'") +
			object("test", "helm.sh/hook: 'pre-install,test'") + object("unknown", "helm.sh/hook: crd-install"),
	})
	for want, release := range map[string]helm.Release{
		"crd hook plain":      {},
		"hook plain":          {SkipCRDs: true},
		"crd hook plain test": {KeepTests: true},
		"crd plain":           {KeepTests: true, SkipHooks: true},
	} {
		release.Name, release.Capabilities.Kubernetes = "demo", "1.32"
		if got := strings.Join(names(render(t, chart, release)), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestParameters(t *testing.T) {
	const eachKind = `{{ range $k, $v := .Values.a }}  {{ $k }}: "{{ kindOf $v }} {{ $v }}"` + "\n{{ end }}"
	chart := folderChart(t, files{"templates/a.yaml": configMap + eachKind})
	given := release("a: {file: 1000000, number: 1}")
	given.Set = []helm.Parameter{
		{Name: "a.number", Value: "1000000"},
		{Name: "a.text", Value: "1", String: true},
		{Name: "a.commas", Value: "a,b"},
		{Name: "a.list", Value: "{a,b}"},
	}
	want := files{
		"file":   "float64 1e+06",
		"number": "int64 1000000",
		"text":   "string 1",
		"commas": "string a,b",
		"list":   "slice [a b]",
	}
	if diff := cmp.Diff(want, data(render(t, chart, given))); diff != "" {
		t.Error(diff)
	}
}

func TestAPIsCountAsFarAsTheChartSeesThem(t *testing.T) {
	for expression, readsAll := range map[string]bool{
		`{{ .Capabilities.APIVersions.Has (print "a/" "v1") }}`:      false,
		`{{ tpl "{{ .Capabilities.APIVersions.Has \"a/v1\" }}" . }}`: false,
		`{{ has "a/v1" .Capabilities.APIVersions }}`:                 false,
		`{{ $l := .Capabilities.APIVersions }}{{ $l.Has "a/v1" }}`:   true,
		`{{ toJson . | contains "\"a/v1\"" }}`:                       true,
	} {
		chart := folderChart(t, files{"templates/a.yaml": configMap + "  a: '" + expression + "'"})
		with := func(apis ...string) *helm.Output {
			given := release("{}")
			given.Capabilities.APIs = apis
			return render(t, chart, given)
		}
		got := data(with())["a"] + " " + data(with("a/v1"))["a"] + " " + data(with("b/v1"))["a"]
		if got != "false true false" {
			t.Errorf("%s: got %s", expression, got)
		}
		if shared := with("a/v1") == with("a/v1", "b/v1"); shared == readsAll {
			t.Errorf("%s: the render is shared: %t", expression, shared)
		}
	}
}

func TestRendersDoNotSeeEachOther(t *testing.T) {
	chart := folderChart(t, files{
		"values.yaml": "seen: {}",
		"templates/a.yaml": `{{ $_ := set .Values.seen .Release.Name "x" }}` + configMap +
			"{{ toYaml .Values.seen | indent 2 }}",
	})
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			given := release("{}")
			given.Name = fmt.Sprint("r", i/2)
			output, err := chart.Render(t.Context(), given)
			if err != nil || !cmp.Equal(data(output), files{given.Name: "x"}) {
				t.Errorf("%s: got %v, %v", given.Name, output, err)
			}
		})
	}
	group.Wait()
}
