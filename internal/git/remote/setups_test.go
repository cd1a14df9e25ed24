package remote_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func header(password string) string {
	return "AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+password))
}

func TestWaysToSignIn(t *testing.T) {
	const helper = "!echo username=u; echo password=" + token + "; :"
	// Each sets git up for a server, and returns the URL that the fleet has.
	for name, setUp := range map[string]func(m *machine, url, origin string) string{
		"a credential helper": func(m *machine, url, _ string) string {
			m.config("credential.helper", helper)
			return url
		},
		"a helper for the URL's user": func(m *machine, url, origin string) string {
			logins := withLogin(origin, "other:wrong") + "\n" + withLogin(origin, "org:"+token) + "\n"
			m.config("credential.helper", "store --file="+m.write("logins", logins))
			return withLogin(url, "org")
		},
		".netrc": func(m *machine, url, _ string) string {
			m.write(".netrc", "machine 127.0.0.1 login u password "+token+"\n")
			return url
		},
		"GIT_ASKPASS": func(m *machine, url, _ string) string {
			m.Setenv("GIT_ASKPASS", m.write("askpass", "#!/bin/sh\necho "+token))
			return url
		},
		"extraHeader in the clone": func(m *machine, url, origin string) string {
			m.config("http."+origin+".extraheader", header(token))
			return url
		},
		"extraHeader through includeIf": func(m *machine, url, _ string) string {
			included := m.write("included", "[http]\nextraHeader = "+header(token))
			m.write(".gitconfig", fmt.Sprintf("[includeIf \"gitdir:%s/\"]\npath = %s", m.clone, included))
			return url
		},
		"variables, in a hook": func(m *machine, url, _ string) string {
			m.Setenv("GIT_CONFIG_COUNT", "1")
			m.Setenv("GIT_CONFIG_KEY_0", "http.extraHeader")
			m.Setenv("GIT_CONFIG_VALUE_0", header(token))
			m.Setenv("GIT_INDEX_FILE", ".git/index")
			m.Setenv("GIT_DIR", ".git")
			return url
		},
		"insteadOf and pushInsteadOf": func(m *machine, _, origin string) string {
			m.config("url."+withLogin(origin, "u:"+token)+".insteadOf", closed)
			m.config("url."+filepath.Dir(m.bare)+"/.pushInsteadOf", closed)
			gittest.Git(m, m.bare, "config", "http.receivepack", "false")
			return closed + "fleet.git"
		},
		"a proxy": func(m *machine, _, origin string) string {
			m.Setenv("no_proxy", "")
			m.Setenv("NO_PROXY", "")
			m.config("http.proxy", origin)
			m.credentials.Token = token
			return "http://127.0.0.1:1/fleet.git"
		},
		"a login in the clone's remote": func(m *machine, url, _ string) string {
			m.config("remote.origin.url", withLogin(url, "gitlab-ci-token:"+token))
			return url
		},
		"a login in the remote's pushurl": func(m *machine, url, _ string) string {
			m.config("remote.origin.pushurl", withLogin(url, "u:"+token))
			return url
		},
		"the clone's remote, where the URL's port is blocked": func(m *machine, _, _ string) string {
			m.config("http.proxy", closed)
			m.Setenv("no_proxy", "")
			m.Setenv("NO_PROXY", "")
			m.config("remote.origin.url", "git@127.0.0.1:fleet.git")
			m.standInForSSH("")
			return "https://127.0.0.1/fleet.git"
		},
		"the token over the checkout's header": func(m *machine, url, origin string) string {
			m.config("http."+origin+".extraheader", header("of-the-workflow"))
			m.credentials.Token = token
			return url
		},
		"a helper where the token is refused": func(m *machine, url, _ string) string {
			m.config("credential.helper", helper)
			m.credentials.Token = "for-another-repository"
			return url
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			url := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				// As GitHub does.
				if len(r.Header.Values("Authorization")) > 1 {
					http.Error(w, "Duplicate header", http.StatusBadRequest)
					return
				}
				m.backend.ServeHTTP(w, r)
			}))
			url = setUp(m, url, strings.TrimSuffix(url, "fleet.git"))
			listClone := func() (listing string) {
				_ = filepath.Walk(m.clone, func(path string, info os.FileInfo, _ error) error {
					listing += fmt.Sprintln(path, info.ModTime())
					return nil
				})
				return listing
			}
			before := listClone()
			m.want("", m.publish(url))
			m.want(before, listClone())
		})
	}
}

func TestPrivateCAAndClientCertificate(t *testing.T) {
	m := newMachine(t)
	m.credentials.Token = token
	server := httptest.NewUnstartedServer(m.backend)
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	encode := func(kind string, data []byte) string {
		return m.write(kind, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data})))
	}
	certificate := encode("CERTIFICATE", server.Certificate().Raw)
	m.config("http.sslCert", certificate)
	m.config("http.sslKey", encode("PRIVATE KEY", key))

	t.Setenv("GIT_SSL_CAINFO", certificate)
	m.want("", m.publish(server.URL+"/fleet.git"))
	os.Unsetenv("GIT_SSL_CAINFO")
	m.config("http.sslCAInfo", certificate)
	m.want("", m.publish(server.URL+"/fleet.git"))
}

func TestMachineWithoutGit(t *testing.T) {
	m := newMachine(t)
	m.credentials.Token = token
	url := gittest.Serve(t, m.backend)
	t.Setenv("PATH", t.TempDir())
	m.want("", m.publish(url))
}

func TestSSHConfig(t *testing.T) {
	testenv.Program(t, "ssh")
	m := newMachine(t)
	server := gittest.ServeSSH(t, m.bare)
	_, port, _ := net.SplitHostPort(server.Address)
	key, _ := os.ReadFile(server.Key)
	config := m.write("config", fmt.Sprintf("HostName 127.0.0.1\nPort %s\nUserKnownHostsFile %s\nIdentityFile %s\n",
		port, server.KnownHosts, m.write("key", string(key))))
	os.Unsetenv("GIT_SSH_COMMAND")
	defer os.Setenv("GIT_SSH_COMMAND", gittest.SSHCommand)
	m.config("core.sshCommand", "ssh -F "+config)
	m.want("", m.publish("git@localhost:fleet.git"))

	m.credentials.SSHKey = filepath.Join(m.home, "my 100% key")
	m.want("<nil>", fmt.Sprint(os.Rename(filepath.Join(m.home, "key"), m.credentials.SSHKey)))
	m.want("", m.publish("git@localhost:fleet.git"))
}

// GitHub's checkout leaves such a command in the clone, often with a key that may only read.
func TestSSHKeyComesBeforeTheCommandsOwn(t *testing.T) {
	m := newMachine(t)
	m.credentials.SSHKey, _ = gittest.NewKey(t)
	notes := m.standInForSSH("-i read-only")
	m.want("", m.publish("git@127.0.0.1:fleet.git"))
	arguments, _ := os.ReadFile(notes)
	first, _, _ := strings.Cut(string(arguments), " -i read-only ")
	m.want(`-o IdentitiesOnly=yes -o IdentityAgent=none -o ControlPath=none -o IdentityFile="`+
		m.credentials.SSHKey+`"`, first)
}

func TestKeyInTheHomeFolder(t *testing.T) {
	withAndWithoutGit(t, func(m *machine) {
		server := gittest.ServeSSH(m, m.bare)
		key, _ := os.ReadFile(server.Key)
		m.write(".ssh/id_ed25519", string(key))
		m.Setenv("SSH_KNOWN_HOSTS", server.KnownHosts)
		m.want("", m.publish(server.URL))
	})
}

func TestLoginIsNeitherAnArgumentNorStored(t *testing.T) {
	m := newMachine(t)
	trace := filepath.Join(m.home, "commands")
	script := fmt.Sprintf("#!/bin/sh\nGIT_TRACE='%s' exec '%s' \"$@\"\n", trace, testenv.Program(t, "git"))
	t.Setenv("PATH", filepath.Dir(m.write("bin/git", script))+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.config("credential.helper", "store")
	url := gittest.Serve(t, renamed("/fleet.git", m.backend))
	m.want("", m.publish(withLogin(strings.Replace(url, "fleet", "old", 1), "u:"+token)))

	commands, _ := os.ReadFile(trace)
	if !strings.Contains(string(commands), "remote-http") || strings.Contains(string(commands), token) {
		t.Errorf("git ran:\n%s", commands)
	}
	if _, err := os.Stat(filepath.Join(m.home, ".git-credentials")); err == nil {
		t.Error("the login was stored")
	}
}

func TestTokenDoesNotFollowInsteadOf(t *testing.T) {
	m := newMachine(t)
	m.credentials.Token = token
	m.config("url."+gittest.Serve(t, m.backend)+".insteadOf", closed+"fleet.git")
	// That server would have accepted it.
	m.want("cannot read URL: authentication failed: the server does not accept the token; check GARBOARD_GIT_TOKEN",
		m.publish(closed+"fleet.git"))
}

func TestHelpersErrorIsShown(t *testing.T) {
	m := newMachine(t)
	m.config("credential.helper", "!echo session has expired >&2; :")
	m.want("cannot read URL: authentication is required; set GARBOARD_GIT_TOKEN\nsession has expired",
		m.publish(gittest.Serve(t, m.backend)))
}

func TestURLIsNeverAnOptionOrACommand(t *testing.T) {
	m := newMachine(t)
	for _, url := range []string{
		"ext::false", "-oBatchMode=yes:a", "ssh://-v/a", "ssh://-v@localhost/a", "localhost:-a", "helper://localhost/a",
	} {
		m.want("URL is not an HTTPS or SSH URL, or a path", m.publish(url))
	}
}
