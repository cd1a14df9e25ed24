package compiler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
)

// versionedHub takes the tag of its controller's image, and further CUE.
const versionedHub = `
clusters: hub: kubernetes: "1.32"
_pod: spec: containers: [{name: "main", image: string | *"main:1"}]
addons: argocd: {
	project: "any"
	selector: {}
	resources: controller: {
		apiVersion: "apps/v1"
		kind:       "StatefulSet"
		metadata: name: "argocd-application-controller"
		spec: selector: matchLabels: app: "controller"
		spec: template: _pod & {metadata: labels: app: "controller"}
		spec: template: spec: containers: [{image: "registry.example.com:5000/argocd:%s"}]
	}
	resources: flags: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "argocd-cmd-params-cm"}
}
addons: db: {
	project: "any"
	selector: {}
	application: spec: syncPolicy: syncOptions: ["Prune=false"]
	resources: drain: _pod & {
		apiVersion: "v1"
		kind:       "Pod"
		metadata: {name: "drain", annotations: "argocd.argoproj.io/hook": "PreDelete"}
	}
}
%s`

func TestApplicationsFitTheHubsVersion(t *testing.T) {
	const timeout = `addons: argocd: resources: flags: data: "controller.sync.timeout.seconds": "600"`
	const newest = "refresh pre-delete paths"
	for _, each := range []struct{ tag, more, want string }{
		{"v3.1.9", "", "paths warning"},
		{"v3.2.0", "", "refresh paths warning"},
		{"v3.3.1@sha256:" + strings.Repeat("0", 64), "", "refresh pre-delete paths warning"},
		{"v3.4.0", "", newest},
		{"v3.4.0", timeout, "refresh pre-delete"},
		{"v3.5.1", timeout, newest},
		{"latest", timeout, newest},
		{"20260101", "", newest},
		{"v3.1.9", `clusters: hub: argocd: "3.5"`, newest},
		{"latest", `clusters: hub: argocd: "2.14"`, "paths warning"},
	} {
		dir := writeFleet(t, fmt.Sprintf(versionedHub, each.tag, each.more), nil)
		result := mustCompile(t, compiler.Options{Dir: dir})
		application := addonOn(t, result, "hub", "db")
		finalizers := manifest.Strings(application.Body(), "metadata", "finalizers")

		var got []string
		note := func(word string, holds bool) {
			if holds {
				got = append(got, word)
			}
		}
		note("refresh", manifest.Get(application.Body(), "spec", "syncPolicy", "retry", "refresh") == true)
		note("pre-delete", slices.Contains(finalizers, "pre-delete-finalizer.argocd.argoproj.io"))
		note("paths", application.Annotations["argocd.argoproj.io/manifest-generate-paths"] != "")
		note("warning", strings.Contains(asText(result), "warning[sync-option]: Prune=false protects nothing here"))
		if strings.Join(got, " ") != each.want {
			t.Errorf("%s %s: got %q, want %q", each.tag, each.more, got, each.want)
		}
	}
}

func TestServerSideApplyComesWithServerSideDiff(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, `
import "strings"
clusters: hub: kubernetes: "1.32"
for addon, size in {small: 1, large: 300_000} {
	addons: (addon): {
		project: "any"
		selector: {}
		resources: main: {apiVersion: "v1", kind: "ConfigMap", metadata: name: addon}
		resources: main: data: text: strings.Repeat("x", size)
	}
}`, nil)})
	for addon, want := range map[string]string{"small": "", "large": "ServerSideDiff=true"} {
		if got := addonOn(t, result, "hub", addon).Annotations["argocd.argoproj.io/compare-options"]; got != want {
			t.Errorf("%s has the compare options %q, want %q", addon, got, want)
		}
	}
}

func TestApplicationsOfALargeFleetTrustNoWebhook(t *testing.T) {
	// A cluster with the addon has 100 files, so 30 of them have as many as a webhook lists.
	const fleet = `
import "list"
clusters: hub: {kubernetes: "1.32", labels: size: %q}
clusters: small: {kubernetes: "1.32", hub: "hub", labels: size: "small"}
for i in list.Range(2, %d, 1) {
	clusters: "c\(i)": {kubernetes: "1.32", hub: "hub", labels: size: "large"}
}
addons: many: {
	project: "any"
	selector: size: "large"
	for i in list.Range(0, 95, 1) {
		resources: "r\(i)": {apiVersion: "v1", kind: "ConfigMap", metadata: name: "r\(i)"}
	}
}`
	for _, each := range []struct {
		hub      string
		clusters int
		// want counts the Applications with the annotation.
		want int
	}{{"large", 30, 1 + 30 + 29}, {"large", 31, 0}, {"small", 31, 1 + 31}} {
		dir := writeFleet(t, fmt.Sprintf(fleet, each.hub, each.clusters), nil)
		got := 0
		for _, file := range mustCompile(t, compiler.Options{Dir: dir, Keep: compiler.KeepFiles}).Files {
			got += strings.Count(string(file.Data), "manifest-generate-paths")
		}
		if got != each.want {
			t.Errorf("%d clusters with a %s hub: got %d, want %d", each.clusters, each.hub, got, each.want)
		}
	}
}
