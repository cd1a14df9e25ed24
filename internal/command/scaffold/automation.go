package scaffold

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/setup"
)

const gitHubHost = "github.com"

// CIChoices returns the values of Start.CI. The first is the default.
func CIChoices() []string { return []string{"auto", "github", "gitlab", "azure", "bitbucket", "none"} }

// service returns the CI service to write files for, or "" for a host that has none.
func (f newFleet) service() string {
	if f.CI != "auto" {
		return f.CI
	}
	address := parseGitURL(f.Repo)
	switch host := address.Hostname(); {
	case isWithin(host, gitHubHost):
		return "github"
	case isWithin(host, "dev.azure.com"), isWithin(host, "visualstudio.com"), strings.Contains(address.Path, "/_git/"):
		return "azure"
	case isWithin(host, "bitbucket.org"):
		return "bitbucket"
	case strings.Contains(host, "gitlab"):
		return "gitlab"
	case strings.Contains(host, "bitbucket"), strings.Contains(address.Path, "/scm/"), address.Port() == "7999":
		// Bitbucket Data Center has no pipelines.
		return ""
	}
	return "github"
}

func isWithin(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }

// parseGitURL reads what gitURL returns, with the host in lower case.
func parseGitURL(text string) *url.URL {
	if scpLikeURL.MatchString(text) {
		text = "ssh://" + strings.Replace(text, ":", "/", 1)
	}
	address, err := url.Parse(text)
	if err != nil {
		return &url.URL{}
	}
	address.Host = strings.ToLower(address.Host)
	return address
}

// automationFiles returns the hook and CI files.
func (f newFleet) automationFiles() (map[string]string, error) {
	if f.CI == "none" {
		return nil, nil
	}
	repo, err := f.Garboard.check()
	if err != nil {
		return nil, err
	}
	options := setup.Options{Repo: repo, Ref: f.Garboard.Ref, Branch: f.branch}
	files := options.PreCommit()
	switch f.service() {
	case "github":
		options.Action, err = f.action(repo)
		maps.Copy(files, options.GitHub())
	case "gitlab":
		maps.Copy(files, options.GitLab())
	case "azure":
		maps.Copy(files, options.Azure())
	case "bitbucket":
		maps.Copy(files, options.Bitbucket())
	}
	return files, err
}

// action returns garboard's repository as a workflow names it, which is without a host.
func (f newFleet) action(repo string) (string, error) {
	address := parseGitURL(repo)
	name := strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
	host := address.Hostname()
	isReachable := f.Repo == "" || isWithin(host, gitHubHost) || host == parseGitURL(f.Repo).Hostname()
	if !isReachable || !ownerAndName.MatchString(name) {
		return "", refusal.Errorf("a GitHub workflow cannot use an action from %s; keep garboard at OWNER/NAME "+
			"on the fleet's host, or choose another --ci", repo)
	}
	return name, nil
}

// defaultBranch returns the branch that merges go to, as far as a checkout knows it.
func defaultBranch(checkout *clone.Clone) string {
	if checkout == nil {
		return setup.DefaultBranch
	}
	remote := mainRemote(checkout).Name
	if branch := checkout.DefaultBranch(remote); branch != "" {
		return branch
	}
	// The fleet may be started on a side branch.
	branches := checkout.Branches()
	for _, prefix := range []string{remote + "/", ""} {
		usual := []string{"main", "master"}
		if i := slices.IndexFunc(usual, func(name string) bool { return !branches[prefix+name].IsZero() }); i >= 0 {
			return usual[i]
		}
	}
	if head := checkout.Head(); !fullCommit.MatchString(head) {
		return cmp.Or(head, setup.DefaultBranch)
	}
	return setup.DefaultBranch
}
