package compiler_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
)

func TestUnknownValuesMergeAcrossClusters(t *testing.T) {
	dir := writeFleet(t, `
clusters: prd: kubernetes: "1.32"
clusters: stg: kubernetes: "1.32"
addons: web: {
	project:   "any"
	namespace: "web"
	selector: {}
	helm: chart: "charts/web"
	helm: values: {
		log: lvel: "debug"
		level: "debug"
	}
}
`, map[string]string{
		"charts/web/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\n",
		"charts/web/values.yaml": "log: {level: info}\n",
		"charts/web/templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n" +
			"data: {level: {{ .Values.log.level }}}\n",
	})
	want := `warning[unknown-value]: nothing in the chart web reads the value log.lvel
  --> main.cue:11:8
  11 | 		log: lvel: "debug"
  on: 2 clusters (prd, stg)
  hint: did you mean "level"?

warning[unknown-value]: nothing in the chart web reads the value level
  --> main.cue:12:3
  12 | 		level: "debug"
  on: 2 clusters (prd, stg)
  hint: the chart reads log.level; move it there
`
	if diff := cmp.Diff(want, asText(compileDir(t, compiler.Options{Dir: dir}))); diff != "" {
		t.Error(diff)
	}
}
