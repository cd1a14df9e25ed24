package fields_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

func compare(t *testing.T, before, after string) []string {
	t.Helper()
	var bodies []map[string]any
	for _, text := range []string{before, after} {
		value, err := manifest.Decode(manifest.Document{Text: []byte(text)})
		if err != nil {
			t.Fatal(err)
		}
		bodies = append(bodies, manifest.Map(value))
	}
	var found []string
	for _, field := range fields.Compare(bodies[0], bodies[1]) {
		text, _ := json.Marshal(field)
		found = append(found, strings.ReplaceAll(string(text), `"`, ""))
	}
	return found
}

func TestCompare(t *testing.T) {
	for _, test := range []struct {
		name, before, after string
		want                []string
	}{
		{"equal", `{a: [1, {b: c}]}`, `{a: [1, {b: c}]}`, nil},
		{"zero values", `{a: 0, b: true}`, `{a: 1, b: false}`, []string{`{path:a,action:changed,old:0,new:1}`, `{path:b,action:changed,old:true,new:false}`}},
		{"type", `{a: {b: 1}}`, `{a: [1]}`, []string{`{path:a,action:changed,old:{b:1},new:[1]}`}},
		{"null", `{a: null}`, `{}`, []string{`{path:a,action:removed}`}},
		{
			"keyed list", `{env: [{name: A, value: x}, {name: B}]}`, `{env: [{name: C}, {name: A, value: z}]}`,
			[]string{`{path:env[name=B],action:removed,old:{name:B}}`, `{path:env[name=C],action:added,new:{name:C}}`, `{path:env[name=A].value,action:changed,old:x,new:z}`},
		},
		{"order", `{env: [{name: A}, {name: B}]}`, `{env: [{name: B}, {name: A}]}`, []string{`{path:env,action:reordered,old:[A,B],new:[B,A]}`}},
		{"insertion shifts nothing", `{args: [a, b, c]}`, `{args: [z, a, b, c]}`, []string{`{path:args[0],action:added,new:z}`}},
		{"repeated keys", `{l: [{name: A, v: 1}, {name: A, v: 2}]}`, `{l: [{name: A, v: 1}, {name: A, v: 3}]}`, []string{`{path:l[1].v,action:changed,old:2,new:3}`}},
		{"number and text", `{l: [1]}`, `{l: ["1"]}`, []string{`{path:l[0],action:changed,old:1,new:1}`}},
		{"lines", `{f: "1\n2\n3\n4\n5\n"}`, `{f: "1\n2\n3\n4\nfive\n"}`, []string{`{path:f,action:changed,lines:[ 3, 4,-5,+five]}`}},
		{
			"version label", `{metadata: {labels: {chart: a-1}}, matchLabels: {chart: a-1}}`, `{metadata: {labels: {chart: a-2}}, matchLabels: {chart: a-2}}`,
			[]string{`{path:matchLabels.chart,action:changed,old:a-1,new:a-2}`, `{path:metadata.labels.chart,action:changed,old:a-1,new:a-2,versionLabel:true}`},
		},
		{"secret", `{kind: Secret, data: {a: b25l, b: same}}`, `{kind: Secret, data: {a: dHdv, b: same}}`, []string{`{path:data.a,action:changed,old:(hidden),new:(hidden)}`}},
		{"name of a secret", `{secretName: a, existingSecret: a}`, `{secretName: b, existingSecret: a}`, []string{`{path:secretName,action:changed,old:a,new:b}`}},
	} {
		if diff := cmp.Diff(test.want, compare(t, test.before, test.after)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestSecretsShowAsChangesWithoutTheirValues(t *testing.T) {
	for _, template := range []string{
		`{kind: Secret, stringData: {any: VALUE}}`,
		`{kind: Secret, data: VALUE}`,
		`{kind: Secret, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: VALUE}}}`,
		`{objects: [{kind: Secret, data: {a: VALUE}}]}`,
		`{manifest: "kind: Secret\ndata:\n  a: VALUE"}`,
		`{env: [{name: DB_PASSWORD, value: VALUE}]}`,
		`{values: {auth: {clientSecret: VALUE}}}`,
		`{args: [--api-key, VALUE]}`,
		`{args: [--token=VALUE]}`,
		`{config: "user: a\npassword: two words VALUE\nport: 1"}`,
		`{config: "password: |\n  VALUE\nport: 1"}`,
		`{config: "{\"password\": \"VALUE\"}"}`,
		`{url: "postgres://app:VALUE@db/app"}`,
		`{url: "https://VALUE@example.com/a.git"}`,
		`{file: "-----BEGIN EC PRIVATE` + ` KEY-----\nVALUE\n-----END EC PRIVATE KEY-----\n"}`,
		`{note: "ghp` + `_VALUE0123456789abcdef0123456789abcdef"}`,
		`{list: [{name: "https://u:VALUE@example.com"}]}`,
		`{annotations: {checksum/secret: VALUE}}`,
	} {
		first, second := strings.ReplaceAll(template, "VALUE", "hunter1"), strings.ReplaceAll(template, "VALUE", "hunter2")
		for _, pair := range [][2]string{{first, second}, {`{}`, second}, {first, `{}`}} {
			if got := strings.Join(compare(t, pair[0], pair[1]), "\n"); strings.Contains(got, "hunter") || got == "" {
				t.Errorf("%s to %s gives %q", pair[0], pair[1], got)
			}
		}
	}
}
