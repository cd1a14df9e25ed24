package clone_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/git/gittest"
)

func TestLinkedWorkTree(t *testing.T) {
	repo := gittest.Init(t, map[string]string{"fleet/fleet.cue": ""})
	gittest.Git(t, repo, "remote", "add", "fork", "https://git.test/fork")
	gittest.Git(t, repo, "remote", "add", "origin", "https://git.test/origin")
	linked := filepath.Join(t.TempDir(), "linked")
	gittest.Git(t, repo, "worktree", "add", "-q", "-b", "topic", linked)

	if got := clone.PathInWorkTree(filepath.Join(linked, "fleet")); got != "fleet" {
		t.Errorf("the path is %q, want fleet", got)
	}
	tree := clone.ReadWorkTree(linked)
	if got := tree.Head(); got != "topic" {
		t.Errorf("HEAD is %q, want topic", got)
	}
	want := []string{"https://git.test/origin", "https://git.test/fork"}
	if got := tree.RemoteURLs(); !slices.Equal(got, want) {
		t.Errorf("the URLs are %q, want %q", got, want)
	}
}

func TestWorkTreeOfARepositoryThatCannotBeOpened(t *testing.T) {
	dir := t.TempDir()
	gittest.Git(t, dir, "init", "-q", "-b", "main", "--object-format=sha256")
	if _, err := clone.Open(dir); err == nil {
		t.Error("a SHA-256 repository was opened")
	}
	if got := clone.ReadWorkTree(dir).Head(); got != "main" {
		t.Errorf("HEAD is %q, want main", got)
	}
}
