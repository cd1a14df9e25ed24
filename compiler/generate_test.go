package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/manifest"
)

const objectHelpers = `
addons: [string]: {project: "any", selector: {}}
_map: {apiVersion: "v1", kind: "ConfigMap", metadata: name: string | *"map"}
`

func TestFinalizersAndSyncOptions(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, objectHelpers+`
fleet: application: metadata: labels: team: "platform"
clusters: one: kubernetes: "1.32"
clusters: one: addons: merged: application: spec: syncPolicy: syncOptions: ["PruneLast=false", "CreateNamespace=false"]
addons: {
	plain: resources: a: _map
	builtin: {namespace: "kube-system", resources: a: _map}
	empty: {}
	owner: resources: a: {apiVersion: "v1", kind: "Namespace", metadata: name: "shared"}
	tenant: {namespace: "shared", resources: a: _map}
	orphan: onRemove: "orphan"
	kept: {onRemove: "orphan", application: metadata: finalizers: ["resources-finalizer.argocd.argoproj.io/background"]}
	large: manifests: ["large.yaml"]
	merged: {resources: a: _map, application: spec: syncPolicy: syncOptions: ["PruneLast=true", "Replace=true"]}
	hooked: {namespace: "default", resources: a: _map & {metadata: annotations: "helm.sh/hook": "pre-delete"}}
	argo: {namespace: "default", manifests: ["argo.yaml"]}
}`, map[string]string{
		"large.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n" +
			"data: {a: " + strings.Repeat("x", 270_000) + "}\n",
		"argo.yaml": `apiVersion: apps/v1
kind: StatefulSet
metadata: {name: cd-controller}
spec:
  selector: {matchLabels: {a: b}}
  template:
    metadata: {labels: {a: b}}
    spec: {containers: [{name: a, image: a, args: [/usr/local/bin/argocd-application-controller]}]}
`,
	})})
	got := map[string]string{}
	for _, application := range result.Applications[2:] {
		finalizers := strings.Join(manifest.Strings(application.Body(), "metadata", "finalizers"), " ")
		finalizers = strings.ReplaceAll(finalizers, "-finalizer.argocd.argoproj.io", "")
		options := manifest.Strings(application.Body(), "spec", "syncPolicy", "syncOptions")
		got[application.Addon] = fmt.Sprint(finalizers, options)
		if application.Labels["team"] != "platform" {
			t.Errorf("%s lacks the fleet's label", application.Name)
		}
	}
	want := map[string]string{
		"plain":   "resources[CreateNamespace=true]",
		"builtin": "resources[]",
		"empty":   "resources[]",
		"owner":   "resources[]",
		"tenant":  "resources[]",
		"orphan":  "[]",
		"kept":    "[]",
		"large":   "resources[CreateNamespace=true ServerSideApply=true]",
		"argo":    "[]",
		"merged":  "resources[CreateNamespace=false PruneLast=false Replace=true]",
		"hooked":  "resources pre-delete pre-delete/cleanup[]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	wantJSON(t, `[]`, readBack(t, result, "clusters/one/addons/hooked/kustomization.yaml")["resources"])
}

func TestWaves(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, objectHelpers+`
clusters: one: {kubernetes: "1.32", addons: off: enabled: false}
_service: {apiVersion: "v1", kind: "Service", metadata: name: "s", spec: ports: [{port: 80}]}
_webhook: {
	apiVersion: "admissionregistration.k8s.io/v1"
	kind: "ValidatingWebhookConfiguration"
	webhooks: [{
		name: "services.example.com", sideEffects: "None", admissionReviewVersions: ["v1"]
		clientConfig: url: "https://example.com"
		rules: [{apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["services"]}]
		namespaceSelector: matchExpressions: [
			{key: "kubernetes.io/metadata.name", operator: "NotIn", values: ["exempt"]},
		]
	}]
}
addons: {
	off: {}
	base: after: ["off"]
	stated: needs: ["base"]
	crds: {after: ["stated", "early"], manifests: ["crd.yaml"]}
	user: resources: a: {apiVersion: "example.com/v1", kind: "Widget", metadata: name: "a"}
	early: resources: a: {apiVersion: "example.com/v1", kind: "Widget", metadata: name: "a"}
	owner: resources: a: {apiVersion: "v1", kind: "Namespace", metadata: name: "tenant"}
	tenant: resources: a: _map
	closed: resources: a: _webhook & {metadata: name: "closed"}
	open: resources: a: _webhook & {metadata: name: "open", webhooks: [{failurePolicy: "Ignore"}]}
	caught: resources: a: _service
	exempt: resources: a: _service
	pinned: application: metadata: annotations: "argocd.argoproj.io/sync-wave": "1"
	later: needs: ["pinned"]
	manual: application: spec: syncPolicy: automated: null
}`, map[string]string{"crd.yaml": widgetCRD})})
	got := map[string]string{}
	for _, application := range result.Applications[2:] {
		got[application.Addon] = fmt.Sprint(application.Annotations["argocd.argoproj.io/sync-wave"], application.After)
	}
	want := map[string]string{
		"base": "0[]", "early": "0[]", "owner": "0[]", "closed": "0[]", "open": "0[]", "exempt": "0[]", "manual": "4[]",
		"stated": "1[{base it is listed in needs}]",
		"pinned": "1[]",
		"later":  "2[{pinned it is listed in needs}]",
		"crds":   "2[{stated it is listed in after} {early it is listed in after}]",
		"user":   "3[{crds it provides the kind Widget}]",
		"tenant": "1[{owner it creates the namespace tenant}]",
		"caught": "1[{closed its webhook services.example.com admits Service/s}]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	const cycle = "early uses the kind Widget from crds, but cannot be created after it: early -> crds -> early"
	if len(result.Diagnostics) != 1 || result.Diagnostics[0].Message != cycle {
		t.Error(asText(result))
	}
}

func TestHubsAndRegistration(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: writeFleet(t, objectHelpers+`
fleet: {name: "core", path: "deploy/", branch: "live", argoNamespace: "cd"}
clusters: [string]: kubernetes: "1.32"
clusters: hub: apis: ["external-secrets.io/v1/ExternalSecret"]
clusters: named: {hub: "hub", onRemove: "orphan"}
clusters: exec: {hub: "hub", server: "https://exec.example.com/", register: {caData: "Y2E=", exec: command: "login"}}
clusters: vault: {hub: "hub", server: "https://vault.example.com", labels: env: "prd"}
clusters: vault: register: externalSecret: {store: "s", key: "k"}
projects: closed: namespaceResourceWhitelist: []
addons: a: {}
`, nil)})
	if len(result.Diagnostics) > 0 {
		t.Error(asText(result))
	}
	named := addonOn(t, result, "named", "a")
	wantJSON(t, `{"name":"named","namespace":"a"}`, manifest.Get(named.Body(), "spec", "destination"))
	const wantSource = `{"directory":{"exclude":"kustomization.yaml"},"path":"deploy/clusters/named/addons/a",` +
		`"repoURL":"https://git.example.com/acme/fleet.git","targetRevision":"live"}`
	wantJSON(t, wantSource, manifest.Get(named.Body(), "spec", "source"))
	wantJSON(t, `["core.named","cd"]`, []string{named.Parent.Name, named.Parent.Namespace})
	wantJSON(t, `null`, manifest.Get(named.Body(), "metadata", "finalizers"))
	wantJSON(t, `null`, manifest.Get(named.Parent.Body(), "metadata", "finalizers"))

	secret := readBack(t, result, "clusters/exec/apps/secret_cd_cluster-exec.yaml")
	config, _ := manifest.Decode(manifest.Document{Text: []byte(manifest.String(secret, "stringData", "config"))})
	const wantConfig = `{"execProviderConfig":{"apiVersion":"client.authentication.k8s.io/v1beta1",` +
		`"command":"login"},"tlsClientConfig":{"caData":"Y2E=","insecure":false}}`
	wantJSON(t, wantConfig, config)
	external := readBack(t, result, "clusters/vault/apps/externalsecret.external-secrets.io_cd_cluster-vault.yaml")
	metadata := manifest.Get(external, "spec", "target", "template", "metadata")
	wantJSON(t, `{"labels":{"argocd.argoproj.io/secret-type":"cluster","env":"prd"}}`, metadata)

	project := readBack(t, result, "argocd/hub/appproject.argoproj.io_cd_closed.yaml")
	wantJSON(t, `{"namespaceResourceBlacklist":[{"group":"*","kind":"*"}]}`, project["spec"])
}

func TestRetryRefreshIsLeftOutForAnArgoCDThatLacksIt(t *testing.T) {
	const open = `{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {%s}}`
	schema := fmt.Sprintf(open, "limit: {type: integer}")
	for _, parent := range []string{"retry", "syncPolicy", "spec"} {
		schema = fmt.Sprintf(open, parent+": "+schema)
	}
	crd := strings.NewReplacer(
		"example.com", "argoproj.io",
		"Widget", "Application",
		"widgets", "applications",
		"name: v1,", "name: v1alpha1,",
		"{type: object}", schema,
	).Replace(widgetCRD)
	dir := writeFleet(t, `clusters: hub: {kubernetes: "1.32", crds: ["crd.yaml"]}`, map[string]string{"crd.yaml": crd})

	result := mustCompile(t, compiler.Options{Dir: dir})
	retry := manifest.Get(result.Applications[0].Body(), "spec", "syncPolicy", "retry")
	wantJSON(t, `{"backoff":{"duration":"10s","factor":2,"maxDuration":"3m"},"limit":5}`, retry)
}

func TestArgoLimits(t *testing.T) {
	configMap := func(name string, size int) string {
		const format = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {a: %s}\n"
		return fmt.Sprintf(format, name, strings.Repeat("x", size))
	}
	// A ConfigMap has a lower limit of its own.
	const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, secrets: [{name: %s}]}"
	var many strings.Builder
	for i := range 11 {
		many.WriteString(configMap(fmt.Sprint("c", i), 950_000))
	}
	result := compileDir(t, compiler.Options{Dir: writeFleet(t, objectHelpers+`
clusters: one: kubernetes: "1.32"
addons: many: manifests: ["many.yaml"]
addons: ["client" | "fits"]: application: spec: syncPolicy: syncOptions: ["ServerSideApply=false"]
addons: client: manifests: ["large.yaml"]
addons: fits: manifests: ["fits.yaml"]
addons: huge: manifests: ["huge.yaml"]
`, map[string]string{
		"many.yaml":  many.String(),
		"large.yaml": configMap("a", 262_144),
		"fits.yaml":  configMap("a", 255_000),
		"huge.yaml":  fmt.Sprintf(account, strings.Repeat("x", 1_600_000)),
	})})
	var got []string
	for _, diagnostic := range result.Diagnostics {
		got = append(got, diagnostic.Message)
	}
	want := []string{
		"ServiceAccount/a is 1600110 bytes, and etcd stores at most 1572864 by default",
		"ConfigMap/a is 262243 bytes, too large for client-side apply, " +
			"which copies it into an annotation of at most 262144",
		"many has 10.5 MB of manifests, and Argo CD reads at most 10 MB for one source",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
