package compiler_test

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler"
)

// This test replaces process-wide state, so it must not run in parallel.
func TestCompileLeavesStderrAndTheLoggerAlone(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
	dir := writeFleet(t, `
clusters: prd: kubernetes: "1.32.0"
addons: chart: {project: "any", namespace: "a", selector: {}, helm: {chart: "chart", values: a: b: c: "d"}}
addons: overlay: {project: "any", namespace: "b", selector: {}, kustomize: "overlay"}
`, map[string]string{
		"chart/Chart.yaml":           "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
		"chart/values.yaml":          "a: {b: text}\n",
		"chart/templates/all.yaml":   configMap + "data: {a: {{ toJson .Values.a | quote }}}\n",
		"overlay/kustomization.yaml": "resources: [settings.yaml]\npatchesStrategicMerge: [settings.yaml]\n",
		"overlay/settings.yaml":      configMap,
	})

	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	realStderr := os.Stderr
	realLog := log.Writer()
	t.Cleanup(func() {
		os.Stderr = realStderr
		log.SetOutput(realLog)
		stderr.Close()
	})
	var logged bytes.Buffer
	os.Stderr = stderr
	log.SetOutput(&logged)
	flags := log.Flags()
	prefix := log.Prefix()

	mustCompile(t, compiler.Options{Dir: dir})

	if os.Stderr != stderr {
		t.Error("os.Stderr was replaced")
	}
	if printed, err := os.ReadFile(stderr.Name()); err != nil || len(printed) > 0 {
		t.Errorf("os.Stderr got %q, %v", printed, err)
	}
	if log.Writer() != &logged || log.Flags() != flags || log.Prefix() != prefix {
		t.Error("the global logger was changed")
	}
	// Helm's warning shows that the logger was not swapped during the compile either.
	if !strings.Contains(logged.String(), "is a table") {
		t.Errorf("the logger got %q, want Helm's warning", &logged)
	}
}
