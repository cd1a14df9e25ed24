package kustomize_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

func sameAsBinary(t *testing.T, root, dir string) {
	t.Helper()
	want := objectsOf(run(t, root, "kustomize", "build", "--enable-helm", dir))
	equal(t, bodies(want), bodies(build(t, "", request(root, dir)).Resources))
}

func TestSharedCasesMatchTheBinary(t *testing.T) {
	cases := must(filepath.Glob(filepath.Join(testenv.Shared(t, "cases", "render"), "*", "kustomize")))
	if len(cases) == 0 {
		t.Fatal("there are no kustomize cases")
	}
	for _, dir := range cases {
		t.Run(filepath.Base(filepath.Dir(dir)), func(t *testing.T) { sameAsBinary(t, filepath.Dir(dir), "kustomize") })
	}
}

func TestArgoCDMatchesTheBinary(t *testing.T) {
	const install = "raw.githubusercontent.com/argoproj/argo-cd/v3.5.1/manifests/ha/install.yaml"
	mirror := testenv.Shared(t, "mirror")
	addon := testenv.Shared(t, "fleets", "eks", "addons", "argocd-standalone")
	local := files{"install.yaml": string(must(os.ReadFile(filepath.Join(mirror, install))))}
	for _, entry := range must(os.ReadDir(addon)) {
		text := string(must(os.ReadFile(filepath.Join(addon, entry.Name()))))
		local[entry.Name()] = strings.ReplaceAll(text, "https://"+install, "install.yaml")
	}
	want := objectsOf(run(t, testenv.WriteFiles(t, local), "kustomize", "build"))
	equal(t, bodies(want), bodies(build(t, mirror, request(addon, ".")).Resources))
}

func chartFiles(dir string) files {
	return files{
		dir + "/Chart.yaml":  "apiVersion: v2\nname: demo\nversion: 1.0.0\n",
		dir + "/values.yaml": "a: chart\nb: chart\nc: chart\nbig: 1000000\nlist: [1]\n",
		dir + "/crds/crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" +
			"metadata: {name: as.example.com}\n",
		dir + "/templates/values.yaml": configMap("{{ .Release.Name }}") +
			"data:\n  values: {{ toJson .Values | quote }}\n  namespace: {{ .Release.Namespace }}\n" +
			"  has: '{{ .Capabilities.APIVersions.Has \"x/v1\" }}'\n",
		dir + "/templates/hook.yaml": configMap("{{ .Release.Name }}-hook") +
			"  annotations: {helm.sh/hook: pre-install}\n",
		dir + "/templates/test.yaml": configMap("{{ .Release.Name }}-test") + "  annotations: {helm.sh/hook: test}\n",
	}
}

func TestChartsMatchTheBinaryWithHelm4(t *testing.T) {
	helm4 := testenv.Program(t, "helm4")
	content := chartFiles("charts/demo")
	content["charts/demo/values.yaml"] = "a: first\nb: {c: null}\nd:\n---\na: |\n  second"
	content["own.yaml"] = "e: 1\n---\nf: |\n  no end"
	content["kustomization.yaml"] = `helmCharts:
- {name: demo, releaseName: defaults}
- {name: demo, releaseName: inline, valuesInline: {g: 1}}
- {name: demo, releaseName: file, valuesFile: own.yaml}
- {name: demo, releaseName: both, valuesFile: own.yaml, valuesInline: {g: 1}}
- {name: demo, releaseName: more, valuesInline: {g: 1}, additionalValuesFiles: [own.yaml]}
`
	root := testenv.WriteFiles(t, content)
	want := objectsOf(run(t, root, "kustomize", "build", "--enable-helm", "--helm-command", helm4))
	asked := request(root, ".")
	asked.HelmVersion = model.Helm4
	equal(t, bodies(want), bodies(build(t, "", asked).Resources))
}

func TestFeaturesMatchTheBinary(t *testing.T) {
	testenv.Program(t, "helm")
	common := files{
		"base/kustomization.yaml":  "resources: [web.yaml]\nconfigMapGenerator: [{name: settings, literals: [a=1]}]\n",
		"base/web.yaml":            deployment,
		"part/kustomization.yaml":  "kind: Component\nreplicas: [{name: web, count: 0}]\n",
		"chart/kustomization.yaml": "helmGlobals: {chartHome: kept}\nhelmCharts: [{name: demo}]\n",
		"list/kustomization.yaml":  "resources: [../base, ../more]\n",
		"more/kustomization.yaml":  "resources: [more.yaml]\n",
		"more/more.yaml":           configMap("more"),
		"app/patch.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n" +
			"spec: {paused: true}\n",
		"app/ops.json": `[{"op": "add", "path": "/spec/minReadySeconds", "value": 5}]`,
		"app/extra.yaml": "# a comment\n---\n  apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: extra}\n" +
			"  data:\n    a: |\n      no end",
		"app/values.yaml":   "a: file\nb: null\nd: file\n",
		"app/more.yaml":     "d: more\nc: null\n",
		"app/app.env":       "A=1\r\nHOME\r\n",
		"app/prefixer.yaml": "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: patch.yaml\n",
		"app/schema.json":   `{"definitions": {}}`,
	}
	maps.Copy(common, chartFiles("app/charts/demo"))
	maps.Copy(common, chartFiles("chart/kept/demo"))
	for name, kustomization := range map[string]string{
		"no resources":    "resources: []\n",
		"own schema":      "resources: [../base]\nopenapi: {path: schema.json}\npatches: [{path: patch.yaml}]\n",
		"chart in a base": "resources: [../chart]\nnamespace: team\nnamePrefix: a-\n",
		"plain bases":     "resources: [extra.yaml, ../list]\nnamePrefix: a-\npatches: [{path: patch.yaml}]\n",
		"overlay": `
resources: [../base, extra.yaml]
components: [../part]
namespace: team
nameSuffix: -x
images: [{name: web, newTag: '2'}]
configMapGenerator: [{name: settings, behavior: merge, files: [extra.yaml, k=ops.json], envs: [app.env]}]
secretGenerator: [{name: s, literals: [a=b]}]
`,
		"deprecated fields": `
bases: [../base]
commonLabels: {team: a}
patchesStrategicMerge:
- patch.yaml
- |
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec: {replicas: 2}
patchesJson6902: [{path: ops.json, target: {kind: Deployment, name: web}}]
vars: [{name: NAME, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]
`,
		"plugins": `
resources: [../base]
transformers:
- prefixer.yaml
- |
  apiVersion: builtin
  kind: PrefixTransformer
  metadata: {name: q}
  prefix: q-
  fieldSpecs: [{path: metadata/name}]
`,
		"build metadata": `
resources: [../base, extra.yaml]
namePrefix: a-
buildMetadata: [originAnnotations, transformerAnnotations]
`,
		"chart options": `
helmCharts:
- {name: demo, releaseName: r, namespace: ns, includeCRDs: true, skipTests: true, apiVersions: [x/v1]}
- {name: demo, nameTemplate: t, skipHooks: true}
`,
		"chart values": `
helmCharts:
- {name: demo, releaseName: r1, valuesFile: values.yaml}
- {name: demo, releaseName: r2, valuesInline: {a: inline, c: null, list: [2]}}
- name: demo
  releaseName: r3
  valuesFile: values.yaml
  valuesInline: {a: inline, d: null, e: null}
  additionalValuesFiles: [more.yaml]
- {name: demo, releaseName: r4, valuesMerge: merge, valuesInline: {a: inline, e: inline}}
- {name: demo, releaseName: r5, valuesMerge: replace, valuesFile: values.yaml, valuesInline: {c: null}}
- {name: demo, releaseName: r6, valuesMerge: merge, valuesFile: values.yaml, valuesInline: {b: inline, c: null}}
`,
		"managed-by label": "resources: [../base]\nbuildMetadata: [managedByLabel]\n",
		"chart plugin": `
generators:
- |
  apiVersion: builtin
  kind: HelmChartInflationGenerator
  metadata: {name: g}
  name: demo
  releaseName: r
`,
	} {
		t.Run(name, func(t *testing.T) {
			common["app/kustomization.yaml"] = kustomization
			sameAsBinary(t, testenv.WriteFiles(t, common), "app")
		})
	}
}

func TestEditsMatchTheBinary(t *testing.T) {
	root := testenv.WriteFiles(t, files{
		"kustomization.yaml": "resources: [web.yaml]\nnamePrefix: old-\n" +
			"images: [{name: web, newName: mirror/web, newTag: '2'}]\n",
		"web.yaml":                deployment,
		"part/kustomization.yaml": "kind: Component\ncommonAnnotations: {part: here}\n",
	})
	r := request(root, ".")
	r.Edits = edits(`{"namePrefix": "a-", "namespace": "team", "images": ["web=*:3"],
		"replicas": [{"name": "web", "count": "4"}],
		"commonLabels": {"l": "v"}, "labelWithoutSelector": true, "commonAnnotations": {"a": "b"},
		"components": ["part", "absent"], "ignoreMissingComponents": true,
		"patches": [{"target": {"kind": "Deployment"},
			"patch": "[{\"op\": \"add\", \"path\": \"/spec/paused\", \"value\": true}]"}]}`)
	got := build(t, "", r)
	for _, command := range []string{
		"set nameprefix a-",
		"set namespace team",
		"set image web=*:3",
		"set replicas web=4",
		"add label --without-selector l:v",
		"add annotation a:b",
		"add component part", `add patch --kind Deployment --patch [{"op":"add","path":"/spec/paused","value":true}]`,
	} {
		run(t, root, "kustomize", strings.Fields("edit "+command)...)
	}
	equal(t, bodies(objectsOf(run(t, root, "kustomize", "build"))), bodies(got.Resources))
}

// Each step here gives another result if it runs before or after its turn.
func TestDeprecatedPatchesKeepTheirTurn(t *testing.T) {
	const patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
	const kustomization = `
resources: [web.yaml]
components: [part]
patchesStrategicMerge: [first.yaml]
patches: [{path: second.yaml}]
namespace: team
namePrefix: a-
nameSuffix: -z
labels: [{pairs: {team: a}}]
commonAnnotations: {note: a}
patchesJson6902:
  - {target: {kind: Deployment, name: web}, path: ops.yaml}
  - target: {kind: Deployment, name: web}
    patch: '[{"op": "add", "path": "/spec/replicas", "value": 5}]'
replicas: [{name: web, count: 7}]
images: [{name: patched, newTag: "2"}]
`
	const operations = `
- {op: copy, from: /metadata/name, path: /spec/template/spec/hostname}
- {op: copy, from: /metadata/namespace, path: /spec/template/spec/subdomain}
- {op: remove, path: /metadata/labels/team}
- {op: replace, path: /metadata/annotations/note, value: b}
- {op: replace, path: /spec/template/spec/containers/0/image, value: patched}
`
	const buildMetadata = "buildMetadata: [originAnnotations, transformerAnnotations]\n"
	all := files{"overlay/kustomization.yaml": "resources: [../plain]\n" + buildMetadata}
	for dir, extra := range map[string]string{"plain": "", "annotated": buildMetadata} {
		all[dir+"/kustomization.yaml"] = kustomization + extra
		all[dir+"/web.yaml"] = deployment
		all[dir+"/part/kustomization.yaml"] = "kind: Component\npatches: [{path: patch.yaml}]\n"
		all[dir+"/part/patch.yaml"] = patch + "spec: {revisionHistoryLimit: 9}\n"
		all[dir+"/first.yaml"] = patch + "spec: {revisionHistoryLimit: 1, minReadySeconds: 1}\n"
		all[dir+"/second.yaml"] = patch + "spec: {minReadySeconds: 2}\n"
		all[dir+"/ops.yaml"] = operations
	}

	root := testenv.WriteFiles(t, all)
	for _, dir := range []string{"plain", "annotated", "overlay"} {
		t.Run(dir, func(t *testing.T) { sameAsBinary(t, root, dir) })
	}
}
