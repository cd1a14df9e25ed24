package gittest

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/garboard/garboard/internal/testenv"
)

// SSHServer serves one repository to the holder of one key.
type SSHServer struct {
	URL, Address string
	// Key and KnownHosts are the files that a client needs.
	Key, KnownHosts string
}

// NewKey writes a new private key to a file.
func NewKey(t testing.TB) (file string, signer ssh.Signer) {
	t.Helper()
	_, key, _ := ed25519.GenerateKey(nil)
	block, err := ssh.MarshalPrivateKey(key, "")
	if err == nil {
		signer, err = ssh.NewSignerFromKey(key)
	}
	if err != nil {
		t.Fatal(err)
	}
	file = filepath.Join(t.TempDir(), "key")
	testenv.Write(t, file, string(pem.EncodeToMemory(block)))
	return file, signer
}

// KnownHosts writes a known_hosts file of one line.
func KnownHosts(t testing.TB, address string, key ssh.PublicKey) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "known_hosts")
	testenv.Write(t, file, knownhosts.Line([]string{address}, key)+"\n")
	return file
}

// ServeSSH starts a server that runs git's own upload-pack and receive-pack on a bare repository.
func ServeSSH(t testing.TB, bare string) SSHServer {
	t.Helper()
	_, hostKey := NewKey(t)
	keyFile, userKey := NewKey(t)
	checkKey := func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(key.Marshal(), userKey.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}
	config := &ssh.ServerConfig{PublicKeyCallback: checkKey}
	config.AddHostKey(hostKey)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		running.Wait()
	})
	running.Go(func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { serveConnection(connection, config, bare) })
		}
	})
	address := listener.Addr().String()
	return SSHServer{
		URL:        "ssh://git@" + address + "/fleet.git",
		Address:    address,
		Key:        keyFile,
		KnownHosts: KnownHosts(t, address, hostKey.PublicKey()),
	}
}

func serveConnection(connection net.Conn, config *ssh.ServerConfig, bare string) {
	defer connection.Close()
	_, channels, requests, err := ssh.NewServerConn(connection, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for opened := range channels {
		channel, requests, err := opened.Accept()
		if err != nil {
			return
		}
		for request := range requests {
			var payload struct{ Command string }
			_ = ssh.Unmarshal(request.Payload, &payload)
			service, _, _ := strings.Cut(strings.TrimPrefix(payload.Command, "git-"), " ")
			known := request.Type == "exec" && (service == "upload-pack" || service == "receive-pack")
			_ = request.Reply(known, nil)
			if known {
				exit := struct{ Status uint32 }{runService(channel, service, bare)}
				_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
				channel.Close()
			}
		}
	}
}

func runService(channel ssh.Channel, service, bare string) (status uint32) {
	command := exec.Command("git", service, bare)
	command.Env = append(os.Environ(), Environment()...)
	command.Stdout = channel
	command.Stderr = channel.Stderr()
	stdin, err := command.StdinPipe()
	if err != nil {
		return 1
	}
	go func() {
		_, _ = io.Copy(stdin, channel)
		stdin.Close()
	}()
	if command.Run() != nil {
		return 1
	}
	return 0
}
