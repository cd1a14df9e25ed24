package publish

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/garboard/garboard/internal/command/diff/format"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

const (
	sourceTrailer = "Source-Commit"
	// pathTrailer tells apart the fleets that share a branch.
	pathTrailer = "Fleet-Path"
	// treeTrailer records what garboard wrote, so that an edit shows even if it is amended or squashed into the commit.
	treeTrailer = "Generated-Tree"
)

// A rollout knows these commits by the start of their messages.
const (
	prepareSubject = "Prepare a change that takes two steps"
	revertSubject  = "Go back to"
)

// newCommit is a commit with every object that its parents lack.
type newCommit struct {
	hash  objects.Hash
	fresh objects.Memory
}

// commit makes the commit in which the fleet has a folder.
func (p *publisher) commit(next nextCommit, outcome *Outcome, folder objects.Hash) (*newCommit, error) {
	owned, err := p.ownedTree(folder)
	if err != nil {
		return nil, err
	}

	var parentTrees []objects.Hash
	for _, parent := range next.parents {
		commit, err := objects.ReadCommit(p.draft, parent)
		if err != nil {
			return nil, err
		}
		parentTrees = append(parentTrees, commit.TreeHash)
	}
	fresh, err := p.draft.Beyond(next.tree, parentTrees...)
	if err != nil {
		return nil, err
	}

	author, committer := p.author(), p.committer()
	if err := cmp.Or(author.Check(), committer.Check()); err != nil {
		return nil, err
	}
	now := time.Now().UTC()
	encoded, err := p.encodeAndSign(&object.Commit{
		Author:       object.Signature{Name: author.Name, Email: author.Email, When: now},
		Committer:    object.Signature{Name: committer.Name, Email: committer.Email, When: now},
		TreeHash:     next.tree,
		ParentHashes: next.parents,
		Message:      p.message(outcome, owned),
	})
	if err != nil {
		return nil, err
	}
	return &newCommit{hash: fresh.Add(encoded), fresh: fresh}, nil
}

func (p *publisher) encodeAndSign(commit *object.Commit) (objects.Object, error) {
	unsigned, err := encode(commit)
	if err != nil || p.options.Signer == nil {
		return unsigned, err
	}
	commit.PGPSignature, err = p.options.Signer.sign(unsigned.Data)
	if err != nil {
		return objects.Object{}, fmt.Errorf("cannot sign the commit: %w", err)
	}
	return encode(commit)
}

func encode(commit *object.Commit) (objects.Object, error) {
	encoded := &plumbing.MemoryObject{}
	if err := commit.Encode(encoded); err != nil {
		return objects.Object{}, err
	}
	return objects.Decode(encoded)
}

func (p *publisher) message(outcome *Outcome, owned objects.Hash) string {
	message := format.CommitMessage(outcome.Summary) + "\n"
	if outcome.OnlyRecords {
		lines := append([]string{"Record stages and holds\n", "No object changes."}, format.Holds(outcome.Summary)...)
		message = strings.Join(lines, "\n") + "\n\n"
	}
	if p.options.Prepare {
		message = prepareSubject + "\n\n" + format.Steps(outcome.Steps) + "\n"
	}
	if p.options.Restore != nil {
		message = fmt.Sprintf("%s %.10s: %s", revertSubject, cmp.Or(*p.options.Restore, "nothing"), message)
	}
	if p.source.dirty {
		message += "Source-Dirty: true\n"
	}
	message += treeTrailer + ": " + owned.String() + "\n"
	if p.Fleet.Path != "" {
		message += pathTrailer + ": " + p.Fleet.Path + "\n"
	}
	return message + sourceTrailer + ": " + p.source.hash + "\n"
}

// trailerLines matches a source commit, with the tree and path on the lines before it if it has them.
// Any of them may be indented.
var trailerLines = regexp.MustCompile(
	`(?m)^(?:[ \t]*` + treeTrailer + `: ([0-9a-f]{40})\r?\n)?` +
		`(?:[ \t]*` + pathTrailer + `: (.*?)\r?\n)?` +
		`[ \t]*` + sourceTrailer + `: ([0-9a-f]{4,64})\s*$`)

// The groups of trailerLines.
const treeGroup, pathGroup, sourceGroup = 1, 2, 3

// trailers are what a commit's message says about one fleet.
type trailers struct {
	source string
	// ownedTrees is empty if the message records none.
	ownedTrees []objects.Hash
}

// trailersOf returns nil if a message is not garboard's for this fleet.
// A squashed pull request has the trailers of several commits, oldest first.
func (c *checkout) trailersOf(message string) *trailers {
	var found trailers
	for _, match := range trailerLines.FindAllStringSubmatch(message, -1) {
		if match[pathGroup] != c.Fleet.Path {
			continue
		}
		found.source = match[sourceGroup]
		if owned := match[treeGroup]; owned != "" {
			found.ownedTrees = append(found.ownedTrees, plumbing.NewHash(owned))
		}
	}
	if found.source == "" {
		return nil
	}
	return &found
}

// ownedTree returns the hash of a fleet's folder without the files that are not garboard's.
func (c *checkout) ownedTree(folder objects.Hash) (objects.Hash, error) {
	entries, err := objects.ReadTree(c.draft, folder)
	owned := slices.DeleteFunc(entries, func(entry objects.Entry) bool { return !tree.Owns(entry.Name) })
	return c.draft.AddTree(owned), err
}
