package publish

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

// sourceCommit is the commit that the fleet was compiled from.
type sourceCommit struct {
	// hash may be abbreviated, or a SHA-256, if the command line gave it.
	hash string
	// dirty says that the inputs differ from the commit.
	dirty    bool
	findings []model.Diagnostic
}

var hexadecimal = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)

func (p *publisher) findSource() (sourceCommit, error) {
	if p.clone == nil {
		return p.sourceWithoutClone()
	}
	head, err := p.clone.Ref("HEAD")
	if err != nil {
		return sourceCommit{}, err
	}
	hash, err := p.sourceHash(head)
	if err != nil {
		return sourceCommit{}, err
	}

	changes, err := p.uncommitted(head)
	if err != nil {
		return sourceCommit{}, explainMissing(err, "HEAD")
	}
	if len(changes) > 0 && !p.options.AllowDirty {
		message := "the fleet has uncommitted changes: " + words.List(changes)
		return sourceCommit{}, refusal.New(message, "commit them, or pass --allow-dirty")
	}
	return sourceCommit{hash: hash, dirty: len(changes) > 0}, nil
}

func (p *publisher) sourceHash(head objects.Hash) (string, error) {
	given := p.options.SourceCommit
	if named, err := p.clone.Resolve(given); err == nil && !named.IsZero() {
		return named.String(), nil
	}
	switch {
	case given != "":
		return parseHash(given)
	case head.IsZero():
		const message = "the fleet has uncommitted changes: its repository has no commit yet"
		return "", refusal.New(message, "commit the fleet first")
	}
	return head.String(), nil
}

func (p *publisher) sourceWithoutClone() (sourceCommit, error) {
	if p.options.SourceCommit == "" {
		return sourceCommit{}, fmt.Errorf("%w, so the source commit is unknown; pass --source-commit", p.cloneErr)
	}
	hash, err := parseHash(p.options.SourceCommit)
	source := sourceCommit{hash: hash}
	if !p.options.AllowDirty {
		source.findings = []model.Diagnostic{p.warning(ruleid.NotChecked,
			"cannot look for uncommitted changes: "+p.cloneErr.Error(),
			"pass --allow-dirty if that is as it should be",
		)}
	}
	return source, err
}

func parseHash(given string) (string, error) {
	if !hexadecimal.MatchString(given) {
		return "", fmt.Errorf("--source-commit %q is not the hash of a commit", given)
	}
	return strings.ToLower(given), nil
}
