package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
	"github.com/garboard/garboard/internal/ruleid"
)

// checkOrder refuses to publish over what was built from a later source commit,
// and warns of what was built from a commit which this one does not contain.
func (p *publisher) checkOrder(
	ctx context.Context, base objects.Hash, plan *diff.Plan, parents []objects.Hash,
) ([]model.Diagnostic, error) {
	sources := slices.Clone(plan.Replaces)
	if plan.HasRecords {
		// The records speak for the fleet's branch, which leaves only one that --to names.
		parents = slices.DeleteFunc(slices.Clone(parents), func(parent objects.Hash) bool { return parent == base })
	}
	tips, err := p.markedTips(parents)
	if err != nil {
		return nil, err
	}
	publications, err := p.lastPublications(ctx, tips...)
	if err != nil {
		return nil, err
	}
	if len(tips) > 0 && len(publications) == 0 {
		return []model.Diagnostic{p.unknownOrder(
			"none of its recent commits has a "+sourceTrailer+" line",
			"keep that line when you squash a pull request into the branch",
		)}, nil
	}
	for _, each := range publications {
		sources = append(sources, each.source)
	}
	slices.Sort(sources)

	var findings []model.Diagnostic
	for _, source := range slices.Compact(sources) {
		found, err := p.compareSource(ctx, source)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}

// markedTips returns the commits in which garboard has written the fleet's folder.
func (p *publisher) markedTips(commits []objects.Hash) ([]objects.Hash, error) {
	var marked []objects.Hash
	for _, commit := range commits {
		found, err := p.readPublished(commit, "branch "+p.target())
		if err != nil {
			return nil, err
		}
		if found.marked {
			marked = append(marked, commit)
		}
	}
	return marked, nil
}

// compareSource places the source of a published commit against this run's.
func (p *publisher) compareSource(ctx context.Context, published string) ([]model.Diagnostic, error) {
	current := p.source.hash
	relation, err := p.relateSources(ctx, published, current)
	if err != nil {
		return nil, err
	}

	builtFrom := fmt.Sprintf("was built from %.10s", published)
	var finding model.Diagnostic
	switch {
	case relation == objects.Descendant:
		return nil, refusal.New(
			fmt.Sprintf("branch %s %s, which is newer than %.10s; publishing would roll it back", p.target(),
				builtFrom, current),
			"a late CI job needs nothing done; to go back on purpose, pass --rollback",
		)
	case relation == objects.Diverged:
		finding = p.warning(ruleid.Baseline,
			fmt.Sprintf("branch %s %s, which %.10s does not contain; publishing may put old values back",
				p.target(), builtFrom, current),
			"merge or rebase onto that commit first; if history was rewritten on purpose, pass --rollback",
		)
	case relation == objects.Unknown && p.clone != nil && p.clone.Shallow():
		finding = p.unknownOrder("it "+builtFrom+", and this clone is too shallow to place that",
			"fetch the history with git fetch --unshallow")
	case relation == objects.Unknown:
		finding = p.unknownOrder("it "+builtFrom+", whose history is not at hand", "run git fetch first")
	default:
		return nil, nil
	}
	return []model.Diagnostic{finding}, nil
}

func (p *publisher) unknownOrder(why, hint string) model.Diagnostic {
	message := "cannot tell whether this would roll back branch " + p.Fleet.Branch + ": " + why
	return p.warning(ruleid.NotChecked, message, hint)
}
