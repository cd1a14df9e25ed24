// Package earlier compares a work tree with an earlier revision of it, which it reads without touching the clone:
// what a change does to a hand-written repository's clusters, and which findings are new.
package earlier

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/configfile"
	"github.com/garboard/garboard/internal/git/clone"
	"github.com/garboard/garboard/internal/git/objects"
)

func isSettings(name string) bool { return slices.Contains(configfile.Names(), filepath.Base(name)) }

// Baseline is the earlier revision.
type Baseline struct {
	// Name says which it is.
	Name  string
	Files model.Revision
}

// Find reads the revision that a git ref or a folder names. Without a name, it is the commit at which the work
// left the default branch. Relative paths start from dir.
func Find(name, dir string, paths []string) (Baseline, error) {
	places, err := resolveAll(dir, paths)
	if err != nil {
		return Baseline{}, err
	}
	baseline, err := find(name, dir, places)
	if errors.Is(err, objects.ErrMissing) {
		return baseline, fmt.Errorf("this clone is shallow or partial, and lacks %s or its files; "+
			"run `git fetch --unshallow`, or clone with more history", cmp.Or(name, "the earlier commit"))
	}
	baseline.lendSettings()
	return baseline, err
}

// lendSettings gives a revision without settings those of the work tree, so that adding them changes nothing.
func (b Baseline) lendSettings() {
	for name, entry := range b.Files {
		if isSettings(name) && !entry.Absent {
			return
		}
	}
	maps.DeleteFunc(b.Files, func(name string, _ model.RevisionEntry) bool { return isSettings(name) })
}

func find(name, dir string, places []string) (Baseline, error) {
	checkout, err := openClone(places)
	if err == nil {
		defer checkout.Close()
		var baseline Baseline
		baseline, err = commitBaseline(checkout, name)
		if !errors.Is(err, errNoRef) {
			return baseline, err
		}
	}

	folder, _ := resolve(dir, name)
	switch info, _ := os.Stat(folder); {
	case name != "" && info != nil && info.IsDir():
		return folderBaseline(name, folder, dir, places[0])
	case name == "":
		return Baseline{}, fmt.Errorf("there is nothing to compare with: %w; name a folder with --against", err)
	case checkout == nil:
		return Baseline{}, fmt.Errorf("%s is not a folder, and cannot be a git ref: %w", name, err)
	case checkout.Shallow():
		return Baseline{}, fmt.Errorf("%s is neither a folder nor a git ref of this clone, which is shallow; "+
			"fetch it first", name)
	}
	return Baseline{}, fmt.Errorf("%s is neither a folder nor a git ref of this clone", name)
}

func resolve(dir, name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

// resolveAll returns where some paths are on disk. With none, that is dir itself.
func resolveAll(dir string, paths []string) ([]string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var places []string
	for _, name := range paths {
		place, err := resolve(dir, name)
		if err != nil {
			return nil, fmt.Errorf("%s does not exist", name)
		}
		places = append(places, place)
	}
	return places, nil
}

func openClone(places []string) (*clone.Clone, error) {
	top, found := clone.FindTop(places[0])
	if !found {
		return nil, errors.New("the files are not in a git repository")
	}
	for _, place := range places {
		if inside, err := filepath.Rel(top, place); err != nil || !filepath.IsLocal(inside) {
			return nil, errors.New("the paths are not in one git repository")
		}
	}
	return clone.Open(top)
}

var errNoRef = errors.New("the repository has no commit yet")

func commitBaseline(checkout *clone.Clone, name string) (Baseline, error) {
	var hash objects.Hash
	var err error
	if name == "" {
		name, hash, err = branchPoint(checkout)
	} else if hash, err = checkout.Resolve(name); err == nil && hash.IsZero() {
		// CI often has a branch only as the remote's.
		hash, err = checkout.Resolve(checkout.MainRemote().Name + "/" + name)
	}
	if err != nil {
		return Baseline{}, err
	}
	if hash.IsZero() {
		return Baseline{}, errNoRef
	}
	commit, err := objects.ReadCommit(checkout, hash)
	if err != nil {
		return Baseline{}, err
	}
	files, err := clone.Revision(checkout, commit.TreeHash, checkout.Top)
	return Baseline{Name: name + " at " + objects.Short(hash), Files: files}, err
}

// branchPoint returns the merge base of HEAD and the default branch, or HEAD if there is none.
func branchPoint(checkout *clone.Clone) (name string, commit objects.Hash, err error) {
	head, err := checkout.Ref("HEAD")
	if err != nil || head.IsZero() {
		return "", head, err
	}
	remote := checkout.MainRemote().Name
	branch := checkout.MainBranch(remote)
	for _, name := range []string{remote + "/" + branch, branch} {
		tip := checkout.Branches()[name]
		if tip.IsZero() {
			continue
		}
		base, err := objects.MergeBase(checkout, head, tip)
		switch {
		case err != nil:
			return "", base, err
		case base == tip:
			return name, base, nil
		case !base.IsZero():
			return "the merge base with " + name, base, nil
		}
	}
	if checkout.Shallow() {
		// HEAD would show no change, where there may well be one.
		return "", head, errors.New("this clone is shallow, and does not show where HEAD left the default branch; " +
			"fetch that with its history, or name a commit with --against")
	}
	return "HEAD", head, nil
}
