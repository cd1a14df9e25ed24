package scaffold

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

const gitHubHost = "github.com"

// The CI services. Those that CIChoices lists have files.
const (
	gitHub              = "github"
	gitLab              = "gitlab"
	azure               = "azure"
	bitbucket           = "bitbucket"
	bitbucketDataCenter = "bitbucket-data-center"
)

// CIChoices returns the values of Start.CI. The first is the default.
func CIChoices() []string { return []string{"auto", gitHub, gitLab, azure, bitbucket, "none"} }

// service returns the CI service to write files for.
func (f newFleet) service() string {
	if f.CI != "auto" {
		return f.CI
	}
	return cmp.Or(serviceAt(f.home()), gitHub)
}

// home returns the address that tells the fleet's host. With no other, that is where the team keeps garboard.
func (f newFleet) home() *url.URL {
	for _, text := range []string{f.Repo, f.remote.URL, f.Garboard.Repo} {
		if address := parseGitURL(text); address.Host != "" {
			return address
		}
	}
	return &url.URL{}
}

// serviceAt returns the service of a repository's host, or "" if the address does not tell.
func serviceAt(address *url.URL) string {
	switch host := address.Hostname(); {
	case isWithin(host, gitHubHost):
		return gitHub
	case isWithin(host, "dev.azure.com"), isWithin(host, "visualstudio.com"), strings.Contains(address.Path, "/_git/"):
		return azure
	case isWithin(host, "bitbucket.org"):
		return bitbucket
	case strings.Contains(host, "gitlab"):
		return gitLab
	case strings.Contains(host, "github"):
		return gitHub
	case strings.Contains(host, "bitbucket"), strings.Contains(address.Path, "/scm/"), address.Port() == "7999":
		return bitbucketDataCenter
	}
	return ""
}

func isWithin(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }

// hostAndPath is git's short form for SSH, with or without a user. A single letter would be a drive.
var hostAndPath = regexp.MustCompile(`^([\w.-]+@)?[\w.-]{2,}:`)

// parseGitURL reads the address of a remote, with the host in lower case. A local path has no host.
func parseGitURL(text string) *url.URL {
	if hostAndPath.MatchString(text) && !strings.Contains(text, "://") {
		text = "ssh://" + strings.Replace(text, ":", "/", 1)
	}
	address, err := url.Parse(text)
	if err != nil {
		return &url.URL{}
	}
	address.Host = strings.ToLower(address.Host)
	return address
}
