package kube_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

func release(minor int) kube.Version { return kube.Version{Major: 1, Minor: minor} }

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{
		"1.32":                "1.32.0",
		"1.32.8":              "1.32.8",
		"v1.32.8-eks-e386d34": "1.32.8",
		"v1.30.2+k3s1":        "1.30.2",
		"1.29+":               "1.29.0",
	} {
		if got, err := kube.ParseVersion(text); err != nil || got.String() != want {
			t.Errorf("%q gives %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "1", "latest", "1.x", "1.32.8.1", "0.0", "1..2", "1.99999999999"} {
		if got, err := kube.ParseVersion(text); err == nil {
			t.Errorf("%q gives %s; want an error", text, got)
		}
	}
}

func TestServed(t *testing.T) {
	for _, c := range []struct {
		version          kube.Version
		apiVersion, kind string
		state            kube.State
		since            kube.Version
		replacement      string
	}{
		{release(24), "batch/v1beta1", "CronJob", kube.Available, release(8), ""},
		{release(25), "batch/v1beta1", "CronJob", kube.Removed, release(25), "batch/v1"},
		{release(99), "extensions/v1beta1", "Ingress", kube.Removed, release(22), "networking.k8s.io/v1"},
		{release(32), "policy/v1beta1", "PodSecurityPolicy", kube.Removed, release(25), ""},
		{release(20), "policy/v1", "PodDisruptionBudget", kube.NotYet, release(21), "policy/v1beta1"},
		{release(33), "resource.k8s.io/v1beta1", "DeviceClass", kube.OffByDefault, release(32), ""},
		{release(32), "apps/v2", "Deployment", kube.Unknown, kube.Version{}, "apps/v1"},
		{release(32), "example.com/v1", "Widget", kube.Unknown, kube.Version{}, ""},
		{kube.Version{}, "batch/v1beta1", "CronJob", kube.Available, release(8), ""},
	} {
		want := kube.Availability{State: c.state, Since: c.since, Replacement: c.replacement}
		if diff := cmp.Diff(want, kube.Served(c.version, c.apiVersion, c.kind)); diff != "" {
			t.Errorf("%s %s on %s:\n%s", c.apiVersion, c.kind, c.version, diff)
		}
	}
}

func TestBuiltinAPIsOfNewerReleasesAreTheNewest(t *testing.T) {
	apis := kube.BuiltinAPIs(release(99))
	if !slices.Equal(apis, kube.BuiltinAPIs(release(37))) || !slices.Contains(apis, "v1/Pod") {
		t.Errorf("got %v", apis)
	}
}

func TestParseCRD(t *testing.T) {
	objects, err := manifest.Objects(manifest.Split([]byte(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1alpha1, served: false}, {name: v1beta1, served: true}, {name: v1, served: true, storage: true}]
`))[0])
	if err != nil {
		t.Fatal(err)
	}
	got, _ := kube.ParseCRD(objects[0])
	got.Object = nil
	want := kube.CRD{
		Group:    "example.com",
		Kind:     "Widget",
		Plural:   "widgets",
		Versions: []string{"v1beta1", "v1"},
		Storage:  "v1",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
