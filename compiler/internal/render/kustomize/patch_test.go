package kustomize_test

import (
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/internal/render/kustomize"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

const awkward = `{big: 9007199254740993, float: 1.5, word: "on", date: "2024-01-01", octal: "0123", exp: "1e3", ` +
	`none: null, map: {}, list: [], text: " a\n\n b \n"}`

const rendered = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: one, labels: {tier: front}}
spec:
  template:
    spec:
      containers:
        - {name: web, image: "web:1", env: [{name: A, value: "1"}]}
        - {name: side, image: "side:1"}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: one}, data: {a: "1"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: two}}
`

func patch(target *kustomize.Target, text string) kustomize.Patch {
	return kustomize.Patch{
		Target: target,
		Text:   []byte(text),
		Origin: model.Origin{Position: model.Position{File: "fleet.cue", Line: 7}},
	}
}

func TestPatchesMatchTheBinary(t *testing.T) {
	const web = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web, namespace: one}\n"
	for _, test := range []struct {
		selector string
		target   *kustomize.Target
		text     string
	}{
		{
			text: web + "spec: {replicas: 2, template: {spec: {containers: [{name: web, env: [{name: B, value: " +
				"on}]}, {name: side, $patch: delete}, {name: new}]}}}",
		},
		{text: web + "spec: {template: {spec: {$patch: replace, hostPID: true}}}"},
		{text: web + "spec: {template: {$patch: delete}}"},
		{
			text: web + "$patch: delete\n---\n" +
				"{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: one}, data: {a: null, b: c}}",
		},
		{
			"{labelSelector: tier in (front)}",
			&kustomize.Target{LabelSelector: "tier in (front)"},
			"kind: Any\nmetadata: {name: any, labels: {new: label}}",
		},
		{
			"{name: set.*, namespace: two}",
			&kustomize.Target{Name: "set.*", Namespace: "two"},
			"- {op: add, path: /metadata/annotations/a~1b, value: c}",
		},
		{
			"{group: apps}",
			&kustomize.Target{Group: "apps"},
			`[{"op": "move", "from": "/spec/template", "path": "/spec/moved"}]`,
		},
	} {
		entry := "{path: patch.yaml}"
		if test.target != nil {
			entry = "{path: patch.yaml, target: " + test.selector + "}"
		}
		root := testenv.WriteFiles(t, files{
			"kustomization.yaml": "resources: [all.yaml]\npatches: [" + entry + "]\n",
			"all.yaml":           rendered,
			"patch.yaml":         test.text,
		})
		got := must(newBuilder("").Patch(objectsOf(rendered), []kustomize.Patch{patch(test.target, test.text)}))
		equal(t, bodies(objectsOf(run(t, root, "kustomize", "build"))), bodies(got))
	}
}

func TestPatchLeavesTheRestAlone(t *testing.T) {
	object := func(image string) string {
		const pod = `{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: one}, extra: AWKWARD,
  spec: {containers: [
    {name: a, image: IMAGE, extra: AWKWARD},
    {name: b, extra: AWKWARD, env: [{name: A, value: "1"}, {name: A, value: "2"}]}]}}`
		return strings.NewReplacer("AWKWARD", awkward, "IMAGE", image).Replace(pod)
	}
	for _, each := range []kustomize.Patch{
		patch(nil, "\ufeffkind: Pod\r\nmetadata: {name: p}\r\nspec: {containers: [{name: a, image: new}]}\r\n"),
		patch(&kustomize.Target{Kind: "Pod"}, "[{op: replace, path: /spec/containers/0/image, value: new}]"),
	} {
		builder := newBuilder("")
		input := objectsOf(object("old") + "\n---\n" + configMap("other"))
		got := must(builder.Patch(input, []kustomize.Patch{each}))
		equal(t, objectsOf(object("new"))[0].Body(), got[0].Body())
		equal(t, objectsOf(object("old"))[0].Body(), input[0].Body())
		equal(t, input[0].Origin.Position, got[0].Origin.Position)
		equal(t, true, got[1].Object == input[1].Object)
		again := must(builder.Patch(input, []kustomize.Patch{each}))
		equal(t, true, got[0].Object == again[0].Object)
	}
}

func TestPatchFaults(t *testing.T) {
	web := &kustomize.Target{Name: "web"}
	for _, test := range []struct {
		patch kustomize.Patch
		want  string
	}{
		{
			patch(&kustomize.Target{Kind: "Deploymnet"}, "a: b"),
			`the patch's target {kind: "Deploymnet"} matches no object | did you mean "Deployment"?`,
		},
		{
			patch(nil, "{kind: Deployment, metadata: {name: wbe}}"),
			`the patch is for Deployment/wbe, which matches no object | did you mean "web"?`,
		},
		{
			patch(nil, "{kind: Deployment, metadata: {name: web, namespace: two}}"),
			`the patch is for Deployment/web, which matches no object ` +
				`| did you mean Deployment/web (apps/v1) in namespace one?`,
		},
		{
			patch(nil, "{kind: ConfigMap, metadata: {name: settings}}"),
			`the patch is for ConfigMap/settings, which is in both one and two ` +
				`| give it a metadata.namespace or, to patch both, a target`,
		},
		{
			patch(&kustomize.Target{Name: "*"}, "a: b"),
			`the patch's target {name: "*"} has an invalid regular expression | write ".*" for any text`,
		},
		{
			patch(web, "[{op: add, path: /spec/templat/x, value: hunter2}]"),
			`the patch cannot add /spec/templat/x: Deployment/web has no /spec/templat | did you mean "template"?`,
		},
		{
			patch(web, "[{op: repalce}]"),
			`operation 1 of the patch needs an op: add, remove, replace, move, copy or test | did you mean "replace"?`,
		},
		{
			patch(web, "spec: {template: [hunter2]}"),
			`the patch does not fit Deployment/web: it has a map, ` +
				`a list or a scalar where the object has another of these`,
		},
		{patch(nil, "[{op: remove, path: /spec}]"), `a JSON patch needs a target`},
		{patch(web, "# nothing"), `the patch is empty`},
	} {
		_, err := newBuilder("").Patch(objectsOf(rendered), []kustomize.Patch{test.patch})
		equal(t, "fleet.cue:7: "+test.want, describe(err))
	}
	optional := patch(&kustomize.Target{Kind: "Job"}, "a: b")
	optional.Optional = true
	unchanged := must(newBuilder("").Patch(objectsOf(rendered), []kustomize.Patch{optional}))
	equal(t, bodies(objectsOf(rendered)), bodies(unchanged))
}
