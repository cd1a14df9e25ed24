package runbook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/testenv/apiserver"
)

func expectObjects(t *testing.T, when string, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", when, diff)
	}
}

// registeredToken returns the token with which the hub would log in to a spoke.
func (b *bench) registeredToken(t *testing.T, spoke string) string {
	t.Helper()
	var config struct{ BearerToken string }
	const output = "--output=go-template={{base64decode .data.config}}"
	text := b.must(t, "", "get", "--namespace=argocd", "secret/cluster-"+spoke, output)
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		t.Fatal(err)
	}
	return config.BearerToken
}

func TestLabOnARealServer(t *testing.T) {
	t.Parallel()
	b := newBench(t, "mgmt", "kind-dev")
	result, tree := compileFleet(t, catalog.Preset("lab"), "")
	options := Options{Tree: tree, NoWait: true}
	up := write(t, Bootstrap, result, "mgmt", options)
	down := write(t, Teardown, result, "mgmt", options)
	deleted, staying := promised(down)

	b.run(t, up)
	b.run(t, up)
	bootstrapped := b.present(t, deleted)
	for _, object := range []string{"application.argoproj.io argocd/garboard", "deployment.apps argocd/argocd-server"} {
		if !slices.Contains(bootstrapped, object) {
			t.Fatalf("bootstrap made only %q", bootstrapped)
		}
	}

	output := b.run(t, write(t, Bootstrap, result, "dev", options))
	token := b.registeredToken(t, "dev")
	if strings.Contains(output, token) {
		t.Error("the script printed the token")
	}
	asHub := []string{"--token=" + token}
	b.must(t, "", append(asHub, "create", "namespace", "hello")...)
	for _, addon := range []string{"priorities", "hello"} {
		b.must(t, "", append(asHub, "apply", "-k", filepath.Join(tree, "clusters/dev/addons", addon))...)
	}
	output, _ = b.try("", append(asHub, "create", "secret", "generic", "x", "--namespace=hello")...)
	if !strings.Contains(output, "forbidden") {
		t.Errorf("the hub's account may create a Secret: %s", output)
	}

	// Do what the token controller would. A second run then replaces the token that expires.
	const patch = `--patch={"stringData": {"token": "lasting", "ca.crt": "ca"}}`
	b.must(t, "", "patch", "--namespace=kube-system", "secret/argocd-garboard-dev", patch)
	b.run(t, write(t, Bootstrap, result, "dev", Options{}))
	if got := b.registeredToken(t, "dev"); got != "lasting" {
		t.Error("the lasting token is not registered")
	}

	// Do what Argo CD would. The server of prd is gone.
	closed := httptest.NewServer(nil)
	closed.Close()
	b.must(t, "", "config", "set-cluster", "closed", "--server="+closed.URL)
	b.must(t, "", "config", "set-context", "prd", "--cluster=closed", "--user=admin")
	for _, folder := range []string{"mgmt/apps", "mgmt/addons/priorities", "dev/apps", "prd/apps"} {
		b.must(t, "", "apply", "-k", filepath.Join(tree, "clusters", folder))
	}
	output = b.run(t, write(t, Teardown, result, "prd", Options{}))
	if !strings.Contains(output, "warning: prd does not answer") {
		t.Errorf("no warning in:\n%s", output)
	}
	const applications = `--output=go-template={{range .items}}` +
		`{{.metadata.name}}={{if .spec.syncPolicy.automated}}on{{else}}off{{end}} {{end}}`
	const want = "dev-hello=on dev-priorities=on garboard=off garboard.dev=on garboard.mgmt=on " +
		"mgmt-lab-argocd=on mgmt-priorities=on "
	if got := b.must(t, "", "get", "applications", "--namespace=argocd", applications); got != want {
		t.Errorf("after the teardown of prd:\n got %s\nwant %s", got, want)
	}

	b.run(t, up)
	got := b.must(t, "", "get", "applications", "--namespace=argocd", applications)
	if !strings.Contains(got, "garboard=on") {
		t.Errorf("bootstrap does not resume the root: %s", got)
	}

	// Without --no-wait: no controller clears a finalizer here, and it must still end.
	b.run(t, write(t, Teardown, result, "mgmt", Options{}))
	expectObjects(t, "left by teardown", nil, b.present(t, deleted))
	expectObjects(t, "kept by teardown", staying, b.present(t, staying))
	b.run(t, down)

	b.run(t, write(t, Bootstrap, result, "mgmt", Options{NoWait: true}))
	expectObjects(t, "restored by a script that carries its manifests", bootstrapped, b.present(t, deleted))

	output, err := runScript(t, down, append(b.env, "GARBOARD_CONTEXT_MGMT=none")...)
	if err == nil || !strings.Contains(output, "GARBOARD_GONE=mgmt.") {
		t.Errorf("teardown went on without its hub: %s", output)
	}
	b.must(t, "", "config", "set-credentials", "stale", "--token=stale")
	b.must(t, "", "config", "set-context", "stale", "--cluster="+apiserver.Context, "--user=stale")
	output, err = runScript(t, down, append(b.env, "GARBOARD_CONTEXT_DEV=stale")...)
	if err == nil || !strings.Contains(output, "error: cannot log in to dev") {
		t.Errorf("teardown went on without a login: %s", output)
	}
	b.run(t, down, "GARBOARD_CONTEXT_MGMT=none", "GARBOARD_HUB_GONE=1")
	b.must(t, "", "config", "set-cluster", "other", "--server="+b.URL+"/other")
	b.must(t, "", "config", "set-context", "dev", "--cluster=other")
	const ambiguous = "error: the contexts dev and kind-dev are different clusters. " +
		"Choose one in GARBOARD_CONTEXT_DEV.\n"
	if output, err := runScript(t, down, b.env...); err == nil || output != ambiguous {
		t.Errorf("teardown guessed a context: %s", output)
	}
	expectObjects(t, "left by scripts that could not reach the hub", bootstrapped, b.present(t, deleted))
}

func TestAwkwardFleetOnARealServer(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	result, tree := awkwardFleet(t)
	options := Options{Context: apiserver.Context, NoWait: true}
	down := write(t, Teardown, result, "mgmt", options)

	const service = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": %q, "annotations": {%s}},
		"spec": {"type": %q, "ports": [{"port": 80}]}}`
	services := fmt.Sprintf(service, "theirs", "", "LoadBalancer") +
		fmt.Sprintf(service, "inner", "", "ClusterIP") +
		fmt.Sprintf(service, "marked", `"argocd.argoproj.io/sync-options": "Delete=false"`, "LoadBalancer")
	b.must(t, services, "create", "--namespace=default", "-f", "-")
	b.must(t, "", "create", "ingress", "theirs", "--namespace=default", "--rule=/=inner:80")
	others := []string{
		"service default/inner",
		"service default/marked",
		"service default/theirs",
		"ingress.networking.k8s.io default/theirs",
	}
	b.run(t, down)
	expectObjects(t, "left on a cluster that has none of the fleet", others, b.present(t, others))

	b.run(t, write(t, Bootstrap, result, "mgmt", options))
	options.Tree = tree
	b.run(t, write(t, Bootstrap, result, "mgmt", options))
	const claim = `{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": %q},
		"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}}`
	b.must(t, fmt.Sprintf(claim+claim, "data-db-0", "data-db-1-0"), "create", "--namespace=awkward", "-f", "-")
	deleted, staying := promised(down)
	// No controller releases a claim here.
	deleted = slices.DeleteFunc(deleted, func(each string) bool { return strings.HasPrefix(each, claimKind) })
	isNotRole := func(each string) bool { return !strings.HasPrefix(each, "clusterrole.") }
	if roles := slices.DeleteFunc(b.present(t, deleted), isNotRole); len(roles) != 9 {
		t.Errorf("bootstrap made the roles %q, want the 8 with awkward names and Argo CD's", roles)
	}

	b.run(t, down)
	expectObjects(t, "left by teardown", nil, b.present(t, deleted))
	kept := []string{"configmap awkward/keep", "configmap awkward/undeleted", "namespace awkward", "service left/left"}
	isCRD := func(each string) bool { return strings.HasPrefix(each, crdKind) }
	left := slices.DeleteFunc(b.present(t, staying), isCRD)
	slices.Sort(left)
	expectObjects(t, "kept by teardown", kept, left)
	others = append(others, "clusterrole.rbac.authorization.k8s.io admin")
	expectObjects(t, "left of other people's objects", []string{others[0], others[1], others[4]}, b.present(t, others))
	const going = `--output=go-template={{range .items}}` +
		`{{if .metadata.deletionTimestamp}}{{.metadata.name}} {{end}}{{end}}`
	if got := b.must(t, "", "get", claimKind, "--namespace=awkward", going); got != "data-db-0 scratch " {
		t.Errorf("the claims %q are being deleted", got)
	}
}

func TestEKS(t *testing.T) {
	if testing.Short() {
		t.Skip("it renders real charts")
	}
	t.Parallel()
	result, tree := compileFleet(t, catalog.Preset("eks"), testenv.Shared(t, "mirror"))
	options := Options{Tree: tree}
	up := write(t, Bootstrap, result, "mgmt", options)
	down := write(t, Teardown, result, "mgmt", options)
	open := write(t, Bootstrap, result, "prd", options)

	t.Run("shellcheck", func(t *testing.T) { shellcheck(t, up, down, open) })

	t.Run("bootstrap has each webhook up before what it admits", func(t *testing.T) {
		expectOrder(t, recordCalls(t, up),
			"namespaces -- argocd", "customresourcedefinition_", "--for=condition=Established",
			"deployment.apps/cert-manager-webhook",
			"aws-load-balancer-controller/certificate", "deployment.apps/aws-load-balancer-controller",
			"ingressclassparams.elbv2.k8s.aws_alb.yaml",
			"external-secrets/service_", "deployment.apps/external-secrets-webhook",
			"clustersecretstore.external-secrets.io_aws.yaml",
			"job.batch/argocd-redis-secret-init", "argocd/service_argocd_",
			"statefulset.apps/argocd-application-controller", "argocd/mgmt/application")
		if strings.Contains(up, "karpenter") {
			t.Error("it applies an addon that Argo CD does not depend on")
		}
	})

	t.Run("teardown frees the cloud before the controllers, and spokes before the hub", func(t *testing.T) {
		const balancer = " --namespace kube-system delete --ignore-not-found --wait=true --timeout=10m " +
			"deployment.apps -- aws-load-balancer-controller"
		expectOrder(t, recordCalls(t, down),
			"applications.argoproj.io -- garboard\n", "applications.argoproj.io -- garboard.mgmt\n",
			"dev get ingress", "dev get service", "dev get nodepool", "dev get nodeclaim", "dev get ec2nodeclass",
			"deployment.apps -- karpenter", "dev"+balancer, "secret -- cluster-dev",
			"prd get ingress", "secret -- cluster-prd",
			"mgmt get ingress", "mgmt"+balancer, "appproject.argoproj.io -- garboard infra")
	})

	t.Run("the spoke's role admits its objects and no other kind", func(t *testing.T) {
		b := newBench(t, "prd")
		b.run(t, open)
		objects := objectsOf((&planner{result: result}).addonsOf("prd")...)
		b.Install(t, objects)
		hub := *b.Server
		token := b.must(t, "", "create", "token", "argocd-garboard-prd", "--namespace=kube-system")
		hub.Token = strings.TrimSpace(token)
		for i, err := range hub.DryRunAll(objects) {
			if err != nil {
				t.Errorf("%s: %v", objects[i], err)
			}
		}
		for _, path := range []string{
			"/apis/batch/v1/namespaces/default/cronjobs",
			"/api/v1/namespaces/default/pods",
			"/api/v1/persistentvolumes",
		} {
			if err := hub.Do(http.MethodPost, path, []byte("{}"), nil); !apiserver.HasCode(err, http.StatusForbidden) {
				t.Errorf("POST %s: got %v, want a refusal", path, err)
			}
		}
		output, _ := b.try("", "--token="+hub.Token,
			"create", "clusterrolebinding", "x", "--clusterrole=cluster-admin", "--user=x")
		if !strings.Contains(output, "forbidden") {
			t.Errorf("it may bind cluster-admin: %s", output)
		}
		b.must(t, "", "--as=role", "--as-group=argocd-garboard-prd",
			"get", "pods,replicasets,deployments,nodepools", "--all-namespaces")
	})
}
