package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/command/diff"
	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

func findings(plan *diff.Plan) []string {
	var found []string
	for _, d := range plan.Diagnostics {
		found = append(found, fmt.Sprintf("%s%v: %s", d.Rule, d.Clusters, d.Message))
	}
	return found
}

const finalizer = "resources-finalizer.argocd.argoproj.io"

func TestDeletions(t *testing.T) {
	settings, database := Object("v1", "ConfigMap", "settings"), Object("apps/v1", "StatefulSet", "web")
	fleet := New().Addon("dev", "db", settings, database).Addon("dev", "web", settings)
	withoutWeb := New().Addon("dev", "db", settings, database)
	withoutSet := New().Addon("dev", "db", settings).Addon("dev", "web", settings)
	otherHub := fleet.Replace("")
	otherHub["argocd/dev/dev.yaml"] = otherHub["argocd/hub/dev.yaml"]
	delete(otherHub, "argocd/hub/dev.yaml")
	unused := func(pattern string) string {
		return fmt.Sprintf("unused-entry[]: allowDelete entry %q permits nothing now, and would let a later deletion through unseen", pattern)
	}
	const (
		webGoes = "deletion[dev]: addon web disappears; its objects would be deleted"
		setGoes = "deletion[dev]: StatefulSet/web is removed from addon db; it would be deleted"
		devGoes = "deletion[dev]: cluster dev disappears; the objects of db, web would be deleted"
	)
	for _, test := range []struct {
		name          string
		before, after Tree
		allow, want   []string
	}{
		{name: "first publish", before: Tree{}, after: fleet},
		{name: "an object without state", before: fleet, after: withoutWeb.Replace("").Addon("dev", "web")},
		{name: "addon", before: fleet, after: withoutWeb, want: []string{webGoes}},
		{name: "addon permitted", before: fleet, after: withoutWeb, allow: []string{"*/web"}},
		{name: "everything permitted", before: fleet, after: withoutSet, allow: []string{"*"}},
		{name: "another addon permitted", before: fleet, after: withoutWeb, allow: []string{"dev/db"}, want: []string{webGoes, unused("dev/db")}},
		{
			name: "malformed glob", before: fleet, after: fleet, allow: []string{"dev/[web"},
			want: []string{`unused-entry[]: allowDelete entry "dev/[web" permits nothing: it is not a valid glob`},
		},
		{
			name: "the published finalizer decides", before: fleet.Replace("clusters/dev/apps/web", finalizer, ""), after: withoutWeb,
			want: []string{"deletion[dev]: addon web disappears; its objects would be orphaned"},
		},
		{
			name: "once for many clusters", before: New().Addon("a", "web").Addon("b", "web"), after: New().Cluster("a").Cluster("b"),
			want: []string{"deletion[a b]: addon web disappears; its objects would be deleted"},
		},
		{name: "object", before: fleet, after: withoutSet, want: []string{setGoes}},
		{name: "object permitted", before: fleet, after: withoutSet, allow: []string{"dev/db/StatefulSet/*"}},
		{name: "a star stays in its segment", before: fleet, after: withoutSet, allow: []string{"*/web"}, want: []string{setGoes, unused("*/web")}},
		{name: "object changes namespace", before: fleet, after: fleet.Replace("clusters/dev/addons/db", "name: web", "name: web\n  namespace: b"), want: []string{setGoes}},
		{
			name: "object spared", after: withoutSet,
			before: fleet.Replace("clusters/dev/addons/db", "name: web", "name: web\n  annotations: {argocd.argoproj.io/sync-options: 'Validate=false, Prune=false'}"),
			want:   []string{"deletion[dev]: StatefulSet/web is removed from addon db; it would be orphaned"},
		},
		{
			name: "namespace", before: New().Addon("dev", "web", Object("v1", "Namespace", "web")), after: New().Addon("dev", "web"),
			want: []string{"deletion[dev]: Namespace/web is removed from addon web; it would be deleted, with everything in it"},
		},
		{name: "cluster", before: fleet, after: New(), want: []string{devGoes}},
		{name: "cluster permitted", before: fleet, after: New(), allow: []string{"dev/*"}},
		{name: "cluster half permitted", before: fleet, after: New(), allow: []string{"dev/web"}, want: []string{devGoes}},
		{name: "empty cluster", before: New().Cluster("dev"), after: New(), want: []string{"deletion[dev]: cluster dev disappears; it has no addons"}},
		{name: "empty cluster permitted", before: New().Cluster("dev"), after: New(), allow: []string{"dev/*"}},
		{
			name: "cluster partly orphaned", before: fleet.Replace("clusters/dev/apps/db", finalizer, ""), after: New(),
			want: []string{"deletion[dev]: cluster dev disappears; the objects of web would be deleted, and the objects of db would be orphaned"},
		},
		{
			name: "a hub that goes prunes nothing", before: otherHub, after: New(),
			want: []string{"deletion[dev]: cluster dev disappears; the objects of db, web would be orphaned"},
		},
		{
			name: "hub changes", before: fleet, after: otherHub,
			want: []string{"deletion[dev]: cluster dev moves from hub hub to dev; the objects of db, web would be deleted"},
		},
		{
			name: "renamed", before: fleet, after: fleet.Replace("", "dev-web", "site"),
			want: []string{"deletion[dev]: addon web has its Application renamed from dev-web to site; its objects would be deleted"},
		},
		{
			name: "moved", before: fleet, after: fleet.Replace("", "namespace: web", "namespace: site"),
			want: []string{"deletion[dev]: addon web moves from namespace web to site; its objects in the old namespace would be deleted"},
		},
		{name: "given a URL", before: fleet, after: fleet.Replace("", "{name: dev,", "{server: 'https://dev',")},
		{
			name: "damaged Application", before: fleet.Replace("clusters/dev/apps/web", "kind:", "\t"), after: withoutWeb,
			want: []string{"deletion[dev]: addon web disappears; its published Application cannot be read, so its objects may be deleted"},
		},
	} {
		if diff := cmp.Diff(test.want, findings(Compare(t, test.before, test.after, test.allow...))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}

func TestImmutableChanges(t *testing.T) {
	const rejected = ", which the API server will reject in place"
	for _, test := range []struct{ kind, before, after, want string }{
		{"apps/v1 Deployment", "spec: {selector: {matchLabels: {a: b}}}", "spec: {selector: {matchLabels: {a: c}}}", "changes spec.selector" + rejected},
		{"apps/v1 Deployment", "spec: {selector: {matchLabels: {a: b}}}", "spec: {selector: {matchLabels: {a: b}, matchExpressions: []}, replicas: 2}", ""},
		{"apps/v1 StatefulSet", "spec: {volumeClaimTemplates: [{spec: {storageClassName: a}}]}", "spec: {volumeClaimTemplates: [{spec: {storageClassName: b}}]}", "changes spec.volumeClaimTemplates" + rejected},
		{"apps/v1 StatefulSet", "spec: {volumeClaimTemplates: [{spec: {a: b}}]}", "spec: {podManagementPolicy: OrderedReady, volumeClaimTemplates: [{kind: PersistentVolumeClaim, spec: {a: b, volumeMode: Filesystem}}]}", ""},
		{"batch/v1 Job", "spec: {template: {a: b}}", "spec: {template: {a: c}}", "changes spec.template" + rejected},
		{"batch/v1 Job", "spec: {template: {a: b}}", "  annotations: {helm.sh/hook: pre-upgrade}\nspec: {template: {a: c}}", ""},
		{"batch/v1 Job", "spec: {template: {a: b}}", "  annotations: {argocd.argoproj.io/sync-options: 'Force=true,Replace=true'}\nspec: {template: {a: c}}", ""},
		{"rbac.authorization.k8s.io/v1 RoleBinding", "roleRef: {name: a}", "roleRef: {name: b}", "changes roleRef" + rejected},
		{"rbac.authorization.k8s.io/v1 RoleBinding", "roleRef: {name: a}", "roleRef: {name: a, apiGroup: rbac.authorization.k8s.io}", ""},
		{"v1 Service", "spec: {}", "spec: {clusterIP: None}", "changes spec.clusterIP" + rejected},
		{"v1 Service", "spec: {clusterIP: 10.0.0.1}", "spec: {}", ""},
		{"v1 ConfigMap", "immutable: true\ndata: {a: b}", "immutable: true\ndata: {a: c}", "changes data" + rejected},
		{"v1 PersistentVolumeClaim", "spec: {resources: {requests: {storage: 1Gi}}}", "spec: {resources: {requests: {storage: 900Mi}}}", "requests less storage than before, which the API server will reject"},
		{"v1 PersistentVolumeClaim", "spec: {resources: {requests: {storage: 900Mi}}}", "spec: {resources: {requests: {storage: 1Gi}}}", ""},
		{
			"apiextensions.k8s.io/v1 CustomResourceDefinition", "spec: {versions: [{name: v1beta1, storage: true}]}", "spec: {versions: [{name: v1, storage: true}]}",
			"drops version v1beta1, in which its objects are stored; the API server will reject that",
		},
		{"apiextensions.k8s.io/v1 CustomResourceDefinition", "spec: {versions: [{name: v1beta1, storage: true}]}", "spec: {versions: [{name: v1beta1}, {name: v1, storage: true}]}", ""},
	} {
		version, kind, _ := strings.Cut(test.kind, " ")
		var want []string
		if test.want != "" {
			want = []string{"immutable-change[dev]: " + kind + "/x of web " + test.want}
		}
		plan := Compare(t, New().Addon("dev", "web", Object(version, kind, "x", test.before)), New().Addon("dev", "web", Object(version, kind, "x", test.after)))
		if diff := cmp.Diff(want, findings(plan)); diff != "" {
			t.Errorf("%s to %s (-want +got):\n%s", test.before, test.after, diff)
		}
	}
}

func TestProjectRights(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{`sourceRepos: [a]`, `sourceRepos: [a, b]`, "gains sources b"},
		{`sourceRepos: ["https://h/*"]`, `sourceRepos: ["https://h/a"]`, ""},
		{`sourceRepos: ["https://h/*"]`, `sourceRepos: ["https://h/**"]`, "gains sources https://h/**"},
		{`sourceRepos: [a]`, `sourceRepos: [a, "!b"]`, "gains all sources but !b"},
		{`sourceRepos: ["*"]`, `sourceRepos: ["*", "!b"]`, ""},
		{`sourceRepos: ["*", "!b"]`, `sourceRepos: ["*"]`, "no longer has, among its sources, !b"},
		{`destinations: [{server: "*", namespace: a}]`, `destinations: [{server: "*", namespace: "*"}]`, "gains destinations * on *"},
		{`destinations: [{server: "*", namespace: a}]`, `destinations: [{server: x, namespace: a}]`, ""},
		{`clusterResourceWhitelist: [{group: a, kind: "*"}]`, `clusterResourceWhitelist: [{group: "", kind: Namespace}]`, "gains cluster-scoped kinds Namespace"},
		{`namespaceResourceWhitelist: []`, ``, "gains namespaced kinds */*"},
		{``, `namespaceResourceWhitelist: [{group: a, kind: B}]`, ""},
		{`namespaceResourceBlacklist: [{group: a, kind: B}]`, ``, "no longer denies a/B"},
		{`roles: [{name: ci}]`, `roles: [{name: ci, groups: [devs]}]`, "gains group devs in role ci"},
	} {
		tree := func(spec string) Tree {
			tree := New()
			tree["argocd/hub/project.yaml"] = Object("argoproj.io/v1alpha1", "AppProject", "infra", "spec: {"+spec+"}")
			return tree
		}
		want := []diff.Danger{}
		if test.want != "" {
			want = append(want, diff.Danger{Kind: "project-rights", Message: "project infra " + test.want, Clusters: []string{"hub"}})
		}
		if diff := cmp.Diff(want, Compare(t, tree(test.before), tree(test.after)).Report.Summary.Dangers); diff != "" {
			t.Errorf("%s to %s (-want +got):\n%s", test.before, test.after, diff)
		}
	}
}
