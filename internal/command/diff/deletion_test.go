package diff_test

import (
	"fmt"
	"testing"

	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

const theClaim = "PersistentVolumeClaim/data "

var (
	settings    = Object("v1", "ConfigMap", "web/settings")
	dbSettings  = Object("v1", "ConfigMap", "db/settings")
	statefulSet = Object("apps/v1", "StatefulSet", "db/web")
	preInstall  = annotation("helm.sh/hook", "pre-install")
)

func claim(fields ...string) string {
	return Object("v1", "PersistentVolumeClaim", "web/data", fields...)
}

func unused(pattern string) string {
	const fault = "permits nothing now, and would let a later deletion through unseen"
	return fmt.Sprintf("unused-entry[]: allowDelete entry %q %s", pattern, fault)
}

func deletion(message string) []string { return []string{"deletion[dev]: " + message} }

func TestAddonDeletions(t *testing.T) {
	withoutWeb := New().Addon("dev", "db", dbSettings, statefulSet)
	fleet := web(settings).Addon("dev", "db", dbSettings, statefulSet)
	renamed := fleet.Replace("", "dev-web", "site")
	namespace := Object("v1", "Namespace", "web")
	deployment := Object("apps/v1", "Deployment", "web/web")
	const applicationGoes = "addon web keeps its Application in git, but Argo CD deletes that; its objects would be "
	webGoes := deletion("addon web disappears; its objects would be deleted")
	deleteHook := Object("batch/v1", "Job", "web/uninstall", annotation("helm.sh/hook", "pre-delete"))
	checkFindings(t, []findingsTest{
		{name: "first publish", before: Tree{}, after: fleet},
		{
			name: "an object without state", before: web(settings, Object("v1", "Service", "web/a")),
			after: web(settings),
		},
		{name: "addon", before: fleet, after: withoutWeb, want: webGoes},
		{name: "addon permitted", before: fleet, after: withoutWeb, allow: []string{"*/web"}},
		{
			name: "another addon permitted", before: fleet, after: withoutWeb, allow: []string{"dev/db"},
			want: append(webGoes, unused("dev/db")),
		},
		{
			name: "malformed glob", before: fleet, after: fleet, allow: []string{"dev/[web"},
			want: []string{`unused-entry[]: allowDelete entry "dev/[web" permits nothing: it is not a valid glob`},
		},
		{
			name:   "the published finalizer decides",
			before: withoutFinalizer(fleet, "clusters/dev/apps/application_web"),
			after:  withoutWeb,
			want:   deletion("addon web disappears; its objects would be orphaned" + onceSynced),
		},
		{
			name:   "once for many clusters",
			before: New().Addon("a", "web").Addon("b", "web"), after: New().Cluster("a").Cluster("b"),
			want: []string{"deletion[a b]: addon web disappears; its objects would be deleted"},
		},
		{
			name: "Application renamed", before: fleet, after: renamed,
			want: deletion("addon web has its Application renamed from dev-web to site; " +
				"its objects would be deleted and created anew"),
		},
		{name: "Application renamed without a finalizer", before: withoutFinalizer(fleet, "clusters"), after: renamed},
		{
			name:   "Application renamed with a delete hook",
			before: withoutFinalizer(web(settings, deleteHook), "clusters"),
			after:  web(settings, deleteHook).Replace("", "dev-web", "site"),
			want: []string{
				"moved-object[dev]: the old Application of addon web still has its delete hook Job/uninstall to run",
			},
		},
		{
			name: "addon renamed under its Application's name", before: web(settings, claim()),
			after: New().Addon("dev", "site", settings, claim()).Replace("", "dev-site", "dev-web"),
		},
		{
			name: "namespace changed", before: fleet, after: fleet.Replace("", "namespace: web", "namespace: site"),
			want: deletion("addon web moves from namespace web to site; " +
				"its objects in the old namespace would be deleted"),
		},
		{
			name: "another cluster", before: fleet,
			after: fleet.Replace("clusters/dev/apps/application_web", "name: dev,", "name: prd,"),
			want: deletion("addon web moves from cluster dev to prd; " +
				"its objects would be orphaned on the old cluster"),
		},
		{name: "given a URL", before: fleet, after: fleet.Replace("", "{name: dev,", "{server: 'https://dev',")},
		{
			name: "emptied", before: web(settings), after: web(),
			want: deletion("addon web renders nothing any more; its objects would be orphaned"),
		},
		{
			name: "emptied with allowEmpty", before: web(settings),
			after: web().Replace("clusters", "prune: true", "allowEmpty: true, prune: true"),
			want:  deletion("addon web renders nothing any more; its objects would be deleted"),
		},
		{
			name: "emptied but for its Namespace", before: web(namespace, deployment), after: web(namespace),
			want: deletion("addon web renders nothing but CRDs and Namespaces any more; " +
				"its objects would be deleted"),
		},
		{name: "a Namespace loses its last ConfigMap", before: web(namespace, settings), after: web(namespace)},
		{
			name: "Application excluded by its parent", before: fleet,
			after: fleet.Replace("argocd/hub/dev", "source: {", "source: {directory: {exclude: '*web*'}, "),
			want:  deletion(applicationGoes + "deleted"),
		},
		{
			name: "Application made a hook", before: fleet,
			after: fleet.Replace("clusters/dev/apps/application_web", "metadata:", "metadata:\n"+preInstall),
			want:  deletion(applicationGoes + "deleted and created anew"),
		},
		{name: "emptied with permission", before: web(settings), after: web(), allow: []string{"dev/web"}},
		{
			name: "damaged Application", before: fleet.Replace("clusters/dev/apps/application_web", "kind:", "\t"),
			after: withoutWeb,
			want: deletion("addon web disappears; its published Application cannot be read, " +
				"so its objects may be deleted"),
		},
	})
}

func TestClusterDeletions(t *testing.T) {
	fleet := web(settings).Addon("dev", "db", dbSettings, statefulSet)
	otherHub := fleet.OnHub("dev", "dev")
	devGoes := deletion("cluster dev disappears; the objects of db, web would be deleted")
	const moves = "cluster dev moves from hub hub to dev; the objects of db, web would be deleted and created anew"
	checkFindings(t, []findingsTest{
		{name: "cluster", before: fleet, after: New(), want: devGoes},
		{name: "permitted", before: fleet, after: New(), allow: []string{"dev/*"}},
		{name: "half permitted", before: fleet, after: New(), allow: []string{"dev/web"}, want: devGoes},
		{
			name: "empty", before: New().Cluster("dev"), after: New(),
			want: deletion("cluster dev disappears; it has no addons"),
		},
		{name: "empty and permitted", before: New().Cluster("dev"), after: New(), allow: []string{"dev/*"}},
		{
			name: "partly orphaned", before: withoutFinalizer(fleet, "clusters/dev/apps/application_db"), after: New(),
			want: deletion("cluster dev disappears; the objects of web would be deleted, " +
				"and the objects of db would be orphaned" + onceSynced),
		},
		{
			name: "a hub that goes prunes nothing", before: otherHub, after: New(),
			want: deletion("cluster dev disappears; the objects of db, web would be orphaned"),
		},
		{name: "hub changes", before: fleet, after: otherHub, want: deletion(moves)},
		{
			name:   "the old hub may put the finalizers back",
			before: withoutFinalizer(fleet, "clusters"), after: otherHub, want: deletion(moves),
		},
		{
			name:   "the finalizers stay off",
			before: withoutFinalizer(fleet, "clusters"), after: withoutFinalizer(otherHub, "clusters"),
		},
		{
			name: "the old hub keeps the Applications", before: withoutFinalizer(fleet, "argocd"), after: otherHub,
			want: []string{"moved-object[dev]: hub hub keeps the Applications of cluster dev, " +
				"so two hubs would sync it"},
		},
	})
}

func TestDataDeletions(t *testing.T) {
	fleet := web(settings).Addon("dev", "db", dbSettings, statefulSet)
	withoutSet := web(settings).Addon("dev", "db", dbSettings)
	setGoes := deletion("StatefulSet/web is removed from addon db; it would be deleted")
	withClaim := web(settings, claim())
	force := options("Force=true,Replace=true")
	set := func(spec string, fields ...string) Tree {
		fields = append(fields, "spec: {volumeClaimTemplates: [{}], "+spec+"}")
		return web(Object("apps/v1", "StatefulSet", "web/db", fields...))
	}
	const retention = "persistentVolumeClaimRetentionPolicy: "
	checkFindings(t, []findingsTest{
		{name: "object", before: fleet, after: withoutSet, want: setGoes},
		{name: "permitted", before: fleet, after: withoutSet, allow: []string{"dev/db/StatefulSet/*"}},
		{name: "everything permitted", before: fleet, after: withoutSet, allow: []string{"*"}},
		{
			name: "a star stays in its segment", before: fleet, after: withoutSet, allow: []string{"*/web"},
			want: append(setGoes, unused("*/web")),
		},
		{
			name: "changes namespace", before: fleet, want: setGoes,
			after: fleet.Replace("clusters/dev/addons/db/statefulset", "namespace: db", "namespace: b"),
		},
		{
			name: "spared", before: web(settings, claim(options("Validate=false, Prune=false"))), after: web(settings),
			want: deletion(theClaim + "is removed from addon web; it would be orphaned" + onceSynced),
		},
		{
			name: "Namespace", before: web(settings, Object("v1", "Namespace", "old")), after: web(settings),
			want: deletion("Namespace/old is removed from addon web; it would be deleted, with everything in it"),
		},
		{
			name: "excluded", before: withClaim,
			after: withClaim.Replace("clusters/dev/apps", "source: {",
				"source: {directory: {exclude: 'persistent*'}, "),
			want: deletion(theClaim + "is no longer synced by the Application of web; it would be deleted"),
		},
		{
			name: "skipped by a comment", before: withClaim,
			after: web(settings, claim("note: +argocd:skip-file-rendering")),
			want:  deletion(theClaim + "is no longer synced by the Application of web; it would be deleted"),
		},
		{
			name: "becomes a hook", before: withClaim,
			after: web(settings, claim(preInstall)),
			want:  deletion(theClaim + "of web becomes a hook; it would be deleted and created anew"),
		},
		{
			name:   "a hook that a change to its neighbour runs again",
			before: web(settings, claim(preInstall)), after: web(settings+"data: {a: b}\n", claim(preInstall)),
			want: deletion(theClaim + "of web is a hook, which the next sync runs again; " +
				"it would be deleted and created anew"),
		},
		{
			name:   "a hook that no sync reaches",
			before: web(settings, claim(preInstall)), after: web(settings, claim(preInstall)).Addon("dev", "db"),
		},
		{name: "a hook no more", before: web(settings, claim(preInstall)), after: withClaim},
		{name: "a StatefulSet that becomes a hook keeps its claims", before: set(""), after: set("", preInstall)},
		{
			name: "its namespace arrives as a hook", before: web(settings, claim(), Object("v1", "Namespace", "a")),
			after: web(settings, claim(), Object("v1", "Namespace", "a"),
				Object("v1", "Namespace", "web", preInstall), dbSettings),
			want: deletion("Namespace/web of web would be deleted, and with it " + theClaim + "of addon web"),
		},
		{
			name: "ordinals shifted", before: set("replicas: 3"),
			after: set("replicas: 3, ordinals: {start: 1}, " + retention + "{whenScaled: Delete}"),
			want:  deletion("StatefulSet/db of web is scaled down with whenScaled: Delete; claims would be deleted"),
		},
		{
			name: "moves", before: withClaim.Replace("").Addon("dev", "db", dbSettings),
			after: web(settings).Addon("dev", "db", dbSettings, claim()),
			want:  deletion(theClaim + "moves from addon web to db; it would be deleted and created anew"),
		},
		{
			name:   "forced by a change to its neighbour",
			before: web(settings, claim(force)), after: web(settings+"data: {a: b}\n", claim(force)),
			want: deletion(theClaim + "of web is synced with Force=true; it would be deleted and created anew"),
		},
		{name: "a forced StatefulSet keeps its claims", before: set(""), after: set("serviceName: b", force)},
		{
			name:   "unless it is told not to",
			before: set(retention + "{whenDeleted: Delete}"), after: set("serviceName: b", force),
			want: deletion("StatefulSet/db of web is synced with Force=true; it would be deleted and created anew"),
		},
		{
			name: "scaled down", before: set("replicas: 3"),
			after: set("replicas: 2, " + retention + "{whenScaled: Delete}"),
			want:  deletion("StatefulSet/db of web is scaled down with whenScaled: Delete; claims would be deleted"),
		},
	})
}

func TestKindsThatHoldData(t *testing.T) {
	const argo = "argoproj.io/v1alpha1"
	for _, test := range []struct{ object, want string }{
		{Object("postgresql.cnpg.io/v1", "Cluster", "web/x"), "deleted"},
		{Object("s3.aws.upbound.io/v1beta1", "Bucket", "x"), "deleted"},
		{Object("rds.aws.upbound.io/v1beta1", "Instance", "x"), "deleted"},
		{Object("ec2.aws.upbound.io/v1beta1", "Route", "x"), ""},
		{Object("example.com/v1", "Ledger", "web/x"), "deleted"},
		{Object("example.com/v1", "Widget", "web/x"), ""},
		{Object("example.com/v1", "Vault", "web/x"), "deleted"},
		{Object("v1", "Secret", "web/x"), "deleted"},
		{Object("v1", "Service", "web/x"), "deleted"},
		{Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "x"), ""},
		{
			Object(argo, "Application", "web/x", "  finalizers: ["+finalizer+"]"),
			"deleted, with everything that it deploys",
		},
		{Object(argo, "Application", "web/x"), ""},
		{Object(argo, "ApplicationSet", "web/x"), "deleted, with everything that it deploys"},
		{Object(argo, "ApplicationSet", "web/x", "spec: {syncPolicy: {preserveResourcesOnDeletion: true}}"), ""},
	} {
		compiled := web(settings).Compiled()
		compiled.Fleet.Protect = []string{"example.com/Ledger", "Secret", "Vault", "core/Service"}
		plan, _ := Publish(t, web(settings, test.object), compiled)

		var want []string
		if test.want != "" {
			removed := plan.Report.Changes[0].String()
			want = deletion(removed + " is removed from addon web; it would be " + test.want)
		}
		equal(t, test.object, want, findings(plan))
	}
}

func TestApplicationSetDropsAnApplication(t *testing.T) {
	set := func(generator, policy string) Tree {
		spec := fmt.Sprintf("spec: {generators: [%s], syncPolicy: {%s}, template: {metadata: {name: 'db-{{ .id }}'}}}",
			generator, policy)
		return web(Object("argoproj.io/v1alpha1", "ApplicationSet", "web/x", spec))
	}
	const one = "{list: {elements: [{id: a}]}}"
	const two = "{list: {elements: [{id: a, size: big}, {id: b}]}}"
	const preserve = "preserveResourcesOnDeletion: true"
	checkFindings(t, []findingsTest{
		{
			name: "element removed", before: set(two, ""), after: set(one, ""),
			want: deletion("ApplicationSet/x of web no longer generates db-b; what that deploys would be deleted"),
		},
		{name: "element added", before: set(one, ""), after: set(two, "")},
		{name: "resources preserved", before: set(two, preserve), after: set(one, preserve)},
		{name: "never deletes", before: set(two, ""), after: set(one, "applicationsSync: create-update")},
		{name: "another generator may make it", before: set(two, ""), after: set(one+", {clusters: {}}", "")},
	})
}

func TestSharedNamespace(t *testing.T) {
	withOwner := func(tree Tree) Tree {
		return tree.Replace("").Addon("dev", "legacy", Object("v1", "Namespace", "web"))
	}
	withData := web(settings, claim())
	withoutData := web(settings)
	const goes = "Namespace/web of legacy would be deleted, and with it "
	checkFindings(t, []findingsTest{
		{
			name: "data", before: withOwner(withData), after: withData, allow: []string{"dev/legacy"},
			want: deletion(goes + "PersistentVolumeClaim/data of addon web"),
		},
		{
			name: "data permitted", before: withOwner(withData), after: withData,
			allow: []string{"dev/legacy", "dev/web/PersistentVolumeClaim/data"},
		},
		{
			name: "no data", before: withOwner(withoutData), after: withoutData, allow: []string{"dev/legacy"},
			want: deletion(goes + "1 object of addon web"),
		},
		{name: "both go", before: withOwner(withData), after: New().Cluster("dev"), allow: []string{"dev/*"}},
	})
}

func TestDeletionHintsLeadWithTheWayThatKeepsTheData(t *testing.T) {
	fleet := web(settings, claim())
	const prepare = "run `garboard publish --prepare`, wait until Argo CD has synced that, and "
	permit := func(pattern string) string {
		return fmt.Sprintf("; if the deletion is intended, add %q to the list fleet.allowDelete", pattern)
	}
	for _, test := range []struct {
		after Tree
		want  string
	}{
		{fleet.OnHub("dev", "other"), "to keep the objects, " + prepare + "publish again" + permit("dev/*")},
		{
			New().Cluster("dev"),
			"to keep the objects running, " + prepare + "only then permit the removal" + permit("dev/web"),
		},
		{
			web(settings),
			"to keep the data, " + prepare + "only then permit the removal" +
				permit("dev/web/PersistentVolumeClaim/data"),
		},
	} {
		first := Compare(t, fleet, test.after).Diagnostics[0]
		equal(t, first.Message, test.want, first.Hint)
	}
}
