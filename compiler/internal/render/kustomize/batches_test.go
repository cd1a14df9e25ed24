package kustomize

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// service holds objects that name each other, those of the next service, and some that all share.
const service = `
apiVersion: v1
kind: ServiceAccount
metadata: {name: account-%[1]d, namespace: old-%[3]d}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings-%[1]d, namespace: old-%[3]d}
data:
  text: |
    a
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "system:binding-%[1]d"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
- {kind: ServiceAccount, name: account-%[2]d, namespace: old-0}
- {kind: ServiceAccount, name: account-%[2]d, namespace: team}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web-%[1]d, namespace: old-%[3]d}
spec:
  template:
    spec:
      serviceAccountName: account-%[2]d
      containers: [{name: web, image: "web:1", envFrom: [{configMapRef: {name: made}}]}]
      volumes: [{name: a, configMap: {name: settings-%[2]d}}, {name: b, configMap: {name: a-settings-%[2]d}}]
`

// largeTree has most services in a base, and the rest in the root.
func largeTree(services int, base, root string) tree {
	files := tree{
		"/base/kustomization.yaml": []byte("kind: Kustomization\nresources: [objects]\n" + base),
		"/root/kustomization.yaml": []byte("kind: Kustomization\nresources: [../base, more]\n" + root),
	}
	mark := 0
	for i := range services {
		name := "/base/objects"
		if i >= services*3/4 {
			name = "/root/more"
		}
		for document := range strings.SplitSeq(fmt.Sprintf(service, i, (i+services/2)%services, i%2), "---") {
			mark++
			files[name] = fmt.Appendf(files[name], "---\n%s: %d%s", markField, mark, document)
		}
	}
	return files
}

const overlaySteps = `
namespace: team
nameSuffix: -z
labels: [{pairs: {team: a}, includeSelectors: true}]
images: [{name: web, newTag: "2"}]
replicas: [{name: web-3, count: 2}]
configMapGenerator: [{name: made, literals: [a=b]}]
patches:
- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-1, namespace: old-1}, spec: {paused: true}}'
- target: {kind: Deployment, name: web-1.*}
  patch: '[{"op": "add", "path": "/spec/template/spec/volumes/0/configMap/name", "value": "settings-9"}]'
`

func TestBatchesEqualOneBuild(t *testing.T) {
	for name, files := range map[string]tree{
		"plain":   largeTree(90, "", ""),
		"overlay": largeTree(90, "namePrefix: a-\n", overlaySteps),
	} {
		want, err := files.runLibrary("root", asWritten)
		got, ok := files.buildInBatches("root")
		if err != nil || !ok {
			t.Fatalf("%s: one build gives %v, and batches are used: %v", name, err, ok)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-one build +batches):\n%s", name, diff)
		}
	}
}

func TestBatchesAreRefused(t *testing.T) {
	for name, root := range map[string]string{
		"replacement": "replacements: [{source: {kind: ConfigMap}, targets: []}]\n",
		"rename":      `patches: [{target: {name: web-1}, patch: '[{op: add, path: /metadata/name, value: b}]'}]`,
		"deletion":    `patches: [{target: {name: web-1}, patch: '{$patch: delete, kind: A, metadata: {name: a}}'}]`,
		"error":       "replicas: [{name: absent, count: 1}]\n",
	} {
		if _, ok := largeTree(90, "", root).buildInBatches("root"); ok {
			t.Errorf("%s: batches are used", name)
		}
	}
}

func TestALargeBuildIsLinear(t *testing.T) {
	cost := func(services int) float64 {
		files := largeTree(services, "", "namespace: team\n")
		return testing.AllocsPerRun(1, func() {
			if _, err := files.build("root"); err != nil {
				t.Fatal(err)
			}
		})
	}
	if few, many := cost(75), cost(150); many > 2.3*few {
		t.Errorf("600 objects take %.0f allocations, and 300 take %.0f", many, few)
	}
}
