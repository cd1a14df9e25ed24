package scaffold

import (
	"cmp"
	"maps"
	"strings"

	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/setup"
)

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
	case gitHub:
		options.Action, err = f.action(repo)
		maps.Copy(files, options.GitHub())
	case gitLab:
		maps.Copy(files, options.GitLab())
	case azure:
		maps.Copy(files, options.Azure())
	case bitbucket:
		maps.Copy(files, options.Bitbucket())
	}
	return files, err
}

// action returns garboard's repository as a workflow names it, which is without a host.
func (f newFleet) action(repo string) (string, error) {
	address := parseGitURL(repo)
	name := strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
	host := address.Hostname()
	mayBeGitHub := cmp.Or(serviceAt(address), gitHub) == gitHub
	isReachable := isWithin(host, gitHubHost) || mayBeGitHub && host == f.home().Hostname()
	if !isReachable || !ownerAndName.MatchString(name) {
		return "", refusal.Errorf("a GitHub workflow cannot use an action from %s; keep garboard at OWNER/NAME "+
			"on the fleet's host, or choose another --ci", repo)
	}
	return name, nil
}

// defaultBranch returns the branch that merges go to, as far as a checkout knows it.
func defaultBranch(checkout *clone.Clone, remote string) string {
	if checkout == nil {
		return setup.DefaultBranch
	}
	// The fleet may be started on a side branch.
	if branch := checkout.MainBranch(remote); branch != "" {
		return branch
	}
	if head := checkout.Head(); !fullCommit.MatchString(head) {
		return cmp.Or(head, setup.DefaultBranch)
	}
	return setup.DefaultBranch
}
