package helm_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
)

func TestUnset(t *testing.T) {
	for value, want := range map[string]string{
		`"https://{{ .Values.host }}"`:                                  ".Values.host=host",
		`{{ .Values.host | quote }}`:                                    ".Values.host=host",
		`{{ toString $.Values.db.host | b64enc }}`:                      "$.Values.db.host=db.host",
		`{{ printf "%s:%v" .Values.host .Values.db.port | quote }}`:     ".Values.host=host",
		`{{ toYaml .Values.host }}`:                                     ".Values.host=host",
		`"x{{ .Values.declared }}"`:                                     ".Values.declared=declared",
		`{{ (.Values.no).such }}`:                                       "(.Values.no).such=no.such",
		`{{ index .Values.db "a-b" }}`:                                  `index .Values.db "a-b"=db.a-b`,
		`{{ with .Values.db }}{{ .host }}{{ end }}`:                     ".host=db.host",
		`{{ range .Values.users }}{{ .name }}{{ end }}`:                 ".name=users[1].name",
		`{{ $h := .Values.host }}{{ $h }}`:                              ".Values.host=host",
		`{{ $u := printf "a%s" .Values.host }}{{ quote $u }}`:           ".Values.host=host",
		`{{ include "host" . | quote }}`:                                ".Values.host=host",
		`{{ .Release.name }}`:                                           ".Release.name=",
		`{{ .Values.host | default "a" }}`:                              "",
		`"{{ coalesce .Values.host .Values.other }}"`:                   "",
		`{{ if .Values.host }}{{ .Values.host }}{{ end }}`:              "",
		`{{ $h := .Values.host }}{{ if $h }}{{ $h }}{{ end }}`:          "",
		`{{ $h := quote .Values.host }}{{ if false }}{{ $h }}{{ end }}`: "",
		`{{ $h := .Values.host }}{{ $h = "a" }}{{ $h }}`:                "",
		`{{ if include "host" . }}a{{ end }}`:                           "",
		`{{ include "host" . | default "a" }}`:                          "",
		`{{ eq (toString .Values.host) "a" | quote }}`:                  "",
		`{{ toYaml .Values.declared }}`:                                 "",
		`{{ $d := .Values.declared }}{{ toYaml $d }}`:                   "",
		`{{ toYaml .Values.removed }}`:                                  "",
		`a # {{ .Values.host }}`:                                        "",
	} {
		t.Run(value, func(t *testing.T) {
			chart := folderChart(t, files{
				"values.yaml":            "declared: null\nremoved: {a: 1}\ndb: {port: 1}\nusers: [{name: a}, {}]",
				"templates/a.yaml":       configMap + "  a: " + value,
				"templates/_helpers.tpl": `{{ define "host" }}{{ .Values.host }}{{ end }}`,
				"templates/NOTES.txt":    "{{ .Values.host }}",
				"templates/test.yaml":    "metadata: {annotations: {helm.sh/hook: test}}\na: {{ .Values.host }}",
			})
			got := ""
			for _, unset := range render(t, chart, release("removed: null")).Unset {
				got += fmt.Sprintf("%s=%s", unset.Expression, unset.Path)
			}
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestUnsetIsPlacedAndOnlyTheUsers(t *testing.T) {
	template := configMap + "  a: {{ .Values.hostName }}\r\n  b: {{ .Values.port }}"
	chart := folderChart(t, files{
		"templates/a.yaml": template,
		"charts/sub-1.0.0.tgz": string(
			pack(files{"Chart.yaml": "name: sub\nversion: 1.0.0", "templates/a.yaml": template}),
		),
	})
	want := []helm.Unset{
		{
			Expression:  ".Values.hostName",
			Path:        model.Path{"hostName"},
			At:          model.Position{File: "web/templates/a.yaml", Line: 6, Column: 9},
			Hint:        `did you mean "hostname"?`,
			HasNearName: true,
		},
		{
			Expression: ".Values.port",
			Path:       model.Path{"port"},
			At:         model.Position{File: "web/templates/a.yaml", Line: 7, Column: 9},
			Hint:       `set port in the values or, if it may be empty, add | default ""`,
		},
	}
	if diff := cmp.Diff(want, render(t, chart, release("hostname: a")).Unset); diff != "" {
		t.Error(diff)
	}
}
