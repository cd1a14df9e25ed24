package argo_test

import (
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

func objectOf(t *testing.T, apiVersion, kind, name string, fields map[string]any) *model.Object {
	t.Helper()
	body := map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}}
	object, err := manifest.New(manifest.Merge(body, fields))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

// settingsOf reads copies of argocd-cm that each have one key.
func settingsOf(t *testing.T, key string, values ...string) *argo.Settings {
	t.Helper()
	var copies []model.Resource
	for _, value := range values {
		fields := map[string]any{"data": map[string]any{key: value}}
		copies = append(copies, model.Resource{Object: objectOf(t, "v1", "ConfigMap", "argocd-cm", fields)})
	}
	return argo.ReadSettings(copies, argo.Version{})
}

func TestSettingsIgnoreAField(t *testing.T) {
	const prefix = "resource.customizations.ignoreDifferences."
	application := objectOf(t, argo.APIVersion, "Application", "web", nil)
	hooks := objectOf(t, "admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "guard", nil)
	field := model.Path{"webhooks", "1", "clientConfig", "caBundle"}
	for _, c := range []struct {
		key, value string
		want       bool
	}{
		{prefix + "all", "jsonPointers: [/webhooks/1/clientConfig]", true},
		{prefix + "all", "jsonPointers: [/webhooks/0/clientConfig/caBundle]", false},
		{prefix + "all", "jsonPointers: [/webhooks/1/client]", false},
		{prefix + "all", "jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle']", true},
		{prefix + "all", `jqPathExpressions: ['.webhooks[] | select(.name | test("a"))']`, true},
		{prefix + "all", `jqPathExpressions: ['.metadata.labels, .webhooks[]["clientConfig"]']`, true},
		{prefix + "all", "jqPathExpressions: ['.webhooks[]?.failurePolicy']", false},
		{prefix + "all", "jsonPointers: 7", false},
		{prefix + "admissionregistration.k8s.io_MutatingWebhookConfiguration", "jsonPointers: [/webhooks]", true},
		{prefix + "MutatingWebhookConfiguration", "jsonPointers: [/webhooks]", false},
		{"resource.customizations", "'*.k8s.io/*': {ignoreDifferences: 'jsonPointers: [/webhooks]'}", true},
		{"resource.customizations.ignoreResourceUpdates.all", "jsonPointers: [/webhooks]", false},
	} {
		if got := settingsOf(t, c.key, c.value).IgnoredIn(application, hooks).MayCover(field); got != c.want {
			t.Errorf("%s: %s: got %t, want %t", c.key, c.value, got, c.want)
		}
	}
}

func TestExclusions(t *testing.T) {
	const edge = "https://edge.example.com"
	const onEdge = "[{apiGroups: [apps], clusters: ['https://edge.*']}]"
	deployment := objectOf(t, "apps/v1", "Deployment", "web", nil)
	for _, c := range []struct {
		key    string
		copies []string
		server string
		want   argo.ExclusionCause
	}{
		{"resource.exclusions", []string{onEdge}, edge, argo.InExclusions},
		{"resource.exclusions", []string{onEdge}, argo.InClusterServer, argo.NotExcluded},
		{"resource.exclusions", []string{onEdge}, "", argo.NotExcluded},
		{"resource.exclusions", []string{onEdge, "[]"}, edge, argo.NotExcluded},
		{"resource.exclusions", []string{"[{kinds: ['Deploy*']}]"}, edge, argo.NotExcluded},
		{"resource.exclusions", []string{"[{kinds: 7}]"}, edge, argo.NotExcluded},
		{"resource.inclusions", []string{onEdge}, edge, argo.NotExcluded},
		{"resource.inclusions", []string{"[{kinds: [Job], clusters: ['https://edge.*']}]"}, edge, argo.NotInInclusions},
		{"resource.inclusions", []string{"[{kinds: [Job], clusters: [other]}]"}, edge, argo.NotExcluded},
	} {
		if got := settingsOf(t, c.key, c.copies...).ExclusionOf(deployment, c.server).Cause; got != c.want {
			t.Errorf("%s: %s on %q: got %d, want %d", c.key, c.copies, c.server, got, c.want)
		}
	}
}
