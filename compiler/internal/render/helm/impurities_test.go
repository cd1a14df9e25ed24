package helm_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
)

func TestImpurities(t *testing.T) {
	const random, clock, order = ": randomness", ": the clock", ": map order"
	for expression, want := range map[string]string{
		`{{ randAlphaNum 12 }}`:                                          "randAlphaNum" + random,
		`{{ 1 | randNumeric }}`:                                          "randNumeric" + random,
		`{{ randAlpha 8 | sha256sum }}`:                                  "randAlpha" + random,
		`{{ randInt 0 2 }}`:                                              "randInt" + random,
		`{{ if eq (randInt 0 10) 7 }}lucky{{ end }}`:                     "randInt" + random,
		`{{ if and (randInt 0 2) (randInt 0 2) }}a{{ end }}`:             "randInt" + random,
		`{{ if mul (randInt 0 2) (randInt 0 2) }}a{{ end }}`:             "randInt" + random,
		`{{ print uuidv4 | trunc 1 }}`:                                   "uuidv4" + random,
		`{{ shuffle "aba" }}`:                                            "shuffle" + random,
		`{{ htpasswd "a" "b" }}`:                                         "htpasswd" + random,
		`{{ encryptAES "a" "b" }}`:                                       "encryptAES" + random,
		`{{ genPrivateKey "rsa" | b64enc }}`:                             "genPrivateKey" + random,
		`{{ (genSignedCert "a" nil nil 1 (genCA "b" 1)).Key | b64enc }}`: "genSignedCert" + random,
		`{{ tpl .Values.text . }}`:                                       "randBytes" + random,
		`{{ now | date "2006" }}`:                                        "now" + clock,
		`{{ now.Weekday }}`:                                              "now" + clock,
		`{{ if gt now.Year 2090 }}late{{ end }}`:                         "now" + clock,
		`{{ dateInZone "2006" "not a time" "UTC" }}`:                     "dateInZone" + clock,
		`{{ date "15:04" 0 }}`:                                           "date" + clock,
		`{{ toDate "2006" "2020" | unixEpoch }}`:                         "toDate" + clock,
		`{{ ago 0 }}`:                                                    "ago" + clock,
		`{{ keys .Values.zones | first }}`:                               "keys" + order,
		`{{ index (keys .Values.zones) 1 }}`:                             "keys" + order,
		`{{ values .Values.zones }}`:                                     "values" + order,
		`{{ (.Files.Glob "*/same").AsConfig | b64enc }}`:                 "AsConfig" + order,
		`{{ keys .Values.zones | sortAlpha }}`:                           "",
		`{{ $k := keys .Values.zones }}{{ sortAlpha $k }}`:               "",
		`{{ keys (dict "a" 1) }}`:                                        "",
		`{{ $unused := randAlpha 5 }}{{ $ca := genCA "a" 1 }}`:           "",
		`{{ default (randAlpha 5) "given" }}`:                            "",
		`{{ randAlpha 5 | len }} {{ randInt 3 4 }}`:                      "",
		`{{ if false }}{{ now }}{{ end }}`:                               "",
		`{{ dateInZone "2006 15:04" 0 "Asia/Tokyo" }}`:                   "",
		`{{ toDate "2006-01-02" "2020-01-01" | date "2006-01-02" }}`:     "",
		`a" # {{ now }}`:                                                 "",
	} {
		t.Run(expression, func(t *testing.T) {
			content := files{
				"values.yaml":         "zones: {a: 1, b: 2, c: 3}\ntext: '{{ randBytes 3 }}'",
				"templates/a.yaml":    configMap + `  a: "` + expression + `"`,
				"templates/NOTES.txt": "{{ now }}",
				"x/same":              "1",
				"y/same":              "2",
			}
			chart := folderChart(t, content)
			varied := release("{}")
			output := render(t, chart, varied)
			got := ""
			for _, impurity := range output.Impurities {
				got += fmt.Sprintf("%s: %s", impurity.Function, impurity.Cause)
				if impurity.At.String() != "web/templates/a.yaml:6" {
					t.Errorf("at %s", impurity.At)
				}
				varied.Vary = impurity.ID
				if data(render(t, chart, varied))["a"] == data(output)["a"] {
					t.Error("varying it changes nothing")
				}
			}
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
			if diff := cmp.Diff(data(output), data(render(t, folderChart(t, content), release("{}")))); diff != "" {
				t.Errorf("a second run differs:\n%s", diff)
			}
		})
	}
}

func TestImpurityInRemoteHelper(t *testing.T) {
	chart := remoteChart(pack(files{
		"Chart.yaml":             chartFile,
		"templates/_helpers.tpl": "{{ define \"token\" -}}\n{{ randAlpha 5 }}{{ end }}",
		"templates/a.yaml":       configMap + `  a: {{ include "token" . }}`,
	}))
	output := render(t, chart, release("{}"))
	want := []helm.Impurity{{
		ID:       "web/templates/_helpers.tpl:2:4#1",
		Function: "randAlpha",
		Cause:    "randomness",
		Template: "web/templates/_helpers.tpl",
		Line:     2,
	}}
	if diff := cmp.Diff(want, output.Impurities); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(model.Origin{Via: "web/templates/a.yaml"}, output.Resources[0].Origin); diff != "" {
		t.Error(diff)
	}
}
