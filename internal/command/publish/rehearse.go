package publish

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
)

// MostSteps bounds the preparations of one change. A step can make way for another, but no chain is this long.
const MostSteps = 5

// Rehearsal is what a publish would do once every step that prepares it had been published.
type Rehearsal struct {
	Steps       []diff.Step
	Changes     []diff.Change
	Diagnostics []model.Diagnostic
}

// Rehearse takes the steps of a change in memory. It does not check the order of source commits, and writes nothing.
func Rehearse(ctx context.Context, options Options) (*Rehearsal, error) {
	p := newPublisher(options)
	defer p.close()
	if err := p.setUp(); err != nil {
		return nil, err
	}
	base, err := p.loadBaseline(ctx)
	if err != nil {
		return nil, err
	}

	rehearsal := &Rehearsal{}
	compiled := p.placedSource(ctx, base.published)
	folder := base.folder
	for range MostSteps {
		plan, steps, err := diff.Prepare(p.draft, folder, p.generated, compiled)
		if err != nil {
			return nil, err
		}
		if len(steps) == 0 || plan.Tree == folder {
			break
		}
		folder = plan.Tree
		rehearsal.Steps = slices.Concat(rehearsal.Steps, steps)
	}

	plan, err := diff.Compare(p.draft, folder, p.generated, compiled)
	if err != nil {
		return nil, err
	}
	rehearsal.Changes, rehearsal.Diagnostics = plan.Report.Changes, plan.Diagnostics
	return rehearsal, nil
}
