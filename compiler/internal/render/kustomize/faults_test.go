package kustomize_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/testenv"
)

func TestFaults(t *testing.T) {
	bomb := configMap("bomb") + "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	root := testenv.WriteFiles(t, files{
		"app/web.yaml":    deployment,
		"app/copy.yaml":   deployment,
		"app/broken.yaml": configMap("fine") + "---\nkind: Secret\nstringData:\n\tpassword: hunter2\n",
		"app/nameless.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {generateName: s-}\n" +
			"stringData: {password: hunter2}\n",
		"app/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n" +
			"stringData: {password: hunter2}\n",
		"app/twice.yaml": configMap("fine") + "---\napiVersion: v1\nkind: Secret\nmetadata:\n" +
			"  name: s\n  labels:\n    a: b\n    a: b\n",
		"app/bomb.yaml":           bomb,
		"app/empty.json":          "",
		"loose/web.yaml":          deployment,
		"loop/kustomization.yaml": "resources: [../app]\n",
		"part/kustomization.yaml": "kind: Component\nreplicas:\n- {name: web, count: 1}\n- {name: db, count: 1}\n",
	})
	outside := testenv.WriteFiles(t, files{"x.yaml": configMap("x")})
	if err := os.Symlink(outside, filepath.Join(root, "app", "link")); err != nil {
		t.Skip(err)
	}
	const web, secret = "resources: [web.yaml]\n", "resources: [secret.yaml]\n"
	for _, test := range []struct{ kustomization, want string }{
		{"", `K:1:1: the kustomization is empty | for one with no objects, write ` + "`resources: []`"},
		{
			"resource: [web.yaml]\nimages:\n- {name: web, newTag: 1.2}\n",
			"K:3:15: images[0].newTag must be a string, not a number | put the value in quotes\n" +
				`K:1:1: a kustomization has no field resource | did you mean "resources"?`,
		},
		{web + "kind: Kustomisation\n", "K:2:1: kind should be Kustomization or Component"},
		{
			"resources:\n- web.yml\n- ../loose\n",
			`K:2:3: app/web.yml does not exist | did you mean "web.yaml"?` +
				"\nK:3:3: loose has no kustomization.yaml | add one that lists the folder's files under resources",
		},
		{
			"resources: [../loose/web.yaml]",
			"K:1:13: ../loose/web.yaml is outside the kustomization's folder, " +
				"which kustomize allows for bases only " +
				"| move the file here, or give its folder a kustomization.yaml and list that folder",
		},
		{
			"resources:\n- ../../x\n- link/x.yaml\n- /x.yaml\n",
			"K:2:3: ../x leads outside the repository\nK:3:3: app/link/x.yaml leads outside the repository\n" +
				"K:4:3: /x.yaml leads outside the repository",
		},
		{
			"resources: [../loop]",
			"loop/kustomization.yaml:1:13: app leads back to app, which makes a cycle " +
				"| a base cannot be, or contain, a folder that includes it",
		},
		{"resources: [../part]", "K:1:13: part is a Component, not a Kustomization | list it under components"},
		{
			"resources: [broken.yaml]",
			"app/broken.yaml:8: invalid YAML: a line is indented with a tab, or an unquoted value starts with @, " +
				"% or `",
		},
		{
			"resources: [twice.yaml]",
			"app/twice.yaml:11:5: metadata.labels.a is set again on line 12, which kustomize refuses | make them one",
		},
		{"resources: [nameless.yaml]", "app/nameless.yaml:3:1: Secret/s- has no metadata.name, which kustomize needs"},
		{"resources: [bomb.yaml]", "app/bomb.yaml:1: invalid YAML: its aliases expand past the limit"},
		{
			"resources:\n- web.yaml\n- copy.yaml\n- secret.yaml\n",
			"K:3:3: Deployment/web is included twice | remove one, or turn the second into a patch",
		},
		{
			web + "components: [../part]\n",
			"part/kustomization.yaml:4:3: replicas names db, but no workload has that name",
		},
		{
			web + "crds: [empty.json]\n",
			"K:2:8: kustomize cannot process this input " +
				"| look for an empty file, a field of the wrong type, or an invalid openapi schema",
		},
		{
			web + "patches:\n- path: web.yaml\n- path: secret.yaml\n- path: web.yaml\n",
			"K:4:3: the patch is for Secret/s, which is not among the resources " +
				"| its apiVersion, kind, name and namespace must all match",
		},
		{
			web + "patches:\n- {target: {name: web}, patch: '[{\"op\": \"add\", \"path\": \"/a/b\", \"value\": " +
				"\"hunter2\"}]'}\n",
			"K:3:3: the patch cannot add /a/b: there is no such path",
		},
		{
			web + "patches:\n- patch: 'password: hunter2'\n",
			"K:3:3: the patch is neither a strategic merge patch nor a list of JSON patch operations " +
				"| check its YAML; a strategic merge patch needs kind and metadata.name",
		},
		{
			secret + "patches:\n- patch: '{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: " +
				"[hunter2]}'\n",
			"K:3:3: a field is a map, a list or a scalar where another of these is needed",
		},
		{
			secret + "replacements:\n- source: {kind: Secret, fieldPath: stringData.password, options: " +
				"{delimiter: /, index: 2}}\n  targets: [{select: {kind: Secret}}]\n",
			"K:3:3: the replacement's value has no part with index 2",
		},
		{"secretGenerator:\n- {name: s, literals: [hunter2]}\n", "K:2:3: a literal is not written as key=value"},
		{
			"configMapGenerator:\n- {name: c, behavior: merge}\n",
			"K:2:3: there is no ConfigMap/c to merge with or replace " +
				"| its name and namespace must match those in the base; else remove behavior",
		},
		{
			secret + "secretGenerator:\n- {name: s}\n",
			"K:3:3: Secret/s exists already | add `behavior: merge` or `behavior: replace`",
		},
		{
			web + "sortOptions: {order: best}\n",
			"K:2:1: kustomize fails here: the field 'sortOptions.order' must be one of [fifo, legacy]",
		},
		{
			"generators:\n- '{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: k}}'\n",
			"K:2:3: ksops is an external plugin, and garboard starts no programs " +
				"| only kustomize's built-in plugins run, as in Argo CD by default",
		},
		{"helmCharts:\n- name: demo\n", "K:2:3: app/charts/demo does not exist"},
	} {
		testenv.Write(t, filepath.Join(root, "app", "kustomization.yaml"), test.kustomization)
		_, err := newBuilder("").Build(t.Context(), request(root, "app"))
		equal(t, test.want, strings.ReplaceAll(describe(err), "app/kustomization.yaml", "K"))
	}
}
