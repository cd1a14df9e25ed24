package clone

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/garboard/garboard/internal/dirs"
	"github.com/garboard/garboard/internal/manifest"
)

// WorkTree is what a checkout's .git says of it: its settings and HEAD. Unlike a
// Clone, it can be read whatever the format of the repository's objects and refs.
type WorkTree struct {
	// Top is the work tree's top folder.
	Top string
	// gitDir holds this work tree's HEAD and index; commonDir holds the refs and
	// objects. They differ in a linked work tree.
	gitDir, commonDir string
	config            *config.Config
}

// FindTop returns the top folder of the work tree that holds dir, if there is one.
func FindTop(dir string) (top string, found bool) { return dirs.FindUp(dir, ".git") }

// PathInWorkTree returns the slash path of dir from the top of its work tree, or "" if it is in none.
func PathInWorkTree(dir string) string {
	top, found := FindTop(dir)
	if !found {
		return ""
	}
	inside, _ := filepath.Rel(top, dir) // top is an ancestor of dir
	return filepath.ToSlash(inside)
}

// ReadWorkTree reads the .git in a work tree's top folder. What cannot be read counts as empty.
func ReadWorkTree(top string) *WorkTree {
	gitDir := readPointer(top, ".git", filepath.Join(top, ".git"))
	commonDir := readPointer(gitDir, "commondir", gitDir)
	settings := readConfig(filepath.Join(commonDir, "config"))
	return &WorkTree{Top: top, gitDir: gitDir, commonDir: commonDir, config: settings}
}

// readPointer returns the folder that a file in dir points to, or fallback without such a file.
func readPointer(dir, name, fallback string) string {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return fallback
	}
	return resolve(dir, strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")))
}

// readConfig returns as much of a file as can be read: none of its settings is essential.
func readConfig(path string) *config.Config {
	settings := config.New()
	text, _ := os.ReadFile(path)
	_ = config.NewDecoder(bytes.NewReader(manifest.Text(text))).Decode(settings)
	return settings
}

// Head returns the branch that is checked out or, if HEAD is detached, its commit.
func (w *WorkTree) Head() string { return readHead(w.gitDir) }

func readHead(gitDir string) string {
	head, _ := os.ReadFile(filepath.Join(gitDir, "HEAD"))
	return strings.TrimSpace(strings.TrimPrefix(string(head), "ref: refs/heads/"))
}

// User returns git's user.name or user.email, from the clone's settings or the user's own.
func (w *WorkTree) User(key string) string {
	if value := w.config.Section("user").Option(key); value != "" {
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
func (w *WorkTree) Remotes() []Remote {
	var remotes []Remote
	for _, section := range w.config.Section("remote").Subsections {
		remotes = append(remotes, Remote{section.Name, section.Option("url")})
	}
	return remotes
}

// MainRemote returns origin, or else the first remote, if there is one.
func (w *WorkTree) MainRemote() Remote {
	remotes := w.Remotes()
	if len(remotes) == 0 {
		return Remote{}
	}
	return remotes[max(0, slices.IndexFunc(remotes, func(remote Remote) bool { return remote.Name == "origin" }))]
}

// RemoteURLs returns every URL of every remote, those of origin first.
func (w *WorkTree) RemoteURLs() []string {
	var origin, others []string
	for _, section := range w.config.Section("remote").Subsections {
		if section.Name == "origin" {
			origin = append(origin, section.OptionAll("url")...)
		} else {
			others = append(others, section.OptionAll("url")...)
		}
	}
	return append(origin, others...)
}
