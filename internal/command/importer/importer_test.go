package importer_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/importer"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

// release is a Helm addon on one cluster, as a hand-written repository holds it.
type release struct {
	Name      string         `json:"name"`
	Server    string         `json:"server"`
	Namespace string         `json:"namespace"`
	Repo      string         `json:"repo"`
	Chart     string         `json:"chart"`
	Version   string         `json:"version"`
	Release   string         `json:"release"`
	Values    map[string]any `json:"values"`
}

const appsTemplate = `{{- range .Values.releases }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{ .name }}, namespace: argocd}
spec:
  project: default
  destination: {server: {{ .server | quote }}, namespace: {{ .namespace }}}
  source:
    repoURL: {{ .repo }}
    chart: {{ .chart }}
    targetRevision: {{ .version }}
    helm: {releaseName: {{ .release }}, valuesObject: {{ toJson .values }}}
{{- end }}
`

const rootApplication = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: root, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: argocd}
  source: {repoURL: 'https://git.example.com/acme/gitops.git', targetRevision: main, path: apps}
`

const setTemplate = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: %[1]s, namespace: argocd}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - git:
      repoURL: 'https://git.example.com/acme/gitops.git'
      revision: main
      files: [{path: 'config/%[1]s/*.yaml'}]
  template:
    metadata: {name: '{{.name}}'}
    spec:
      project: default
      destination: {server: '{{.server}}', namespace: '{{.namespace}}'}
      source:
        repoURL: '{{.repo}}'
        chart: '{{.chart}}'
        targetRevision: '{{.version}}'
        helm: {releaseName: '{{.release}}', values: '{{toYaml .values}}'}
`

func asYAML(t *testing.T, value any) string {
	t.Helper()
	fields, err := manifest.Plain(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(manifest.Encode(fields))
}

func compile(t *testing.T, options compiler.Options) *compiler.Result {
	t.Helper()
	result, err := compiler.Compile(t.Context(), options)
	if err != nil || result.Failed() {
		t.Fatal(err, result.Diagnostics)
	}
	return result
}

// chartObjects returns the digests of what each Application's chart renders, by the Application's name.
func chartObjects(applications []*model.Application) map[string][]string {
	objects := map[string][]string{}
	for _, application := range applications {
		for _, resource := range application.Resources {
			if application.Addon != "" && resource.Origin.Via != "" {
				described := fmt.Sprintf("%s %x", resource, resource.Digest)
				objects[application.Name] = append(objects[application.Name], described)
			}
		}
		slices.Sort(objects[application.Name])
	}
	return objects
}

func releaseOf(application *model.Application) release {
	chart := application.Sources[0]
	values := map[string]any{}
	for _, layer := range chart.Values {
		values = manifest.Merge(values, layer.Values)
	}
	return release{
		Name:      application.Name,
		Server:    application.Destination.Server,
		Namespace: application.Destination.Namespace,
		Repo:      strings.TrimPrefix(chart.URL, "oci://"),
		Chart:     chart.Chart,
		Version:   chart.Version,
		Release:   chart.Release,
		Values:    values,
	}
}

func TestTheHelmAddonsOfARealFleetComeBack(t *testing.T) {
	options := compiler.Options{
		Dir:     testenv.Shared(t, "fleets", "eks"),
		Mirror:  testenv.Shared(t, "mirror"),
		Offline: true,
	}
	originals := slices.DeleteFunc(compile(t, options).Applications, func(each *model.Application) bool {
		return each.Hub != "mgmt" || len(each.Sources) == 0 || each.Sources[0].Release == ""
	})

	const clusters = "[{name: mgmt, server: 'https://kubernetes.default.svc'}]"
	var releases []release
	sets := map[string]string{"clusters.txt": clusters}
	addons := map[string]bool{}
	for _, each := range originals {
		releases = append(releases, releaseOf(each))
		addons[each.Addon] = true
		sets[each.Addon+".yaml"] = fmt.Sprintf(setTemplate, each.Addon)
		sets["config/"+each.Addon+"/"+each.Cluster+".yaml"] = asYAML(t, releaseOf(each))
	}
	appOfApps := map[string]string{
		"root.yaml":                rootApplication,
		"clusters.txt":             clusters,
		"apps/Chart.yaml":          "{apiVersion: v2, name: apps, version: 0.1.0}",
		"apps/templates/apps.yaml": appsTemplate,
		"apps/values.yaml":         asYAML(t, map[string]any{"releases": releases}),
	}

	for name, files := range map[string]map[string]string{"ApplicationSets": sets, "app-of-apps": appOfApps} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			written := testenv.WriteFiles(t, files)
			options := options
			options.Dir = t.TempDir()
			report, err := importer.Import(t.Context(), importer.Options{LintOptions: compiler.LintOptions{
				Options:    options,
				Paths:      []string{written},
				Kubernetes: "1.32.8",
				Clusters:   filepath.Join(written, "clusters.txt"),
			}})
			if err != nil {
				t.Fatal(err)
			}
			if report.Exact != len(originals) || len(report.Left) > 0 {
				t.Errorf("of %d Applications:\n%s", len(originals), report.Text())
			}
			options.FrozenLock = true
			imported := compile(t, options)
			if diff := cmp.Diff(chartObjects(originals), chartObjects(imported.Applications)); diff != "" {
				t.Error(diff)
			}
			if got := len(imported.Clusters[0].Addons); got != len(addons) {
				t.Errorf("the fleet has %d addons, want %d", got, len(addons))
			}
		})
	}
}
