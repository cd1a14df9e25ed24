package remote

import (
	"encoding/base64"
	"slices"
	"strings"

	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"

	"github.com/garboard/garboard/internal/git/program"
)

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
