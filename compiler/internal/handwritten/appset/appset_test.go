package appset_test

import (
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
)

type repository map[string]string

func (r repository) Files() ([]string, error) { return slices.Sorted(maps.Keys(r)), nil }

func (r repository) Read(name string) ([]byte, string, error) { return []byte(r[name]), name, nil }

func world() appset.World {
	files := repository{
		"apps/a/x.yaml": "", "apps/B_b/deep/x.yaml": "", "apps/.hidden/x.yaml": "",
		"env/dev/config.json": `{"cluster": {"name": "dev", "size": 1000000}}`, "env/eu/prd/config.json": `[{"cluster": {"name": "prd"}}, {"cluster": {"name": "dr"}}]`,
	}
	return appset.World{
		Clusters: []argo.ClusterSecret{
			{Name: "dev", Server: "https://dev", Labels: map[string]string{"env": "dev"}},
			{Name: "prd", Server: "https://prd", Labels: map[string]string{"env": "prd", "zone": "eu"}},
		},
		Repositories: func(string, string) ([]appset.Repository, error) { return []appset.Repository{files}, nil },
	}
}

const strict = "goTemplate: true, goTemplateOptions: [missingkey=error]"

func set(mode, generators, name string) string {
	return fmt.Sprintf("{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: s, namespace: argocd}, spec: {template: {metadata: {name: %q}, spec: {project: p}}, generators: [%s], %s}}", name, generators, mode)
}

func expand(text string) ([]model.Resource, error) {
	objects, err := manifest.Objects(manifest.Document{Text: []byte(text), Line: 1})
	if len(objects) != 1 {
		return nil, err
	}
	return appset.Expand(model.Resource{Object: objects[0]}, world())
}

type example struct{ about, mode, generators, name, want string }

func examples() []example {
	const list, folders = "{list: {elements: [{a: x}, {a: z}]}}", "{git: {directories: [{path: 'apps/*'}]}}"
	return []example{
		{"list with values", "", "{list: {elements: [{a: x, values: {b: w}}]}}", "{{ a }}-{{values.b}}", "x-w"},
		{"list with a number", "", "{list: {elements: [{a: 1}]}}", "{{a}}", "applicationset: without goTemplate, a of a list element must be a string"},
		{"elementsYaml", strict, "{list: {elements: [{a: x}], elementsYaml: '[{a: z}]'}}", "{{.a}}", "x z"},
		{"local cluster without a selector", "", "{clusters: {}}", "{{name}}", "dev prd in-cluster"},
		{"NotIn omits the local cluster", strict, "{clusters: {selector: {matchExpressions: [{key: zone, operator: NotIn, values: [eu]}]}}}", "{{.name}}", "dev"},
		{"cluster values", "", "{clusters: {selector: {matchLabels: {zone: eu}}, values: {v: '{{metadata.labels.env}}'}}}", "{{values.v}}", "prd"},
		{"flat list", strict, "{clusters: {flatList: true}}", "{{range .clusters}}{{.name}}.{{end}}", "dev.prd.in-cluster."},
		{"index forgives", strict, "{clusters: {selector: {matchLabels: {env: dev}}}}", `a{{index .metadata.labels "zone"}}`, "a"},
		{"folders", "", folders, "{{path[0]}}-{{path.basenameNormalized}}", "apps-b-b apps-a"},
		{"exclude first", strict, "{git: {pathParamPrefix: p, directories: [{path: apps/a, exclude: true}, {path: 'apps/*'}]}}", "{{.p.path.basename}}", "B_b"},
		{"a star crosses slashes in files", "", "{git: {files: [{path: 'env/*/config.json'}]}}", "{{cluster.name}}-{{path.basename}}", "dev-dev prd-prd dr-prd"},
		{"numbers are floats", strict, "{git: {files: [{path: env/dev/config.json}]}}", "{{.cluster.size}}", "1e+06"},
		{"matrix feeds its second", strict, "{matrix: {generators: [{list: {elements: [{e: prd}]}}, {clusters: {selector: {matchLabels: {env: '{{.e}}'}}, values: {v: '{{.e}}-{{.name}}'}}}]}}", "{{.values.v}}", "prd-prd"},
		{"matrix: the first wins", strict, "{matrix: {generators: [{list: {elements: [{a: first}]}}, " + list + "]}}", "{{.a}}", "first first"},
		{"matrix: a clash", "", "{matrix: {generators: [" + list + ", " + list + "]}}", "{{a}}", "applicationset: both generators of the matrix give a, with different values"},
		{"merge", strict, "{merge: {mergeKeys: [name], generators: [{clusters: {values: {v: base, w: kept}}}, {list: {elements: [{name: prd, values: {v: own}}, {name: other}]}}]}}", "{{.values.v}}-{{.values.w}}", "base-kept own-kept base-kept"},
		{"merge: a repeated key", strict, "{merge: {mergeKeys: [values.v], generators: [" + list + ", " + list + "]}}", "{{.a}}", "applicationset: list element 1 and list element 2 have the same merge keys (values.v)"},
		{"nested too deep", strict, "{matrix: {generators: [{matrix: {generators: [{matrix: {}}, " + list + "]}}, " + list + "]}}", "a", "applicationset: matrix and merge generators nest only one level deep"},
		{"post-selector", strict, "{git: {directories: [{path: 'apps/*'}]}, selector: {matchLabels: {path.path: apps/a}}}", "{{.path.basename}}", "a"},
		{"a generator's template", strict, "{list: {elements: [{a: x}], template: {metadata: {name: 'own-{{.a}}'}, spec: {project: ''}}}}", "{{.absent}}", "own-x"},
		{"templatePatch", strict + `, templatePatch: '{{if eq .a "z"}}metadata: {name: patched}{{end}}'`, list, "{{.a}}", "x patched"},
		{"functions", strict, list, `{{slugify 8 "Hello big World"}}-{{(fromYaml "k: v").k | upper | normalize}}`, "hello-v hello-v"},
		{"<no value>", "goTemplate: true", list, "{{.b}}", "missing-key: ApplicationSet/s uses .b, which its generator does not give"},
		{"a default is no missing key", "goTemplate: true", list, "{{.b | default .a}}", "x z"},
		{"an unknown option", "goTemplate: true, goTemplateOptions: [missingKey=error]", list, "a", `applicationset: "missingKey=error" is not an option of Go templates`},
		{"no env", strict, "{list: {elements: [{a: x}]}}", `{{env "HOME"}}`, `applicationset: the template fails: function "env" not defined`},
		{"the clock", strict, "{list: {elements: [{a: x}]}}", "{{now}}", "not-checked: the template is not checked: what now gives cannot be known beforehand"},
		{"an endless loop", strict, "{list: {elements: [{a: x}]}}", "{{range 999999999999}}{{end}}", "not-checked: the template is not checked: it loops more than the limit of 100000 times"},
		{"doubling", strict, "{list: {elements: [{a: x}]}}", `{{$a := "a"}}{{range 99}}{{$a = print $a $a}}{{end}}`, "not-checked: the template is not checked: it builds more than the limit of 4 MiB of text"},
		{"a huge repeat", strict, "{list: {elements: [{a: x}]}}", `{{repeat 99999999999 "a"}}`, "not-checked: the template is not checked: it builds more than the limit of 4 MiB of text"},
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
	const patch = `, templatePatch: '{metadata: {namespace: other, finalizers: [own]}, spec: {project: other, info: []}}'`
	applications, err := expand(set(strict+patch, "{list: {elements: [{a: x}]}}", "{{.a}}"))
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"finalizers":["resources-finalizer.argocd.argoproj.io","own"],"name":"x","namespace":"argocd"},"spec":{"info":[],"project":"p"}}`
	if diff := cmp.Diff(want, string(applications[0].JSON)); diff != "" {
		t.Error(diff)
	}
}

func TestOtherToolsTemplatesPassThroughValues(t *testing.T) {
	text := strings.Replace(set("", "{list: {elements: [{a: x}]}}", "{{a}}"), "project: p", "source: {helm: {values: '{{ .Release.Name }} {{ $labels.pod }} {{ end }} {{b}}'}}", 1)
	_, err := expand(text)
	var got []string
	for _, found := range diag.All(err)[1:] {
		got = append(got, found.Message)
	}
	if diff := cmp.Diff([]string{"ApplicationSet/s uses b, which its generator does not give"}, got); diff != "" {
		t.Error(diff)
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
				if lines = append(lines, found.Message); found.Rule == "" {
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
