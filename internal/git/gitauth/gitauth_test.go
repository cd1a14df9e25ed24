package gitauth_test

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/garboard/garboard/internal/git/gitauth"
	"github.com/garboard/garboard/internal/testenv"
)

func TestToken(t *testing.T) {
	for url, want := range map[string]string{
		"https://git.test/a":      "x-access-token:t",
		"https://me@git.test/a":   "me:t",
		"http://127.0.0.1:8080/a": "x-access-token:t",
		"http://git.test/a":       "the git token is not sent to git.test over plain HTTP; use an https:// URL",
		"git://git.test/a":        "<nil>",
	} {
		method, err := gitauth.For(url, gitauth.Options{Token: "t\n"})
		got := fmt.Sprint(err)
		if basic, ok := method.(*githttp.BasicAuth); ok {
			got = basic.Username + ":" + basic.Password
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}

func TestSameHost(t *testing.T) {
	for url, want := range map[string]bool{
		"https://GIT.test:443/b": true, "git@git.test:b": true,
		"https://git.test:8443/a": false, "https://sub.git.test/a": false, "http://git.test/a": false, "": false,
	} {
		if gitauth.SameHost("https://git.test/a", url) != want {
			t.Errorf("%s: want %v", url, want)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey() (ed25519.PrivateKey, ssh.Signer) {
	_, key, err := ed25519.GenerateKey(nil)
	return key, must(ssh.NewSignerFromKey(must(key, err)))
}

// serveSSH accepts any key and any session.
func serveSSH(listener net.Listener, hostKey ssh.Signer) {
	acceptAny := func(ssh.ConnMetadata, ssh.PublicKey) (*ssh.Permissions, error) { return nil, nil }
	config := &ssh.ServerConfig{PublicKeyCallback: acceptAny}
	config.AddHostKey(hostKey)
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		_, channels, _, err := ssh.NewServerConn(conn, config)
		if err != nil {
			continue
		}
		_, requests, _ := (<-channels).Accept()
		_ = (<-requests).Reply(true, nil)
		conn.Close()
	}
}

func TestHostKeysAreChecked(t *testing.T) {
	clientKey, stranger := newKey()
	_, hostKey := newKey()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go serveSSH(listener, hostKey)
	keyText := pem.EncodeToMemory(must(ssh.MarshalPrivateKey(clientKey, "")))
	dir := testenv.WriteFiles(t, map[string]string{"key": string(keyText)})
	t.Setenv("SSH_KNOWN_HOSTS", filepath.Join(dir, "known_hosts"))
	hosts := []string{listener.Addr().String()}
	url := "ssh://git@" + listener.Addr().String() + "/repo"
	for known, want := range map[string]string{
		knownhosts.Line(hosts, hostKey.PublicKey()):  "<nil>",
		knownhosts.Line(hosts, stranger.PublicKey()): "key mismatch",
		"": "key is unknown",
	} {
		testenv.Write(t, filepath.Join(dir, "known_hosts"), known)
		method := must(gitauth.For(url, gitauth.Options{SSHKey: filepath.Join(dir, "key")}))
		_, err := gitssh.NewClient(nil).NewUploadPackSession(must(transport.NewEndpoint(url)), method)
		if !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
