package publish

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/words"
)

// origin is the source that the fleet was compiled from.
type origin struct {
	commit string
	// dirty says that the inputs differ from the commit.
	dirty    bool
	findings []model.Diagnostic
}

func (p *publisher) findOrigin() error {
	given := p.options.SourceCommit
	var head objects.Hash
	if p.clone != nil {
		var err error
		if head, err = p.clone.Ref("HEAD"); err != nil {
			return err
		}
		if named, err := p.clone.Resolve(given); err == nil && !named.IsZero() {
			given = named.String()
		}
	}
	switch {
	case given != "" && !regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`).MatchString(given):
		return fmt.Errorf("--source-commit %q is not the hash of a commit", given)
	case given != "":
		p.origin.commit = strings.ToLower(given)
	case p.clone == nil:
		return fmt.Errorf("%w, so the source commit is unknown; pass --source-commit", p.unreadable)
	case head.IsZero():
		return refusal.New("the fleet has uncommitted changes: its repository has no commit yet", "commit the fleet first")
	default:
		p.origin.commit = head.String()
	}
	if p.clone != nil {
		return p.checkCommitted(head)
	}
	if !p.options.AllowDirty {
		p.origin.findings = append(p.origin.findings, p.notChecked("cannot look for uncommitted changes: "+p.unreadable.Error(), "pass --allow-dirty if that is as it should be"))
	}
	return nil
}

func (p *publisher) checkCommitted(head objects.Hash) error {
	changes, err := p.uncommitted(head)
	if err != nil {
		return incomplete(err, "HEAD")
	}
	if p.origin.dirty = len(changes) > 0; p.origin.dirty && !p.options.AllowDirty {
		return refusal.New("the fleet has uncommitted changes: "+words.List(changes), "commit them, or pass --allow-dirty")
	}
	return nil
}
