package kustomize_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

func origins(resources []model.Resource) map[string]string {
	found := map[string]string{}
	for _, each := range resources {
		found[each.String()] = strings.TrimSpace(each.Origin.At("metadata", "name").String() + " " + each.Origin.Via)
	}
	return found
}

func TestOrigins(t *testing.T) {
	root := testenv.WriteFiles(t, files{
		"app/kustomization.yaml": "\ufeffresources: [../base]\r\nnamePrefix: p-\r\nconfigMapGenerator:\r\n" +
			"- {name: made, options: {disableNameSuffixHash: true}}\r\n",
		"base/kustomization.yml": "resources: [two.yaml, one.json, list.yaml]\n" +
			"patches: [{target: {name: b}, patch: '[{\"op\": \"replace\", \"path\": \"/metadata/name\", " +
			"\"value\": \"c\"}]'}]\n",
		"base/two.yaml": configMap("a") + "---\n# note\n" + configMap("b"),
		"base/one.json": "{\n\"apiVersion\": \"v1\", \"kind\": \"Secret\",\n\"metadata\": {\"name\": \"j\"}}",
		"base/list.yaml": "apiVersion: v1\nkind: List\nitems:\n" +
			"- {apiVersion: v1, kind: Service, metadata: {name: s}}\n" +
			"- {apiVersion: v1, kind: Service, metadata: {name: s2}}\n",
	})
	equal(t, map[string]string{
		"ConfigMap/p-a":    "base/two.yaml:4:3",
		"ConfigMap/p-c":    "base/two.yaml:10:3",
		"Secret/p-j":       "base/one.json:3:14",
		"Service/p-s":      "base/list.yaml:4:46",
		"Service/p-s2":     "base/list.yaml:5:46",
		"ConfigMap/p-made": "app/kustomization.yaml:4:3",
	}, origins(build(t, "", request(root, "app")).Resources))
}

func archive(t *testing.T, content files) string {
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	writer := tar.NewWriter(compressed)
	folder := os.DirFS(testenv.WriteFiles(t, content))
	if err := errors.Join(writer.AddFS(folder), writer.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestRemoteInputsComeThroughTheResolver(t *testing.T) {
	mirror := testenv.WriteFiles(t, files{
		"files.test/a.yaml":                            configMap("a"),
		"files.test/b.yaml":                            configMap("b"),
		"charts.test/demo-1.0.0.tgz":                   archive(t, chartFiles("demo")),
		"github.com/acme/bases/web/kustomization.yaml": "resources: [../common, 'https://files.test/b.yaml']\n",
		"github.com/acme/bases/common/Kustomization":   "resources: [web.yaml]\n",
		"github.com/acme/bases/common/web.yaml":        deployment,
		"github.com/acme/bases/part/Kustomization": "kind: Component\nhelmCharts: [{name: demo, repo: " +
			"'https://charts.test', version: 1.0.0, releaseName: r, skipHooks: true}]\n",
		"github.com/acme/bases/broken/Kustomization": "resources:\n- absent.yaml\n",
	})
	const commit = "-c user.name=t -c user.email=t@example.com commit -qm t"
	for _, command := range []string{"init -q", "add .", commit, "tag v1"} {
		run(t, filepath.Join(mirror, "github.com/acme/bases"), "git", strings.Fields(command)...)
	}
	root := testenv.WriteFiles(t, files{
		"kustomization.yaml": "resources:\n- https://files.test/a.yaml\n- github.com/acme/bases/web?ref=v1\n" +
			"components:\n- git@github.com:acme/bases.git//part\n",
		"bad/kustomization.yaml": "resources:\n- https://github.com/acme/bases//broken?ref=v1\n" +
			"- https://github.com/acme/bases//../x\n",
	})
	output := build(t, mirror, request(root, "."))
	at := func(line int) model.Position {
		return model.Position{File: "kustomization.yaml", Line: line, Column: 3}
	}
	equal(t, []model.Source{
		{URL: "https://files.test/a.yaml", At: at(2)},
		{URL: "https://github.com/acme/bases", Path: "web", Version: "v1", At: at(3)},
		{URL: "https://files.test/b.yaml", At: at(3)},
		{URL: "git@github.com:acme/bases.git", Path: "part", At: at(5)},
		{URL: "https://charts.test", Chart: "demo", Version: "1.0.0", At: at(5)},
	}, output.Remotes)
	equal(t, map[string]string{
		"ConfigMap/a":    "kustomization.yaml:2:3 https://files.test/a.yaml",
		"ConfigMap/b":    "kustomization.yaml:3:3 https://files.test/b.yaml",
		"Deployment/web": "kustomization.yaml:3:3 https://github.com/acme/bases//common/web.yaml",
		"ConfigMap/r":    "kustomization.yaml:5:3 demo/templates/values.yaml",
	}, origins(output.Resources))

	_, err := newBuilder(mirror).Build(t.Context(), request(root, "bad"))
	const want = "bad/kustomization.yaml:2:3: https://github.com/acme/bases//broken/Kustomization, line 2: " +
		"broken/absent.yaml does not exist in https://github.com/acme/bases\n" +
		"bad/kustomization.yaml:3:3: ../x leads outside the repository in https://github.com/acme/bases"
	equal(t, want, describe(err))
}

func TestTheLibraryFetchesNothing(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
	}))
	defer server.Close()
	url := server.URL + "/f.yaml"
	plugin := func(kind, field string) string {
		return fmt.Sprintf(
			"transformers:\n- |\n  apiVersion: builtin\n  kind: %s\n  metadata: {name: p}\n  %s\n",
			kind,
			field,
		)
	}
	for _, kustomization := range []string{
		"resources: [URL]",
		"bases: [URL]",
		"components: [URL]",
		"crds: [URL]",
		"configurations: [URL]",
		"openapi: {path: URL}",
		"Resources: [URL]",
		"configMapGenerator: [{name: a, files: [URL]}]",
		"secretGenerator: [{name: a, envs: [URL]}]",
		"secretGenerator: [{name: a, env: URL}]",
		"patches: [{path: URL}]",
		"patchesJson6902: [{path: URL}]",
		"patchesStrategicMerge: [URL]",
		"replacements: [{path: URL}]",
		"generators: [URL]",
		"transformers: [URL]",
		"validators: [URL]",
		"transformers: [plugin]",
		"helmCharts: [{name: demo, valuesFile: URL}]",
		plugin("PatchTransformer", "PATH: URL"),
		plugin("PatchJson6902Transformer", "path: URL"),
		plugin("PatchStrategicMergeTransformer", "paths: [URL]"),
		plugin("ReplacementTransformer", "replacements: [{path: URL}]"),
		plugin("ValueAddTransformer", "targetFilePath: URL"),
		plugin("SecretGenerator", "files: [URL]"),
	} {
		content := files{
			"kustomization.yaml": strings.ReplaceAll(kustomization, "URL", `"`+url+`"`),
			"plugin/kustomization.yaml": "resources: [p.yaml]\n" +
				"patches: [{patch: '{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: \"" +
				url + "\"}'}]\n",
			"plugin/p.yaml": "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\n",
		}
		maps.Copy(content, chartFiles("charts/demo"))
		_, err := newBuilder("").Build(t.Context(), request(testenv.WriteFiles(t, content), "."))
		if !strings.Contains(describe(err), "is not in the cache, and --offline forbids fetching it") {
			t.Errorf("%s: the resolver was not asked: %s", kustomization, describe(err))
		}
	}
}

func TestClusterCountsOnlyForCharts(t *testing.T) {
	content := chartFiles("chart/charts/demo")
	content["chart/kustomization.yaml"] = "helmCharts: [{name: demo}]\n"
	content["plain/kustomization.yaml"] = "resources: []\n"
	root := testenv.WriteFiles(t, content)
	builder := newBuilder("")
	for dir, usesCluster := range map[string]bool{"chart": true, "plain": false} {
		r := request(root, dir)
		first := must(builder.Build(t.Context(), r))
		r.Capabilities.APIs = []string{"x/v1"}
		second := must(builder.Build(t.Context(), r))
		equal(t, usesCluster, first.UsesCluster)
		equal(t, usesCluster, first != second)
		equal(t, true, second == must(builder.Build(t.Context(), r)))
	}
}

func TestCustomSchemaDoesNotLeak(t *testing.T) {
	const patch = "resources: [web.yaml]\n" +
		"patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: " +
		"{spec: {containers: [{name: other}]}}}}'}]\n"
	root := testenv.WriteFiles(t, files{
		"own/kustomization.yaml":   patch + "openapi: {path: schema.json}\n",
		"own/schema.json":          "not a schema",
		"own/web.yaml":             deployment,
		"plain/kustomization.yaml": patch, "plain/web.yaml": deployment,
	})
	_, err := newBuilder("").Build(t.Context(), request(root, "own"))
	equal(
		t,
		"own/kustomization.yaml:2:11: kustomize cannot process this input "+
			"| look for an empty file, a field of the wrong type, or an invalid openapi schema",
		describe(err),
	)
	equal(t, true, bytes.Contains(build(t, "", request(root, "plain")).Resources[0].JSON, []byte("web:1")))
}

func TestDeprecatedFieldsCauseNoWarnings(t *testing.T) {
	root := testenv.WriteFiles(t, files{
		"kustomization.yaml": `
bases: [web.yaml]
commonLabels: {a: b}
imageTags: [{name: web, newTag: "2"}]
patchesStrategicMerge: [web.yaml]
patchesJson6902: [{target: {name: web}, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'}]
`,
		"web.yaml": deployment,
	})
	if os.Getenv("BUILD_QUIETLY") != "" {
		build(t, "", request(root, "."))
		log.SetFlags(0)
		log.Print("other lines pass")
		return
	}
	t.Setenv("BUILD_QUIETLY", "1")
	equal(t, "other lines pass\n", stderrOfSelf(t))
}
