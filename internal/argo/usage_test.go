package argo

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler/model"
)

// creatingNamespace returns an Application with CreateNamespace=true.
func creatingNamespace(namespace string, objects ...*model.Object) *model.Application {
	application := &model.Application{Destination: model.Destination{Namespace: namespace}}
	application.Object = &model.Object{JSON: []byte(`{"spec":{"syncPolicy":{"syncOptions":["CreateNamespace=true"]}}}`)}
	for _, object := range objects {
		application.Resources = append(application.Resources, model.Resource{Object: object})
	}
	return application
}

func expectUnused(t *testing.T, usage *Usage, policy *Policy, want ...string) {
	t.Helper()
	var got []string
	for _, note := range usage.Unused(policy, model.Origin{}) {
		got = append(got, note.Message)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyHooksThatRunUseRights(t *testing.T) {
	hook := func(kind, namespace, annotation, value string) *model.Object {
		return &model.Object{Kind: kind, Namespace: namespace, Annotations: annotations{annotation: value}}
	}
	var usage Usage
	usage.Add(creatingNamespace("kube-system",
		hook("Pod", "backups", HookAnnotation, "PreDelete"),
		hook("PersistentVolume", "", HelmHookAnnotation, "post-delete"),
		hook("Secret", "skipped", HookAnnotation, "Skip"),
		hook("Service", "skipped", HelmHookAnnotation, "pre-rollback"),
	), model.Destination{Name: "prd"})

	want := Rights{
		SourceRepos: []string{},
		Destinations: []model.Destination{
			{Name: "prd", Namespace: "backups"},
			{Name: "prd", Namespace: "kube-system"},
		},
		ClusterResourceWhitelist:   []GroupKind{{Kind: "PersistentVolume"}},
		NamespaceResourceWhitelist: []GroupKind{{Kind: "Pod"}},
	}
	if diff := cmp.Diff(want, usage.Tightest()); diff != "" {
		t.Error(diff)
	}

	wider := &Policy{
		Destinations: []model.Destination{
			{Server: "*", Namespace: "backups"},
			{Server: "*", Namespace: "skipped"},
		},
		ClusterResourceWhitelist:   []GroupKind{{Kind: "PersistentVolume"}, {Kind: "Namespace"}},
		NamespaceResourceWhitelist: []GroupKind{{Kind: "Pod"}, {Kind: "Secret"}, {Kind: "Service"}},
	}
	expectUnused(t, &usage, wider,
		`destinations: namespace "skipped" on "*"`,
		`clusterResourceWhitelist: {group: "", kind: "Namespace"}`,
		`namespaceResourceWhitelist: {group: "", kind: "Secret"}`,
		`namespaceResourceWhitelist: {group: "", kind: "Service"}`)
}

func TestUsageOfSeveralClustersMerges(t *testing.T) {
	var total Usage
	for _, cluster := range []string{"prd", "dev"} {
		application := creatingNamespace("web", &model.Object{Kind: "ConfigMap", Namespace: "web", Name: "settings"})
		application.Sources = []model.Source{{URL: "oci://example.com/" + cluster}, {Path: "local"}}

		var usage Usage
		usage.Add(application, model.Destination{Name: cluster, Server: "https://" + cluster})
		total.Merge(&usage)
	}

	want := Rights{
		SourceRepos: []string{"oci://example.com/dev", "oci://example.com/prd"},
		Destinations: []model.Destination{
			{Server: "https://dev", Namespace: "web"},
			{Server: "https://prd", Namespace: "web"},
		},
		ClusterResourceWhitelist:   []GroupKind{{Kind: "Namespace"}},
		NamespaceResourceWhitelist: []GroupKind{{Kind: "ConfigMap"}},
	}
	if diff := cmp.Diff(want, total.Tightest()); diff != "" {
		t.Error(diff)
	}

	// Only the cluster-scoped lists match on names.
	byName := &Policy{
		SourceRepos:                []string{"example.com/dev", "!example.com/other", "example.com/stg"},
		Destinations:               []model.Destination{{Name: "prd", Namespace: "*"}},
		ClusterResourceWhitelist:   []GroupKind{{Kind: "Namespace", Name: "web"}, {Kind: "*", Name: "other"}},
		NamespaceResourceWhitelist: []GroupKind{{Kind: "ConfigMap", Name: "other"}},
	}
	expectUnused(t, &total, byName,
		`sourceRepos: "example.com/stg"`,
		`clusterResourceWhitelist: {group: "", kind: "*"}`)
}
