// Package apiserver runs a real etcd and kube-apiserver on loopback, for tests.
// There are no controllers and no nodes: objects are stored, and nothing acts on them.
package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/testenv"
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

	client *http.Client
	// crds are those that Install has put in place, by name.
	crds         map[string]kube.CRD
	acceptedCRDs map[model.Digest]bool
}

// Start runs a server and waits until it is ready, which takes some seconds.
func Start(t testing.TB) *Server {
	t.Helper()
	etcd, apiserver := testenv.Program(t, "etcd"), testenv.Program(t, "kube-apiserver")
	dir, ports := t.TempDir(), freePorts(t, 3)
	store := "http://127.0.0.1:" + ports[0]
	s := &Server{
		URL: "https://127.0.0.1:" + ports[2], Token: rand.Text(),
		CAFile: filepath.Join(dir, "server.crt"), Kubeconfig: filepath.Join(dir, "kubeconfig"),
		crds: map[string]kube.CRD{}, acceptedCRDs: map[model.Digest]bool{},
	}
	s.writeCredentials(t, dir)

	storeExited := run(t, dir, etcd, "--data-dir=data", "--unsafe-no-fsync", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls=http://127.0.0.1:"+ports[1])
	serverExited := run(t, dir, apiserver, "--etcd-servers="+store, "--bind-address=127.0.0.1", "--secure-port="+ports[2],
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=127.96.0.0/16",
		"--tls-cert-file=server.crt", "--tls-private-key-file=server.key", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-issuer="+s.URL, "--service-account-key-file=sa.key", "--service-account-signing-key-file=sa.key",
		"--allow-privileged",
		// These refuse a Pod for want of objects that a dry run, or the lack of controllers, leaves uncreated.
		"--disable-admission-plugins=ServiceAccount,Priority,RuntimeClass")

	await(t, "the API server", func() bool {
		select {
		case log := <-storeExited:
			t.Fatalf("etcd stopped:\n%s", log)
		case log := <-serverExited:
			t.Fatalf("kube-apiserver stopped:\n%s", log)
		default:
		}
		return s.Do(http.MethodGet, "/readyz", nil, nil) == nil && s.Do(http.MethodGet, "/api/v1/namespaces/default", nil, nil) == nil
	})
	var reported struct{ GitVersion string }
	check(t, s.Do(http.MethodGet, "/version", nil, &reported))
	version, err := kube.ParseVersion(reported.GitVersion)
	check(t, err)
	s.Version = version
	return s
}

func (s *Server) writeCredentials(t testing.TB, dir string) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	check(t, err)
	signer, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	signerBytes, err := x509.MarshalECPrivateKey(signer)
	check(t, err)
	testenv.Write(t, s.CAFile, string(certificate))
	testenv.Write(t, filepath.Join(dir, "server.key"), string(key))
	testenv.Write(t, filepath.Join(dir, "sa.key"), string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: signerBytes})))
	testenv.Write(t, filepath.Join(dir, "tokens.csv"), s.Token+",admin,admin,system:masters\n")
	testenv.Write(t, s.Kubeconfig, fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: %[1]s
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: admin}}]
clusters: [{name: %[1]s, cluster: {server: %[2]q, certificate-authority: %[3]q}}]
users: [{name: admin, user: {token: %[4]q}}]
`, Context, s.URL, s.CAFile, s.Token))

	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}}
	t.Cleanup(s.client.CloseIdleConnections)
}

// run starts a program for the length of the test. If it ends, the channel gives the end of its log.
func run(t testing.TB, dir, program string, args ...string) <-chan []byte {
	log, err := os.CreateTemp(dir, "log")
	check(t, err)
	defer log.Close()
	command := exec.Command(program, args...)
	command.Dir, command.Stdout, command.Stderr = dir, log, log
	check(t, command.Start())
	exited := make(chan []byte, 1)
	go func() {
		defer close(exited)
		_ = command.Wait()
		text, _ := os.ReadFile(log.Name())
		exited <- text[max(0, len(text)-2000):]
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-exited
	})
	return exited
}

func freePorts(t testing.TB, count int) []string {
	var ports []string
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func await(t testing.TB, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
