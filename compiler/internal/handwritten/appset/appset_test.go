package appset_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/handwritten/appset"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/suggest"
)

type repository map[string]string

func (r repository) Files() ([]string, error) { return slices.Sorted(maps.Keys(r)), nil }

func (r repository) Read(name string) ([]byte, string, error) { return []byte(r[name]), name, nil }

func inputs() appset.Inputs {
	files := repository{
		"apps/a/x.yaml": "", "apps/B_b/deep/x.yaml": "", "apps/.hidden/x.yaml": "",
		"env/dev/config.json":    `{"cluster": {"name": "dev", "size": 1000000}}`,
		"env/eu/prd/config.json": `[{"cluster": {"name": "prd"}}, {"cluster": {"name": "dr"}}]`,
	}
	return appset.Inputs{
		Clusters: []argo.ClusterSecret{
			{Name: "dev", Server: "https://dev", Labels: map[string]string{"env": "dev"}},
			{Name: "prd", Server: "https://prd", Labels: map[string]string{"env": "prd", "zone": "eu"}},
		},
		Repositories: func(string, string) ([]appset.Repository, error) { return []appset.Repository{files}, nil },
	}
}

const strict = "goTemplate: true, goTemplateOptions: [missingkey=error]"

func set(mode, generators, name string) string {
	const format = "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: s, namespace: argocd}, " +
		"spec: {template: {metadata: {name: %q}, spec: {project: p}}, generators: [%s], %s}}"
	return fmt.Sprintf(format, name, generators, mode)
}

func expand(text string) ([]model.Resource, error) {
	objects, err := manifest.Objects(manifest.Document{Text: []byte(text), Line: 1})
	if len(objects) != 1 {
		return nil, err
	}
	return appset.Expand(context.Background(), model.Resource{Object: objects[0]}, inputs())
}

type example struct{ about, mode, generators, name, want string }

func examples() []example {
	const list = "{list: {elements: [{a: x}, {a: z}]}}"
	const folders = "{git: {directories: [{path: 'apps/*'}]}}"
	return []example{
		{"list with values", "", "{list: {elements: [{a: x, values: {b: w}}]}}", "{{ a }}-{{values.b}}", "x-w"},
		{
			about:      "list with a number",
			generators: "{list: {elements: [{a: 1}]}}",
			name:       "{{a}}",
			want:       "applicationset: without goTemplate, a of a list element must be a string",
		},
		{"elementsYaml", strict, "{list: {elements: [{a: x}], elementsYaml: '[{a: z}]'}}", "{{.a}}", "x z"},
		{"local cluster without a selector", "", "{clusters: {}}", "{{name}}", "dev prd in-cluster"},
		{
			about:      "NotIn omits the local cluster",
			mode:       strict,
			generators: "{clusters: {selector: {matchExpressions: [{key: zone, operator: NotIn, values: [eu]}]}}}",
			name:       "{{.name}}",
			want:       "dev",
		},
		{
			about:      "cluster values",
			generators: "{clusters: {selector: {matchLabels: {zone: eu}}, values: {v: '{{metadata.labels.env}}'}}}",
			name:       "{{values.v}}",
			want:       "prd",
		},
		{
			about:      "flat list",
			mode:       strict,
			generators: "{clusters: {flatList: true}}",
			name:       "{{range .clusters}}{{.name}}.{{end}}",
			want:       "dev.prd.in-cluster.",
		},
		{
			about:      "index forgives",
			mode:       strict,
			generators: "{clusters: {selector: {matchLabels: {env: dev}}}}",
			name:       `a{{index .metadata.labels "zone"}}`,
			want:       "a",
		},
		{"folders", "", folders, "{{path[0]}}-{{path.basenameNormalized}}", "apps-b-b apps-a"},
		{
			about:      "exclude first",
			mode:       strict,
			generators: "{git: {pathParamPrefix: p, directories: [{path: apps/a, exclude: true}, {path: 'apps/*'}]}}",
			name:       "{{.p.path.basename}}",
			want:       "B_b",
		},
		{
			about:      "a star crosses slashes in files",
			generators: "{git: {files: [{path: 'env/*/config.json'}]}}",
			name:       "{{cluster.name}}-{{path.basename}}",
			want:       "dev-dev prd-prd dr-prd",
		},
		{"numbers are floats", strict, "{git: {files: [{path: env/dev/config.json}]}}", "{{.cluster.size}}", "1e+06"},
		{
			about: "matrix feeds its second",
			mode:  strict,
			generators: "{matrix: {generators: [{list: {elements: [{e: prd}]}}, " +
				"{clusters: {selector: {matchLabels: {env: '{{.e}}'}}, values: {v: '{{.e}}-{{.name}}'}}}]}}",
			name: "{{.values.v}}",
			want: "prd-prd",
		},
		{
			about:      "matrix: the first wins",
			mode:       strict,
			generators: "{matrix: {generators: [{list: {elements: [{a: first}]}}, " + list + "]}}",
			name:       "{{.a}}",
			want:       "first first",
		},
		{
			about:      "matrix: a clash",
			generators: "{matrix: {generators: [" + list + ", " + list + "]}}",
			name:       "{{a}}",
			want:       "applicationset: both generators of the matrix give a, with different values",
		},
		{
			about: "merge",
			mode:  strict,
			generators: "{merge: {mergeKeys: [name], generators: [{clusters: {values: {v: base, w: kept}}}, " +
				"{list: {elements: [{name: prd, values: {v: own}}, {name: other}]}}]}}",
			name: "{{.values.v}}-{{.values.w}}",
			want: "base-kept own-kept base-kept",
		},
		{
			about:      "merge: a repeated key",
			mode:       strict,
			generators: "{merge: {mergeKeys: [values.v], generators: [" + list + ", " + list + "]}}",
			name:       "{{.a}}",
			want:       "applicationset: list element 1 and list element 2 have the same merge keys (values.v)",
		},
		{
			about:      "nested too deep",
			mode:       strict,
			generators: "{matrix: {generators: [{matrix: {generators: [{matrix: {}}, " + list + "]}}, " + list + "]}}",
			name:       "a",
			want:       "applicationset: matrix and merge generators nest only one level deep",
		},
		{
			about:      "post-selector",
			mode:       strict,
			generators: "{git: {directories: [{path: 'apps/*'}]}, selector: {matchLabels: {path.path: apps/a}}}",
			name:       "{{.path.basename}}",
			want:       "a",
		},
		{
			about:      "a generator's template",
			mode:       strict,
			generators: "{list: {elements: [{a: x}], template: {metadata: {name: 'own-{{.a}}'}, spec: {project: ''}}}}",
			name:       "{{.absent}}",
			want:       "own-x",
		},
		{
			about:      "templatePatch",
			mode:       strict + `, templatePatch: '{{if eq .a "z"}}metadata: {name: patched}{{end}}'`,
			generators: list,
			name:       "{{.a}}",
			want:       "x patched",
		},
		{
			about:      "functions",
			mode:       strict,
			generators: list,
			name:       `{{slugify 8 "Hello big World"}}-{{(fromYaml "k: v").k | upper | normalize}}`,
			want:       "hello-v hello-v",
		},
		{
			about:      "<no value>",
			mode:       "goTemplate: true",
			generators: list,
			name:       "{{.b}}",
			want:       "missing-key: ApplicationSet/s uses .b, which its generator does not give",
		},
		{"a default is no missing key", "goTemplate: true", list, "{{.b | default .a}}", "x z"},
		{
			about:      "an unknown option",
			mode:       "goTemplate: true, goTemplateOptions: [missingKey=error]",
			generators: list,
			name:       "a",
			want:       `applicationset: "missingKey=error" is not an option of Go templates`,
		},
		{
			about:      "no env",
			mode:       strict,
			generators: "{list: {elements: [{a: x}]}}",
			name:       `{{env "HOME"}}`,
			want:       `applicationset: the template fails: function "env" not defined`,
		},
		{
			about:      "the clock",
			mode:       strict,
			generators: "{list: {elements: [{a: x}]}}",
			name:       "{{now}}",
			want:       "not-checked: the template is not checked: what now gives cannot be known beforehand",
		},
		{
			about:      "an endless loop",
			mode:       strict,
			generators: "{list: {elements: [{a: x}]}}",
			name:       "{{range 999999999999}}{{end}}",
			want:       "not-checked: the template is not checked: it loops more than the limit of 100000 times",
		},
		{
			about:      "doubling",
			mode:       strict,
			generators: "{list: {elements: [{a: x}]}}",
			name:       `{{$a := "a"}}{{range 99}}{{$a = print $a $a}}{{end}}`,
			want:       "not-checked: the template is not checked: it builds more than the limit of 4 MiB of text",
		},
		{
			about:      "a huge repeat",
			mode:       strict,
			generators: "{list: {elements: [{a: x}]}}",
			name:       `{{repeat 99999999999 "a"}}`,
			want:       "not-checked: the template is not checked: it builds more than the limit of 4 MiB of text",
		},
	}
}

func TestExpand(t *testing.T) {
	for _, each := range examples() {
		t.Run(each.about, func(t *testing.T) {
			applications, err := expand(set(each.mode, each.generators, each.name))
			var got []string
			for _, application := range applications {
				got = append(got, application.Name)
			}
			for _, found := range diag.All(err) {
				if found.Rule != "missingkey-option" {
					got = append(got, found.Rule.String()+": "+found.Message)
				}
			}
			if diff := cmp.Diff(each.want, strings.Join(got, " ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTheControllerHasTheLastWord(t *testing.T) {
	const patch = `, templatePatch: '{metadata: {namespace: other, finalizers: [own]}, ` +
		`spec: {project: other, info: []}}'`
	applications, err := expand(set(strict+patch, "{list: {elements: [{a: x}]}}", "{{.a}}"))
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":` +
		`{"finalizers":["resources-finalizer.argocd.argoproj.io","own"],"name":"x","namespace":"argocd"},` +
		`"spec":{"info":[],"project":"p"}}`
	if diff := cmp.Diff(want, string(applications[0].JSON)); diff != "" {
		t.Error(diff)
	}
}

func TestOtherToolsTemplatesPassThroughValues(t *testing.T) {
	const source = "source: {helm: {values: '{{ .Release.Name }} {{ $labels.pod }} {{ end }} {{b}}'}}"
	text := strings.Replace(set("", "{list: {elements: [{a: x}]}}", "{{a}}"), "project: p", source, 1)
	_, err := expand(text)
	var got []string
	for _, found := range diag.All(err)[1:] {
		got = append(got, found.Message)
	}
	if diff := cmp.Diff([]string{"ApplicationSet/s uses b, which its generator does not give"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCorrections(t *testing.T) {
	const list = "{list: {elements: [{zone: x}]}}"
	const listWithTypo = "{list: {elements: [{zoen: x}]}}"
	for about, each := range map[string]struct {
		set  string
		want suggest.Correction
	}{
		"a key": {
			set(strict, list, "{{.zoen}}"),
			suggest.Correction{Written: ".zoen", Meant: ".zone"},
		},
		"a key without goTemplate": {
			set("", list, "{{zoen}}"),
			suggest.Correction{Written: "zoen", Meant: "zone"},
		},
		"a key that other rows have": {
			set(strict, listWithTypo+", "+list, "{{.zone}}"),
			suggest.Correction{},
		},
		"an option": {
			set("goTemplate: true, goTemplateOptions: [missingKey=error]", list, "a"),
			suggest.Correction{Written: "missingKey=error", Meant: "missingkey=error"},
		},
	} {
		t.Run(about, func(t *testing.T) {
			_, err := expand(each.set)
			findings := diag.All(err)
			if len(findings) == 0 {
				t.Fatal("nothing is reported")
			}
			if diff := cmp.Diff(each.want, findings[len(findings)-1].Correction); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestHintsOfferValidExpressions(t *testing.T) {
	const list = `{list: {elements: [{node-pool: a, tags: {example.com/team: b}, zones: [c]}]}}`
	const offer = "give it to every row; this one has: "
	for template, want := range map[string]string{
		"{{.node_pool}}":  `did you mean (index . "node-pool")?`,
		"{{.tags.other}}": offer + `(index .tags "example.com/team")`,
		"{{.other}}":      offer + `(index . "node-pool"), (index .tags "example.com/team"), (index .zones 0)`,
	} {
		_, err := expand(set(strict, list, template))
		findings := diag.All(err)
		if len(findings) != 1 || findings[0].Hint != want || findings[0].Correction.Meant != "" {
			t.Errorf("%s gives %+v, want only the hint %s", template, findings, want)
		}
	}

	const offered = `{{(index . "node-pool")}}{{(index .tags "example.com/team")}}{{(index .zones 0)}}`
	applications, err := expand(set(strict, list, offered))
	if err != nil || len(applications) != 1 || applications[0].Name != "abc" {
		t.Errorf("the offered expressions give %v, %v", applications, err)
	}
}

// FuzzExpand wants no panic, a rule on every fault, and the same result each time.
func FuzzExpand(f *testing.F) {
	for _, each := range examples() {
		f.Add(each.mode, each.generators, each.name)
	}
	f.Fuzz(func(t *testing.T, mode, generators, name string) {
		text := set(mode, generators, name)
		if objects, _ := manifest.Objects(manifest.Document{Text: []byte(text), Line: 1}); len(objects) != 1 {
			return
		}
		run := func() (lines []string) {
			applications, err := expand(text)
			for _, application := range applications {
				lines = append(lines, string(application.JSON))
			}
			for _, found := range diag.All(err) {
				lines = append(lines, found.Message)
				if found.Rule == "" {
					t.Errorf("%q has no rule", found.Message)
				}
			}
			return lines
		}
		if diff := cmp.Diff(run(), run()); diff != "" {
			t.Error(diff)
		}
	})
}
