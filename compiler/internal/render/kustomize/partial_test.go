package kustomize_test

import (
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

func TestPartialBuildsKeepTheStepsThatWork(t *testing.T) {
	patch := func(name, key string) string { return configMap(name) + "data: {" + key + ": set}\n" }
	root := testenv.WriteFiles(t, files{
		"list/kustomization.yaml": "resources: [own.yaml, 'https://example.com/hidden.yaml']\n",
		"list/own.yaml":           configMap("own"),
		"base/kustomization.yaml": `
resources: [../list]
configMapGenerator:
- {name: made, literals: [a=b], options: {disableNameSuffixHash: true}}
- {name: far, behavior: merge}
patches: [{path: a.yaml}, {path: hidden.yaml}, {path: b.yaml}, {path: hidden.yaml}]
replicas: [{name: far, count: 1}]
`,
		"base/a.yaml":            patch("own", "a"),
		"base/b.yaml":            patch("own", "b"),
		"base/hidden.yaml":       patch("hidden", "c"),
		"one/kustomization.yaml": "resources: [../base]\n",
		"two/kustomization.yaml": "resources: [../base]\npatchesStrategicMerge: [hidden.yaml]\n",
		"two/hidden.yaml":        patch("hidden", "d"),
	})
	want := objectsOf(configMap("own") + "data: {a: set, b: set}\n---\n" + configMap("made") + "data: {a: b}\n")
	builder := newBuilder("")
	asked := request(root, ".")
	asked.Partial = true
	// The later builds reuse what the first has found out about the base.
	for _, asked.Dir = range []string{"one", "two", "base"} {
		equal(t, bodies(want), bodies(must(builder.Build(t.Context(), asked)).Resources))
	}
}
