package upgrade_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func TestMain(m *testing.M) {
	gittest.Isolate()
	os.Exit(m.Run())
}

const (
	oldValues = "logs: {level: info}\nreplicaCount: 1\nlegacy: x\nhosts: []\nport: 80\ntimeout: 5\n" +
		"adminPassword: hunter2hunter2\ncache: {enabled: false, size: 1}\n"
	newValues = "logging: {level: info}\nreplicas: 1\nhosts: {}\nport: 8080\ntimeout: 6\nfresh: 1\n" +
		"adminPassword: swordfish99swordfish\ncache: {enabled: false, size: 2}\n"
	sharedReads = "{{ .Values.port }} {{ .Values.timeout }} {{ len .Values.hosts }} {{ len .Values.adminPassword }} " +
		"{{ .Values.cache.enabled }} {{ .Values.cache.size }} "
	readme   = "### 3.0.0\n\nLater.\n\n### 2.0.0\n\nSee [the guide](x), @all.\n\nMore.\n\n### 1.0.0\n\nPast.\n"
	oldReads = sharedReads + "{{ .Values.logs.level }} {{ .Values.replicaCount }} {{ .Values.legacy }}"
	newReads = sharedReads + "{{ .Values.logging.level }} {{ .Values.replicas }} {{ .Values.fresh }}"
)

// chartFiles returns a version of the chart web. Version 2 renames values, and version 3 suits no cluster.
func chartFiles(version string) map[string]string {
	values, reads := newValues, newReads
	if strings.HasPrefix(version, "1.") {
		values, reads = oldValues, oldReads
	}
	metadata := "apiVersion: v2\nname: web\nversion: " + version + "\n"
	if version == "3.0.0" {
		metadata += "kubeVersion: '>=1.40.0-0'\ndeprecated: true\n"
	}
	return map[string]string{
		"Chart.yaml":  metadata,
		"values.yaml": values,
		"README.md":   readme,
		"templates/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }} }\n" +
			"data: {version: '{{ .Chart.Version }}', text: '" + reads + "'}\n",
	}
}

func chartArchive(t *testing.T, version string) string {
	t.Helper()
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for name, text := range chartFiles(version) {
		headerErr := archive.WriteHeader(&tar.Header{Name: "web/" + name, Mode: 0o644, Size: int64(len(text))})
		if _, err := archive.Write([]byte(text)); errors.Join(headerErr, err) != nil {
			t.Fatal(headerErr, err)
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func newMirror(t *testing.T, versions ...string) string {
	t.Helper()
	files := map[string]string{}
	for _, version := range versions {
		files["charts.example.com/web-"+version+".tgz"] = chartArchive(t, version)
	}
	return testenv.WriteFiles(t, files)
}

const fleetFile = `package fleet

fleet: repo: "https://git.example.com/fleet.git"
projects: infra: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "default"}]}
clusters: dev: {kubernetes: "1.33", labels: env: "dev"}
clusters: stg: {kubernetes: "1.33", labels: env: "stg"}
clusters: prd: {kubernetes: "1.33", labels: env: "prd"}
addons: [string]: {project: "infra", namespace: "default", selector: {}}
_web: {repo: "https://charts.example.com", chart: "web"}
`

const header = "package fleet\n\n"

// newFleet writes a fleet with the given files, and compiles it.
func newFleet(t *testing.T, mirror string, files map[string]string) compiler.Options {
	t.Helper()
	options := compiler.Options{Dir: testenv.WriteFiles(t, files), Mirror: mirror, Offline: mirror != ""}
	testenv.Write(t, filepath.Join(options.Dir, "fleet.cue"), fleetFile)
	mustCompile(t, options, compiler.Output{})
	return options
}

func mustCompile(t *testing.T, options compiler.Options, output compiler.Output) {
	t.Helper()
	options.FrozenLock = output.Check
	result, _, err := compiler.CompileTo(t.Context(), options, output)
	if err != nil {
		t.Fatal(err)
	}
	if result.Failed() {
		t.Fatal(result.Diagnostics[0].Message)
	}
}

// readAll returns every file of a folder.
func readAll(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
