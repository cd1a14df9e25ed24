package compiler_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
)

// echoChart prints its values as JSON.
var echoChart = map[string]string{
	"chart/Chart.yaml":  "apiVersion: v2\nname: echo\nversion: 0.1.0\n",
	"chart/values.yaml": "kept: default\ndeleted: default\n",
	"chart/templates/echo.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: echo}\n" +
		"data: {values: {{ toJson .Values | quote }}}\n",
}

func withChart(files map[string]string) map[string]string {
	for name, text := range echoChart {
		files[name] = text
	}
	return files
}

func echoed(t *testing.T, result *compiler.Result, cluster string) string {
	t.Helper()
	return manifest.String(addonOn(t, result, cluster, "a").Resources[0].Body(), "data", "values")
}

func wantJSON(t *testing.T, want string, got any) {
	t.Helper()
	if text, _ := json.Marshal(got); string(text) != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestOverridesAreLayered(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
clusters: one: {
	kubernetes: "1.32"
	labels: env: "prd"
	vars: size: 7
	addons: a: {valuesFiles: ["cluster.yaml"], values: {e: "cluster", deleted: null, list: [3]}}
	addons: a: params: {q: null, nested: y: 3}
}
clusters: two: kubernetes: "1.32"
addons: a: {
	project: "any"
	selector: {}
	cluster: _
	params: {p: int | *1, q: int | *1, nested: {x: int | *1, y: int | *1}}
	helm: {chart: "chart", valuesFiles: ["addon.yaml", {path: "absent.yaml", optional: true}]}
	helm: values: {b: "addon", c: "addon", list: [1, 2], given: params}
	overrides: [
		{
			selector: env: "prd"
			values: {c: "override", d: "override"}
			params: {p: cluster.vars.size, q: 2, nested: x: 2}
		},
		{selector: env: "dev", values: c: cluster.vars.absent},
	]
}`, withChart(map[string]string{"addon.yaml": "a: file\nb: file\n", "cluster.yaml": "d: file\ne: file\n"}))})
	for cluster, want := range map[string]string{
		"one": `{"a":"file","b":"addon","c":"override","d":"file","e":"cluster",` +
			`"given":{"nested":{"x":2,"y":3},"p":7,"q":1},"kept":"default","list":[3]}`,
		"two": `{"a":"file","b":"addon","c":"addon","deleted":"default",` +
			`"given":{"nested":{"x":1,"y":1},"p":1,"q":1},"kept":"default","list":[1,2]}`,
	} {
		if diff := cmp.Diff(want, echoed(t, result, cluster)); diff != "" {
			t.Error(cluster, diff)
		}
	}
}

func TestOverridesAndParamsMayDependOnTheCluster(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
clusters: one: {kubernetes: "1.32", labels: env: "prd", vars: size: 9}
clusters: one: addons: a: params: {ha: true, zone: "b", labels: other: "y", store: {type: "s3", bucket: "b"}}
clusters: two: kubernetes: "1.32"
addons: a: {
	project: "any"
	selector: {}
	cluster: vars: size: *1 | int
	params: {n: int | *0, ha: bool | *false}
	params: labels: *{team: "x"} | {[string]: string}
	params: store: *{type: "mem"} | {type: "s3", bucket: string}
	if cluster.labels.env != _|_ {params: zone: string | *"a"}
	helm: {chart: "chart", values: given: params}
	overrides: [
		{selector: {}, params: n: cluster.vars.size},
		if cluster.labels.env != _|_ {selector: {}, values: labelled: true},
		if params.ha {selector: {}, values: ha: true},
	]
}`, withChart(map[string]string{}))})
	for cluster, want := range map[string]string{
		"one": `{"deleted":"default","given":{"ha":true,"labels":{"other":"y","team":"x"},"n":9,` +
			`"store":{"bucket":"b","type":"s3"},"zone":"b"},"ha":true,"kept":"default","labelled":true}`,
		"two": `{"deleted":"default","given":{"ha":false,"labels":{"team":"x"},"n":1,` +
			`"store":{"type":"mem"}},"kept":"default"}`,
	} {
		if diff := cmp.Diff(want, echoed(t, result, cluster)); diff != "" {
			t.Error(cluster, diff)
		}
	}
}

func TestResourcesMergeAndManifestsAppend(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
clusters: one: {kubernetes: "1.32", addons: a: {
	resources: {first: data: {x: null, z: "3"}, group: second: null}
	manifests: ["b.yml"]
}}
_map: {apiVersion: "v1", kind: "ConfigMap"}
addons: a: {
	project: "any"
	selector: {}
	manifests: ["a.json"]
	resources: first: _map & {metadata: name: "first", data: {x: "1", y: "2"}}
	resources: group: second: _map & {metadata: name: "second"}
	resources: group: data: [_map & {metadata: name: "third"}]
}`, map[string]string{
		"a.json": `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`,
		"b.yml":  "---\n# nothing\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n",
	})})
	got := map[string]any{}
	for _, resource := range addonOn(t, result, "one", "a").Resources {
		got[resource.Name] = resource.Body()["data"]
	}
	wantJSON(t, `{"a":null,"b":null,"first":{"y":"2","z":"3"},"third":null}`, got)
}

func TestSelectors(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
clusters: [string]: kubernetes: "1.32"
clusters: bare: {}
clusters: dev: labels: env: "dev"
clusters: prd: {labels: {env: "prd", gpu: "a"}, addons: {none: enabled: true, all: enabled: false}}
addons: [string]: project: "any"
addons: {
	all: selector: {}
	none: {}
	value: selector: {env: "prd", gpu: "a"}
	list: selector: env: ["dev", "prd"]
	empty: selector: env: []
	other: selector: env: not: ["prd"]
	has: selector: gpu: exists: true
	lacks: selector: gpu: exists: false
}`, nil)})
	got := map[string][]string{}
	for _, application := range result.Applications {
		if application.Addon != "" {
			got[application.Cluster] = append(got[application.Cluster], application.Addon)
		}
	}
	const want = `{"bare":["all","lacks","other"],"dev":["all","lacks","list","other"],` +
		`"prd":["has","list","none","value"]}`
	wantJSON(t, want, got)
}

func TestWhatAnAddonSees(t *testing.T) {
	files := withChart(map[string]string{
		"cue.mod/module.cue":                     `module: "example.com/fleet@v0", language: version: "v0.17.0"`,
		"cue.mod/pkg/other.example/prefix/a.cue": "package prefix\nText: \"eks-\"\n",

		"lib/names/names.cue": "package names\nimport \"other.example/prefix\"\nRole: prefix.Text + \"role\"\n",
		"outputs.json": `{"id": {"sensitive": false, "value": 12345678901234567890}, ` +
			`"tier": {"sensitive": false, "value": "file"}, "key": {"sensitive": true, "value": "hunter2"}}`,
		"clusters/one.yaml": "kubernetes: v1.32.8-eks-1\nlabels: {mesh: on}\nvarsFiles: [outputs.json]\n" +
			"vars: {tier: own, release: 1.10}\naddons:\n  a:\n    values: {flag: no, mode: 0440}\n",
	})
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
import ("strings", "example.com/fleet/lib/names")
#Needs: {
	name: string, kubernetes: string, server: string, labels: [string]: string
	vars: {id!: int, tier!: string, release!: number, key?: string}
}
addons: b: {}
addons: [string]: project: "any"
addons: a: {
	selector: {}
	cluster: #Needs
	helm: chart: "chart"
	helm: values: text: strings.Join([
		cluster.name, cluster.kubernetes, cluster.server,
		cluster.vars.tier, "\(cluster.vars.id) \(cluster.vars.release)", *cluster.vars.key | "-",
	], " ")
	helm: values: defaults: "\(fleet.argoNamespace) \(addons.b.namespace) \(names.Role)"
	if cluster.labels.mesh == "on" {helm: values: mesh: true}
}`, files)})
	want := `{"defaults":"argocd b eks-role","deleted":"default","flag":false,"kept":"default","mesh":true,` +
		`"mode":288,"text":"one v1.32.8-eks-1 https://kubernetes.default.svc own 12345678901234567890 1.10 -"}`
	if diff := cmp.Diff(want, echoed(t, result, "one")); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	clean := map[string]string{
		"clusters/one.yaml": "kubernetes: \"1.32\"\nvarsFiles: [outputs.json]\nvars:\n  note: |\n    größe\n    東京\n",
		"outputs.json":      "{\n\t\"id\": {\"sensitive\": false, \"value\": \"012345678901\"}\n}\n",
		"values.yaml":       "text: |\n  one\n  two\n",
		"plain.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: plain}\n" +
			"data:\n  text: |\n    one\n    two\n",
		"addons/a.cue": "package fleet\naddons: a: {\nproject: \"any\"\nselector: {}\ncluster: _\n" +
			"manifests: [\"plain.yaml\"]\nhelm: {chart: \"chart\", valuesFiles: [\"values.yaml\"], " +
			"values: {v: cluster.vars, block: \"\"\"\n\tone\n\ttwo\n\t\"\"\"}}\n}\n",
	}
	compileAs := func(save func(name, text string) string) map[string]string {
		files := map[string]string{}
		for name, text := range clean {
			files[name] = save(name, text)
		}
		return treeOf(mustCompile(t, compiler.Options{Dir: writeFleet(t, "", withChart(files))}))
	}
	want := compileAs(func(_, text string) string { return text })
	for form, save := range map[string]func(name, text string) string{
		"CRLF": func(_, text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":  func(_, text string) string { return "\ufeff" + text },
		"UTF-16": func(_, text string) string {
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return text
		},
		"empty documents": func(name, text string) string {
			if strings.HasSuffix(name, ".yaml") {
				return "%YAML 1.1\n# a comment\n---\n---\n" + text + "...\n---\n# nothing\n"
			}
			return text
		},
	} {
		if diff := cmp.Diff(want, compileAs(save)); diff != "" {
			t.Error(form, diff)
		}
	}
}

func TestCapabilitiesComeFromOtherAddons(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
clusters: [string]: kubernetes: "1.32"
clusters: none: {}
clusters: addon: addons: crds: enabled: true
clusters: patched: addons: crds: {
	enabled: true
	patches: [{target: kind: "CustomResourceDefinition", patch: {"$patch": "delete", kind: "x", metadata: name: "x"}}]
}
clusters: listed: crds: ["crd.yaml"]
clusters: declared: apis: ["example.com/v1/Widget"]
addons: crds: {project: "any", manifests: ["crd.yaml"]}
addons: a: {project: "any", selector: {}, helm: chart: "chart"}
`, map[string]string{
		"crd.yaml":         widgetCRD,
		"chart/Chart.yaml": echoChart["chart/Chart.yaml"],
		"chart/templates/a.yaml": `{{ $apis := .Capabilities.APIVersions }}
{{ if and ($apis.Has "example.com/v1") ($apis.Has "example.com/v1/Widget") }}
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
{{ end }}`,
	})})
	got := map[string][]string{}
	for _, cluster := range result.Clusters {
		for _, resource := range addonOn(t, result, cluster.Name, "a").Resources {
			got[cluster.Name] = append(got[cluster.Name], resource.Namespace)
		}
	}
	// Without a schema, an object that names no namespace counts as cluster-scoped.
	wantJSON(t, `{"addon":["a"],"declared":[""],"listed":["a"]}`, got)
}

func TestMisspellingsCarryAnEdit(t *testing.T) {
	for cue, want := range map[string]string{
		"_shared: 1\n_other: _shraed":                            "main.cue:3:9 _shared",
		`policies: p: {kinds: ["apps/Deploymnet"], require: {}}`: "main.cue:2:29 Deployment",
	} {
		result := compileDir(t, compiler.Options{Dir: writeFleet(t, cue, nil)})
		var got []string
		for _, diagnostic := range result.Diagnostics {
			for _, edit := range diagnostic.Edits {
				got = append(got, edit.String()+" "+edit.NewText)
			}
		}
		if diff := cmp.Diff([]string{want}, got); diff != "" {
			t.Error(diff, asText(result))
		}
	}
}

const widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
