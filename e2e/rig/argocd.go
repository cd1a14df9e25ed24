package rig

import (
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/testenv/process"
)

// ProgramVariable names the Argo CD program, which takes its role from the name that it is called by.
const ProgramVariable = "ARGOCD"

const (
	argoNamespace  = "argocd"
	controllerName = "argocd-application-controller"
)

// installation is a fleet that holds the catalog's Argo CD.
const installation = `package fleet

fleet: repo: "https://git.example.com/acme/fleet.git"
projects: infra: {
	sourceRepos: ["*"]
	destinations: [{name: "*", namespace: "argocd"}]
	clusterResourceWhitelist: [{group: "*", kind: "*"}]
}
clusters: hub: {kubernetes: "1.34", addons: argocd: enabled: true}
`

const registrationFormat = `apiVersion: v1
kind: Secret
metadata: {name: rig-%[1]s, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster}}
stringData:
  name: %[1]s
  server: %[2]s
  config: '{"bearerToken": %[3]q, "tlsClientConfig": {"caData": %[4]q}}'
`

// StartInstalled runs hubs and spokes for fleets that do not manage Argo CD themselves.
// Each hub has the CRDs and settings of the catalog's Argo CD, and every right on every spoke.
func StartInstalled(t testing.TB, hubs, spokes []string) *Rig {
	t.Helper()
	r := Start(t, slices.Concat(hubs, spokes)...)
	fleet := testenv.WriteFiles(t, map[string]string{"fleet.cue": installation})
	r.Run(t, fleet, "garboard add argocd && garboard compile --offline")

	for _, hub := range hubs {
		r.Clusters[hub].CreateNamespace(t, argoNamespace)
		r.Run(t, filepath.Join(fleet, "rendered/clusters/hub/addons/argocd"), `
			for file in customresourcedefinition_* configmap_* secret_* statefulset_*; do echo ---; cat "$file"; done |
			kubectl --context `+hub+` create -f -`)
		for _, spoke := range spokes {
			cluster := r.Clusters[spoke]
			r.Apply(t, hub, fmt.Sprintf(registrationFormat, spoke, cluster.URL, cluster.Token, cluster.CAData(t)))
		}
		r.StartArgoCD(t, hub)
	}
	r.baseline = r.Snapshot(t)
	return r
}

// CAData returns the cluster's certificate authority as a cluster Secret holds it.
func (c *Cluster) CAData(t testing.TB) string {
	t.Helper()
	certificate, err := os.ReadFile(c.CAFile)
	check(t, err)
	return base64.StdEncoding.EncodeToString(certificate)
}

// StartArgoCD runs the application controller of a hub that has Argo CD's manifests, or restarts it.
// The controller gets the settings that its pod would get. Flags take precedence over those.
func (r *Rig) StartArgoCD(t testing.TB, name string, flags ...string) {
	t.Helper()
	if r.repoServer == "" {
		r.startRepoServer(t)
	}
	hub := r.Clusters[name]
	if hub.controller == nil {
		r.hubs = append(r.hubs, hub)
	} else {
		hub.controller.Stop()
		r.servers = slices.DeleteFunc(r.servers, func(each *process.Process) bool { return each == hub.controller })
	}

	hub.controllerFlags = flags
	var environment []string
	for variable, value := range r.ControllerSettings(t, name) {
		environment = append(environment, variable+"="+value)
	}
	port := process.FreePorts(t, 1)[0]
	hub.controller = r.runOnHub(t, hub, controllerName, environment, append([]string{
		"--repo-server=" + r.repoServer,
		"--repo-server-plaintext",
		"--redis=" + r.redis,
		"--redisdb=" + strconv.Itoa(slices.Index(r.hubs, hub)+1),
		"--metrics-port=" + port,
		"--persist-resource-health",
		"--enable-k8s-event=none",
		// Tests ask for each refresh, so that they decide which commit an Application sees, and when.
		"--app-resync=0",
		"--app-resync-jitter=0",
		// The default wait between two self-heals grows to five minutes.
		"--self-heal-backoff-cap-seconds=5",
	}, flags...)...)
	r.awaitListener(t, "127.0.0.1:"+port)
}

// restartControllers does what a kubelet would for a controller that has crashed.
// That of Argo CD 3.5.1 can panic in `auth reconcile` when a RoleBinding's namespace is being deleted.
func (r *Rig) restartControllers(t testing.TB) {
	t.Helper()
	for _, hub := range r.hubs {
		if hub.controller.Panicked() {
			t.Logf("the application controller of %s panicked, and is restarted", hub.Name)
			r.StartArgoCD(t, hub.Name, hub.controllerFlags...)
		}
	}
}

// StartApplicationSets runs the ApplicationSet controller of a hub, until the rig stops.
func (r *Rig) StartApplicationSets(t testing.TB, name string) {
	t.Helper()
	ports := process.FreePorts(t, 3)
	r.runOnHub(t, r.Clusters[name], "argocd-applicationset-controller", nil,
		"--argocd-repo-server="+r.repoServer,
		"--repo-server-plaintext",
		"--enable-scm-providers=false",
		"--metrics-addr=127.0.0.1:"+ports[0],
		"--probe-addr=127.0.0.1:"+ports[1],
		"--webhook-addr=127.0.0.1:"+ports[2])
	r.awaitListener(t, "127.0.0.1:"+ports[1])
}

// ControllerSettings returns the ARGOCD_APPLICATION_CONTROLLER_* variables that a hub's manifests give its controller.
func (r *Rig) ControllerSettings(t testing.TB, name string) map[string]string {
	t.Helper()
	hub := r.Clusters[name]
	settings := map[string]string{}
	for _, variable := range hub.controllerContainer(t).Env {
		if !strings.HasPrefix(variable.Name, "ARGOCD_APPLICATION_CONTROLLER_") {
			continue
		}
		value := variable.Value
		if variable.ValueFrom != nil && variable.ValueFrom.ConfigMapKeyRef != nil {
			reference := variable.ValueFrom.ConfigMapKeyRef
			var source corev1.ConfigMap
			check(t, hub.Do(http.MethodGet, "/api/v1/namespaces/argocd/configmaps/"+reference.Name, nil, &source))
			value = source.Data[reference.Key]
		}
		if value != "" {
			settings[variable.Name] = value
		}
	}
	return settings
}

// controllerContainer finds the controller in the chart's StatefulSet, or in the lab preset's Deployment.
func (c *Cluster) controllerContainer(t testing.TB) corev1.Container {
	t.Helper()
	for _, resource := range []string{"statefulsets", "deployments"} {
		// The two kinds keep their pod template in the same place.
		var workload appsv1.Deployment
		path := "/apis/apps/v1/namespaces/argocd/" + resource + "/" + controllerName
		if c.Do(http.MethodGet, path, nil, &workload) == nil {
			return workload.Spec.Template.Spec.Containers[0]
		}
	}
	t.Fatalf("nothing has installed %s on %s", controllerName, c.Name)
	return corev1.Container{}
}

func (r *Rig) startRepoServer(t testing.TB) {
	t.Helper()
	ports := process.FreePorts(t, 3)
	r.redis = "127.0.0.1:" + ports[0]
	r.repoServer = "127.0.0.1:" + ports[1]

	redis := exec.Command(testenv.Program(t, "redis-server"), "--bind", "127.0.0.1", "--port", ports[0], "--save", "")
	redis.Dir = r.home
	r.servers = append(r.servers, process.Start(r.test, redis))
	r.awaitListener(t, r.redis)

	// The repo-server runs this on every commit. It prints nothing for one that is not signed, as none here is.
	r.AddProgram(t, "git-verify-wrapper.sh", "exit 0")
	r.runArgoCD(t, "argocd-repo-server", nil,
		"--address=127.0.0.1",
		"--port="+ports[1],
		"--metrics-address=127.0.0.1",
		"--metrics-port="+ports[2],
		"--redis="+r.redis,
		"--disable-tls",
		"--client-ca-path=")
	r.awaitListener(t, r.repoServer)
}

// runOnHub starts a part of Argo CD that takes the hub for the cluster that it runs in.
func (r *Rig) runOnHub(t testing.TB, hub *Cluster, role string, environment []string, args ...string) *process.Process {
	t.Helper()
	environment = append(environment, "KUBECONFIG="+hub.Kubeconfig, "ARGOCD_FAKE_IN_CLUSTER=true")
	return r.runArgoCD(t, role, environment, append(args, "--namespace="+argoNamespace)...)
}

func (r *Rig) runArgoCD(t testing.TB, role string, environment []string, args ...string) *process.Process {
	t.Helper()
	scratch := r.test.TempDir()
	for _, name := range []string{"ssh", "tls", "plugins"} {
		check(t, os.Mkdir(filepath.Join(scratch, name), 0o755))
	}

	command := exec.Command(os.Getenv(ProgramVariable), append(args, "--logformat=text")...)
	command.Args[0] = role
	command.Dir = scratch
	command.Env = slices.Concat(r.environment(), environment, []string{
		"TMPDIR=" + scratch,
		"ARGOCD_ASK_PASS_SOCK=" + filepath.Join(scratch, "askpass"),
		"ARGOCD_SSH_DATA_PATH=" + filepath.Join(scratch, "ssh"),
		"ARGOCD_TLS_DATA_PATH=" + filepath.Join(scratch, "tls"),
		"ARGOCD_PLUGINSOCKFILEPATH=" + filepath.Join(scratch, "plugins"),
		"ARGOCD_GPG_ENABLED=false",
		"ARGOCD_SYNC_WAVE_DELAY=1",
		"GOGC=" + garbageCollection,
	})
	server := process.Start(r.test, command)
	r.servers = append(r.servers, server)
	return server
}

func (r *Rig) awaitListener(t testing.TB, address string) {
	t.Helper()
	listens := func() bool {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			connection.Close()
		}
		return err == nil
	}
	process.Await(t, "a server at "+address, listens, r.servers...)
}
