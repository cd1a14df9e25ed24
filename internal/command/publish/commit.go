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

func (p *publisher) commit(next step, message string) (*newCommit, error) {
	var known []objects.Hash
	for _, parent := range next.parents {
		commit, err := objects.ReadCommit(p.draft, parent)
		if err != nil {
			return nil, err
		}
		known = append(known, commit.TreeHash)
	}
	fresh, err := p.draft.Beyond(next.tree, known...)
	if err != nil {
		return nil, err
	}
	author := p.author()
	if err := author.Check(); err != nil {
		return nil, err
	}
	who := object.Signature{Name: author.Name, Email: author.Email, When: time.Now().UTC()}
	commit := &object.Commit{Author: who, Committer: who, TreeHash: next.tree, ParentHashes: next.parents, Message: message}
	encoded, err := encode(commit)
	if err == nil && p.options.Signer != nil {
		if commit.PGPSignature, err = p.options.Signer(encoded.Data); err != nil {
			return nil, fmt.Errorf("cannot sign the commit: %w", err)
		}
		encoded, err = encode(commit)
	}
	return &newCommit{fresh.Add(encoded), fresh}, err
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
		configured = Author{p.clone.User("name"), p.clone.User("email")}
	}
	return Author{
		cmp.Or(strings.TrimSpace(p.options.Author.Name), configured.Name, "garboard"),
		cmp.Or(strings.TrimSpace(p.options.Author.Email), configured.Email, "garboard@localhost"),
	}
}

func (p *publisher) message(outcome *Outcome) string {
	message := format.CommitMessage(outcome.Summary) + "\n"
	if p.options.Prepare {
		message = "Prepare a change that takes two steps\n\n" + format.Steps(outcome.Steps) + "\n"
	}
	if p.origin.dirty {
		message += "Source-Dirty: true\n"
	}
	if p.Fleet.Path != "" {
		message += pathTrailer + ": " + p.Fleet.Path + "\n"
	}
	return message + sourceTrailer + ": " + p.origin.commit + "\n"
}

// sourceOf returns the source commit that a message names for this fleet. A
// squashed pull request has several, oldest first, and may indent them.
func (p *publisher) sourceOf(message string) string {
	trailers := regexp.MustCompile(`(?m)^(?:[ \t]*` + pathTrailer + `: (.*?)\r?\n)?[ \t]*` + sourceTrailer + `: ([0-9a-f]{4,64})\s*$`)
	source := ""
	for _, match := range trailers.FindAllStringSubmatch(message, -1) {
		if match[1] == p.Fleet.Path {
			source = match[2]
		}
	}
	return source
}
