package compiler_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func account(name string) string {
	return "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: " + name + "}\n"
}

func TestChartsManifestsAndBasesFromGit(t *testing.T) {
	files := withChart(map[string]string{
		"plain/a.yaml": account("plain"), "plain/deep/b.yml": account("deep"), "plain/README.md": "text",
		"base/kustomization.yaml": "resources: [a.yaml]\n", "base/a.yaml": account("base"),
	})
	source := gittest.Init(t, files)
	mirror := t.TempDir()
	gittest.Git(t, source, "tag", "v1")
	gittest.Git(t, source, "clone", "-q", "--bare", ".", filepath.Join(mirror, "git.example.com", "acme", "parts.git"))
	dir := writeFleet(t, `
_parts: "https://git.example.com/acme/parts.git"
clusters: one: kubernetes: "1.32"
addons: b: {
	project: "any"
	selector: {}
	helm: {git: _parts, chart: "chart", version: "v1"}
	manifests: [{git: _parts, ref: "v1", path: "plain"}]
	kustomize: "overlay"
}`, map[string]string{
		"overlay/kustomization.yaml": "resources:\n- https://git.example.com/acme/parts.git//base?ref=v1\n",
	})
	result := mustCompile(t, compiler.Options{Dir: dir, Mirror: mirror})
	var names []string
	for _, resource := range addonOn(t, result, "one", "b").Resources {
		names = append(names, resource.Name)
	}
	if diff := cmp.Diff([]string{"echo", "base", "plain", "deep"}, names); diff != "" || len(result.Diagnostics) > 0 {
		t.Error(diff, asText(result))
	}
	if _, err := result.Write(t.Context(), ""); err != nil {
		t.Fatal(err)
	}
	commit := strings.TrimSpace(gittest.Git(t, source, "rev-parse", "HEAD"))
	want := "# garboard lock, format 1\ngit https://git.example.com/acme/parts.git v1 " + commit + "\n"
	if diff := cmp.Diff(want, readTree(t, dir)["garboard.lock"]); diff != "" {
		t.Error(diff)
	}
}

func TestCalendarVersionIsExact(t *testing.T) {
	const version = "v2021.07.13-r2"
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	err := packer.AddFS(fstest.MapFS{
		"web/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: web, version: " + version + "}")},
		"web/templates/a.yaml": {Data: []byte(account("web"))},
	})
	if err := errors.Join(err, packer.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	mirror := testenv.WriteFiles(t, map[string]string{"charts.example.com/web-" + version + ".tgz": archive.String()})
	dir := writeFleet(t, `
clusters: one: kubernetes: "1.32"
addons: a: {project: "any", selector: {}}
addons: a: helm: {repo: "https://charts.example.com", chart: "web", version: "`+version+`"}`, nil)

	result := mustCompile(t, compiler.Options{Dir: dir, Mirror: mirror})
	if len(addonOn(t, result, "one", "a").Resources) != 1 || len(result.Diagnostics) > 0 {
		t.Error(asText(result))
	}
}

func TestAWarmCacheContactsNothing(t *testing.T) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte(account("remote")))
	}))
	defer server.Close()
	options := compiler.Options{CacheDir: t.TempDir(), Dir: writeFleet(t, `
clusters: {one: kubernetes: "1.32", two: kubernetes: "1.33"}
addons: a: {project: "any", selector: {}, manifests: ["`+server.URL+`/v1/a.yaml"]}`, nil)}
	for range 2 {
		result, err := compiler.Compile(t.Context(), options)
		if err == nil {
			_, err = result.Write(t.Context(), "")
		}
		if err != nil || requests.Load() != 1 {
			t.Fatalf("%d requests: %v", requests.Load(), err)
		}
	}
	options.CacheDir = t.TempDir()
	if result := compileDir(t, options); !result.EnvironmentFailed || requests.Load() != 1 {
		t.Errorf("offline with a cold cache:\n%s", asText(result))
	}
}

func TestKustomizeBuildsEveryGeneratedFolder(t *testing.T) {
	kustomize := testenv.Program(t, "kustomize")
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
clusters: one: {kubernetes: "1.32", register: {}}
clusters: bare: {kubernetes: "1.32", addons: [string]: enabled: false, addons: {a: {}, empty: {}}}
addons: [string]: {project: "any", selector: {}}
addons: {a: manifests: ["a.yaml"], empty: {}}`, map[string]string{"a.yaml": account("a")})})
	dir := testenv.WriteFiles(t, treeOf(result))
	for _, application := range result.Applications {
		output, err := exec.Command(kustomize, "build", filepath.Join(dir, application.Folder)).CombinedOutput()
		if err != nil || len(testenv.DecodeAsClient(t, output)) != len(application.Resources) {
			t.Errorf("%s: %v\n%s", application.Folder, err, output)
		}
	}
}
