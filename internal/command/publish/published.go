package publish

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/tree"
)

// published is the fleet's folder in a commit.
type published struct {
	// commit is the zero hash if the branch does not exist.
	commit, folder objects.Hash
	// marked says that garboard has written there.
	marked bool
}

// readPublished refuses a folder that is not garboard's to write. where names the commit.
func (c *checkout) readPublished(commit objects.Hash, where string) (published, error) {
	tip, err := objects.ReadCommit(c.draft, commit)
	if err != nil {
		return published{}, err
	}

	folder := objects.Entry{Hash: tip.TreeHash}
	for name := range strings.SplitSeq(c.Fleet.Path, "/") {
		folder, err = objects.Find(c.draft, folder.Hash, name)
		if err != nil {
			return published{}, err
		}
		if folder.Exists() && !folder.IsDir() {
			message := fmt.Sprintf("%s has a file where fleet.path %q needs a folder", where, c.Fleet.Path)
			return published{}, refusal.New(message, "choose another fleet.path")
		}
	}

	marked, err := checkOwnership(c.draft, folder.Hash, where)
	return published{commit: commit, folder: folder.Hash, marked: marked}, err
}

func checkOwnership(store objects.Store, folder objects.Hash, where string) (marked bool, err error) {
	entries, err := objects.ReadTree(store, folder)
	if err != nil {
		return false, err
	}
	if marker := objects.Named(entries, tree.Marker); marker.Exists() {
		text, err := store.Read(marker.Hash)
		if err != nil {
			return false, err
		}
		if err := tree.CheckMarker(text.Data); err != nil {
			return false, refusal.New(where+" cannot be used: "+err.Error(), "upgrade garboard")
		}
		return true, nil
	}

	for _, name := range tree.Folders() {
		if objects.Named(entries, name).Exists() {
			return false, refusal.New(
				fmt.Sprintf("%s has %s/ but no %s file, so garboard did not write it", where, name, tree.Marker),
				"set fleet.branch to a branch of its own, or fleet.path to a folder of its own",
			)
		}
	}
	return false, nil
}
