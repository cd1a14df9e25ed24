package helm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/helm/outline"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

const namedAfterChart = "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Chart.Name }}-{{ .Chart.Version }}'}}"

func subchart(name, version string) files {
	return files{
		"Chart.yaml":       "apiVersion: v2\nname: " + name + "\nversion: " + version,
		"templates/a.yaml": namedAfterChart,
	}
}

func TestDependencies(t *testing.T) {
	root := writeChart(t, files{
		"Chart.yaml": chartFile + `dependencies:
- {name: db, version: ^1.0.0, repository: "oci://example.com/charts", alias: first}
- {name: db, version: ^1.0.0, repository: "oci://example.com/charts", alias: second,
   condition: "second.on,on", tags: [data], import-values: [ports]}
- {name: cache, version: 2.0.0, repository: "https://example.com"}
- {name: local, version: 1.0.0, repository: "file://../local"}
- {name: vendored, version: 1.0.0, repository: "https://example.com"}
`,
		"Chart.lock": `dependencies:
- {name: db, version: 1.2.0, repository: "oci://example.com/charts"}
- {name: cache, version: 1.0.0, repository: "https://example.com"}`,
		"charts/vendored-1.0.0.tgz": string(pack(subchart("vendored", "1.0.0"))),
		"../local/Chart.yaml":       "\uFEFFapiVersion: v2\r\nname: local\r\nversion: 1.0.0\r\n",
		"../local/templates/a.yaml": "\uFEFF" + namedAfterChart,
		".helmignore":               "*.bak\r\nscratch/\r\n",
		"templates/a.yaml.bak":      "{{",
		"templates/scratch/a.yaml":  "{{",
	})
	published := repository{"db 1.2.0": pack(subchart("db", "1.2.0")), "cache 2.0.0": pack(subchart("cache", "2.0.0"))}
	chart := must(loadPath(root, "./web/", published))
	want := []string{"cache-2.0.0", "first-1.2.0", "local-1.0.0", "vendored-1.0.0"}
	if diff := cmp.Diff(want, names(render(t, chart, release(`second: {"on": false}`)))); diff != "" {
		t.Error(diff)
	}
	sources := []model.Source{
		{
			URL:     "oci://example.com/charts",
			Chart:   "db",
			Version: "^1.0.0",
			At:      model.Position{File: "web/Chart.yaml", Line: 5},
		},
		{
			URL:     "https://example.com",
			Chart:   "cache",
			Version: "2.0.0",
			At:      model.Position{File: "web/Chart.yaml", Line: 8},
		},
	}
	if diff := cmp.Diff(sources, chart.Dependencies()); diff != "" {
		t.Error(diff)
	}
	second := &outline.Chart{
		Name: "second", Templates: files{"templates/a.yaml": namedAfterChart}, Files: files{},
		Conditions:   []string{"second.on", "on"},
		Tags:         []string{"data"},
		ImportValues: []outline.Import{{Child: "exports.ports", Parent: "."}},
	}
	if diff := cmp.Diff(second, must(chart.Outline()).Subcharts[1]); diff != "" {
		t.Error(diff)
	}
}

func TestChartsThatAreRefused(t *testing.T) {
	depends := func(repository string) files {
		dependency := "{name: web, version: 1.0.0, repository: '" + repository + "'}"
		return files{"Chart.yaml": chartFile + "dependencies:\n- " + dependency}
	}
	vendored := func(archive []byte) files { return files{"charts/a.tgz": string(archive)} }
	// Each of these is within the limit, and both together are not.
	half := subchart("a", "1.0.0")
	for i := range 11 {
		half[strings.Repeat("x", i+1)] = strings.Repeat("0", helm.MaxFileSize)
	}
	large := string(pack(half))
	for _, test := range []struct {
		content files
		want    string
	}{
		{depends("https://example.com"), "web/Chart.yaml:5: web 1.0.0 is not in the repository"},
		{depends("file://../../outside"), "web/Chart.yaml:5: the chart ../outside leads outside the repository"},
		{depends("file://."), "web/Chart.yaml:5: charts depend on each other in a circle: web -> web"},
		{files{"Chart.yaml": "name: web"}, "web/Chart.yaml:1: the chart is not valid: version is required"},
		{files{"Chart.yaml": chartFile + "keywords: a"}, "web/Chart.yaml:4: keywords has the wrong type"},
		{files{"values.yaml": "- a"}, "web/values.yaml:1: the file must hold a map of keys and values"},
		{files{"values.yaml": "a: 1\nb: [c"}, "web/values.yaml:2: invalid YAML: did not find expected ',' or ']'"},
		{files{"values.schema.json": "{"}, "web/values.schema.json:1: the schema cannot be used: it is not valid JSON"},
		{files{"Chart.yaml": chartFile + "type: library"}, "web is a library chart, which renders nothing by itself"},
		{
			files{"Chart.yaml": chartFile + "kubeVersion: '>=1.40'"},
			"the chart web needs Kubernetes >=1.40, but the cluster has 1.32.8",
		},
		{
			files{"values.yaml": "a: hunter2", "charts/a/Chart.yaml": "name: a\nversion: 1.0.0"},
			"values.a: the value a must be a map, since it holds the values of a subchart",
		},
		{vendored([]byte("<html>")), "the chart archive web/charts/a.tgz is not a .tgz file"},
		{
			vendored(pack(files{"../../a": ""})),
			"the chart archive web/charts/a.tgz has an entry that lies outside the chart's folder",
		},
		{
			vendored(pack(files{"a": strings.Repeat("0", helm.MaxFileSize+1)})),
			"the chart archive web/charts/a.tgz holds a file larger than Helm's limit of 5 MiB",
		},
		{
			files{"charts/a.tgz": large, "charts/b.tgz": large},
			"the chart archive web/charts/b.tgz unpacks to more than the limit of 100 MiB",
		},
	} {
		chart, err := loadPath(writeChart(t, test.content), "web", repository{})
		if err == nil {
			_, err = chart.Render(t.Context(), release("{}"))
		}
		if diff := cmp.Diff(test.want, describe(err)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLinkOutOfTheRepository(t *testing.T) {
	root := writeChart(t, nil)
	outside := testenv.WriteFiles(t, files{"a": "private"})
	if err := os.Symlink(filepath.Join(outside, "a"), filepath.Join(root, "web", "link")); err != nil {
		t.Skip(err)
	}
	if _, err := loadPath(root, "web", nil); describe(err) != "web/link leads outside the repository" {
		t.Error(describe(err))
	}
}

func TestDigestFollowsContent(t *testing.T) {
	digest := func(text string) model.Digest { return folderChart(t, files{"files/a": text}).Digest() }
	if first := digest("a"); first != digest("a") || first == digest("b") {
		t.Error("the digest does not follow the content alone")
	}
}
