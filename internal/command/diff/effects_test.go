package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

// effects lists "Kind/name effect" for the objects of addons, sorted, with marks for a race and a wait.
func effects(plan *diff.Plan) []string {
	var found []string
	for _, change := range plan.Report.Changes {
		if change.Addon == "" || change.IsApplication() {
			continue
		}
		for _, effect := range change.Effects {
			text := change.String() + " " + string(effect.Effect)
			if effect.Race {
				text += " at worst"
			}
			if effect.Waits != "" {
				awaited, _, _ := strings.Cut(string(effect.Waits), ",")
				text += " after " + awaited
			}
			found = append(found, text)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

type effectsTest struct {
	name          string
	before, after Tree
	// want is separated by "; ".
	want string
}

func checkEffects(t *testing.T, tests []effectsTest) {
	t.Helper()
	for _, test := range tests {
		got := effects(Compare(t, test.before, test.after, "*"))
		equal(t, test.name, test.want, strings.Join(got, "; "))
	}
}

func service(fields ...string) string { return Object("v1", "Service", "web/a", fields...) }

var (
	edited = settings + "data: {a: b}\n"
	crd    = Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a")
)

func manual(tree Tree) Tree { return tree.Replace("clusters/dev/apps", "automated:", "manual:") }

func TestEffectsOfRemovingAnObject(t *testing.T) {
	before := web(settings, service())
	after := web(settings)
	with := func(fields ...string) Tree { return web(settings, service(fields...)) }
	noPrune := func(tree Tree) Tree { return tree.Replace("clusters/dev/apps", "prune: true", "prune: false") }
	extra := Object("v1", "Service", "extra/a")
	extraClaim := Object("v1", "PersistentVolumeClaim", "extra/a")
	checkEffects(t, []effectsTest{
		{"pruned", before, after, "Service/a deleted"},
		{"Prune=false", with(options("Prune=false")), after, "Service/a left"},
		{"Delete=false does not stop pruning", with(options("Delete=false")), after, "Service/a deleted"},
		{"nor does Helm's keep", with(annotation("helm.sh/resource-policy", "keep")), after, "Service/a deleted"},
		{
			"Prune=confirm", with(options("Prune=confirm")), after,
			"Service/a deleted after someone to confirm the deletion",
		},
		{
			"IgnoreExtraneous", with(annotation("argocd.argoproj.io/compare-options", "IgnoreExtraneous")), after,
			"Service/a deleted after the next sync",
		},
		{"a CRD", web(settings, crd), after, "CustomResourceDefinition/a left"},
		{"manual sync", manual(before), manual(after), "Service/a left"},
		{"no automated pruning", noPrune(before), noPrune(after), "Service/a left"},
		{"pruning turned off at the same time", before, noPrune(after), "Service/a deleted at worst"},
		{"pruning turned on at the same time", noPrune(before), after, "Service/a deleted"},
		{"the last one", web(service()), web(), "Service/a left"},
		{
			"the project narrows",
			web(settings, extra).Project(namespaces("web", "extra")), web(settings).Project(namespaces("web")),
			"Service/a left at worst",
		},
		{
			"the project narrows, and the addon may prune a claim before that",
			web(settings, extraClaim).Project(namespaces("web", "extra")), web(settings).Project(namespaces("web")),
			"PersistentVolumeClaim/a deleted at worst",
		},
		{
			"the project narrows, and the addon cannot sync before that",
			web(settings, extraClaim).Project(namespaces("extra")), web(settings).Project(namespaces("web")),
			"PersistentVolumeClaim/a left at worst",
		},
		{
			"the addon changes to a narrower project",
			web(settings, extra).Project(namespaces("web", "extra")), inOtherProject(web(settings), namespaces("web")),
			"Service/a left at worst",
		},
		{
			"the addon changes to a narrower project, and may prune a claim before that",
			web(settings, extraClaim).Project(namespaces("web", "extra")),
			inOtherProject(web(settings), namespaces("web")),
			"PersistentVolumeClaim/a deleted at worst",
		},
	})
}

// inOtherProject puts every Application in a new project, in place of the one that Tree.Project makes.
func inOtherProject(tree Tree, spec string) Tree {
	return tree.Project(spec).Replace("", "project: apps", "project: other", "name: apps", "name: other")
}

func TestOptionsOnAnApplicationDependOnTheVersion(t *testing.T) {
	pruneOff := func(tree Tree) Tree { return withOptions(tree, "Prune=false") }
	controller := Object("apps/v1", "StatefulSet", "argocd-application-controller",
		"spec: {template: {spec: {containers: [{image: 'quay.io/argoproj/argocd:v3.5.1'}]}}}")
	for _, test := range []struct {
		stated    string
		published bool
		want      string
	}{
		{"", false, "deleted"}, {"3.1", false, "deleted"}, {"3.4", false, "left"},
		{"", true, "left"}, {"3.3", true, "deleted"},
	} {
		before := pruneOff(web(settings, service()))
		after := pruneOff(web(settings))
		if test.published {
			before.Addon("hub", "argocd", controller)
			after.Addon("hub", "argocd", controller)
		}
		compiled := after.Compiled()
		compiled.Clusters = []model.Cluster{{Name: "hub", ArgoCD: test.stated}}
		plan, _ := Publish(t, before, compiled)
		equal(t, test.stated, []string{"Service/a " + test.want}, effects(plan))
	}
}

func TestEffectsOfEndingAnApplication(t *testing.T) {
	with := func(fields ...string) Tree { return web(service(fields...)) }
	fleet := with()
	none := New().Cluster("dev")
	orphaning := withoutFinalizer(fleet, "clusters")
	renamed := fleet.Replace("", "dev-web", "site")
	served := func(cluster string) Tree {
		return New().Addon(cluster, "web", service()).Replace("clusters", "{name: "+cluster, "{server: 'https://a'")
	}
	checkEffects(t, []effectsTest{
		{"removed", fleet, none, "Service/a deleted"},
		{"no finalizer", orphaning, none, "Service/a left"},
		{"Delete=false", with(options("Delete=false")), none, "Service/a left"},
		{"Prune=false does not stop a cascade", with(options("Prune=false")), none, "Service/a deleted"},
		{"Helm's keep", with(annotation("helm.sh/resource-policy", "keep")), none, "Service/a left"},
		{"a CRD", web(crd), none, "CustomResourceDefinition/a left"},
		{"with its project", with().Project(namespaces("web")), none, "Service/a deleted"},
		{
			"with the project's right", with().Project(namespaces("web")),
			New().Cluster("dev").Project(namespaces("b")),
			"Service/a left at worst",
		},
		{"cluster removed", fleet, New(), "Service/a deleted"},
		{"cluster orphaned", withoutFinalizer(fleet, "argocd"), New(), "Service/a left"},
		{"renamed", fleet, renamed, "Service/a replaced at worst"},
		{"renamed without a finalizer", orphaning, renamed, "Service/a updated"},
		{"renamed to manual sync", fleet, manual(renamed), "Service/a deleted"},
		{"addon renamed", fleet, New().Addon("dev", "site", service()), "Service/a replaced at worst"},
		{
			"addon renamed under its Application's name", fleet,
			New().Addon("dev", "site", service()).Replace("", "dev-site", "dev-web"), "Service/a updated",
		},
		{"cluster renamed", served("dev"), served("prd"), "Service/a replaced at worst"},
		{"new hub", fleet, fleet.OnHub("dev", "b"), "Service/a replaced"},
		{"new hub without finalizers", orphaning, orphaning.OnHub("dev", "b"), "Service/a updated"},
	})
}

func TestEffectsOfApplying(t *testing.T) {
	job := func(template string, fields ...string) string {
		return Object("batch/v1", "Job", "web/a", append(fields, "spec: {template: "+template+"}")...)
	}
	later := Object("v1", "ConfigMap", "web/later", annotation("argocd.argoproj.io/sync-wave", "1"))
	binding := func(role string) Tree {
		return web(Object("rbac.authorization.k8s.io/v1", "RoleBinding", "web/a", "roleRef: {name: "+role+"}"))
	}
	recreate := options("Force=true,Replace=true")
	replace := options("Replace=true")
	replaceAll := func(tree Tree) Tree { return withOptions(tree, "Replace=true") }
	checkEffects(t, []effectsTest{
		{"added and changed", web(settings), web(edited, service()), "ConfigMap/settings updated; Service/a created"},
		{"manual sync", manual(web(settings)), manual(web(edited)), "ConfigMap/settings updated after a manual sync"},
		{"immutable", web(job("a")), web(job("b")), "Job/a refused"},
		{
			"a later wave waits", web(job("a")), web(job("b"), later),
			"ConfigMap/later created after a change in an earlier wave that is refused; Job/a refused",
		},
		{"Force", web(job("a")), web(job("b", options("Force=true"))), "Job/a replaced"},
		{"Force on the live object", web(job("a", options("Force=true"))), web(job("b")), "Job/a replaced"},
		{"Force where it is not needed", web(service()), web(service(options("Force=true"))), "Service/a updated"},
		{"Replace", web(service()), web(service(replace)), "Service/a updated"},
		{"Force and Replace", web(service()), web(service(recreate)), "Service/a replaced"},
		{
			"Force and Replace on a neighbour", web(settings, service(recreate)), web(edited, service(recreate)),
			"ConfigMap/settings updated; Service/a replaced",
		},
		{
			"Replace on a neighbour that is a claim", web(settings, claim(replace)), web(edited, claim(replace)),
			"ConfigMap/settings updated; PersistentVolumeClaim/data refused",
		},
		{
			"Replace on the Application", replaceAll(web(settings, claim(), service())),
			replaceAll(web(edited, claim(), service())),
			"ConfigMap/settings updated; PersistentVolumeClaim/data refused",
		},
		{
			"Replace on a claim that names its volume", replaceAll(web(settings, claim("spec: {volumeName: a}"))),
			replaceAll(web(edited, claim("spec: {volumeName: a}"))),
			"ConfigMap/settings updated",
		},
		{"a binding's role", binding("a"), binding("b"), "RoleBinding/a replaced"},
	})
}

func TestEffectsOfHooks(t *testing.T) {
	hook := func(annotations string, fields ...string) string {
		return Object("batch/v1", "Job", "web/a",
			append([]string{"  annotations: {" + annotations + "}"}, fields...)...)
	}
	const preSync = "argocd.argoproj.io/hook: PreSync"
	stays := hook(preSync)
	goes := hook(preSync + ", argocd.argoproj.io/hook-delete-policy: HookSucceeded")
	checkEffects(t, []effectsTest{
		{"added alone", web(settings), web(settings, stays), "Job/a created after the next sync"},
		{
			"changed alone", web(settings, stays), web(settings, hook(preSync, "a: b")),
			"Job/a replaced after the next sync",
		},
		{"run by a sync", web(settings, stays), web(edited, stays), "ConfigMap/settings updated; Job/a replaced"},
		{"gone after each sync", web(settings, goes), web(edited, goes), "ConfigMap/settings updated"},
		{"removed", web(settings, stays), web(settings), "Job/a left"},
		{"deleted with its Application", web(stays), New().Cluster("dev"), "Job/a deleted"},
		{"never run", web(settings), web(settings, hook("helm.sh/hook: test")), ""},
		{
			"becomes one that is never run", web(settings, hook("")), web(settings, hook("helm.sh/hook: test")),
			"Job/a deleted",
		},
		{"skipped", web(settings, hook("")), web(settings, hook("argocd.argoproj.io/hook: Skip")), "Job/a left"},
	})
}

func TestEffectsOfMovesAndNamespaces(t *testing.T) {
	namespace := Object("v1", "Namespace", "web")
	base := func(tree Tree, objects ...string) Tree {
		return tree.Addon("dev", "base", append(objects, Object("v1", "ConfigMap", "base/a"))...)
	}
	role := Object("rbac.authorization.k8s.io/v1", "ClusterRole", "reader")
	checkEffects(t, []effectsTest{
		{"moved", base(web(settings, service())), base(web(settings), service()), "Service/a replaced at worst"},
		{
			"moved with Prune=false", base(web(settings, service(options("Prune=false")))),
			base(web(settings), service()),
			"Service/a updated",
		},
		{"a CRD moved", base(web(settings, crd)), base(web(settings), crd), "CustomResourceDefinition/a updated"},
		{"a Namespace that exists", base(web(settings)), base(web(settings), namespace), "Namespace/web updated"},
		{
			"a Namespace moved", base(web(settings), namespace), base(web(settings, namespace)),
			"ConfigMap/settings replaced at worst after a manual sync; " +
				"Namespace/web replaced at worst after a manual sync",
		},
		{
			"a Namespace removed", base(web(settings), namespace), base(web(settings, service())),
			"ConfigMap/settings deleted; Namespace/web deleted; Service/a refused",
		},
		{
			"a Namespace left to CreateNamespace", base(web(settings), namespace),
			withOptions(base(web(settings)), "CreateNamespace=true"),
			"ConfigMap/settings replaced after a manual sync; Namespace/web replaced after a manual sync",
		},
		{
			"a namespace that only the next Application creates", web(role),
			withOptions(web(role, settings), "CreateNamespace=true"),
			"ConfigMap/settings created after a manual sync",
		},
	})
}
