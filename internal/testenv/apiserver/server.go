// Package apiserver runs a real etcd and kube-apiserver on loopback, for tests. There are no nodes and,
// unless a test starts them, no controllers: objects are stored, and nothing acts on them.
package apiserver

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/testenv/process"
)

// Context is the name of the one context in a Server's kubeconfig.
const Context = "test"

// Server is a running API server. It stops when its test ends.
type Server struct {
	// URL is the address, and CAFile the certificate that it can be trusted by.
	URL, CAFile string
	// Kubeconfig is a file whose current context logs in with Token, as an administrator.
	Kubeconfig, Token string
	Version           kube.Version

	dir     string
	process *process.Process
	client  *http.Client
	// crds are those that Install has put in place, by name.
	crds         map[string]kube.CRD
	acceptedCRDs map[model.Digest]bool
}

// Start runs a server and waits until it is ready, which takes some seconds.
func Start(t testing.TB) *Server {
	t.Helper()
	return StartMany(t, 1)[0]
}

// StartMany runs the servers of several clusters, which share one etcd, and waits until they are ready.
func StartMany(t testing.TB, count int) []*Server {
	t.Helper()
	ports := process.FreePorts(t, count+2)
	etcdURL := "http://127.0.0.1:" + ports[count]
	command := exec.Command(testenv.Program(t, "etcd"),
		"--data-dir=data",
		"--unsafe-no-fsync",
		"--listen-client-urls="+etcdURL,
		"--advertise-client-urls="+etcdURL,
		"--listen-peer-urls=http://127.0.0.1:"+ports[count+1])
	command.Dir = t.TempDir()
	etcd := process.Start(t, command)

	servers := make([]*Server, count)
	for i := range servers {
		servers[i] = launch(t, i, ports[i], etcdURL)
	}
	for _, s := range servers {
		process.Await(t, "the API server", s.isReady, etcd, s.process)
		s.readVersion(t)
	}
	return servers
}

// launch starts the server of the cluster with the given index, and does not wait for it.
func launch(t testing.TB, index int, port, etcdURL string) *Server {
	t.Helper()
	dir := t.TempDir()
	s := &Server{
		URL:          "https://127.0.0.1:" + port,
		CAFile:       filepath.Join(dir, "server.crt"),
		Kubeconfig:   filepath.Join(dir, "kubeconfig"),
		Token:        rand.Text(),
		dir:          dir,
		crds:         map[string]kube.CRD{},
		acceptedCRDs: map[model.Digest]bool{},
	}
	s.writeCredentials(t)

	// The first three refuse a Pod for want of objects that a dry run leaves uncreated. No webhook has a server here.
	disabled := []string{
		"ServiceAccount", "Priority", "RuntimeClass", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook",
	}
	s.process = s.run(t, "kube-apiserver",
		"--etcd-servers="+etcdURL,
		fmt.Sprintf("--etcd-prefix=/cluster%d", index),
		"--bind-address=127.0.0.1",
		"--secure-port="+port,
		"--advertise-address=127.0.0.1",
		"--endpoint-reconciler-type=none",
		fmt.Sprintf("--service-cluster-ip-range=127.%d.0.0/16", 96+index),
		"--tls-cert-file=server.crt",
		"--tls-private-key-file=server.key",
		"--token-auth-file=tokens.csv",
		"--authorization-mode=RBAC",
		"--service-account-issuer="+s.URL,
		"--service-account-key-file=sa.key",
		"--service-account-signing-key-file=sa.key",
		"--allow-privileged",
		"--disable-admission-plugins="+strings.Join(disabled, ","))
	return s
}

// StartControllers runs those of Kubernetes' controllers that issue tokens and finish deletions. None makes a Pod.
func (s *Server) StartControllers(t testing.TB) {
	t.Helper()
	controllers := []string{
		"namespace", "garbagecollector", "serviceaccount", "serviceaccount-token",
		"clusterrole-aggregation", "root-ca-cert-publisher", "pvc-protection",
	}
	manager := s.run(t, "kube-controller-manager",
		"--kubeconfig="+s.Kubeconfig,
		"--controllers="+strings.Join(controllers, ","),
		"--secure-port=0",
		"--leader-elect=false",
		"--kube-api-qps=200",
		"--kube-api-burst=400",
		"--service-account-private-key-file=sa.key",
		"--root-ca-file=server.crt")
	madeAccount := func() bool { return s.serves("/api/v1/namespaces/default/serviceaccounts/default") }
	process.Await(t, "the controller manager", madeAccount, manager)
}

func (s *Server) run(t testing.TB, program string, args ...string) *process.Process {
	t.Helper()
	command := exec.Command(testenv.Program(t, program), args...)
	command.Dir = s.dir
	return process.Start(t, command)
}

func (s *Server) isReady() bool {
	return s.serves("/readyz") && s.serves("/api/v1/namespaces/default")
}

func (s *Server) serves(path string) bool {
	return s.Do(http.MethodGet, path, nil, nil) == nil
}

func (s *Server) readVersion(t testing.TB) {
	t.Helper()
	var reported struct{ GitVersion string }
	check(t, s.Do(http.MethodGet, "/version", nil, &reported))
	version, err := kube.ParseVersion(reported.GitVersion)
	check(t, err)
	s.Version = version
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
