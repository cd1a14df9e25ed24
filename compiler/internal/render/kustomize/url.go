package kustomize

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// gitBase is a folder of a git repository.
type gitBase struct{ url, dir, ref string }

func isWebURL(written string) bool {
	lower := strings.ToLower(written)
	return strings.HasPrefix(lower, "https://") || strings.HasPrefix(lower, "http://")
}

// isRepositoryURL tells a git base from a file among web URLs. kustomize tries
// the one and then the other; going by the shape alone gives the same answer
// offline, from a mirror and from the network.
func isRepositoryURL(written string) bool {
	parsed, err := url.Parse(written)
	if err != nil {
		return false
	}
	if slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(strings.TrimSuffix(parsed.Path, "/raw"))) {
		return false
	}
	if strings.Contains(parsed.Path, "/releases/") && strings.Contains(parsed.Path, "/download/") {
		return false
	}
	return parsed.Query().Has("ref") || parsed.Query().Has("version") || endOfRepository.MatchString(parsed.Path) ||
		slices.Contains([]string{"github.com", "gitlab.com", "bitbucket.org"}, strings.ToLower(parsed.Host))
}

var (
	// gitHost captures the host, as a URL, as user@host or as a bare github.com, and then the rest.
	gitHost = regexp.MustCompile(
		`(?i)^(?:git::)?((?:https?|ssh|file)://[^/]*/|[a-z][a-z0-9-]*@[^/:]+[/:]|github\.com[/:])(.*)$`)
	// endOfRepository captures a repository's path that ends with Azure's _git/name, with // or with .git.
	endOfRepository = regexp.MustCompile(`^(?:(.*?_git/[^/]+)/?|(.*?)//|(.*?\.git)(?:/|$))`)
	// githubSSH matches the SCP form inside an ssh:// URL, which kustomize accepts for GitHub.
	githubSSH = regexp.MustCompile(`(?i)^ssh://(\w+@github\.com:\D)`)
)

// parseGitBase reads the forms that kustomize takes for a remote base, such as
// https://host/org/repo//dir?ref=v1, git@host:org/repo.git/dir and github.com/org/repo/dir.
func parseGitBase(written string) (gitBase, bool) {
	location, rawQuery, _ := strings.Cut(githubSSH.ReplaceAllString(written, "$1"), "?")
	match := gitHost.FindStringSubmatch(location)
	if match == nil {
		return gitBase{}, false
	}
	host, rest := match[1], match[2]
	if strings.HasPrefix(strings.ToLower(host), "github.com") {
		host = "https://github.com/"
	} else if !strings.Contains(host, "://") {
		host = host[:len(host)-1] + ":"
	}

	repo, dir := splitRepository(rest)
	query, _ := url.ParseQuery(rawQuery)
	ref := cmp.Or(query.Get("ref"), query.Get("version"))
	return gitBase{url: host + repo, dir: path.Clean(strings.TrimLeft(dir, "/")), ref: ref}, true
}

// splitRepository cuts a path where the repository ends: at a marker, or else after org/name.
func splitRepository(whole string) (repo, dir string) {
	if end := endOfRepository.FindStringSubmatch(whole); end != nil {
		return cmp.Or(end[1:]...), whole[len(end[0]):]
	}
	const orgAndName = 2
	steps := strings.Split(whole, "/")
	cut := min(orgAndName, len(steps))
	return strings.Join(steps[:cut], "/"), strings.Join(steps[cut:], "/")
}
