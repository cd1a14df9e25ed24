package publish

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// namedBaseline takes a name for a folder with a generated tree, else for a ref, else for an empty folder.
// A relative name starts from workDir.
func (c *checkout) namedBaseline(name, workDir string) (baseline, error) {
	dir := name
	if !filepath.IsAbs(name) {
		dir = filepath.Join(workDir, name)
	}
	for _, folder := range []string{filepath.Join(dir, filepath.FromSlash(c.Fleet.Path)), dir} {
		if isFile(filepath.Join(folder, tree.Marker)) {
			return c.folderBaseline(folder, name)
		}
	}

	if c.clone != nil {
		base, err := c.refBaseline(name)
		if err != nil || base.name != "" {
			return base, err
		}
	}

	entries, err := os.ReadDir(dir)
	switch {
	case err == nil && len(entries) == 0:
		return baseline{name: name}, nil
	case err == nil:
		const fault = "the folder %s has no %s file, so it is not a tree that garboard wrote"
		return baseline{}, fmt.Errorf(fault, name, tree.Marker)
	case c.clone == nil:
		return baseline{}, fmt.Errorf("%s is not a folder, and cannot be a git ref: %w", name, c.cloneErr)
	}
	return baseline{}, fmt.Errorf("%s is neither a folder nor a git ref of this clone", name)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// refBaseline returns the zero value if there is no such ref.
// A ref of the source will do if fleet.out is committed there.
func (c *checkout) refBaseline(name string) (baseline, error) {
	hash, err := c.clone.Resolve(name)
	if err == nil && hash.IsZero() {
		tracking, _ := c.trackingRef(name)
		hash, err = c.clone.Resolve(tracking)
	}
	if err != nil || hash.IsZero() {
		return baseline{}, err
	}
	commit, err := objects.ReadCommit(c.draft, hash)
	if err != nil {
		return baseline{}, err
	}

	folder, err := c.generatedFolder(commit.TreeHash)
	if err != nil {
		return baseline{}, err
	}
	if folder.IsZero() {
		return baseline{}, fmt.Errorf("%s has no tree that garboard wrote, at fleet.path or at fleet.out", name)
	}
	marked, err := checkOwnership(c.draft, folder, name)
	base := published{commit: hash, folder: folder, marked: marked}
	return baseline{published: base, name: name + " at " + objects.Short(hash)}, err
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
