package reads_test

import "testing"

// FuzzAnalyze checks that no template, in a chart or among the values, breaks the analysis or hides a key that is read.
func FuzzAnalyze(f *testing.F) {
	f.Add(
		`{{ $v := dict }}{{ range $k, $e := .Values.a }}{{ $v = set $v $k $e }}{{ break }}{{ else }}{{ $k }}` +
			`{{ end }}{{ tpl (toYaml $v) $ }}`,
	)
	f.Add(
		`{{ define "h" }}{{ if kindIs "string" (index . 0) }}{{ include "h" (rest .) }}{{ end }}{{ end }}` +
			`{{ template "h" (list .Values (split "." "a.b")) }}`,
	)
	f.Add(
		`{{ with $w := dig "a" "b" nil (merge . .Values) }}{{ printf "%s-%d" $w 1 ` +
			`| .Files.Get }}{{ else with pick . "a" }}{{ last . }}{{ end }}`,
	)
	f.Fuzz(func(t *testing.T, text string) {
		chart := chartOf(text)
		chart.Templates["templates/zz.yaml"] = `{{ tpl .Values.kept . }}`
		for _, path := range unreadPaths(analyze(chart), map[string]any{"kept": text, "other": 1}) {
			if path != "other" {
				t.Errorf("%s is reported", path)
			}
		}
	})
}
