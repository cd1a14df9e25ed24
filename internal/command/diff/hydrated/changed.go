package hydrated

import (
	"path"
	"strings"

	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// Changed says whose files differ between two trees.
type Changed struct {
	// Places has the addons whose objects or Application differ, and the clusters whose own files do.
	Places map[Place]bool
	// Hubs has the hubs whose projects or root Application differ.
	Hubs map[string]bool
}

// Any reports whether anything differs.
func (c Changed) Any() bool { return len(c.Places)+len(c.Hubs) > 0 }

// ChangedBetween compares two trees of one Reader. It decodes none of the addons' objects.
func ChangedBetween(before, after *Tree) Changed {
	changed := Changed{Places: map[Place]bool{}, Hubs: map[string]bool{}}
	changes, err := objects.Changes(after.store, before.Root, after.Root)
	after.keep(err)

	for _, change := range changes {
		level, owner := locate(change.Path)
		switch {
		case change.Path == tree.Marker || !tree.Owns(change.Path):
		case level == InAddon, strings.HasPrefix(change.Path, tree.Leaving(owner.Cluster)+"/"):
			changed.Places[owner] = true
		case path.Base(change.Path) != tree.Index:
			changed.add(before.File(change.Path))
			changed.add(after.File(change.Path))
		}
	}
	return changed
}

func (c Changed) add(file *File) {
	switch {
	case file == nil:
	case file.Level == InHub && !file.Generated:
		c.Hubs[file.Owner.Cluster] = true
	default:
		c.Places[file.Place] = true
	}
}

// Records returns what the tree's marker records.
func (t *Tree) Records() (tree.Records, error) {
	marker := t.Entry(tree.Marker)
	if !marker.Exists() {
		return tree.Records{}, t.Err()
	}
	return tree.ReadRecords(t.data(marker.Hash))
}
