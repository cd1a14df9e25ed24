package compiler_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
)

// orderHelpers has a cluster, and the objects from which the order of its addons is inferred.
const orderHelpers = `
clusters: one: kubernetes: "1.32"
clusters: one: apis: [
	"cert-manager.io/v1/Certificate", "cert-manager.io/v1/ClusterIssuer",
	"external-secrets.io/v1/ExternalSecret", "external-secrets.io/v1/ClusterSecretStore",
]
addons: [string]: {project: "any", selector: {}, namespace: "default"}
addons: [name=string]: resources: [key=string]: metadata: "name": *"\(name)-\(key)" | string
_pods: {
	apiVersion: "apps/v1"
	kind:       "DaemonSet"
	spec: selector: matchLabels: a: "b"
	spec: template: {metadata: labels: a: "b", spec: containers: [{name: "a", image: "a:1"}]}
}
_claim: {
	apiVersion: "v1"
	kind:       "PersistentVolumeClaim"
	spec: {accessModes: ["ReadWriteMany"], resources: requests: storage: "1Gi"}
}
_class: {apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: name: "disk", provisioner: "disk.io"}
_priority: {apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: name: "high", value: 1}
_urgent: _pods & {spec: template: spec: priorityClassName: "high"}
_settings: {apiVersion: "v1", kind: "ConfigMap", metadata: name: "settings"}
_reader: _pods & {spec: template: spec: volumes: [{name: "a", configMap: name: "settings"}]}
`

func TestInferredOrder(t *testing.T) {
	for name, c := range map[string]struct {
		cue string
		// want has the wave and the edges of each addon that is not in wave 0.
		want map[string]string
	}{
		"a claim, its class and its driver": {`
			addons: db: resources: a: _claim & {spec: storageClassName: "disk"}
			addons: classes: resources: a: _class
			addons: driver: resources: a: {
				apiVersion: "storage.k8s.io/v1", kind: "CSIDriver", metadata: name: "disk.io", spec: {}
			}`, map[string]string{
			"classes": "1 [{driver it provides the CSIDriver disk.io for StorageClass/disk}]",
			"db": "2 [{classes it provides the StorageClass disk for PersistentVolumeClaim/db-a} " +
				"{driver it provides the CSIDriver disk.io for PersistentVolumeClaim/db-a}]",
		}},
		"the default class": {`
			addons: db: resources: a: _claim
			addons: classes: resources: a: _class
			_class: metadata: annotations: "storageclass.kubernetes.io/is-default-class": "true"`, map[string]string{
			"db": "1 [{classes it provides the default StorageClass for PersistentVolumeClaim/db-a}]",
		}},
		"a store and an issuer": {`
			addons: stores: resources: a: {apiVersion: "external-secrets.io/v1", kind: "ClusterSecretStore"}
			addons: issuers: resources: a: {apiVersion: "cert-manager.io/v1", kind: "ClusterIssuer"}
			addons: issuers: resources: b: {
				apiVersion: "external-secrets.io/v1", kind: "ExternalSecret"
				spec: secretStoreRef: {kind: "ClusterSecretStore", name: "stores-a"}
			}
			addons: web: resources: a: {
				apiVersion: "cert-manager.io/v1", kind: "Certificate"
				spec: issuerRef: {kind: "ClusterIssuer", name: "issuers-a"}
			}`, map[string]string{
			"issuers": "1 [{stores it provides the ClusterSecretStore stores-a for ExternalSecret/issuers-b}]",
			"web":     "2 [{issuers it provides the ClusterIssuer issuers-a for Certificate/web-a}]",
		}},
		"the pod network, which the host's pods do without": {`
			addons: cni: resources: a: _pods
			addons: cni: resources: a: spec: template: spec: {
				hostNetwork: true
				volumes: [{name: "a", hostPath: path: "/etc/cni/net.d"}]
			}
			addons: proxy: resources: a: _pods & {spec: template: spec: hostNetwork: true}
			addons: web: resources: a: _pods`,
			map[string]string{"web": "1 [{cni it provides the pod network for DaemonSet/web-a}]"},
		},
		"a ConfigMap of the same wave": {`
			addons: config: resources: a: _settings
			addons: web: resources: a: _reader`,
			map[string]string{},
		},
		"a ConfigMap of a later wave": {`
			addons: base: {}
			addons: config: {after: ["base"], resources: a: _settings}
			addons: web: resources: a: _reader`, map[string]string{
			"config": "1 [{base it is listed in after}]",
			"web":    "2 [{config it provides the ConfigMap settings for DaemonSet/web-a}]",
		}},
		"two addons that need each other": {`
			addons: base: {}
			addons: classes: {after: ["base"], resources: {a: _priority, b: _reader}}
			addons: web: resources: {a: _urgent, b: _settings}`, map[string]string{
			"classes": "1 [{base it is listed in after}]",
			"web":     "1 [{base classes comes after it, and must share a wave with web}]",
		}},
		"a store whose server reads from it": {`
			addons: stores: resources: a: {
				apiVersion: "external-secrets.io/v1", kind: "ClusterSecretStore"
				spec: provider: vault: server: "https://vault-a.default.svc:8200"
			}
			addons: vault: resources: a: {apiVersion: "v1", kind: "Service", spec: ports: [{port: 8200}]}
			addons: vault: resources: b: {
				apiVersion: "external-secrets.io/v1", kind: "ExternalSecret"
				spec: secretStoreRef: {kind: "ClusterSecretStore", name: "stores-a"}
			}`,
			map[string]string{},
		},
		"an issuer whose authority is issued by its neighbour": {`
			addons: issuers: resources: {
				[_]: {apiVersion: "cert-manager.io/v1", kind: "ClusterIssuer"}
				root: spec: selfSigned: {}
				leaf: spec: ca: secretName: "authority"
			}
			addons: pki: resources: a: {
				apiVersion: "cert-manager.io/v1", kind: "Certificate", metadata: namespace: "cert-manager"
				spec: {secretName: "authority", issuerRef: {kind: "ClusterIssuer", name: "issuers-root"}}
			}`,
			map[string]string{},
		},
		"a claim that binds only with its pod": {`
			addons: classes: resources: a: _priority
			addons: data: resources: a: _claim & {spec: storageClassName: "gp2"}
			addons: web: resources: a: _urgent
			addons: web: resources: a: spec: template: spec: volumes: [
				{name: "a", persistentVolumeClaim: claimName: "data-a"},
			]`, map[string]string{
			"web":  "1 [{classes it provides the PriorityClass high for DaemonSet/web-a}]",
			"data": "1 [{classes web comes after it, and must share a wave with data}]",
		}},
		"the metrics that an autoscaler reads": {`
			addons: base: {}
			addons: metrics: after: ["base"]
			addons: metrics: resources: a: {
				apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", metadata: name: "v1beta1.metrics.k8s.io"
				spec: {group: "metrics.k8s.io", version: "v1beta1", groupPriorityMinimum: 100, versionPriority: 100}
			}
			_scaler: {apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", spec: maxReplicas: 3}
			_scaler: spec: scaleTargetRef: {apiVersion: "apps/v1", kind: "Deployment"}
			addons: web: resources: a: _scaler & {spec: scaleTargetRef: name: "web"}
			addons: queue: resources: a: _scaler & {spec: scaleTargetRef: name: "queue"}
			addons: queue: resources: a: spec: metrics: [
				{type: "External", external: {metric: name: "depth", target: {type: "Value", value: "9"}}},
			]`, map[string]string{
			"metrics": "1 [{base it is listed in after}]",
			"web": "2 [{metrics it provides the APIService v1beta1.metrics.k8s.io " +
				"for HorizontalPodAutoscaler/web-a}]",
		}},
		"a stated edge the other way": {`
			addons: classes: {needs: ["web"], resources: a: _priority}
			addons: web: resources: a: _urgent`,
			map[string]string{"classes": "1 [{web it is listed in needs}]"},
		},
		"a wave that is set by hand": {`
			addons: classes: resources: a: _priority
			addons: web: resources: a: _urgent
			addons: web: application: metadata: annotations: "argocd.argoproj.io/sync-wave": "0"`,
			map[string]string{},
		},
		"first, but for what it needs": {`
			addons: base: {}
			addons: cni: {first: true, needs: ["base"]}
			addons: web: {}`,
			map[string]string{"cni": "1 [{base it is listed in needs}]", "web": "2 [{cni it is marked first}]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := mustCompile(t, compiler.Options{Dir: writeFleet(t, orderHelpers+c.cue, nil)})
			got := map[string]string{}
			for _, application := range result.Applications {
				if application.Wave != 0 {
					got[application.Addon] = fmt.Sprint(application.Wave, application.After)
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
