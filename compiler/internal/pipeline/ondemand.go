package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
)

// onDemand works a recalled spoke out after all, for the rare question that its record cannot answer, such as on
// which line a field is. That adds no finding, since the record has them all.
type onDemand struct {
	// These return nil if the spoke fails this time.
	evaluation func() *fleet.Evaluation
	generated  func() *generated
}

func (h *hubRun) onDemand(spec *fleet.ClusterSpec) *onDemand {
	// The question may come after the run has ended.
	ctx := context.Background()
	open := h.open
	return &onDemand{
		evaluation: sync.OnceValue(func() *fleet.Evaluation { return h.spec.Evaluate(ctx, spec) }),
		generated: sync.OnceValue(func() *generated {
			if output := h.render(ctx, spec); output != nil {
				return h.generate(open, output, h.generator)
			}
			return nil
		}),
	}
}

// ignoreOrigin returns the origin of the ith entry of an addon's `ignore`.
func (d *onDemand) ignoreOrigin(addon string, i int) model.Origin {
	return model.Origin{Locate: func(path model.Path) model.Position {
		if evaluation := d.evaluation(); evaluation != nil {
			for _, each := range evaluation.Enabled {
				if each.Name == addon {
					return each.Ignore[i].Origin.At(path...)
				}
			}
		}
		return model.Position{}
	}}
}

// locateManifest finds the fields of an addon's Application or, with no addon, of the parent.
func (d *onDemand) locateManifest(addon string) func(model.Path) model.Position {
	return func(path model.Path) model.Position {
		if g := d.generated(); g != nil && g.parent != nil {
			for _, each := range append([]*deployment.Application{g.parent}, g.addons...) {
				if each.Addon == addon {
					return each.Origin.At(path...)
				}
			}
		}
		return model.Position{}
	}
}

// placements gives stored placements their functions back.
func (d *onDemand) placements(stored []model.Placement) []model.Placement {
	placements := slices.Clone(stored)
	for i := range placements {
		placements[i].At = func() model.Position {
			if evaluation := d.evaluation(); evaluation != nil {
				return evaluation.Placements[i].At()
			}
			return model.Position{}
		}
		placements[i].UnmatchedOverrides = func() []model.Note {
			if evaluation := d.evaluation(); evaluation != nil && evaluation.Placements[i].UnmatchedOverrides != nil {
				return evaluation.Placements[i].UnmatchedOverrides()
			}
			return nil
		}
	}
	return placements
}
