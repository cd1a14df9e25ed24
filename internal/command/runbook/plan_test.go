package runbook

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/shell"
)

func stub(apiVersion, kind, namespace, name string) *model.Object {
	return &model.Object{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}
}

// awkwardFleet is the lab's hub with hooks, kept objects, claims and names that a
// shell would misread. further names more files in testdata.
func awkwardFleet(t *testing.T, further ...string) (*compiler.Result, string) {
	t.Helper()
	files := catalog.Preset("lab")
	delete(files, "clusters/dev.cue")
	delete(files, "clusters/prd.cue")
	for _, name := range append(further, "fleet.cue") {
		text, err := os.ReadFile("testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(text)
	}
	return compileFleet(t, files, "")
}

func TestQuoteSurvivesTheShell(t *testing.T) {
	texts := []string{
		"", "plain", "a b", "it's", `"`, "$(touch x)", "`touch x`", `back\slash\`,
		"a\nb", "end\n\n", "-\tx", "%s\x1b[0m", "*", "~", "#", "a=b", "{a,b}", "!x", "it's!",
		"‘curly’ “quotes”", "größe", "\u202e", "\xff", "'\n'", "a;b&c|d>e",
	}
	script := "#!/bin/sh\nprintf '%s\\0' " + shell.Join(texts...) + "\n"
	output, err := runScript(t, script)
	if err != nil {
		t.Fatal(err, output)
	}
	if diff := cmp.Diff(append(texts, ""), strings.Split(output, "\x00")); diff != "" {
		t.Error(diff)
	}
	shellcheck(t, script)
}

func TestScriptsPassShellcheck(t *testing.T) {
	t.Parallel()
	result, tree := awkwardFleet(t, "spokes.cue")
	awkwardContexts := Options{NoWait: true, Context: "it's $(touch x)\n#", HubContext: "`touch x`"}
	var scripts []string
	for _, cluster := range result.Clusters {
		for _, options := range []Options{{Tree: tree}, awkwardContexts} {
			scripts = append(scripts, write(t, Bootstrap, result, cluster.Name, options))
			scripts = append(scripts, write(t, Teardown, result, cluster.Name, options))
		}
	}
	for _, script := range scripts {
		recordCalls(t, script)
	}
	shellcheck(t, scripts...)
}

func TestHooksRunInTheirPhase(t *testing.T) {
	result, tree := awkwardFleet(t)
	calls := recordCalls(t, write(t, Bootstrap, result, "mgmt", Options{Tree: tree}))
	expectOrder(t, calls,
		"/namespace_awkward.yaml", "--for=condition=Established",
		"/serviceaccount_awkward_migrate.yaml", "job.batch -- migrate", "/job_awkward_migrate.yaml",
		"--for=condition=Complete --timeout=10m job.batch/migrate",
		"/statefulset_awkward_db.yaml", "rollout status --timeout=10m statefulset.apps/db",
		"create --output=name -f "+tree+"/clusters/mgmt/addons/awkward/job_awkward_smoke",
		"--for=condition=Complete --timeout=10m job/found",
		"/deployment_argocd_argocd-server.yaml", "/argocd/mgmt/appproject", "/argocd/mgmt/application")
	for _, never := range []string{"job_awkward_on-failure", "job_awkward_farewell", "addons/priorities"} {
		if strings.Contains(strings.Join(calls, "\n"), never) {
			t.Errorf("bootstrap applies %s", never)
		}
	}
	expectOrder(t, recordCalls(t, write(t, Teardown, result, "mgmt", Options{Tree: tree})),
		"/job_awkward_farewell.yaml", "--timeout=10m job.batch/farewell",
		"get ingress.networking.k8s.io", "--timeout=10m statefulset.apps -- db",
		"persistentvolumeclaim -- scratch", "serviceaccount -- migrate")
}

func TestNoWaitWaitsOnlyForCRDs(t *testing.T) {
	result, tree := awkwardFleet(t)
	for _, how := range []writer{Bootstrap, Teardown} {
		generated := write(t, how, result, "mgmt", Options{Tree: tree, NoWait: true})
		waiting := write(t, how, result, "mgmt", Options{Tree: tree})
		asked := strings.Replace(waiting, "set -eu\n", "set -eu -- --no-wait\n", 1)
		for _, call := range append(recordCalls(t, generated), recordCalls(t, asked)...) {
			waitsForOther := strings.Contains(call, " wait ") && !strings.Contains(call, "Established")
			if waitsForOther || strings.Contains(call, "rollout") || strings.Contains(call, "--wait=true") {
				t.Errorf("it waits: kubectl %s", call)
			}
		}
	}
}

func TestASecretIsNeverCarried(t *testing.T) {
	files := catalog.Preset("lab")
	files["secret.cue"] = `package fleet
addons: "lab-argocd": resources: secret: stringData: "webhook.github.secret": "hunter2"
addons: "lab-argocd": ignore: [{rule: "plaintext-secret", reason: "a lab"}]`
	result, tree := compileFleet(t, files, "")
	if strings.Contains(write(t, Bootstrap, result, "mgmt", Options{Tree: tree}), "hunter2") {
		t.Error("the script holds the secret")
	}
	const want = "secret argocd/argocd-secret holds a secret, which a script may not carry; " +
		"set fleet.out and run `garboard compile`, so that the script can read it there"
	if _, err := Bootstrap(result, "mgmt", Options{}); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnOrphanedArgoCDStays(t *testing.T) {
	files := catalog.Preset("lab")
	files["orphan.cue"] = "package fleet\naddons: \"lab-argocd\": onRemove: \"orphan\"\n"
	result, tree := compileFleet(t, files, "")
	calls := strings.Join(recordCalls(t, write(t, Teardown, result, "mgmt", Options{Tree: tree})), "\n")
	if strings.Contains(calls, "argocd-repo-server") || !strings.Contains(calls, "priorityclass") {
		t.Errorf("it should delete every addon but Argo CD:\n%s", calls)
	}
}

func TestAnOrphanedClusterLosesOnlyItsApplications(t *testing.T) {
	files := catalog.Preset("lab")
	files["orphan.cue"] = "package fleet\nclusters: [_]: onRemove: \"orphan\"\n"
	result, tree := compileFleet(t, files, "")
	for _, call := range recordCalls(t, write(t, Teardown, result, "mgmt", Options{Tree: tree})) {
		ours := strings.Contains(call, "argoproj.io") ||
			strings.Contains(call, "secret -- cluster-") ||
			strings.Contains(call, "-- argocd-garboard-")
		if strings.Contains(call, "--all-namespaces") || strings.Contains(call, " delete ") && !ours {
			t.Errorf("kubectl %s", call)
		}
	}
}

func TestEnglishPlural(t *testing.T) {
	for kind, want := range map[string]string{
		"gateway": "gateways", "policy": "policies", "ingress": "ingresses", "prometheus": "prometheuses",
		"ingressclassparams": "ingressclassparams", "mesh": "meshes", "widget": "widgets",
	} {
		if got := englishPlural(kind); got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}
