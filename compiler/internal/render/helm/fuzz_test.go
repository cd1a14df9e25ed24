package helm_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/garboard/garboard/compiler/internal/render/helm"
)

// FuzzEngine demands of a template what Helm's engine makes of it.
func FuzzEngine(f *testing.F) {
	for _, seed := range []string{
		`a { {{- .Values.text -}} } {{/* b */}} {{ .Values.no }}`,
		`{{ range $i, $v := .Values.list }}{{ $i }}{{ $v | quote }}{{ break }}{{ else }}-{{ end }}`,
		`{{ $a := .Values.no }}{{ $a = printf "%v" $a }}{{ with $a }}{{ . }}{{ else with 1 }}{{ end }}`,
		`{{ define "b" }}{{ .a }}{{ end }}{{ template "b" .Values.map }}{{ include "b" .Values | upper }}`,
		`{{ tpl .Values.text . }}{{ (.Values.map).a }}{{ index .Values "map" "a" }}{{ toYaml .Values | fromYaml }}`,
		`{{ required "a" .Values.text | replace "a" "bc" ` +
			`| indent (len .Values.list) }}{{ 1.5 }}{{ 'a' }}{{ print nil }}`,
		`{{ .Values.no.a }}`,
		`{{ (.Values.no).a.b }}`,
		`{{ $x := .Values.no }}{{ $x.a }}`,
		`{{ $x := .Values.no }}{{ ($x).a }}{{ len $x }}`,
		`{{ nil }}`,
		`{{ $ }}{{ . }}`,
		`{{ .Values.no | toYaml }}{{ toYaml nil }}{{ .Values.no | join "," }}{{ cat .Values.no 1 }}`,
		`{{ index .Values.list 1 }}{{ first .Values.no }}`,
		`{{ $a := 1 }}{{ range $a = .Values.list }}{{ end }}{{ $a }}`,
		`{{ .Values.YAML }}{{ .Values.Table "map" }}{{ .Values.AsConfig }}`,
		`{{ (1) }}{{ ("a") | print }}{{ (print) }}`,
		`{{ tpl 1 . }}`,
		`{{ tpl "{{ . }}" nil }}{{ tpl "{{ . }}" .Values.no }}`,
		`{{ required "a" .Values.map }}{{ required "a" 0 }}`,
		`{{ fromYaml "" }}{{ fromYaml "null" | toYaml }}{{ fromYaml "[" }}`,
		`{{ print ($y := 1) $y }}{{ and 0 (fail "a") }}`,
		`{{ join .Values.text .Values.list }}{{ regexReplaceAll "(a)" .Values.text "${1}b" }}` +
			`{{ mustRegexReplaceAllLiteral "a" "a" "$0" }}`,
		`{{ keys .Values.no }}`,
		`{{ html .Values.no }}{{ urlquery .Values.no }}{{ .Values.no | js }}`,
		`{{ template "none" }}`,
	} {
		f.Add(seed)
	}
	endless := regexp.MustCompile(`limit|deadline|holds itself`)
	f.Fuzz(func(t *testing.T, text string) {
		content := files{
			"Chart.yaml":       chartFile,
			"values.yaml":      "{text: 'a{{ 1 }}', list: [1, null], map: {a: b}}",
			"templates/_a.tpl": text,
			"templates/a.yaml": configMap +
				`  a: x{{ include "web/templates/_a.tpl" (dict "Values" .Values) | b64enc }}`,
		}
		original := &chart.Chart{Metadata: &chart.Metadata{Name: "web"}}
		for _, name := range []string{"templates/_a.tpl", "templates/a.yaml"} {
			text := strings.TrimPrefix(content[name], "\uFEFF")
			original.Templates = append(original.Templates, &chart.File{Name: name, Data: []byte(text)})
		}
		for _, ours := range []*helm.Chart{folderChart(t, content), remoteChart(pack(content))} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			got, err := ours.Render(ctx, release("{}"))
			cancel()
			isEndless := err != nil && endless.MatchString(err.Error())
			isRandom := err == nil && got.Impurities != nil
			if isEndless || isRandom {
				t.Skip("Helm's own result would be endless or random")
			}
			values := must(chartutil.ReadValues([]byte(content["values.yaml"])))
			want, wantErr := engine.Render(original, chartutil.Values{"Values": values})
			if (err == nil) != (wantErr == nil) {
				t.Fatalf("got the error %v, and Helm %v", err, wantErr)
			}
			if err == nil && configMap+"  a: "+data(got)["a"] != want["web/templates/a.yaml"] {
				t.Fatalf("got %q, and Helm %q", data(got)["a"], want["web/templates/a.yaml"])
			}
		}
	})
}
