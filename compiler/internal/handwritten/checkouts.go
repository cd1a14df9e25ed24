package handwritten

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/internal/git/clone"
)

// Checkouts is the paths to lint, and the repositories that they are in.
type Checkouts struct {
	// Space holds those repositories. Its names are relative to the current folder.
	Space *workspace.Space
	// Repo is the URL of the first, if that is known.
	Repo  string
	paths []string
	all   []checkout
	// repos are the URLs that the user gave.
	repos []string
}

type checkout struct {
	// top is the widest folder that may be the repository's root, and roots holds each that may, likeliest first.
	top   string
	roots []string
	// folders leads from the path's own folder up to top.
	folders []string
	inGit   bool
	remotes []string
	// urls holds the identities of the URLs that mean this repository. With none, any URL may.
	urls   []string
	branch string
}

// Open finds the repositories around some paths, which are relative to dir.
// repos are further URLs for them.
func Open(dir string, paths, repos []string) (*Checkouts, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	c := &Checkouts{}
	var topLevels []string
	for _, written := range paths {
		target, folder, err := resolve(dir, written)
		if err != nil {
			return nil, err
		}
		top, inGit := clone.FindTop(folder)
		if !inGit {
			top = folder
			if workspace.Holds(dir, folder) && dir != filepath.Dir(dir) {
				top = dir
			}
		}

		workTree := clone.ReadWorkTree(top)
		found := checkout{top: relative(dir, top), inGit: inGit, branch: workTree.Head()}
		found.remotes = slices.DeleteFunc(workTree.RemoteURLs(), isFolderURL)
		for ; folder != top; folder = filepath.Dir(folder) {
			found.folders = append(found.folders, relative(dir, folder))
		}
		found.folders = append(found.folders, found.top)

		c.paths = append(c.paths, relative(dir, target))
		c.all = append(c.all, found)
		topLevels = append(topLevels, top)
	}
	c.addURLs(repos)
	c.Space, err = workspace.Around(dir, topLevels)
	return c, err
}

// addURLs takes in URLs that mean the repositories, and settles where their roots may be.
func (c *Checkouts) addURLs(repos []string) {
	c.repos = append(c.repos, repos...)
	c.Repo = ""
	for i := range c.all {
		each := &c.all[i]
		each.urls = nil
		for _, url := range slices.Concat(c.repos, each.remotes) {
			each.urls = append(each.urls, repoKey(url))
			c.Repo = cmp.Or(c.Repo, url)
		}

		// Only a clone with a remote is surely the repository. Otherwise any folder up to top may be its root.
		each.roots = slices.Clone(each.folders)
		switch {
		case each.inGit && len(each.remotes) > 0:
			each.roots = []string{each.top}
		case each.inGit && len(c.repos) > 0:
			slices.Reverse(each.roots)
		}
	}
}

// resolve returns where a path of the command line is on disk, and the folder that it is or is in.
func resolve(dir, written string) (target, folder string, err error) {
	target = written
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	var info fs.FileInfo
	target, err = filepath.EvalSymlinks(target)
	if err == nil {
		info, err = os.Stat(target)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", "", fmt.Errorf("%s does not exist", written)
	case err != nil:
		return "", "", fmt.Errorf("%s cannot be read", written)
	case info.IsDir():
		return target, target, nil
	}
	return target, filepath.Dir(target), nil
}

func relative(dir, target string) string {
	name, _ := filepath.Rel(dir, target) // only another drive fails, which workspace.Around refuses
	return filepath.ToSlash(name)
}

// isFolderURL reports a remote that is a folder, which says nothing of the URL that Argo CD uses.
func isFolderURL(url string) bool { return strings.HasPrefix(repoKey(url), "/") }

// repoKey is the same for the HTTPS and SSH URLs of one repository. That of a folder begins with a slash.
func repoKey(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if host, _, _ := strings.Cut(url, "/"); strings.Contains(host, "@") && !strings.Contains(host, ":") {
		url = "ssh://" + url // Argo CD takes git@host/path for SSH too
	}
	endpoint, err := transport.NewEndpoint(url)
	if err != nil {
		return url
	}
	return endpoint.Host + "/" + strings.TrimSuffix(strings.Trim(endpoint.Path, "/"), ".git")
}
