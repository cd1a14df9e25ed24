package publish

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/refusal"
)

// PreviewOptions say what to compare with.
type PreviewOptions struct {
	Source
	// Against is a git ref or a folder; empty for the hydrated branch.
	Against string
	// Dir is the folder that a relative Against starts from.
	Dir string
	// Offline forbids reading the branch from a server.
	Offline bool
}

// Preview returns what publishing would change. It writes nothing.
func Preview(ctx context.Context, options PreviewOptions) (*diff.Plan, error) {
	c := openCheckout(options.Source)
	defer c.close()
	if options.Against != "" {
		return c.previewAgainst(options.Against, options.Dir)
	}
	if err := checkBranchName(c.Fleet.Branch); err != nil {
		return nil, err
	}

	if c.clone != nil && c.Remote == "" {
		// The clone may lack the branch or, if it is partial, the branch's files.
		plan, err := c.previewClone(ctx)
		if !errors.Is(err, objects.ErrMissing) {
			return plan, err
		}
	}
	plan, err := c.previewRemote(ctx, options.Offline)
	if err != nil && !refusal.Is(err) && ctx.Err() == nil {
		const hint = "fetch it with git, or name a baseline with --against"
		err = fmt.Errorf("%w; diff needs branch %s: %s", err, c.Fleet.Branch, hint)
	}
	return plan, err
}

// compare plans the step from a published folder. against is what the report calls that.
func (c *checkout) compare(baseline objects.Hash, against string) (*diff.Plan, error) {
	plan, err := diff.Compare(c.draft, baseline, c.generated, c.Compiled)
	if err != nil {
		return nil, err
	}
	plan.Report.Against = against
	return plan, nil
}

func (c *checkout) previewBranch(ctx context.Context, tip objects.Hash, name string) (*diff.Plan, error) {
	base, err := c.readPublished(tip, "branch "+c.Fleet.Branch)
	if err != nil {
		return nil, err
	}
	against := name + " at " + objects.Short(tip)
	if tip.IsZero() {
		against = name + ", which does not exist yet"
	}
	plan, err := c.compare(base.folder, against)
	if err != nil {
		return nil, err
	}

	findings, err := c.checkBaseline(ctx, base, plan.Tree)
	if err != nil {
		return nil, err
	}
	plan.Diagnostics = append(plan.Diagnostics, findings...)
	return plan, nil
}

// previewClone takes the later of the local and the remote-tracking branch.
func (c *checkout) previewClone(ctx context.Context) (*diff.Plan, error) {
	branch, err := c.branchInClone(c.Fleet.Branch)
	switch {
	case err != nil:
		return nil, err
	case branch.local.IsZero() && branch.tracking.IsZero():
		return nil, objects.ErrMissing
	case c.trackingIsLater(branch):
		ref, _ := c.trackingRef(c.Fleet.Branch)
		return c.previewBranch(ctx, branch.tracking, strings.TrimPrefix(ref, "refs/remotes/"))
	}
	return c.previewBranch(ctx, branch.local, c.Fleet.Branch)
}

func (c *checkout) trackingIsLater(branch clonedBranch) bool {
	switch {
	case branch.tracking.IsZero() || branch.relation == objects.Same || branch.relation == objects.Descendant:
		return false
	case branch.isBehind():
		return true
	}
	// History cannot order them, so their dates do.
	local, localErr := objects.ReadCommit(c.draft, branch.local)
	tracking, trackingErr := objects.ReadCommit(c.draft, branch.tracking)
	return localErr == nil && trackingErr == nil && local.Committer.When.Before(tracking.Committer.When)
}

func (c *checkout) previewRemote(ctx context.Context, offline bool) (*diff.Plan, error) {
	server, err := c.useRemote()
	if err != nil {
		return nil, err
	}
	if offline && !server.Local() {
		return nil, fmt.Errorf("--offline forbids reading %s", server)
	}
	tips, err := c.branches.load(ctx, []string{c.Fleet.Branch})
	if err != nil {
		return nil, err
	}
	return c.previewBranch(ctx, tips[0], c.Fleet.Branch+" of "+server.String())
}
