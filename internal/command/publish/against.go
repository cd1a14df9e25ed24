package publish

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// previewAgainst takes a name for a folder with a generated tree, else for a ref, else for an empty folder.
// A relative name starts from workDir.
func (c *checkout) previewAgainst(name, workDir string) (*diff.Plan, error) {
	dir := name
	if !filepath.IsAbs(name) {
		dir = filepath.Join(workDir, name)
	}
	for _, folder := range []string{filepath.Join(dir, filepath.FromSlash(c.Fleet.Path)), dir} {
		if isFile(filepath.Join(folder, tree.Marker)) {
			return c.previewFolder(folder, name)
		}
	}

	if c.clone != nil {
		plan, err := c.previewRef(name)
		if err != nil || plan != nil {
			return plan, explainMissing(err, name)
		}
	}

	entries, err := os.ReadDir(dir)
	switch {
	case err == nil && len(entries) == 0:
		return c.compare(objects.Hash{}, name)
	case err == nil:
		const fault = "the folder %s has no %s file, so it is not a tree that garboard wrote"
		return nil, fmt.Errorf(fault, name, tree.Marker)
	case c.clone == nil:
		return nil, fmt.Errorf("%s is not a folder, and cannot be a git ref: %w", name, c.cloneErr)
	}
	return nil, fmt.Errorf("%s is neither a folder nor a git ref of this clone", name)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// previewRef returns nil if there is no such ref. A ref of the source will do if fleet.out is committed there.
func (c *checkout) previewRef(name string) (*diff.Plan, error) {
	hash, err := c.clone.Resolve(name)
	if err == nil && hash.IsZero() {
		tracking, _ := c.trackingRef(name)
		hash, err = c.clone.Resolve(tracking)
	}
	if err != nil || hash.IsZero() {
		return nil, err
	}
	commit, err := objects.ReadCommit(c.draft, hash)
	if err != nil {
		return nil, err
	}

	baseline, err := c.generatedFolder(commit.TreeHash)
	if err != nil {
		return nil, err
	}
	if baseline.IsZero() {
		return nil, fmt.Errorf("%s has no tree that garboard wrote, at fleet.path or at fleet.out", name)
	}
	if _, err := checkOwnership(c.draft, baseline, name); err != nil {
		return nil, err
	}
	return c.compare(baseline, name+" at "+objects.Short(hash))
}

// generatedFolder returns the first of fleet.path and fleet.out that has the marker, or the zero hash.
func (c *checkout) generatedFolder(root objects.Hash) (objects.Hash, error) {
	candidates := []string{c.Fleet.Path}
	if fleetRoot, err := c.rootInWorkTree(); err == nil && c.Fleet.Out != "" {
		candidates = append(candidates, path.Join(fleetRoot, c.Fleet.Out))
	}
	for _, candidate := range candidates {
		marker, err := objects.Find(c.draft, root, path.Join(candidate, tree.Marker))
		if err != nil {
			return objects.Hash{}, err
		}
		if marker.Exists() {
			folder, err := objects.Find(c.draft, root, candidate)
			return folder.Hash, err
		}
	}
	return objects.Hash{}, nil
}
