package apiserver

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/garboard/garboard/internal/testenv"
)

const kubeconfigFormat = `apiVersion: v1
kind: Config
current-context: %[1]s
contexts: [{name: %[1]s, context: {cluster: %[1]s, user: admin}}]
clusters: [{name: %[1]s, cluster: {server: %[2]q, certificate-authority: %[3]q}}]
users: [{name: admin, user: {token: %[4]q}}]
`

// writeCredentials writes the server's keys and the administrator's login, and makes a client that trusts the server.
func (s *Server) writeCredentials(t testing.TB) {
	t.Helper()
	certificate, serverKey, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	check(t, err)
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	check(t, err)

	testenv.Write(t, s.CAFile, string(certificate))
	testenv.Write(t, filepath.Join(s.dir, "server.key"), string(serverKey))
	testenv.Write(t, filepath.Join(s.dir, "sa.key"), string(signingKey))
	testenv.Write(t, filepath.Join(s.dir, "tokens.csv"), s.Token+",admin,admin,system:masters\n")
	testenv.Write(t, s.Kubeconfig, fmt.Sprintf(kubeconfigFormat, Context, s.URL, s.CAFile, s.Token))

	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(certificate)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}
	s.client = &http.Client{Transport: transport}
	t.Cleanup(s.client.CloseIdleConnections)
}
