package catalog_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/command/scaffold"
	"github.com/garboard/garboard/internal/command/scope"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/testenv"
)

const emptyFleet = `package fleet
fleet: repo: "https://git.example.com/acme/fleet.git"
clusters: [_]: kubernetes: "1.34"
`

// withCatalog returns the files of a fleet that has every addon.
func withCatalog(cue string) map[string]string {
	files := map[string]string{"fleet.cue": emptyFleet + cue}
	for _, addon := range catalog.Addons() {
		files[addon.Path()] = addon.Source()
	}
	return files
}

func compile(t *testing.T, files map[string]string, mirror string) *compiler.Result {
	t.Helper()
	options := compiler.Options{Dir: testenv.WriteFiles(t, files), Offline: true, Mirror: mirror}
	result, err := compiler.Compile(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func compileCleanly(t *testing.T, files map[string]string, mirror string) *compiler.Result {
	t.Helper()
	result := compile(t, files, mirror)
	if len(result.Diagnostics) > 0 {
		var text strings.Builder
		_ = report.Report{Diagnostics: result.Diagnostics}.Write(&text, "text")
		t.Fatalf("findings:\n%s", &text)
	}
	return result
}

func applicationsOf(result *compiler.Result, cluster, addon string) []*model.Application {
	return slices.DeleteFunc(slices.Clone(result.Applications), func(each *model.Application) bool {
		return each.Addon == "" || cluster != "" && each.Cluster != cluster || addon != "" && each.Addon != addon
	})
}

func TestEveryFileIsListed(t *testing.T) {
	entries, err := os.ReadDir("addons")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".cue"))
	}
	slices.Sort(names)
	if diff := cmp.Diff(names, catalog.Names()); diff != "" {
		t.Error(diff)
	}
}

func TestFilesAreFormatted(t *testing.T) {
	check := func(path, text string) {
		formatted, err := cuetext.Format([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		if os.Getenv("UPDATE") != "" {
			testenv.Write(t, path, string(formatted))
		} else if diff := cmp.Diff(string(formatted), text); diff != "" {
			t.Errorf("%s:\n%s", path, diff)
		}
	}
	for _, addon := range catalog.Addons() {
		check(addon.Path(), addon.Source())
	}
	for _, preset := range catalog.Presets() {
		for name, text := range catalog.Preset(preset) {
			if path := "presets/" + preset + "/" + name; strings.HasSuffix(name, ".cue") {
				if _, err := os.Stat(path); err == nil {
					check(path, text)
				}
			}
		}
	}
}

// Each addon gets a cluster of its own, set up by nothing but what `add` prints for it and its needs.
func TestAdviceIsExactlyEnough(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Parallel()
	var cue strings.Builder
	for _, addon := range catalog.Addons() {
		for _, name := range append(slices.Clip(addon.Needs), addon.Name) {
			each, _ := catalog.Find(name)
			cue.WriteString(scaffold.Advice(each, addon.Name))
		}
	}
	result := compileCleanly(t, withCatalog(cue.String()), testenv.Shared(t, "mirror"))
	for _, addon := range catalog.Addons() {
		needed := scope.Tightest(applicationsOf(result, addon.Name, addon.Name))
		needed.NamespaceResourceWhitelist = nil
		for i := range needed.Destinations {
			needed.Destinations[i].Server = "*"
		}
		_, printed, _ := strings.Cut(scaffold.Advice(addon, "any"), "projects: "+cuetext.Label(addon.Name)+": ")
		if diff := cmp.Diff(needed.CUE()+"\n", printed); diff != "" {
			t.Errorf("%s (-needed +printed):\n%s", addon.Name, diff)
		}
	}
}

func TestListedVarsAreRequired(t *testing.T) {
	cue := "projects: infra: {}\n"
	want := map[string]bool{}
	got := map[string]bool{}
	for _, addon := range catalog.Addons() {
		cue += "clusters: bare: addons: " + cuetext.Label(addon.Name) + ": enabled: true\n"
		for _, each := range addon.Vars {
			want[addon.Name+" needs vars."+each.Name] = true
		}
	}
	for _, diagnostic := range compile(t, withCatalog(cue), "").Diagnostics {
		if need, _, _ := strings.Cut(diagnostic.Message, ","); diagnostic.Rule == "missing-key" {
			got[need] = true
		}
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))); diff != "" {
		t.Error(diff)
	}
}

// The cluster "all" has every addon but one Argo CD, with the params that are not the default.
const settings = `
clusters: [_]: vars: {
	accountId: "111122223333", region: "eu-west-1", vpcId: "vpc-0a", endpoint: "https://eks.example.com"
	domain: "example.com", certificateArn: "arn:aws:acm:eu-west-1:111122223333:certificate/a"
}
_role: roleArn: "arn:aws:iam::111122223333:role/chosen"
_argo: _role & {
	ingress: {enabled: true, scheme: "internet-facing"}
	sso: {issuer: "https://sso.example.com", groups: {"acme:ops": "admin", "cn=dev,o=acme": "deployer"}}
	admin: false
	repository: key: "/git"
}
clusters: all: addons: {
	for name, _ in _names if name != "argocd-kustomize" {(name): enabled: true}
	"actions-runner-controller": params: githubUrl: "https://github.example.com"
	"argo-rollouts": params: _role & {dashboard: true}
	argocd: params: _argo & {highAvailability: true}
	"aws-node-termination-handler": params: queue: "events"
	"cert-manager": params: _role
	"external-dns": params: {policy: "sync", sources: ["istio-gateway"]}
	"external-secrets": params: {service: "SecretsManager", namespaces: ["argocd"]}
	"ingress-nginx": params: {serviceType: "NodePort", defaultClass: true, serviceAnnotations: team: "a"}
	"istio-control": params: {accessLog: false, outboundTraffic: "REGISTRY_ONLY"}
	"istio-ingressgateway": params: nlb: "none"
	karpenter: params: {
		interruptionQueue: "events"
		featureGates: {nodeRepair: true, spotToSpotConsolidation: true}
		nodePool: enabled: false
	}
	"kube-prometheus-stack": params: {storage: "50Gi", controlPlane: true}
	"metrics-server": params: {replicas: 1, insecureKubelets: true}
}
clusters: plain: addons: argocd: enabled: true
// SSO behind an ingress that the addon does not make.
for name, variant in {"sso-helm": "argocd", "sso-upstream": "argocd-kustomize"} {
	clusters: (name): apis: ["external-secrets.io/v1/ExternalSecret"]
	clusters: (name): addons: (variant): {enabled: true, params: sso: issuer: "https://sso.example.com"}
}
clusters: "sso-helm": addons: argocd: params: ingress: host: "cd.acme.io"
clusters: upstream: apis: ["external-secrets.io/v1/ExternalSecret"]
clusters: upstream: addons: {"aws-load-balancer-controller": enabled: true, "cert-manager": enabled: true}
clusters: upstream: addons: "argocd-kustomize": {
	enabled: true
	params: _argo & {ingress: host: "cd.example.com", repository: url: "git@git.example.com:acme/fleet.git"}
}
`

func TestSettings(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Parallel()
	cue := settings
	for _, addon := range catalog.Addons() {
		_, rights, _ := strings.Cut(scaffold.Advice(addon, "any"), "\naddons: ")
		cue += "_names: " + cuetext.Label(addon.Name) + ": true\naddons: " + rights
	}
	result := compileCleanly(t, withCatalog(cue), testenv.Shared(t, "mirror"))
	find := func(cluster, name string) *model.Object {
		for _, application := range applicationsOf(result, cluster, "") {
			for _, resource := range application.Resources {
				if resource.String() == name {
					return resource.Object
				}
			}
		}
		return nil
	}
	const (
		policy = "p,role:deployer,applications,sync,*/*,allow\n" +
			"g,role:deployer,role:readonly\n" +
			"g,acme:ops,role:admin\n" +
			"g,\"cn=dev,o=acme\",role:deployer\n"
		certificate = "arn:aws:acm:eu-west-1:111122223333:certificate/a"
		role        = "arn:aws:iam::111122223333:role/"

		certificatePath = "metadata annotations alb.ingress.kubernetes.io/certificate-arn"
		rolePath        = "metadata annotations eks.amazonaws.com/role-arn"
		affinityPath    = "spec template spec affinity nodeAffinity requiredDuringSchedulingIgnoredDuringExecution"
		variablePath    = "spec template spec containers 0 env 0 name"

		distrustWebhook = "ARGOCD_WEBHOOK_MANIFEST_CACHE_WARM_DISABLED"
	)
	for _, each := range []struct{ cluster, object, path, want string }{
		{"all", "Ingress/argocd-server", "spec rules 0 host", "argocd.example.com"},
		{"upstream", "Ingress/argocd-server", "spec rules 0 host", "cd.example.com"},
		{"all", "Ingress/argocd-server", certificatePath, certificate},
		{"all", "ConfigMap/argocd-cmd-params-cm", "data server.insecure", "true"},
		{"upstream", "ConfigMap/argocd-cmd-params-cm", "data server.insecure", "true"},
		{"plain", "Deployment/argocd-server", variablePath, distrustWebhook},
		{"upstream", "Deployment/argocd-server", variablePath, distrustWebhook},
		{"sso-helm", "ConfigMap/argocd-cm", "data url", "https://cd.acme.io"},
		{"sso-upstream", "ConfigMap/argocd-cm", "data url", "https://argocd.example.com"},
		{"all", "ConfigMap/argocd-cm", "data admin.enabled", "false"},
		{"all", "ConfigMap/argocd-rbac-cm", "data policy.csv", policy},
		{"upstream", "ConfigMap/argocd-rbac-cm", "data policy.csv", policy},
		{"upstream", "ServiceAccount/argocd-application-controller", rolePath, role + "chosen"},
		{"all", "ExternalSecret/argocd-repository", "spec target template data url", catalog.PlaceholderRepo},
		{
			"upstream", "ExternalSecret/argocd-repository",
			"spec target template data sshPrivateKey", "{{ .credential }}",
		},
		{"plain", "AppProject/default", "spec namespaceResourceBlacklist 0 kind", "*"},
		{"upstream", "AppProject/default", "spec clusterResourceBlacklist 0 kind", "*"},
		{"all", "ClusterSecretStore/aws", "spec provider aws service", "SecretsManager"},
		{"all", "ServiceAccount/karpenter", rolePath, role + "eks-all-karpenter-controller"},
		{"all", "ServiceAccount/aws-node-termination-handler", rolePath, role + "eks-all-node-termination-handler"},
		{
			"all", "Deployment/karpenter",
			affinityPath + " nodeSelectorTerms 0 matchExpressions 0 operator", "DoesNotExist",
		},
	} {
		object := find(each.cluster, each.object)
		if object == nil {
			t.Errorf("%s has no %s", each.cluster, each.object)
		} else if got := manifest.String(object.Body(), strings.Fields(each.path)...); got != each.want {
			t.Errorf("%s on %s has %s = %q, want %q", each.object, each.cluster, each.path, got, each.want)
		}
	}
	for _, name := range []string{
		"ServiceMonitor/argocd-server",
		"StatefulSet/argocd-redis-ha-server",
		"Ingress/argocd-server",
		"ExternalSecret/argocd-sso",
	} {
		if find("all", name) == nil || find("plain", name) != nil {
			t.Errorf("%s should be on all, and not on plain", name)
		}
	}
	const gates = "ReservedCapacity=true,SpotToSpotConsolidation=true,NodeRepair=true," +
		"NodeOverlay=false,StaticCapacity=false"
	if !strings.Contains(string(find("all", "Deployment/karpenter").JSON), gates) {
		t.Errorf("Karpenter's feature gates are not %s", gates)
	}
}

func TestPartitions(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Parallel()
	addons := []string{
		"aws-load-balancer-controller", "aws-node-termination-handler", "external-dns", "external-secrets", "karpenter",
	}
	cue := `clusters: [region=string]: {
		vars: {accountId: "111122223333", "region": region, vpcId: "vpc-0a", domain: "example.com"}
		vars: endpoint: "https://eks.example.com"
		addons: "aws-node-termination-handler": params: queue: "events"
	}
	`
	partitions := map[string]string{"us-gov-west-1": "aws-us-gov", "cn-north-1": "aws-cn", "eu-west-1": "aws"}
	for _, name := range append(slices.Clip(addons), "cert-manager") {
		cue += "addons: " + cuetext.Label(name) + ": selector: {}\n"
	}
	for _, addon := range catalog.Addons() {
		_, rights, _ := strings.Cut(scaffold.Advice(addon, "any"), "\naddons: ")
		cue += "addons: " + rights
	}
	for region := range partitions {
		cue += "clusters: " + cuetext.Label(region) + ": {}\n"
	}
	result := compileCleanly(t, withCatalog(cue), testenv.Shared(t, "mirror"))

	requireText := func(cluster, addon, text string) {
		hasText := func(each model.Resource) bool { return strings.Contains(string(each.JSON), text) }
		if !slices.ContainsFunc(applicationsOf(result, cluster, addon)[0].Resources, hasText) {
			t.Errorf("%s on %s lacks %s", addon, cluster, text)
		}
	}
	for region, partition := range partitions {
		for _, addon := range addons {
			requireText(region, addon, "arn:"+partition+":iam::111122223333:role/eks-"+region)
		}
	}
	requireText("cn-north-1", "aws-node-termination-handler", "https://sqs.cn-north-1.amazonaws.com.cn/111122223333/")
	requireText("eu-west-1", "aws-node-termination-handler", "https://sqs.eu-west-1.amazonaws.com/111122223333/")
}

// The chart's CRDs state preserveUnknownFields: false.
// Server-side diff, which comes with server-side apply, hides that.
func TestRunnerControllerNeedsServerSideDiff(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Parallel()
	cue := `addons: "actions-runner-controller": application: metadata: annotations: {
		"argocd.argoproj.io/compare-options": "ServerSideDiff=false"
	}
	`
	for _, name := range []string{"cert-manager", "actions-runner-controller"} {
		addon, _ := catalog.Find(name)
		cue += scaffold.Advice(addon, "ci")
	}
	found := compile(t, withCatalog(cue), testenv.Shared(t, "mirror")).Diagnostics
	found = slices.DeleteFunc(found, func(each model.Diagnostic) bool { return each.Rule != "perpetual-drift" })
	if len(found) != 1 || !strings.Contains(found[0].Hint, `jsonPointers: ["/spec/preserveUnknownFields"]`) {
		t.Errorf("want one finding with the entry that ignores the field, got %v", found)
	}
}
