package scaffold

import (
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/command/cuetext"
	"github.com/garboard/garboard/internal/command/editor"
	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/refusal"
)

// Start describes a new fleet.
type Start struct {
	Dir, Preset string
	// Repo is the fleet's git URL. Empty means that of the git remote, if there is one.
	Repo string
	// CI is one of CIChoices.
	CI string
	// Garboard is what the hook and CI files run.
	Garboard Pin
}

// newFleet is a Start with what its folder says: Dir is absolute, and Repo is empty only if it is unknown.
type newFleet struct {
	Start
	// checkout is nil outside a repository.
	checkout *clone.Clone
	remote   clone.Remote
	branch   string
}

// look adds to a Start what its folder says.
func look(start Start) (newFleet, error) {
	dir, err := filepath.Abs(start.Dir)
	if err != nil {
		return newFleet{}, err
	}
	repo, ok := gitURL(start.Repo)
	if start.Repo != "" && !ok {
		return newFleet{}, refusal.Errorf("--repo takes a git URL, such as %s or git@git.example.com:acme/fleet.git",
			catalog.PlaceholderRepo)
	}
	checkout, _ := clone.Open(nearestFolder(dir))
	remote := mainRemote(checkout)
	if repo == "" {
		repo, _ = gitURL(remote.URL)
	}
	fleet := newFleet{Start: start, checkout: checkout, remote: remote, branch: defaultBranch(checkout, remote.Name)}
	fleet.Dir = dir
	fleet.Repo = repo
	return fleet, nil
}

// Init writes a preset with the hook and CI files, and returns what it wrote and what to do next.
func Init(start Start) (string, error) {
	fleet, err := look(start)
	if err != nil {
		return "", err
	}
	dir, repo := fleet.Dir, fleet.Repo
	automation, err := fleet.automationFiles()
	if err != nil {
		return "", err
	}

	files := catalog.Preset(start.Preset)
	if repo != "" {
		placeholder := cuetext.Value(catalog.PlaceholderRepo)
		files["fleet.cue"] = strings.Replace(files["fleet.cue"], placeholder, cuetext.Value(repo), 1)
	}

	// The real text needs the fleet on disk. This keeps its place, so that all files are written or none.
	files[compiler.SchemaFile] = compiler.SchemaMark

	fleetIsFree := len(obstacles(dir, files)) == 0
	maps.Copy(files, automation)
	written, err := create(dir, files)
	if err != nil && fleetIsFree && len(obstacles(dir, automation)) > 0 {
		err = fmt.Errorf("%w; --ci none leaves out the hook and CI files", err)
	}
	if err != nil {
		return "", err
	}
	forEditors, err := editor.WriteSchema(dir)
	if err != nil {
		return "", err
	}
	written = append(written, forEditors...)
	slices.Sort(written)
	return fleet.report(slices.Compact(written)), nil
}

// nearestFolder returns dir or, if that is still to be made, the folder that will hold it.
func nearestFolder(dir string) string {
	if _, err := os.Stat(dir); err == nil || dir == filepath.Dir(dir) {
		return dir
	}
	return nearestFolder(filepath.Dir(dir))
}

// mainRemote returns origin, or else the first remote, if there is one.
func mainRemote(checkout *clone.Clone) clone.Remote {
	if checkout == nil {
		return clone.Remote{}
	}
	return checkout.MainRemote()
}

var scpLikeURL = regexp.MustCompile(`^[\w.-]+@[\w.-]+:[^\s@]+$`)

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
