package publish

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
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
	// First says that the fleet has never been published, so that no cluster runs an earlier version of it.
	First bool
	// Compile compiles an earlier version of the fleet, copied to a folder. It returns nil if that fails.
	Compile func(ctx context.Context, dir string) *diff.Compiled
	// AllStages lets a fleet with stages be published without a selection.
	AllStages bool
	// Named has the clusters that the command line names one by one. Rollback moves those even if they are held.
	Named []string
	// Only narrows the selection to some clusters, unless it is nil. So one compile can be published batch by batch.
	Only []string
	// Restore is an earlier tip of the branch, as in Outcome.Base. If it is set, what is selected goes back to what
	// that held, under the same guards as any change.
	Restore *string
	// What Author lacks comes from git's settings, or else names garboard. What Committer lacks is the author's.
	Author, Committer Identity
	// Signer may be nil.
	Signer *Signer
	// Blocks reports whether findings stop the commit. It may be called more than once.
	Blocks func([]model.Diagnostic) bool
}

// mostAttempts bounds the races that one run may lose. Each loss is another publisher's success.
const mostAttempts = 50

type publisher struct {
	*checkout
	options Options
	source  sourceCommit
	// remoteName is empty when the local branch moves.
	remoteName string
}

func newPublisher(options Options) *publisher {
	if options.Only != nil {
		selects := options.Selects
		options.Selects = func(cluster, addon string) bool {
			return slices.Contains(options.Only, cluster) && (selects == nil || selects(cluster, addon))
		}
	}
	return &publisher{checkout: openCheckout(options.Source), options: options}
}

// Publish makes at most one commit. If it fails or is killed, the branch is as it was or has that commit.
func Publish(ctx context.Context, options Options) (*Outcome, error) {
	p := newPublisher(options)
	defer p.close()
	if len(p.Fleet.Stages) > 0 && p.Selects == nil && !options.AllStages {
		return nil, refusal.New("the fleet has stages, and this would publish to all of them at once",
			"run `garboard rollout`, select a part as with --stage "+p.Fleet.Stages[0].Name+", or pass --all-stages")
	}
	if err := p.setUp(); err != nil {
		return nil, err
	}

	for attempt := 1; ; attempt++ {
		tips, err := p.branches.load(ctx, p.branchNames())
		if err != nil {
			return nil, err
		}
		base, target := tips[0], tips[len(tips)-1]
		outcome, commit, err := p.build(ctx, base, target)
		if err != nil || commit == nil {
			return outcome, explainMissing(err, "branch "+p.Fleet.Branch)
		}

		failure := p.branches.advance(ctx, p.target(), target, commit.hash, commit.fresh)
		if failure == nil {
			return outcome, nil
		}
		now := p.tipAfterFailure(ctx, target, attempt, failure)
		switch {
		case now == commit.hash:
			// The push went through, and only its answer was lost.
			return outcome, nil
		case now == target:
			return nil, failure
		case attempt == mostAttempts:
			return nil, fmt.Errorf("branch %s moved %d times while garboard was publishing to it", p.target(), attempt)
		}
	}
}

// target returns the name of the branch to move.
func (p *publisher) target() string { return cmp.Or(p.options.To, p.Fleet.Branch) }

// branchNames returns the fleet's branch and then, if that is another, the one to move.
func (p *publisher) branchNames() []string {
	return slices.Compact([]string{p.Fleet.Branch, p.target()})
}

func (p *publisher) setUp() error {
	if err := p.chooseBranches(); err != nil {
		return err
	}
	var err error
	p.source, err = p.findSource()
	if err != nil {
		return err
	}
	return p.connect()
}

func (p *publisher) chooseBranches() error {
	for _, name := range p.branchNames() {
		if err := checkBranchName(name); err != nil {
			return err
		}
	}
	if !p.options.Push && p.clone == nil {
		return fmt.Errorf("%w, so there is no local branch to move; pass --push and --source-commit", p.cloneErr)
	}
	if p.target() != p.Fleet.Branch {
		p.proposal = p.target()
	}
	return nil
}

// connect turns to the server's branches, if it is those that are to move.
func (p *publisher) connect() error {
	if !p.options.Push {
		return nil
	}
	server, err := p.useRemote()
	if err != nil {
		return err
	}
	p.remoteName = server.String()
	return nil
}

// tipAfterFailure asks where the branch is now, since servers word a lost race
// in many ways. It pauses first: the winner may still hold the ref's lock.
func (p *publisher) tipAfterFailure(ctx context.Context, old objects.Hash, attempt int, failure error) objects.Hash {
	if refusal.Is(failure) {
		return old
	}
	jitter := rand.N(time.Duration(attempt) * 30 * time.Millisecond)
	for _, pause := range []time.Duration{jitter, 500 * time.Millisecond} {
		select {
		case <-ctx.Done():
			return old
		case <-time.After(pause):
		}
		tips, err := p.branches.tips(ctx, []string{p.target()})
		if err == nil && tips[0] != old {
			return tips[0]
		}
	}
	return old
}

// build runs every check against the tips of the fleet's branch and of the branch to move.
// It returns the commit to make, if any.
func (p *publisher) build(ctx context.Context, baseTip, targetTip objects.Hash) (*Outcome, *newCommit, error) {
	base, err := p.readPublished(baseTip, "branch "+p.Fleet.Branch)
	if err != nil {
		return nil, nil, err
	}
	plan, steps, err := p.plan(ctx, base)
	if err != nil {
		return nil, nil, err
	}
	outcome := &Outcome{
		Branch:       p.target(),
		Remote:       p.remoteName,
		SourceCommit: p.source.hash,
		Summary:      plan.Report.Summary,
		NoBaseline:   !base.marked,
		Steps:        steps,
		Changes:      plan.Report.Changes,
		Base:         hashText(baseTip),
		OnlyRecords:  plan.OnlyRecords,
	}
	if p.options.Prepare && len(steps) == 0 {
		outcome.Status = Unchanged
		return outcome, nil, nil
	}

	next, err := p.planCommit(ctx, baseTip, targetTip, plan.Tree)
	if err != nil {
		return nil, nil, err
	}
	findings, err := p.checkBranch(ctx, base, plan, next)
	if err != nil {
		return nil, nil, err
	}
	ofWebhook, err := p.checkWebhook(base, plan.Tree)
	if err != nil {
		return nil, nil, err
	}
	outcome.Diagnostics = slices.Concat(p.source.findings, plan.Diagnostics, findings, ofWebhook, p.checkCommitter())

	switch {
	case p.options.Blocks(outcome.Diagnostics):
		outcome.Status = Blocked
	case !next.upToDate.IsZero():
		outcome.Status = Unchanged
		outcome.Commit = next.upToDate.String()
	case p.options.DryRun:
		outcome.Status = WouldPublish
	default:
		commit, err := p.commit(next, outcome, plan.Tree)
		if err != nil {
			return nil, nil, err
		}
		outcome.Status = Published
		outcome.Commit = commit.hash.String()
		return outcome, commit, nil
	}
	return outcome, nil, nil
}

func (p *publisher) plan(ctx context.Context, base published) (plan *diff.Plan, steps []diff.Step, err error) {
	switch {
	case p.options.Restore != nil:
		plan, err = p.planRestore(ctx, base)
	case p.options.Prepare:
		plan, steps, err = diff.Prepare(p.draft, base.folder, p.generated, p.placedSource(ctx, base))
	default:
		plan, err = diff.Compare(p.draft, base.folder, p.generated, p.placedSource(ctx, base))
	}
	return plan, steps, err
}

func (p *publisher) placedSource(ctx context.Context, base published) diff.Compiled {
	commit := diff.SourceCommit{Hash: p.source.hash, Rollback: p.options.Rollback, Named: p.options.Named}
	commit.EditedByHand = func() []string {
		// checkHandEdits reports what cannot be read.
		found, _ := p.handEdits(ctx, base)
		return found.paths
	}
	return p.placed(ctx, commit, base.commit)
}

// checkBranch runs the checks that read the history of the hydrated branch and of the source.
func (p *publisher) checkBranch(
	ctx context.Context, base published, plan *diff.Plan, next nextCommit,
) ([]model.Diagnostic, error) {
	// A preparation would hide an edit by hand from the next publish, which is the one to undo it.
	findings, err := p.checkBaseline(ctx, base, cmp.Or(plan.PreparesFor, plan.Tree))
	if err != nil {
		return nil, err
	}
	if !base.marked && len(findings) == 0 && !p.options.First {
		findings, err = p.checkFirstPublish(ctx)
		if err != nil {
			return nil, err
		}
	}
	if !next.upToDate.IsZero() || p.options.Rollback {
		return findings, nil
	}
	ofOrder, err := p.checkOrder(ctx, base.commit, plan, next.parents)
	return append(findings, ofOrder...), err
}
