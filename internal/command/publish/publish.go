package publish

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/format"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
)

// Options say how to publish.
type Options struct {
	Source
	// Inputs are those of compiler.Result: the files read and the folders searched, relative to Root.
	Inputs []string
	Push   bool
	// To is another branch to get the commit, which still builds on the fleet's.
	To string
	// SourceCommit replaces HEAD as the commit that the fleet was compiled from.
	SourceCommit                 string
	AllowDirty, Rollback, DryRun bool
	// Prepare publishes only the first step of a change that is safe only in two.
	Prepare bool
	Author  Author
	// Signer may be nil.
	Signer Signer
	// Blocks reports whether findings stop the commit. It may be called more than once.
	Blocks func([]model.Diagnostic) bool
}

// Status is how a run ended.
type Status string

// Blocked is for findings; other refusals are errors.
const (
	Published    Status = "published"
	Unchanged    Status = "unchanged"
	WouldPublish Status = "dry-run"
	Blocked      Status = "refused"
)

// Outcome is what a run did.
type Outcome struct {
	Status Status `json:"status"`
	Branch string `json:"branch"`
	// Remote is empty for the local branch.
	Remote string `json:"remote,omitempty"`
	// Commit is the new commit or, when nothing changed, the one that has the tree.
	Commit       string       `json:"commit,omitempty"`
	SourceCommit string       `json:"sourceCommit"`
	Summary      diff.Summary `json:"summary"`
	// Steps say what a preparation does. They are nil without Options.Prepare.
	Steps       []diff.Step        `json:"steps,omitzero"`
	Diagnostics []model.Diagnostic `json:"-"`
}

func (o *Outcome) String() string {
	branch := o.Branch
	if o.Remote != "" {
		branch += " of " + o.Remote
	}
	if o.Steps != nil && o.Status != Blocked {
		return o.describePreparation(branch)
	}
	switch o.Status {
	case Published:
		return fmt.Sprintf("published %.10s to %s (%s)", o.Commit, branch, format.Headline(o.Summary))
	case WouldPublish:
		return fmt.Sprintf("would publish to %s (%s)", branch, format.Headline(o.Summary))
	case Unchanged:
		return fmt.Sprintf("nothing to publish to %s: %.10s is up to date", branch, o.Commit)
	}
	return "nothing was published to " + branch
}

func (o *Outcome) describePreparation(branch string) string {
	const next = "once Argo CD has synced that on every cluster, publish the change itself"
	switch o.Status {
	case Published:
		return fmt.Sprintf("published %.10s to %s, to prepare the change:\n%s%s", o.Commit, branch, format.Steps(o.Steps), next)
	case WouldPublish:
		steps := strings.TrimSuffix(format.Steps(o.Steps), "\n")
		return fmt.Sprintf("would publish to %s, to prepare the change:\n%s", branch, steps)
	}
	return "nothing to prepare on " + branch + "; a deletion that is permitted is taken to be meant"
}

// mostAttempts bounds the races that one run may lose. Each loss is another publisher's success.
const mostAttempts = 50

type publisher struct {
	*site
	options     Options
	destination destination
	// branches are the fleet's branch and, last, the one to move, if that is another.
	branches []string
	origin   origin
	// blank is what every attempt's outcome starts from.
	blank Outcome
}

// Publish makes at most one commit. If it fails or is killed, the branch is as it was or has that commit.
func Publish(ctx context.Context, options Options) (*Outcome, error) {
	p := &publisher{site: openSite(options.Source), options: options}
	defer p.close()
	if err := p.prepare(); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		tips, err := p.destination.load(ctx, p.branches)
		if err != nil {
			return nil, err
		}
		outcome, commit, err := p.build(ctx, tips)
		if err != nil || commit == nil {
			return outcome, incomplete(err, "branch "+p.Fleet.Branch)
		}
		old := tips[len(tips)-1]
		failure := p.destination.advance(ctx, outcome.Branch, old, commit.hash, commit.fresh)
		if failure == nil {
			return outcome, nil
		}
		switch now := p.tipAfterFailure(ctx, old, attempt, failure); {
		case now == commit.hash:
			return outcome, nil // only the answer was lost
		case now == old:
			return nil, failure
		case attempt == mostAttempts:
			return nil, fmt.Errorf("branch %s moved %d times while garboard was publishing to it", outcome.Branch, attempt)
		}
	}
}

func (p *publisher) prepare() error {
	p.branches = slices.Compact([]string{p.Fleet.Branch, cmp.Or(p.options.To, p.Fleet.Branch)})
	for _, branch := range p.branches {
		if err := checkBranchName(branch); err != nil {
			return err
		}
	}
	p.blank.Branch = p.branches[len(p.branches)-1]
	if !p.options.Push && p.clone == nil {
		return fmt.Errorf("%w, so there is no local branch to move; pass --push and --source-commit", p.unreadable)
	}
	if err := p.findOrigin(); err != nil {
		return err
	}
	p.blank.SourceCommit = p.origin.commit
	p.destination = localBranches{p.site}
	if p.options.Push {
		server, err := p.openRemote()
		if err != nil {
			return err
		}
		p.destination, p.blank.Remote = server, server.remote.String()
	}
	return nil
}

// tipAfterFailure asks where the branch is now, since servers word a lost race
// in many ways. It pauses first: the winner may still hold the ref's lock.
func (p *publisher) tipAfterFailure(ctx context.Context, old objects.Hash, attempt int, failure error) objects.Hash {
	if refusal.Is(failure) {
		return old
	}
	for _, pause := range []time.Duration{rand.N(time.Duration(attempt) * 30 * time.Millisecond), 500 * time.Millisecond} {
		select {
		case <-ctx.Done():
			return old
		case <-time.After(pause):
		}
		tips, err := p.destination.tips(ctx, []string{p.blank.Branch})
		if err == nil && tips[0] != old {
			return tips[0]
		}
	}
	return old
}

func (p *publisher) plan(baseline objects.Hash) (*diff.Plan, []diff.Step, error) {
	if p.options.Prepare {
		return diff.Prepare(p.draft, baseline, p.generated, p.Compiled)
	}
	plan, err := diff.Compare(p.draft, baseline, p.generated, p.Compiled)
	return plan, nil, err
}

// build runs every check against the tips and returns the commit to make, if any.
func (p *publisher) build(ctx context.Context, tips []objects.Hash) (*Outcome, *newCommit, error) {
	base, err := p.readPublished(tips[0], "branch "+p.Fleet.Branch)
	if err != nil {
		return nil, nil, err
	}
	plan, steps, err := p.plan(base.folder)
	if err != nil {
		return nil, nil, err
	}
	step, err := p.nextStep(ctx, tips, plan.Tree)
	if err != nil {
		return nil, nil, err
	}
	outcome := p.blank
	outcome.Steps = steps
	if p.options.Prepare && len(steps) == 0 {
		outcome.Status, outcome.Summary = Unchanged, plan.Report.Summary
		return &outcome, nil, nil
	}
	outcome.Summary, outcome.Diagnostics = plan.Report.Summary, slices.Concat(p.origin.findings, plan.Diagnostics, p.checkMoved(tips[0], base))
	if step.done.IsZero() && !p.options.Rollback {
		findings, err := p.checkOrder(ctx, step.parents)
		if err != nil {
			return nil, nil, err
		}
		outcome.Diagnostics = append(outcome.Diagnostics, findings...)
	}
	switch {
	case p.options.Blocks(outcome.Diagnostics):
		outcome.Status = Blocked
	case !step.done.IsZero():
		outcome.Status, outcome.Commit = Unchanged, step.done.String()
	case p.options.DryRun:
		outcome.Status = WouldPublish
	default:
		commit, err := p.commit(step, p.message(&outcome))
		if err != nil {
			return nil, nil, err
		}
		outcome.Status, outcome.Commit = Published, commit.hash.String()
		return &outcome, commit, nil
	}
	return &outcome, nil, nil
}
