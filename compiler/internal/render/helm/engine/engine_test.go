package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmengine "helm.sh/helm/v3/pkg/engine"

	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
	"github.com/garboard/garboard/compiler/model"
)

const fileName = "web/templates/a"

func chartOf(text string) *chart.Chart {
	return &chart.Chart{
		Metadata:  &chart.Metadata{Name: "web", Keywords: []string{"b", "a"}},
		Templates: []*chart.File{{Name: "templates/a", Data: []byte(text)}},
		Files:     []*chart.File{{Name: "d/f", Data: []byte("1\n2\n")}, {Name: "empty"}},
	}
}

func setOf(text string) (*Set, error) {
	parsed, err := Parse(text, model.Helm3, false)
	if err != nil {
		return nil, err
	}
	return NewSet([]File{{Source: &Source{Parsed: parsed}, Path: fileName, ChartPath: "web"}}), nil
}

func topOf(values map[string]any) chartutil.Values {
	return chartutil.Values{"Values": chartutil.Values(plain.CopyShared(values))}
}

func run(t *testing.T, set *Set, values map[string]any) (*Output, error) {
	r := NewRun(t.Context(), Options{Version: model.Helm3, Memory: &Memory{}})
	outputs, err := r.Render(set, chartOf(""), topOf(values))
	return outputs[fileName], err
}

func TestOutputIsReusedWhereTheReadsHold(t *testing.T) {
	set, _ := setOf(`{{ $d := dict "top" . }}{{ $_ := set $d "b" 1 }}{{ $d.top.Values.a.read }}`)
	outputWith := func(read, unread int) *Output {
		output, _ := run(t, set, map[string]any{"a": map[string]any{"read": read, "unread": unread}})
		return output
	}
	first := outputWith(1, 1)
	if other := outputWith(2, 1); string(first.Text) != "1" || string(other.Text) != "2" {
		t.Errorf("got %q and %q", first.Text, other.Text)
	}
	if outputWith(1, 2) != first {
		t.Error("the template ran again for a value that it does not read")
	}
}

// Helm's engine costs a millisecond for each template, so it gets all that succeed here as one.
func TestExpressionsMatchHelm(t *testing.T) {
	values := map[string]any{
		"text": "a", "number": 2.0, "whole": int64(1), "list": []any{"b", nil}, "map": map[string]any{"a": nil},
	}
	operands := []string{
		".Values.text", ".Values.number", ".Values.whole", ".Values.list", ".Values.map", ".Values.no", "(.Values.no)",
		"nil", "1", "1.5", `"a"`, "true", `(index (.Files.GetBytes "d/f") 0)`,
	}
	var texts []string
	for _, a := range operands {
		for _, form := range []string{
			"{{ X }}", "{{ X.a }}", "{{ (X).a.b }}", "{{ if X }}y{{ else }}n{{ end }}", "{{ with X }}{{ . }}{{ end }}",
			"{{ range X }}{{ . }}{{ else }}-{{ end }}", "{{ range $k, $v := X }}{{ $k }}{{ $v.a }}{{ end }}",
			"{{ not X }}", "{{ len X }}", "{{ X | upper }}", "{{ upper X }}", "{{ hasKey X `a` }}", "{{ X | keys }}",
			"{{ indent X `a` }}", "{{ round 1 1 X }}", "{{ typeOf X }}", "{{ html X }}", "{{ toToml (dict `a` X) }}",
			"{{ toYamlPretty X }}{{ toJson X }}", "{{ toJson X | fromJson }}{{ toJson X | fromJsonArray }}",
			"{{ toYaml X | fromYamlArray }}{{ toYaml X | fromToml }}", "{{ .Files.Lines X }}", "{{ X | .Files.Get }}",
			"{{ call X }}", "{{ X 1 }}", "{{ 1 | X }}", "{{ slice X 1 }}", "{{ sortAlpha X }}",
		} {
			texts = append(texts, strings.ReplaceAll(form, "X", a))
		}
		for _, b := range operands {
			for _, function := range []string{"eq", "lt", "ge", "index", "or"} {
				texts = append(texts, fmt.Sprintf("{{ %s %s %s }}", function, a, b))
			}
			texts = append(texts, fmt.Sprintf("{{ %s | and %s }}", a, b), fmt.Sprintf("{{ %s | ne %s }}", a, b))
		}
	}
	texts = append(texts,
		`{{ typeOf .Files }} {{ typeOf .Chart }} {{ typeOf . }} {{ .Chart.Keywords }} {{ .Template }} {{ .Chart.no }}`,
		`{{ typeOf .Files }} {{ typeOf .Chart }} {{ typeOf . }} {{ .Chart.Keywords }} {{ .Template }}`,
		`{{ (.Files.Glob "d/*").AsSecrets }} {{ .Files.Glob "[" | len }} {{ .Files.Lines "d/f" }} {{ .Files.empty }}`,
		`{{ range 2 }}{{ range list }}{{ else }}{{ break }}{{ end }}a`+
			`{{ range list }}{{ else }}{{ continue }}{{ end }}b{{ end }}`,
		`{{ $a := 1 }}{{ if $a := 2 }}{{ $a = 3 }}{{ end }}{{ $a }} {{ 0x1e }} {{ 1e3 }} {{ 'e' }} {{ 1i }}`,
		`{{ and }}`,
	)

	var succeeded, got []string
	for _, text := range texts {
		var output *Output
		set, err := setOf(text)
		if err == nil {
			output, err = run(t, set, values)
		}
		if err == nil {
			succeeded, got = append(succeeded, text), append(got, string(output.Text))
		} else if _, helmErr := helmengine.Render(chartOf(text), topOf(values)); helmErr == nil {
			t.Errorf("%s fails only here: %v", text, err)
		}
	}
	outputs, err := helmengine.Render(chartOf(strings.Join(succeeded, "§")), topOf(values))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range strings.Split(outputs[fileName], "§") {
		if got[i] != want {
			t.Errorf("%s gives %q, and in Helm %q", succeeded[i], got[i], want)
		}
	}
}

func TestFunctionsAreHelms(t *testing.T) {
	names := FunctionNames(model.Helm3)
	text := "{{ if false }}{{ " + strings.Join(names, " }}{{ ") + " }}{{ end }}"
	if _, err := helmengine.Render(chartOf(text), topOf(nil)); err != nil {
		t.Error(err)
	}
	for name := range sprigFunctions() {
		if isLeftOut := name == "env" || name == "expandenv"; slices.Contains(names, name) == isLeftOut {
			t.Errorf("%s: left out in Helm: %t", name, isLeftOut)
		}
	}
}
