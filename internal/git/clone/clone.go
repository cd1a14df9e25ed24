// Package clone reads the user's git repository and adds commits to it.
//
// It uses go-git's file formats but not its Repository, which cannot open a
// sparse checkout, misses some packs and alternates, and updates a ref in place
// and without the lock that git takes.
package clone

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/garboard/garboard/internal/manifest"
)

// ErrNone is returned for a folder that is in no git work tree.
var ErrNone = errors.New("the fleet is not in a git repository")

// Clone is a work tree with its repository.
type Clone struct {
	*database
	// Top is the work tree's top folder.
	Top string
	// private holds this work tree's HEAD and index; common holds the refs and
	// objects. They differ in a linked work tree.
	private, common string
	config          *config.Config
}

// Open returns the clone that holds a folder.
func Open(dir string) (*Clone, error) {
	top, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	for !exists(filepath.Join(top, ".git")) {
		if top == filepath.Dir(top) {
			return nil, ErrNone
		}
		top = filepath.Dir(top)
	}
	c := &Clone{Top: top, private: follow(top, ".git", filepath.Join(top, ".git"))}
	c.common = follow(c.private, "commondir", c.private)
	if !exists(filepath.Join(c.private, "HEAD")) {
		return nil, errors.New("the checkout's .git does not lead to a git repository")
	}
	c.config = readConfig(filepath.Join(c.common, "config"))
	for _, extension := range [][2]string{{"objectFormat", "sha1"}, {"refStorage", "files"}} {
		if value := c.config.Section("extensions").Option(extension[0]); value != "" && value != extension[1] {
			return nil, fmt.Errorf("garboard cannot read a git repository with extensions.%s = %s", extension[0], value)
		}
	}
	c.database = openDatabase(filepath.Join(c.common, "objects"))
	return c, nil
}

// follow returns the folder that a file in dir points to, or fallback without such a file.
func follow(dir, name, fallback string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return fallback
	}
	return resolve(dir, strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")))
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// readConfig returns as much of a file as can be read: none of its settings is essential.
func readConfig(path string) *config.Config {
	settings := config.New()
	text, _ := os.ReadFile(path)
	_ = config.NewDecoder(bytes.NewReader(manifest.Text(text))).Decode(settings)
	return settings
}

// User returns git's user.name or user.email, from the clone's settings or the user's own.
func (c *Clone) User(key string) string {
	if value := c.config.Section("user").Option(key); value != "" {
		return value
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return readConfig(filepath.Join(home, ".gitconfig")).Section("user").Option(key)
}

// Remote is a remote of the clone.
type Remote struct{ Name, URL string }

// Remotes returns the configured remotes.
func (c *Clone) Remotes() []Remote {
	var remotes []Remote
	for _, section := range c.config.Section("remote").Subsections {
		remotes = append(remotes, Remote{section.Name, section.Option("url")})
	}
	return remotes
}

// Shallow reports whether the clone's history is cut short.
func (c *Clone) Shallow() bool { return exists(filepath.Join(c.common, "shallow")) }

// Partial reports whether the clone may have a commit without its files.
func (c *Clone) Partial() bool {
	return c.config.Section("extensions").HasOption("partialClone") ||
		slices.ContainsFunc(c.config.Section("remote").Subsections, func(remote *config.Subsection) bool { return remote.Option("promisor") == "true" })
}

// CheckedOut reports whether any work tree of the repository is on a branch.
func (c *Clone) CheckedOut(branch string) bool {
	var folders []string
	if c.config.Section("core").Option("bare") != "true" {
		folders = append(folders, c.common)
	}
	linked, _ := os.ReadDir(filepath.Join(c.common, "worktrees"))
	for _, entry := range linked {
		folders = append(folders, filepath.Join(c.common, "worktrees", entry.Name()))
	}
	for _, folder := range folders {
		head, _ := os.ReadFile(filepath.Join(folder, "HEAD"))
		if strings.TrimSpace(string(head)) == "ref: refs/heads/"+branch {
			return true
		}
	}
	return false
}
