// Package rig runs Kubernetes control planes and a real Argo CD on loopback, and drives the garboard command
// against them. docs/e2e.md describes what is real and what is a stand-in.
package rig

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/testenv/apiserver"
	"github.com/garboard/garboard/internal/testenv/process"
)

const garbageCollection = "200"

// Rig is a set of clusters. Everything in it stops when its test ends.
type Rig struct {
	// Clusters are by name, which is also the name of their kubeconfig context.
	Clusters map[string]*Cluster
	// Patience is how long a wait lasts before it fails its test.
	Patience time.Duration
	// PollInterval stands in for Argo CD's own poll, for the Applications that a test waits for.
	PollInterval time.Duration

	// test is the one that the servers last for, even if a subtest starts them.
	test testing.TB
	// home is the home folder of every program that the rig runs.
	home   string
	mirror string
	hubs   []*Cluster
	// servers are Redis and Argo CD's, which are checked while a test waits.
	servers []*process.Process
	// redis and repoServer are addresses. Hubs share both.
	redis, repoServer string
	// baseline is what Reset keeps.
	baseline Snapshot
}

// Cluster is a control plane with no nodes.
type Cluster struct {
	*apiserver.Server
	Name string

	// controller is a hub's application controller, and controllerFlags are what a test has added to its flags.
	controller      *process.Process
	controllerFlags []string
}

// Start runs an empty cluster for each name.
func Start(t testing.TB, names ...string) *Rig {
	t.Helper()
	requireIsolation(t)
	// The servers are short of processor time, not of memory.
	t.Setenv("GOGC", garbageCollection)
	r := &Rig{
		Clusters:     map[string]*Cluster{},
		Patience:     3 * time.Minute,
		PollInterval: 5 * time.Second,
		test:         t,
		home:         t.TempDir(),
		mirror:       testenv.Shared(t, "mirror"),
	}

	for i, server := range apiserver.StartMany(t, len(names)) {
		cluster := &Cluster{Server: server, Name: names[i]}
		cluster.StartControllers(t)
		cluster.startKubelet(t)
		r.Clusters[cluster.Name] = cluster
		r.AddContext(t, cluster.Name, cluster.Name)
	}
	return r
}

// requireIsolation fails unless loopback is all that a server could listen on, or a client reach.
func requireIsolation(t testing.TB) {
	t.Helper()
	interfaces, err := net.Interfaces()
	check(t, err)
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the interface %s is up, and Argo CD would listen on it: run the suite with `make e2e`", each.Name)
		}
	}
}

const contextFormat = `apiVersion: v1
kind: Config
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: %[1]s}}]
clusters: [{name: %[1]s, cluster: {server: %[2]q, certificate-authority: %[3]q}}]
users: [{name: %[1]s, user: {token: %[4]q}}]
`

// AddContext lets kubectl and the scripts reach a cluster, as its administrator, under a context's name.
func (r *Rig) AddContext(t testing.TB, context, cluster string) {
	t.Helper()
	server := r.Clusters[cluster]
	kubeconfig := fmt.Sprintf(contextFormat, context, server.URL, server.CAFile, server.Token)
	testenv.Write(t, filepath.Join(r.home, context+".kubeconfig"), kubeconfig)
}

// environment is all that a program started by the rig knows. No setting or login of the user's reaches it.
func (r *Rig) environment() []string {
	kubeconfigs, _ := filepath.Glob(filepath.Join(r.home, "*.kubeconfig"))
	path := []string{filepath.Join(r.home, "bin"), filepath.Join(testenv.Root(), "bin"), os.Getenv("PATH")}
	return append(gittest.Environment(),
		"PATH="+strings.Join(path, ":"),
		"HOME="+r.home,
		"KUBECONFIG="+strings.Join(kubeconfigs, ":"),
		"GARBOARD_MIRROR="+r.mirror,
		"GARBOARD_TIMEOUT=2m")
}

// AddProgram puts a shell script on the PATH of every program that the rig runs.
func (r *Rig) AddProgram(t testing.TB, name, script string) {
	t.Helper()
	path := filepath.Join(r.home, "bin", name)
	testenv.Write(t, path, "#!/bin/sh\n"+script+"\n")
	check(t, os.Chmod(path, 0o755))
}

// Result is how a shell script ended.
type Result struct {
	Stdout, Stderr string
	Err            error
}

// Try runs a shell script in a folder, with garboard and kubectl on its PATH. It stops at the first failure.
func (r *Rig) Try(dir, script string) Result {
	var stdout, stderr strings.Builder
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	command.Env = r.environment()
	command.Stdout = &stdout
	command.Stderr = &stderr
	err := command.Run()
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Err: err}
}

// Run is Try for a script that must succeed. It returns the standard output.
func (r *Rig) Run(t testing.TB, dir, script string) string {
	t.Helper()
	result := r.Try(dir, script)
	if result.Err != nil {
		t.Fatalf("%s\n%v\n%s%s", script, result.Err, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Kubectl runs kubectl on a cluster, with arguments as a shell would take them.
func (r *Rig) Kubectl(t testing.TB, cluster, arguments string) string {
	t.Helper()
	return r.Run(t, r.home, "kubectl --context "+cluster+" "+arguments)
}

// Apply applies YAML to a cluster, client-side as a person would.
func (r *Rig) Apply(t testing.TB, cluster, manifests string) {
	t.Helper()
	r.Kubectl(t, cluster, "apply -f - <<'MANIFESTS'\n"+manifests+"\nMANIFESTS")
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
