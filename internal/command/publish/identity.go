package publish

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

const defaultEmail = "garboard@localhost"

// Identity is a commit's author or committer.
type Identity struct{ Name, Email string }

// Check fails for text that a commit cannot hold.
func (i Identity) Check() error {
	for _, text := range []string{i.Name, i.Email} {
		if strings.ContainsAny(text, "<>\r\n\x00") {
			return fmt.Errorf("%q cannot be part of a commit's author: it has an angle bracket or a line break", text)
		}
	}
	return nil
}

// or fills in what an identity lacks.
func (i Identity) or(other Identity) Identity {
	return Identity{
		Name:  cmp.Or(strings.TrimSpace(i.Name), other.Name),
		Email: cmp.Or(strings.TrimSpace(i.Email), other.Email),
	}
}

func (p *publisher) author() Identity {
	author := p.options.Author
	if p.clone != nil {
		author = author.or(Identity{Name: p.clone.User("name"), Email: p.clone.User("email")})
	}
	return author.or(Identity{Name: "garboard", Email: defaultEmail})
}

// committer is whom a git host checks a signature against.
func (p *publisher) committer() Identity {
	fallback := p.author()
	if !p.keyAllows(fallback.Email) {
		fallback.Email = p.options.Signer.addresses[0]
	}
	return p.options.Committer.or(fallback)
}

// keyAllows is false if the signing key names addresses, and not this one.
func (p *publisher) keyAllows(email string) bool {
	signer := p.options.Signer
	isSame := func(address string) bool { return strings.EqualFold(address, email) }
	return signer == nil || len(signer.addresses) == 0 || slices.ContainsFunc(signer.addresses, isSame)
}

// checkCommitter warns of a signature that no git host could verify.
func (p *publisher) checkCommitter() []model.Diagnostic {
	email := p.committer().Email
	if p.options.Signer == nil || email != defaultEmail && p.keyAllows(email) {
		return nil
	}
	return []model.Diagnostic{p.warning(ruleid.UnverifiedCommit,
		fmt.Sprintf("a git host cannot verify the signature, since the key does not belong to the committer %s", email),
		"set GIT_COMMITTER_EMAIL to a verified address of the account that has the key",
	)}
}
