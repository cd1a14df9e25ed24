package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

// manyClusters has more clusters than the pipeline holds at a time, on three hubs.
const manyClusters = `
import "list"
for i in list.Range(0, 60, 1) {
	clusters: "c\(i)": {kubernetes: "1.32", hub: "c\(mod(i, 3))", labels: half: "\(mod(i, 2))"}
}
projects: rare: destinations: [{server: "*", namespace: "kube-system"}]
addons: own: {
	project: "any"
	selector: {}
	cluster: _
	resources: main: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "own", data: name: cluster.name}
}
addons: rare: {
	project:   "any"
	namespace: "kube-system"
	application: spec: project: "rare"
	resources: main: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "rare"}
}
clusters: c57: addons: rare: enabled: true
`

func TestStreamedOutputEqualsTheResult(t *testing.T) {
	options := compiler.Options{Dir: writeFleet(t, manyClusters, nil), CacheDir: t.TempDir()}
	want := treeOf(mustCompile(t, compiler.Options{Dir: options.Dir}))
	options.Keep = compiler.KeepNothing
	options.FilesOnly = true
	// The second run is recalled from the first.
	for range 2 {
		out := t.TempDir()
		result, written, err := compiler.CompileTo(t.Context(), options, compiler.Output{Dir: out})
		if err != nil || result.Failed() {
			t.Fatal(err, asText(result))
		}
		if diff := cmp.Diff(want, readTree(t, out)); diff != "" {
			t.Error(diff)
		}
		if result.Files != nil || result.Applications != nil {
			t.Error("the result holds what it should have released")
		}
		if totals := (model.Totals{Clusters: 60, Addons: 61}); result.Totals != totals || written.Files != len(want) {
			t.Errorf("%+v and %+v, want %+v and %d files", result.Totals, written, totals, len(want))
		}
	}
}

func TestErrorOnTheLastClusterWritesNothing(t *testing.T) {
	dir := writeFleet(t, manyClusters+`clusters: c8: addons: own: manifests: ["absent.yaml"]`, nil)
	result, _, err := compiler.CompileTo(t.Context(), compiler.Options{Dir: dir}, compiler.Output{})
	if err != nil || !result.Failed() {
		t.Fatalf("the fleet passes: %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "rendered")); err == nil {
		t.Error("rendered/ was made")
	}
}

func TestSelectedFilesAreThoseOfTheWholeFleet(t *testing.T) {
	dir := writeFleet(t, manyClusters, nil)
	whole := treeOf(mustCompile(t, compiler.Options{Dir: dir}))
	// Only c57, which is not selected, uses the project rare on the hub c0.
	selection := model.Selection{Clusters: []string{"c3", "c4"}, Labels: "half=1", WithHubs: true}
	result := mustCompile(t, compiler.Options{Dir: dir, Select: selection, Keep: compiler.KeepFiles})

	want := map[string]string{}
	for name, text := range whole {
		if name == ".garboard" || strings.HasPrefix(name, "argocd/c0/") || strings.HasPrefix(name, "clusters/c3/") {
			want[name] = text
		}
	}
	if diff := cmp.Diff(want, treeOf(result)); diff != "" {
		t.Error(diff)
	}
	if _, err := result.Write(t.Context(), t.TempDir()); err == nil {
		t.Error("a part of the tree was written as if it were the whole")
	}
}

func TestRedirectedAddonMeetsItsDestination(t *testing.T) {
	const fleet = `
clusters: hub: kubernetes: "1.32"
clusters: from: {kubernetes: "1.32", hub: "hub", labels: env: "dev", apis: ["example.com/v1/Here"]}
clusters: to: {
	kubernetes: "1.32", hub: "hub", server: "https://to.example.com"
	labels: env: "prd"
	apis: ["example.com/v1/There"]
}
policies: owned: {kinds: ["ConfigMap"], selector: env: "prd", require: data: owner: string}
_settings: {apiVersion: "v1", kind: "ConfigMap", metadata: {name: "settings", namespace: "web"}}
addons: [_]: namespace: "web"
addons: resident: {project: "any", selector: env: "prd", resources: main: {_settings, data: owner: "me"}}
addons: visitor: {
	project: "any"
	selector: env: "dev"
	application: spec: destination: {%s}
	resources: main: _settings
	resources: here: {apiVersion: "example.com/v1", kind: "Here", metadata: name: "a"}
	resources: there: {apiVersion: "example.com/v1", kind: "There", metadata: name: "a"}
}`
	onTo := []string{"duplicate-object ConfigMap/settings", "missing-crd Here/a", "policy ConfigMap/settings"}
	for destination, want := range map[string][]string{
		`name: "to"`: onTo,
		`name: null, server: "https://to.example.com"`: onTo,
		`name: "in-cluster"`:                           {"missing-crd Here/a", "missing-crd There/a"},
		`name: "unheard-of"`:                           {"missing-crd There/a"},
		`name: null, server: "http://far.example.com"`: {"insecure-cluster ", "missing-crd There/a"},
	} {
		var got []string
		result := compileDir(t, compiler.Options{Dir: writeFleet(t, fmt.Sprintf(fleet, destination), nil)})
		for _, each := range result.Diagnostics {
			got = append(got, each.Rule+" "+each.Object)
		}
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s\n%s", destination, diff, asText(result))
		}
	}
}

// applyEdits makes the edits that diagnostics carry, and counts them. Each line may have one.
func applyEdits(t *testing.T, dir string, diagnostics []model.Diagnostic) int {
	t.Helper()
	count := 0
	for _, diagnostic := range diagnostics {
		for _, edit := range diagnostic.Edits {
			lines := strings.Split(readTree(t, dir)[edit.File], "\n")
			line := lines[edit.Line-1]
			lines[edit.Line-1] = line[:edit.Column-1] + edit.NewText + line[edit.EndColumn-1:]
			testenv.Write(t, filepath.Join(dir, edit.File), strings.Join(lines, "\n"))
			count++
		}
	}
	return count
}

func TestEditsMendMisspellings(t *testing.T) {
	dir := writeFleet(t, `
clusters: one: kubernetes: "1.32"
clusters: one: lables: env: "dev"
clusters: one: addons: certmanager: enabled: true
addons: "cert-manager": {
	project: "anyy"
	helm: chart: "chart"
	helm: values: replcas: 2
	manifests: ["account.yaml"]
	application: spec: syncPolicy: syncOptions: ["PruneLast=ture"]
}`, map[string]string{
		"chart/Chart.yaml":         "{apiVersion: v2, name: chart, version: 1.0.0}",
		"chart/templates/all.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: n{{ .Values.replicas }}}}",
		"chart/values.yaml":        "replicas: 1",
		"account.yaml":             "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\nimagePullSecret: []\n",
	})
	edits := 0
	// A fault in the schema hides those that only rendering shows.
	for range 2 {
		edits += applyEdits(t, dir, compileDir(t, compiler.Options{Dir: dir}).Diagnostics)
	}
	if result := compileDir(t, compiler.Options{Dir: dir}); edits != 6 || len(result.Diagnostics) > 0 {
		t.Errorf("after %d edits, of 6:\n%s", edits, asText(result))
	}
}

func TestLintSaysWhenItStopsFollowing(t *testing.T) {
	// Each cluster gets an Application that registers one more.
	dir := testenv.WriteFiles(t, map[string]string{
		"chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
		"chart/templates/cluster.yaml": `
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}, labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: {{ .Release.Name }}, server: "https://{{ .Release.Name }}.example.com"}`,
		"set.yaml": `
apiVersion: v1
kind: Secret
metadata: {name: a, labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: a, server: "https://a.example.com"}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: set}
spec:
  generators: [{clusters: {selector: {matchLabels: {argocd.argoproj.io/secret-type: cluster}}}}]
  template:
    metadata: {name: "{{name}}a"}
    spec:
      project: infra
      destination: {name: in-cluster, namespace: argocd}
      source: {repoURL: "https://git.example.com/acme/gitops.git", targetRevision: main, path: chart}`,
	})
	text := asText(lintWith(t, compiler.LintOptions{Options: compiler.Options{Dir: dir}}))
	const want = "warning[not-checked]: Application/aaaaaaa still brings a new cluster or CRD after 6 rounds"
	if !strings.Contains(text, want) {
		t.Errorf("want %q in:\n%s", want, text)
	}
}
