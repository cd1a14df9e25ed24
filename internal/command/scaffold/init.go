package scaffold

import (
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/setup"
)

// Start describes a new fleet.
type Start struct {
	Dir, Preset string
	// Repo is the fleet's git URL. Empty means that of the git remote, if there is one.
	Repo string
	// CI is one of CIChoices.
	CI string
	// Version is garboard's own, to which the hook and CI files are pinned if it is a release.
	Version string
}

// CIChoices returns the values of Start.CI. The first is the default.
func CIChoices() []string { return []string{"auto", "github", "gitlab", "none"} }

// Init writes a preset with the hook and CI files, and returns what it wrote and what to do next.
func Init(start Start) (string, error) {
	dir, err := filepath.Abs(start.Dir)
	if err != nil {
		return "", err
	}
	repo, ok := gitURL(start.Repo)
	if start.Repo != "" && !ok {
		return "", refusal.Errorf("--repo takes a git URL, such as %s or git@git.example.com:acme/fleet.git",
			catalog.PlaceholderRepo)
	}
	checkout, _ := clone.Open(dir)
	if repo == "" && checkout != nil {
		repo = remoteOf(checkout)
	}

	files := catalog.Preset(start.Preset)
	if repo != "" {
		placeholder := cuetext.Value(catalog.PlaceholderRepo)
		files["fleet.cue"] = strings.Replace(files["fleet.cue"], placeholder, cuetext.Value(repo), 1)
	}

	automation := automationFiles(start, repo)
	fleetIsFree := len(obstacles(dir, files)) == 0
	maps.Copy(files, automation)
	written, err := create(dir, files)
	if err != nil && fleetIsFree && len(obstacles(dir, automation)) > 0 {
		err = fmt.Errorf("%w; --ci none leaves out the hook and CI files", err)
	}
	if err != nil {
		return "", err
	}
	return nextSteps(start, written, repo, dir), nil
}

func remoteOf(checkout *clone.Clone) string {
	remotes := checkout.Remotes()
	if len(remotes) == 0 {
		return ""
	}
	i := max(0, slices.IndexFunc(remotes, func(remote clone.Remote) bool { return remote.Name == "origin" }))
	repo, _ := gitURL(remotes[i].URL)
	return repo
}

var (
	scpLikeURL     = regexp.MustCompile(`^[\w.-]+@[\w.-]+:[^\s@]+$`)
	gitLabURL      = regexp.MustCompile(`^(\w+://)?[^/:]*gitlab`)
	releaseVersion = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)
)

// gitURL returns a URL that Argo CD could read, without the credentials that it may hold.
func gitURL(text string) (string, bool) {
	if scpLikeURL.MatchString(text) {
		return text, true
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || !slices.Contains([]string{"git", "http", "https", "ssh"}, parsed.Scheme) {
		return "", false
	}
	if parsed.Scheme == "ssh" && parsed.User != nil {
		parsed.User = url.User(parsed.User.Username())
	} else {
		parsed.User = nil
	}
	parsed.RawQuery = ""
	parsed.Fragment = ""
	return parsed.String(), true
}

func automationFiles(start Start, repo string) map[string]string {
	ref := "main"
	if releaseVersion.MatchString(start.Version) {
		ref = start.Version
	}
	files := setup.PreCommit(ref)
	switch {
	case start.CI == "none":
		return nil
	case start.CI == "gitlab", start.CI == "auto" && gitLabURL.MatchString(repo):
		maps.Copy(files, setup.GitLab(ref))
	default:
		maps.Copy(files, setup.GitHub(ref))
	}
	return files
}

func nextSteps(start Start, written []string, repo, dir string) string {
	var steps []string
	checkout, _ := clone.Open(dir)
	if checkout == nil {
		steps = append(steps, "git init")
	} else if resolved, _ := filepath.EvalSymlinks(dir); resolved != checkout.Top && start.CI != "none" {
		const move = "Move the hook and CI files to the top of the repository, and point garboard here with -C."
		steps = append(steps, move)
	}
	if repo == "" {
		steps = append(steps, "Set fleet.repo in fleet.cue: it is a placeholder.")
	}
	publish := "garboard publish --push"
	if start.Preset == "eks" {
		publish += " --all-stages"
		steps = append(steps, "Replace the placeholders in clusters/ and terraform/.")
	}
	steps = append(steps, "garboard compile", "Commit, then: "+publish)
	if start.Preset == "lab" {
		steps = append(steps, `for name in mgmt dev prd; do kind create cluster --name "$name"; done`)
	}
	steps = append(steps, "garboard bootstrap mgmt > mgmt.sh, then read and run it. Likewise for dev and prd.")

	var text strings.Builder
	fmt.Fprintf(&text, "Wrote the %s preset:\n  %s\n\nNext:\n", start.Preset, strings.Join(written, "\n  "))
	for i, step := range steps {
		fmt.Fprintf(&text, "  %d. %s\n", i+1, step)
	}
	return text.String()
}
