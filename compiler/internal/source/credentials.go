package source

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	yaml "go.yaml.in/yaml/v3"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// account is how to log in to one server. Its fields are those of an entry in
// Helm's repositories.yaml.
type account struct {
	URL      string `yaml:"url"`
	Username string `yaml:"username"`
	Password string `yaml:"password"`
	CAFile   string `yaml:"caFile"`
	CertFile string `yaml:"certFile"`
	KeyFile  string `yaml:"keyFile"`
	Insecure bool   `yaml:"insecure_skip_tls_verify"`

	origin string
}

func (a account) hasLogin() bool { return a.Username != "" || a.Password != "" }

// accountFor returns what Helm has for a chart repository. A login in the URL wins.
func (n *network) accountFor(repo address) (account, error) {
	written := repo.account()
	accounts, err := n.accounts()
	if err != nil {
		return written, err
	}
	found := written
	for _, each := range accounts {
		known, err := parseChartRepo(each.URL)
		if err != nil || known.canonical != repo.canonical {
			continue
		}
		found = each
		found.origin = written.origin
		if login := cmp.Or(repo.user, known.user); login != nil {
			found.Username = login.Username()
			found.Password, _ = login.Password()
		}
		if found.hasLogin() {
			break
		}
	}
	return found, nil
}

func helmAccounts() ([]account, error) {
	data, err := os.ReadFile(helmFile("HELM_REPOSITORY_CONFIG", "repositories.yaml"))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	var file struct{ Repositories []account }
	if err != nil || yaml.Unmarshal(data, &file) != nil {
		return nil, errors.New("the repositories.yaml in Helm's configuration is damaged")
	}
	return file.Repositories, nil
}

// helmFile finds one of Helm's configuration files as Helm does.
func helmFile(variable, name string) string {
	home, _ := os.UserHomeDir()
	system := filepath.Join(home, ".config")
	switch runtime.GOOS {
	case "darwin":
		system = filepath.Join(home, "Library", "Preferences")
	case "windows":
		system = os.Getenv("APPDATA")
	}
	dir := cmp.Or(os.Getenv("HELM_CONFIG_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), system), "helm"))
	return cmp.Or(os.Getenv(variable), filepath.Join(dir, filepath.FromSlash(name)))
}

// registryLogin returns what `helm registry login` or else `docker login` has stored.
func registryLogin(ctx context.Context, host string) (auth.Credential, error) {
	lookUp := func(store *credentials.DynamicStore, err error) (auth.Credential, error) {
		login := auth.EmptyCredential
		if err == nil {
			login, err = credentials.Credential(store)(ctx, host)
		}
		// ORAS does not export this error, whose text may quote the login.
		if err != nil && strings.Contains(err.Error(), "invalid config format") {
			err = errors.New("the config.json of Helm or Docker is damaged")
		}
		return login, err
	}
	var options credentials.StoreOptions
	login, helmErr := lookUp(credentials.NewStore(helmFile("HELM_REGISTRY_CONFIG", "registry/config.json"), options))
	if login != auth.EmptyCredential {
		return login, nil
	}
	login, dockerErr := lookUp(credentials.NewStoreFromDocker(options))
	if login != auth.EmptyCredential {
		return login, nil
	}
	return login, cmp.Or(helmErr, dockerErr)
}

// tlsConfigs returns the settings for the account's own server, and for those that it points to.
func (a account) tlsConfigs() (own, others *tls.Config, err error) {
	others = &tls.Config{}
	if a.CAFile != "" {
		others.RootCAs, err = x509.SystemCertPool()
		if err != nil {
			others.RootCAs = x509.NewCertPool()
		}
		if pem, _ := os.ReadFile(a.CAFile); !others.RootCAs.AppendCertsFromPEM(pem) {
			return nil, nil, errors.New("its caFile in Helm's repositories.yaml is missing or holds no certificate")
		}
	}
	own = others.Clone()
	own.InsecureSkipVerify = a.Insecure
	if a.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(a.CertFile, a.KeyFile)
		if err != nil {
			const format = "its certFile and keyFile in Helm's repositories.yaml cannot be used: %s"
			return nil, nil, fmt.Errorf(format, cause(err))
		}
		own.Certificates = []tls.Certificate{certificate}
	}
	return own, others, nil
}
