package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
)

// checkOrder refuses to publish over a branch that was built from a later source commit.
func (p *publisher) checkOrder(ctx context.Context, parents []objects.Hash) ([]model.Diagnostic, error) {
	var findings []model.Diagnostic
	unknown := func(why, hint string) {
		findings = append(findings, p.notChecked("cannot tell whether this would roll back branch "+p.Fleet.Branch+": "+why, hint))
	}
	sources, marked, err := p.lastSources(ctx, parents)
	if err != nil {
		return nil, err
	}
	if marked && len(sources) == 0 {
		unknown("none of its recent commits has a "+sourceTrailer+" line", "keep that line when you squash a pull request into the branch")
	}
	for _, source := range sources {
		if source == p.origin.commit {
			continue
		}
		relation := objects.Unknown
		if plumbing.IsHash(source) && plumbing.IsHash(p.origin.commit) {
			if relation, err = p.relate(ctx, plumbing.NewHash(source), plumbing.NewHash(p.origin.commit)); err != nil {
				return nil, err
			}
		}
		switch {
		case relation == objects.Descendant:
			return nil, refusal.New(
				fmt.Sprintf("branch %s was built from %.10s, which is newer than %.10s; publishing would roll it back", p.blank.Branch, source, p.origin.commit),
				"a late CI job needs nothing done; to go back on purpose, pass --rollback",
			)
		case relation == objects.Unknown && p.clone != nil && p.clone.Shallow():
			unknown(fmt.Sprintf("it was built from %.10s, and this clone is too shallow to place that", source), "fetch the history with git fetch --unshallow")
		case relation == objects.Unknown:
			unknown(fmt.Sprintf("it was built from %.10s, whose history is not at hand", source), "run git fetch first")
		}
	}
	return findings, nil
}

// lastSources returns the source commits that the nearest of garboard's commits
// name, and whether garboard has published behind the tips at all.
func (p *publisher) lastSources(ctx context.Context, tips []objects.Hash) (sources []string, marked bool, err error) {
	var ours []objects.Hash
	for _, tip := range tips {
		found, err := p.readPublished(tip, "branch "+p.blank.Branch)
		if err != nil {
			return nil, false, err
		}
		if found.marked {
			ours = append(ours, tip)
		}
	}
	sources, complete, err := p.searchSources(ours)
	if err == nil && !complete {
		if err = p.destination.loadHistory(ctx, ours...); err == nil {
			sources, _, err = p.searchSources(ours)
		}
	}
	return sources, len(ours) > 0, err
}

// searchSources looks behind merges and others' commits. It is complete unless history ran out.
func (p *publisher) searchSources(tips []objects.Hash) (sources []string, complete bool, err error) {
	queue, complete := slices.Clone(tips), true
	for i := 0; i < len(queue) && i < historyDepth; i++ {
		commit, err := objects.ReadCommit(p.draft, queue[i])
		if errors.Is(err, objects.ErrMissing) {
			complete = false
			continue
		}
		if err != nil {
			return nil, false, err
		}
		if source := p.sourceOf(commit.Message); source != "" {
			sources = append(sources, source)
			continue
		}
		for _, parent := range commit.ParentHashes {
			if !slices.Contains(queue, parent) {
				queue = append(queue, parent)
			}
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources), complete, nil
}

func (p *publisher) notChecked(message, hint string) model.Diagnostic {
	return model.Diagnostic{Rule: "not-checked", Severity: model.Warning, Message: message, Hint: hint, Position: p.Fleet.Origin.At("branch")}
}
