package fields_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
)

func body(t *testing.T, text string) map[string]any {
	t.Helper()
	value, err := manifest.Decode(manifest.Document{Text: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Map(value)
}

// compare returns each difference as JSON without quotes.
func compare(t *testing.T, before, after string) []string {
	t.Helper()
	var found []string
	for _, field := range fields.Compare(body(t, before), body(t, after)) {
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
		{
			name:   "equal",
			before: `{a: [1, {b: c}]}`,
			after:  `{a: [1, {b: c}]}`,
		},
		{
			name:   "zero values",
			before: `{a: 0, b: true}`,
			after:  `{a: 1, b: false}`,
			want: []string{
				`{path:a,action:changed,old:0,new:1}`,
				`{path:b,action:changed,old:true,new:false}`,
			},
		},
		{
			name:   "type",
			before: `{a: {b: 1}}`,
			after:  `{a: [1]}`,
			want:   []string{`{path:a,action:changed,old:{b:1},new:[1]}`},
		},
		{
			name:   "null",
			before: `{a: null}`,
			after:  `{}`,
			want:   []string{`{path:a,action:removed}`},
		},
		{
			name:   "keyed list",
			before: `{env: [{name: A, value: x}, {name: B}]}`,
			after:  `{env: [{name: C}, {name: A, value: z}]}`,
			want: []string{
				`{path:env[name=B],action:removed,old:{name:B}}`,
				`{path:env[name=C],action:added,new:{name:C}}`,
				`{path:env[name=A].value,action:changed,old:x,new:z}`,
			},
		},
		{
			name:   "order",
			before: `{env: [{name: A}, {name: B}]}`,
			after:  `{env: [{name: B}, {name: A}]}`,
			want:   []string{`{path:env,action:reordered,old:[A,B],new:[B,A]}`},
		},
		{
			name:   "insertion shifts nothing",
			before: `{args: [a, b, c]}`,
			after:  `{args: [z, a, b, c]}`,
			want:   []string{`{path:args[0],action:added,new:z}`},
		},
		{
			name:   "repeated keys",
			before: `{l: [{name: A, v: 1}, {name: A, v: 2}]}`,
			after:  `{l: [{name: A, v: 1}, {name: A, v: 3}]}`,
			want:   []string{`{path:l[1].v,action:changed,old:2,new:3}`},
		},
		{
			name:   "number and text",
			before: `{l: [1]}`,
			after:  `{l: ["1"]}`,
			want:   []string{`{path:l[0],action:changed,old:1,new:1}`},
		},
		{
			name:   "lines",
			before: `{f: "1\n2\n3\n4\n5\n"}`,
			after:  `{f: "1\n2\n3\n4\nfive\n"}`,
			want:   []string{`{path:f,action:changed,lines:[ 3, 4,-5,+five]}`},
		},
		{
			name:   "version label",
			before: `{metadata: {labels: {chart: a-1}}, matchLabels: {chart: a-1}}`,
			after:  `{metadata: {labels: {chart: a-2}}, matchLabels: {chart: a-2}}`,
			want: []string{
				`{path:matchLabels.chart,action:changed,old:a-1,new:a-2}`,
				`{path:metadata.labels.chart,action:changed,old:a-1,new:a-2,versionLabel:true}`,
			},
		},
		{
			name:   "secret",
			before: `{kind: Secret, data: {a: b25l, b: same}}`,
			after:  `{kind: Secret, data: {a: dHdv, b: same}}`,
			want:   []string{`{path:data.a,action:changed,old:(hidden),new:(hidden)}`},
		},
		{
			name:   "name of a secret",
			before: `{secretName: a, existingSecret: a}`,
			after:  `{secretName: b, existingSecret: a}`,
			want:   []string{`{path:secretName,action:changed,old:a,new:b}`},
		},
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
		first := strings.ReplaceAll(template, "VALUE", "hunter1")
		second := strings.ReplaceAll(template, "VALUE", "hunter2")
		for _, pair := range [][2]string{{first, second}, {`{}`, second}, {first, `{}`}} {
			got := strings.Join(compare(t, pair[0], pair[1]), "\n")
			if strings.Contains(got, "hunter") || got == "" {
				t.Errorf("%s to %s gives %q", pair[0], pair[1], got)
			}
		}
	}
}

func TestPathsAndFirstChanged(t *testing.T) {
	for _, test := range []struct{ before, after, paths, first string }{
		{`{a: [1]}`, `{a: [1]}`, "", ""},
		{`{a: {b: 1, c: 1}}`, `{a: {b: 2, c: 2}}`, "a.b a.c", "a.b"},
		{`{a: 1, c: 1}`, `{b: 1, c: 2}`, "a b c", "c"},
		{`{a: {b: 1}}`, `{a: {c: 1}}`, "a.b a.c", "a"},
		{`{a: [{name: x, v: 1}]}`, `{a: [{name: x, v: 2}]}`, "a[0].v", "a[0].v"},
		{`{a: [1, 2]}`, `{a: [1, 3, 4]}`, "a", "a[1]"},
		{`{a: {b: 1}}`, `{a: [1]}`, "a", "a"},
		{`{a: {b: null}}`, `{a: {}}`, "a", "a"},
	} {
		before := body(t, test.before)
		after := body(t, test.after)
		var paths []string
		for _, path := range fields.Paths(before, after) {
			paths = append(paths, path.String())
		}
		if got := strings.Join(paths, " "); got != test.paths {
			t.Errorf("Paths(%s, %s) = %q, want %q", test.before, test.after, got, test.paths)
		}
		if got := fields.FirstChanged(before, after).String(); got != test.first {
			t.Errorf("FirstChanged(%s, %s) = %q, want %q", test.before, test.after, got, test.first)
		}
	}
}
