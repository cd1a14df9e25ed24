package diff_test

import (
	"strings"
	"testing"

	. "github.com/garboard/garboard/internal/command/diff/difftest"
)

const rejected = ", which the API server will reject in place"

func TestImmutableChanges(t *testing.T) {
	const (
		binding = "rbac.authorization.k8s.io/v1 RoleBinding"
		crd     = "apiextensions.k8s.io/v1 CustomResourceDefinition"
	)
	serverSide := options("ServerSideApply=true") + "\n"
	size := func(storage string) string { return "spec: {resources: {requests: {storage: " + storage + "}}}" }
	for _, test := range []struct{ kind, before, after, want string }{
		{
			"apps/v1 Deployment", "spec: {selector: {matchLabels: {a: b}}}", "spec: {selector: {matchLabels: {a: c}}}",
			"changes spec.selector" + rejected,
		},
		{
			"apps/v1 Deployment", "spec: {selector: {matchLabels: {a: b}}}",
			"spec: {selector: {matchLabels: {a: b}, matchExpressions: []}, replicas: 2}", "",
		},
		{"apps/v1 Deployment", "spec: {}", "spec: {strategy: {type: Recreate}}", ""},
		{
			"apps/v1 Deployment", "spec: {}", serverSide + "spec: {strategy: {type: Recreate}}",
			"changes spec.strategy.type while the defaulted rollingUpdate stays" + rejected,
		},
		{
			"apps/v1 StatefulSet", "spec: {}", "spec: {updateStrategy: {type: OnDelete}}",
			"changes spec.updateStrategy.type while the defaulted rollingUpdate stays" + rejected,
		},
		{
			"apps/v1 StatefulSet", "spec: {volumeClaimTemplates: [{spec: {storageClassName: a}}]}",
			"spec: {volumeClaimTemplates: [{spec: {storageClassName: b}}]}",
			"changes spec.volumeClaimTemplates" + rejected,
		},
		{
			"apps/v1 StatefulSet", "spec: {volumeClaimTemplates: [{spec: {a: b}}]}",
			"spec: {podManagementPolicy: OrderedReady, " +
				"volumeClaimTemplates: [{kind: PersistentVolumeClaim, spec: {a: b, volumeMode: Filesystem}}]}", "",
		},
		{"batch/v1 Job", "spec: {template: {a: b}}", "spec: {template: {a: c}}", "changes spec.template" + rejected},
		{
			"batch/v1 Job", "spec: {template: {a: b}}",
			annotation("helm.sh/hook", "pre-upgrade") + "\nspec: {template: {a: c}}", "",
		},
		{
			"batch/v1 Job", "spec: {template: {a: b}}",
			options("Force=true,Replace=true") + "\nspec: {template: {a: c}}", "",
		},
		{
			"batch/v1 Job", "spec: {}", options("Replace=true") + "\nspec: {}",
			"would lose the spec.selector that the cluster gave it, under Replace=true" + rejected,
		},
		{
			"v1 ConfigMap", "data: {a: b}", options("Force=true,ServerSideApply=true"),
			"has Force=true, which cannot be used with server-side apply",
		},
		{binding, "roleRef: {name: a}", "roleRef: {name: b}", ""},
		{binding, "roleRef: {name: a}", serverSide + "roleRef: {name: b}", "changes roleRef" + rejected},
		{binding, "roleRef: {name: a}", serverSide + "roleRef: {name: a, apiGroup: rbac.authorization.k8s.io}", ""},
		{"v1 Service", "spec: {}", "spec: {clusterIP: None}", "changes spec.clusterIP" + rejected},
		{"v1 Service", "spec: {clusterIP: 10.0.0.1}", "spec: {}", ""},
		{"v1 ConfigMap", "immutable: true\ndata: {a: b}", "immutable: true\ndata: {a: c}", "changes data" + rejected},
		{"v1 PersistentVolume", "spec: {nfs: {path: /a}}", "spec: {nfs: {path: /b}}", "changes spec.nfs" + rejected},
		{
			"v1 PersistentVolumeClaim", size("1Gi"), size("900Mi"),
			"requests less storage than before, which the API server will reject",
		},
		{"v1 PersistentVolumeClaim", size("900Mi"), size("1Gi"), ""},
		{
			crd, "spec: {versions: [{name: v1beta1, storage: true}]}", "spec: {versions: [{name: v1, storage: true}]}",
			"drops version v1beta1, in which its objects are stored; the API server will reject that",
		},
		{
			crd, "spec: {versions: [{name: v1beta1, served: true}, {name: v1}]}", "spec: {versions: [{name: v1}]}",
			"drops version v1beta1; the API server will reject that on a cluster that ever stored it",
		},
		{
			crd, "spec: {versions: [{name: v1beta1, storage: true}]}",
			"spec: {versions: [{name: v1beta1}, {name: v1, storage: true}]}", "",
		},
	} {
		version, kind, _ := strings.Cut(test.kind, " ")
		// The cluster is a hub, so that no role stands in the way.
		fleet := func(fields string) Tree { return New().Addon("hub", "web", Object(version, kind, "x", fields)) }
		var want []string
		if test.want != "" {
			want = []string{"immutable-change[hub]: " + kind + "/x of web " + test.want}
		}
		equal(t, test.after, want, findings(Compare(t, fleet(test.before), fleet(test.after))))
	}
}

func TestImmutableChangesThatDependOnAnotherObject(t *testing.T) {
	sized := func(class, storage string) Tree {
		spec := "spec: {storageClassName: " + class + ", resources: {requests: {storage: " + storage + "}}}"
		return web(claim(spec)).Addon("dev", "classes",
			Object("storage.k8s.io/v1", "StorageClass", "fixed"),
			Object("storage.k8s.io/v1", "StorageClass", "elastic", "allowVolumeExpansion: true"))
	}
	const schema = `{type: object, properties: {spec: {type: object, properties: {
		zone: {type: string, default: a, x-kubernetes-validations: [{rule: self == oldSelf, message: is fixed}]},
		size: {type: integer, x-kubernetes-validations: [{rule: self < 10}]}}}}}`
	disk := func(spec string) Tree {
		crd := Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "disks.example.com",
			"spec: {group: example.com, names: {kind: Disk}, versions: [{name: v1, schema: {openAPIV3Schema: "+
				strings.ReplaceAll(schema, "\t", "  ")+"}}]}")
		return web(Object("example.com/v1", "Disk", "x", "spec: {"+spec+"}")).Addon("dev", "crds", crd)
	}
	checkFindings(t, []findingsTest{
		{name: "a class that expands", before: sized("elastic", "1Gi"), after: sized("elastic", "2Gi")},
		{name: "a class from elsewhere", before: sized("other", "1Gi"), after: sized("other", "2Gi")},
		{
			name: "a class that does not expand", before: sized("fixed", "1Gi"), after: sized("fixed", "2Gi"),
			want: []string{"immutable-change[dev]: PersistentVolumeClaim/data of web requests more storage, " +
				"which the API server will reject: StorageClass/fixed cannot expand"},
		},
		{name: "a default that is written out", before: disk(""), after: disk("zone: a")},
		{name: "a rule that is not about change", before: disk("size: 1"), after: disk("size: 11")},
		{
			name: "a transition rule", before: disk(""), after: disk("zone: b"),
			want: []string{`immutable-change[dev]: Disk/x of web changes spec.zone ` +
				`against its CRD's rule "is fixed"` + rejected},
		},
	})
}
