package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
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
	// Command is what a message says needs the branch; empty for diff.
	Command string
}

// baseline is a published folder, with the name that a report gives it.
type baseline struct {
	published
	name string
	// isBranch is false for what --against names.
	isBranch bool
}

// Preview returns what publishing would change. It writes nothing.
func Preview(ctx context.Context, options PreviewOptions) (*diff.Plan, error) {
	return withBaseline(ctx, options, func(c *checkout, base baseline) (*diff.Plan, error) {
		plan, err := diff.Compare(c.draft, base.folder, c.generated, c.placedWorkTree(ctx, base.commit))
		if err != nil {
			return nil, err
		}
		plan.Report.Against = base.name
		if !base.isBranch {
			return plan, nil
		}
		findings, err := c.checkBaseline(ctx, base.published, plan.Tree)
		if err != nil {
			return nil, err
		}
		ofWebhook, err := c.checkWebhook(base.published, plan.Tree)
		plan.Diagnostics = slices.Concat(plan.Diagnostics, findings, ofWebhook)
		return plan, err
	})
}

// placedWorkTree takes the work tree for a commit at HEAD.
func (c *checkout) placedWorkTree(ctx context.Context, tip objects.Hash) diff.Compiled {
	commit := diff.SourceCommit{IsPreview: true}
	if c.clone != nil {
		head, _ := c.clone.Ref("HEAD")
		commit.Hash = hashText(head)
	}
	return c.placed(ctx, commit, tip)
}

// withBaseline finds what a preview compares with, and reads it with a function.
func withBaseline[T any](
	ctx context.Context, options PreviewOptions, read func(*checkout, baseline) (T, error),
) (result T, err error) {
	c := openCheckout(options.Source)
	defer c.close()
	use := func(base baseline, err error) (T, error) {
		if err != nil {
			return result, err
		}
		return read(c, base)
	}

	if options.Against != "" {
		found, err := use(c.namedBaseline(options.Against, options.Dir))
		return found, explainMissing(err, options.Against)
	}
	if err := checkBranchName(c.Fleet.Branch); err != nil {
		return result, err
	}
	if c.clone != nil && c.Remote == "" {
		// The clone may lack the branch or, if it is partial, the branch's files.
		found, err := use(c.cloneBaseline())
		if !errors.Is(err, objects.ErrMissing) {
			return found, err
		}
	}
	found, err := use(c.remoteBaseline(ctx, options.Offline))
	if err != nil && !refusal.Is(err) && ctx.Err() == nil {
		const hint = "fetch it with git, or name a baseline with --against"
		err = fmt.Errorf("%w; %s needs branch %s: %s", err, cmp.Or(options.Command, "diff"), c.Fleet.Branch, hint)
	}
	return found, err
}

func (c *checkout) branchBaseline(tip objects.Hash, name string) (baseline, error) {
	base, err := c.readPublished(tip, "branch "+c.Fleet.Branch)
	described := name + " at " + objects.Short(tip)
	if tip.IsZero() {
		described = name + ", which does not exist yet"
	}
	return baseline{published: base, name: described, isBranch: true}, err
}

// cloneBaseline takes the later of the local and the remote-tracking branch.
func (c *checkout) cloneBaseline() (baseline, error) {
	branch, err := c.branchInClone(c.Fleet.Branch)
	switch {
	case err != nil:
		return baseline{}, err
	case branch.local.IsZero() && branch.tracking.IsZero():
		return baseline{}, objects.ErrMissing
	case c.trackingIsLater(branch):
		ref, _ := c.trackingRef(c.Fleet.Branch)
		return c.branchBaseline(branch.tracking, strings.TrimPrefix(ref, "refs/remotes/"))
	}
	return c.branchBaseline(branch.local, c.Fleet.Branch)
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

func (c *checkout) remoteBaseline(ctx context.Context, offline bool) (baseline, error) {
	server, err := c.useRemote()
	if err != nil {
		return baseline{}, err
	}
	if offline && !server.Local() {
		return baseline{}, fmt.Errorf("--offline forbids reading %s", server)
	}
	tips, err := c.branches.load(ctx, []string{c.Fleet.Branch})
	if err != nil {
		return baseline{}, err
	}
	return c.branchBaseline(tips[0], c.Fleet.Branch+" of "+server.String())
}
