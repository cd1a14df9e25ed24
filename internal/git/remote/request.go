package remote

import (
	"strings"

	"github.com/garboard/garboard/internal/git/objects"
)

// Offer is what the server has at one moment.
type Offer struct {
	// Refs holds every ref by its full name, and Peeled the commit of each annotated tag among them.
	Refs, Peeled map[string]objects.Hash
	// Branches holds the branches again, by their short names.
	Branches map[string]objects.Hash
	// Head is zero if the server lists none.
	Head objects.Hash
	// AnyCommit says that a commit may be asked for that no branch points to.
	AnyCommit bool
}

func newOffer(refs, peeled map[string]objects.Hash) Offer {
	offer := Offer{Refs: refs, Peeled: peeled, Branches: map[string]objects.Hash{}}
	for name, hash := range refs {
		if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			offer.Branches[branch] = hash
		}
	}
	return offer
}

// Request says what to fetch.
type Request struct {
	Wants []objects.Hash
	// Haves are commits of which the caller has the whole tree, though maybe not the parents.
	Haves []objects.Hash
	// Depth limits the history; 0 means back to Haves.
	Depth int
	// CommitsOnly asks the server to leave out trees and files, if it can.
	CommitsOnly bool
}

// update moves a branch to next if it is still at old. fresh has the objects that the server lacks.
type update struct {
	branch    string
	old, next objects.Hash
	fresh     objects.Memory
}
