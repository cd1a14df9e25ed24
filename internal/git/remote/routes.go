package remote

import (
	"encoding/base64"
	"slices"
	"strings"

	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/garboard/garboard/internal/git/program"
)

// shortestSecret keeps ordinary words in the user's settings from being hidden in messages.
const shortestSecret = 8

// routePlan lists the ways to a repository, in the order in which they are tried.
type routePlan struct {
	routes []route
	// secrets are the credentials that the routes are known to send.
	secrets []string
	// mayUseSSH is false if no route does.
	mayUseSSH bool
}

// planRoutes puts git first: with the token, with the URL's login, with its own credentials, and then at the
// URLs under which the clone knows the same repository. go-git comes last, unless git is told to go elsewhere.
func planRoutes(goGit *builtin) routePlan {
	url, endpoint, options := goGit.url, goGit.endpoint, goGit.options
	plan := routePlan{secrets: []string{strings.TrimSpace(options.Credentials.Token), endpoint.Password}}
	var git *program.Git
	found := false
	if endpoint.Protocol != "file" {
		git, found = program.Find(options.Dir)
	}
	if !found {
		plan.routes = []route{goGit}
		plan.mayUseSSH = endpoint.Protocol == "ssh"
		return plan
	}

	if isWeb(endpoint) {
		token, _ := goGit.auth() // NewClient has checked it
		if login, ok := token.(*githttp.BasicAuth); ok {
			plan.add(&viaGit{git: git, options: options, url: url, login: login})
		}
	}
	urls := []string{url}
	for _, setting := range git.Settings {
		_, isURL := setting.Is("remote", "url")
		_, isPushURL := setting.Is("remote", "pushurl")
		if (isURL || isPushURL) && Same(setting.Value, url) && !slices.Contains(urls, setting.Value) {
			urls = append(urls, setting.Value)
		}
		plan.secrets = append(plan.secrets, secretsIn(setting)...)
	}
	for _, each := range urls {
		plan.addURL(git, options, each)
	}
	if bare, _ := splitLogin(url); !git.Settings.Rewrites(bare) {
		plan.routes = append(plan.routes, goGit)
	}
	return plan
}

func (p *routePlan) addURL(git *program.Git, options Options, url string) {
	endpoint, err := parseURL(url)
	if err != nil || endpoint.Protocol == "file" {
		return
	}
	bare, _ := splitLogin(url)
	p.mayUseSSH = p.mayUseSSH || endpoint.Protocol == "ssh" || git.Settings.Rewrites(bare)
	own := &viaGit{git: git, options: options, url: url}
	if isWeb(endpoint) && endpoint.User+endpoint.Password != "" {
		login := &githttp.BasicAuth{Username: endpoint.User, Password: endpoint.Password}
		p.add(&viaGit{git: git, options: options, url: url, login: login})
		if endpoint.Password == "" {
			own.user = endpoint.User
		}
	}
	p.add(own)
}

func (p *routePlan) add(r *viaGit) {
	p.routes = append(p.routes, r)
	if r.login != nil {
		p.secrets = append(p.secrets, r.login.Password, basicCredential(r.login))
	}
}

func basicCredential(login *githttp.BasicAuth) string {
	return base64.StdEncoding.EncodeToString([]byte(login.Username + ":" + login.Password))
}

// secretsIn returns the credentials in a header, or in the URL that insteadOf leads to.
func secretsIn(setting program.Setting) []string {
	if _, ok := setting.Is("http", "extraheader"); ok {
		return headerSecrets(setting.Value)
	}
	for _, name := range []string{"insteadof", "pushinsteadof"} {
		base, ok := setting.Is("url", name)
		if endpoint, err := parseURL(base); ok && err == nil && len(endpoint.Password) >= shortestSecret {
			return []string{endpoint.Password}
		}
	}
	return nil
}

// headerSecrets returns the last word of a header and, if that is a Basic credential, its password.
func headerSecrets(header string) []string {
	word := header[strings.LastIndexAny(header, " :")+1:]
	if len(word) < shortestSecret {
		return nil
	}
	decoded, _ := base64.StdEncoding.DecodeString(word)
	if _, password, ok := strings.Cut(string(decoded), ":"); ok && len(password) >= shortestSecret {
		return []string{word, password}
	}
	return []string{word}
}
