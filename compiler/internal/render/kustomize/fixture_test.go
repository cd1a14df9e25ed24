package kustomize_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/internal/source"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

type files = map[string]string

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: web, image: "web:1", args: ["$(NAME)"]}
`

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newBuilder returns a builder that has a mirror and no network.
func newBuilder(mirror string) *kustomize.Builder {
	sources := must(source.New(source.Options{Mirror: mirror, Offline: true}))
	decoder := &decode.Decoder{}
	return kustomize.New(sources, helm.New(sources, decoder), decoder)
}

func request(root, dir string) kustomize.Request {
	return kustomize.Request{
		Space:        must(workspace.Open(root)),
		Dir:          dir,
		Capabilities: helm.Capabilities{Kubernetes: "1.32.0"},
	}
}

func build(t *testing.T, mirror string, r kustomize.Request) *kustomize.Output {
	t.Helper()
	output, err := newBuilder(mirror).Build(t.Context(), r)
	if err != nil {
		t.Fatal(describe(err))
	}
	return output
}

func objectsOf(text string) []model.Resource {
	return must(new(decode.Decoder).File([]byte(text), "objects.yaml", true))
}

func bodies(resources []model.Resource) []map[string]any {
	byJSON := func(a, b model.Resource) int { return slices.Compare(a.JSON, b.JSON) }
	resources = slices.SortedFunc(slices.Values(resources), byJSON)
	var all []map[string]any
	for _, each := range resources {
		all = append(all, each.Body())
	}
	return all
}

func describe(err error) string {
	var lines []string
	for _, each := range diag.All(err) {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s | %s", each.At, each.Message, each.Hint), " | "))
	}
	return strings.Join(lines, "\n")
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(testenv.Program(t, program), args...)
	command.Dir = dir
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", program, args, err, &stderr)
	}
	return string(output)
}

func edits(text string) *kustomize.Edits {
	var parsed kustomize.Edits
	return must(&parsed, json.Unmarshal([]byte(text), &parsed))
}

// stderrOfSelf runs the current test in a process of its own.
func stderrOfSelf(t *testing.T) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
	command.Stderr = &stderr
	if output, err := command.Output(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return stderr.String()
}
