// Package gitauth chooses the credentials for a git remote.
package gitauth

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	gitssh "github.com/go-git/go-git/v5/plumbing/transport/ssh"
	"golang.org/x/crypto/ssh"
)

// Options are the credentials on offer.
type Options struct {
	// Token is the password for HTTPS. Set it only for the host that it belongs to: see SameHost.
	Token string
	// SSHKey is the path of a private key. Without one, the SSH agent and the keys in ~/.ssh are used.
	SSHKey string
}

// For returns the credentials for a remote, or nil if it takes none. SSH host
// keys are always checked against known_hosts.
func For(url string, o Options) (transport.AuthMethod, error) {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil {
		// The parser's message would repeat the URL, with any password in it.
		return nil, errors.New("the git URL is malformed")
	}
	token := strings.TrimSpace(o.Token)
	switch {
	case endpoint.Protocol == "ssh":
		return forSSH(cmp.Or(endpoint.User, gitssh.DefaultUsername), o.SSHKey)
	case token == "" || endpoint.Protocol != "https" && endpoint.Protocol != "http":
		return nil, nil
	case endpoint.Protocol == "http" && !Loopback(endpoint.Host):
		return nil, fmt.Errorf("the git token is not sent to %s over plain HTTP; use an https:// URL", endpoint.Host)
	}
	return &githttp.BasicAuth{Username: cmp.Or(endpoint.User, loginFor(endpoint.Host, token)), Password: token}, nil
}

// loginFor returns the user name that goes with a token. Most hosts take any.
func loginFor(host, token string) string {
	switch {
	case token == os.Getenv("CI_JOB_TOKEN") || strings.HasPrefix(token, "glcbt-"):
		return "gitlab-ci-token"
	case strings.EqualFold(host, "bitbucket.org"):
		return "x-token-auth"
	}
	return "x-access-token"
}

// SameHost reports whether two git URLs name one server, so that a token for
// one may go to the other. An SSH URL stands for its host's standard web port.
func SameHost(a, b string) bool {
	first := webHost(a)
	return first != "" && first == webHost(b)
}

func webHost(url string) string {
	endpoint, err := transport.NewEndpoint(url)
	if err != nil || endpoint.Host == "" {
		return ""
	}
	port := 443
	switch endpoint.Protocol {
	case "https":
		port = cmp.Or(endpoint.Port, port)
	case "http":
		port = cmp.Or(endpoint.Port, 80)
	}
	return fmt.Sprintf("%s:%d", strings.ToLower(endpoint.Host), port)
}

// Loopback reports whether a host name, without a port, is this machine.
func Loopback(host string) bool {
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func forSSH(user, keyFile string) (transport.AuthMethod, error) {
	if keyFile != "" {
		signer, err := readKey(keyFile)
		if err != nil {
			return nil, err
		}
		return knownHostsOnly{&gitssh.PublicKeys{User: user, Signer: signer}}, nil
	}

	var signers []ssh.Signer
	if agent, err := gitssh.NewSSHAgentAuth(user); err == nil {
		signers, _ = agent.Callback()
	}
	home, _ := os.UserHomeDir()
	for _, name := range []string{"id_rsa", "id_ecdsa", "id_ed25519"} {
		if signer, err := readKey(filepath.Join(home, ".ssh", name)); err == nil && home != "" {
			signers = append(signers, signer)
		}
	}
	if len(signers) == 0 {
		return nil, errors.New("there is no SSH key in an agent or in ~/.ssh; add one with ssh-add")
	}
	all := func() ([]ssh.Signer, error) { return signers, nil }
	return knownHostsOnly{&gitssh.PublicKeysCallback{User: user, Callback: all}}, nil
}

func readKey(file string) (ssh.Signer, error) {
	pem, err := os.ReadFile(file)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the SSH key %s cannot be read: %w", file, failure.Err)
	}
	signer, err := ssh.ParsePrivateKey(pem)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, fmt.Errorf("the SSH key %s has a passphrase; add it to the agent with ssh-add instead", file)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not an SSH private key", file)
	}
	return signer, nil
}

// ErrNoKnownHosts is the failure of an SSH connection whose host key cannot be checked.
var ErrNoKnownHosts = errors.New("no known_hosts file can be read; " +
	"add the host's key to ~/.ssh/known_hosts, or set SSH_KNOWN_HOSTS")

type knownHostsOnly struct{ gitssh.AuthMethod }

// ClientConfig leaves the host key check to go-git's transport. Only then does
// it ask the server for a type of key that known_hosts has, and so avoid a
// false mismatch.
func (k knownHostsOnly) ClientConfig() (*ssh.ClientConfig, error) {
	config, err := k.AuthMethod.ClientConfig()
	if err != nil {
		return nil, ErrNoKnownHosts
	}
	config.HostKeyCallback = nil
	return config, nil
}
