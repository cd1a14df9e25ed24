package publish

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/garboard/garboard/internal/command/diff/format"
	"github.com/garboard/garboard/internal/git/objects"
)

const (
	sourceTrailer = "Source-Commit"
	// pathTrailer tells apart the fleets that share a branch.
	pathTrailer = "Fleet-Path"
)

// Author is who commits. What is empty comes from git's settings, or else names garboard.
type Author struct{ Name, Email string }

// Check fails for text that a commit cannot hold.
func (a Author) Check() error {
	for _, text := range []string{a.Name, a.Email} {
		if strings.ContainsAny(text, "<>\r\n\x00") {
			return fmt.Errorf("%q cannot be part of a commit's author: it has an angle bracket or a line break", text)
		}
	}
	return nil
}

// newCommit is a commit with every object that its parents lack.
type newCommit struct {
	hash  objects.Hash
	fresh objects.Memory
}

func (p *publisher) commit(next nextCommit, message string) (*newCommit, error) {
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

	author := p.author()
	if err := author.Check(); err != nil {
		return nil, err
	}
	signature := object.Signature{Name: author.Name, Email: author.Email, When: time.Now().UTC()}
	encoded, err := p.encodeAndSign(&object.Commit{
		Author:       signature,
		Committer:    signature,
		TreeHash:     next.tree,
		ParentHashes: next.parents,
		Message:      message,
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
	commit.PGPSignature, err = p.options.Signer(unsigned.Data)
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

func (p *publisher) author() Author {
	var configured Author
	if p.clone != nil {
		configured = Author{Name: p.clone.User("name"), Email: p.clone.User("email")}
	}
	return Author{
		Name:  cmp.Or(strings.TrimSpace(p.options.Author.Name), configured.Name, "garboard"),
		Email: cmp.Or(strings.TrimSpace(p.options.Author.Email), configured.Email, "garboard@localhost"),
	}
}

func (p *publisher) message(outcome *Outcome) string {
	message := format.CommitMessage(outcome.Summary) + "\n"
	if p.options.Prepare {
		message = "Prepare a change that takes two steps\n\n" + format.Steps(outcome.Steps) + "\n"
	}
	if p.source.dirty {
		message += "Source-Dirty: true\n"
	}
	if p.Fleet.Path != "" {
		message += pathTrailer + ": " + p.Fleet.Path + "\n"
	}
	return message + sourceTrailer + ": " + p.source.hash + "\n"
}

// trailers matches a source commit, and the path on the line before it if there is one. Either may be indented.
var trailers = regexp.MustCompile(
	`(?m)^(?:[ \t]*` + pathTrailer + `: (.*?)\r?\n)?` +
		`[ \t]*` + sourceTrailer + `: ([0-9a-f]{4,64})\s*$`)

// sourceOf returns the source commit that a message names for this fleet.
// A squashed pull request names several, oldest first.
func (c *checkout) sourceOf(message string) string {
	source := ""
	for _, match := range trailers.FindAllStringSubmatch(message, -1) {
		if match[1] == c.Fleet.Path {
			source = match[2]
		}
	}
	return source
}
