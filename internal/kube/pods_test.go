package kube_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

func TestPodTemplates(t *testing.T) {
	const pod = "{serviceAccountName: web}"
	const template = "{spec: " + pod + "}"
	for _, c := range []struct {
		apiVersion, kind, spec string
		want                   []string
	}{
		{"v1", "Pod", pod, []string{"spec"}},
		{"apps/v1", "Deployment", "{template: " + template + "}", []string{"spec.template.spec"}},
		{
			"batch/v1", "CronJob", "{jobTemplate: {spec: {template: " + template + "}}}",
			[]string{"spec.jobTemplate.spec.template.spec"},
		},
		{
			"ray.io/v1", "RayCluster", "{workerGroupSpecs: [{}, {template: " + template + "}]}",
			[]string{"spec.workerGroupSpecs[1].template.spec"},
		},
		{
			"kubeflow.org/v1", "TFJob", "{tfReplicaSpecs: {Worker: {template: " + template + "}}}",
			[]string{"spec.tfReplicaSpecs.Worker.template.spec"},
		},
		{"argoproj.io/v1alpha1", "Rollout", "{workloadRef: {name: web}}", nil},
		{"apps/v1", "Deployment", "{template: {spec: {containers: 7}}}", nil},
		{"example.com/v1", "Deployment", "{template: " + template + "}", nil},
	} {
		text := "{apiVersion: " + c.apiVersion + ", kind: " + c.kind + ", metadata: {name: a}, spec: " + c.spec + "}"
		body, err := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
		if err != nil {
			t.Fatal(err)
		}
		object, err := manifest.New(manifest.Map(body))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, each := range kube.PodTemplates(object) {
			if each.Spec.ServiceAccountName == "web" {
				got = append(got, each.Field("spec").String())
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
}
