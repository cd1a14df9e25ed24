package clone

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/internal/git/objects"
)

// Ref returns what HEAD or a full ref name points to, or the zero hash.
func (c *Clone) Ref(name string) (objects.Hash, error) {
	const maxLinks = 5
	for range maxLinks {
		text, err := c.refText(name)
		if err != nil {
			return objects.Hash{}, fmt.Errorf("%s cannot be read: %w", name, withoutPath(err))
		}
		target, symbolic := strings.CutPrefix(text, "ref: ")
		if !symbolic {
			if !plumbing.IsHash(text) {
				break
			}
			return plumbing.NewHash(text), nil
		}
		name = target
	}
	return objects.Hash{}, fmt.Errorf("the git ref %s is damaged", name)
}

func (c *Clone) refText(name string) (string, error) {
	path := filepath.Join(c.commonDir, filepath.FromSlash(name))
	if name == "HEAD" {
		path = filepath.Join(c.gitDir, name)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		return strings.TrimSpace(string(text)), nil
	}
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !isFolder(path) {
		return "", err
	}
	packed, err := c.packedRefs()
	return packed[name].String(), err
}

// DefaultBranch returns the branch that a remote's HEAD named when it was last asked, or "".
func (c *Clone) DefaultBranch(remote string) string {
	prefix := "refs/remotes/" + remote + "/"
	text, _ := c.refText(prefix + "HEAD")
	if branch, ok := strings.CutPrefix(text, "ref: "+prefix); ok {
		return branch
	}
	return ""
}

// MainBranch returns the branch that merges go to: a remote's default one, or else one of the usual names, or "".
func (c *Clone) MainBranch(remote string) string {
	if branch := c.DefaultBranch(remote); branch != "" {
		return branch
	}
	branches := c.Branches()
	for _, prefix := range []string{remote + "/", ""} {
		for _, usual := range []string{"main", "master", "trunk"} {
			if !branches[prefix+usual].IsZero() {
				return usual
			}
		}
	}
	return ""
}

// Branches returns the local and remote-tracking branches that can be read, by names such as "origin/main".
func (c *Clone) Branches() map[string]objects.Hash {
	packed, _ := c.packedRefs()
	names := slices.Collect(maps.Keys(packed))
	_ = fs.WalkDir(os.DirFS(c.commonDir), "refs", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})

	branches := map[string]objects.Hash{}
	for _, name := range names {
		ref := plumbing.ReferenceName(name)
		if !ref.IsBranch() && !ref.IsRemote() {
			continue
		}
		if hash, err := c.Ref(name); err == nil {
			branches[ref.Short()] = hash
		}
	}
	return branches
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (c *Clone) packedRefs() (map[string]objects.Hash, error) {
	text, err := os.ReadFile(filepath.Join(c.commonDir, "packed-refs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	refs := map[string]objects.Hash{}
	for line := range strings.Lines(string(text)) {
		if hash, name, ok := strings.Cut(strings.TrimSpace(line), " "); ok && hash != "#" {
			refs[name] = plumbing.NewHash(hash)
		}
	}
	return refs, nil
}

// Resolve returns the commit that a branch, tag or hash names, with any ~N and
// ^N after it, or the zero hash if there is none.
func (c *Clone) Resolve(revision string) (objects.Hash, error) {
	parts := regexp.MustCompile(`^([^~^]+)((?:[~^]\d{0,6})*)$`).FindStringSubmatch(revision)
	if parts == nil {
		return objects.Hash{}, nil
	}
	name, suffixes := parts[1], parts[2]

	hash, err := c.lookUp(name)
	if err != nil {
		return hash, err
	}
	hash, err = c.peel(hash)
	if err != nil {
		return hash, err
	}
	for _, suffix := range regexp.MustCompile(`[~^]\d*`).FindAllString(suffixes, -1) {
		hash, err = c.ancestor(hash, suffix)
		if err != nil {
			return hash, err
		}
	}
	return hash, nil
}

// ancestor follows one suffix of a revision: ^N is the Nth parent, and ~N the first parent N times over.
func (c *Clone) ancestor(hash objects.Hash, suffix string) (objects.Hash, error) {
	n := 1
	if len(suffix) > 1 {
		n, _ = strconv.Atoi(suffix[1:])
	}
	if suffix[0] == '^' && n > 0 {
		return c.parent(hash, n-1)
	}
	for range n {
		parent, err := c.parent(hash, 0)
		if err != nil {
			return parent, err
		}
		hash = parent
	}
	return hash, nil
}

func (c *Clone) lookUp(name string) (objects.Hash, error) {
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/"} {
		ref := prefix + name
		if ref != "HEAD" && (!strings.HasPrefix(ref, "refs/") || plumbing.ReferenceName(ref).Validate() != nil) {
			continue
		}
		if hash, err := c.Ref(ref); err != nil || !hash.IsZero() {
			return hash, err
		}
	}
	if regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`).MatchString(name) {
		if names := c.withPrefix(strings.ToLower(name)); len(names) == 1 {
			return plumbing.NewHash(names[0]), nil
		}
	}
	return objects.Hash{}, nil
}

// peel follows annotated tags.
func (c *Clone) peel(hash objects.Hash) (objects.Hash, error) {
	for !hash.IsZero() {
		object, err := c.Read(hash)
		if err != nil || object.Type != plumbing.TagObject {
			return hash, err
		}
		first, _, _ := strings.Cut(string(object.Data), "\n")
		hash = plumbing.NewHash(strings.TrimPrefix(first, "object "))
	}
	return hash, nil
}

func (c *Clone) parent(hash objects.Hash, index int) (objects.Hash, error) {
	commit, err := objects.ReadCommit(c, hash)
	if err != nil || index >= len(commit.ParentHashes) {
		return objects.Hash{}, err
	}
	return commit.ParentHashes[index], nil
}
