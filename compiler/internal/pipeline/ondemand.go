package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/model"
)

// onDemand works a recalled cluster out after all, for the rare question that its record cannot answer, such as on
// which line a field is. That adds no finding, since the record has them all.
type onDemand struct {
	// These return nil if the cluster fails this time.
	hub        func() *openHub
	evaluation func() *fleet.Evaluation
	generated  func() *generated
}

func (h *hubRun) onDemand(m *member) *onDemand {
	// The question may come after the run has ended.
	ctx := context.Background()
	open := h.open
	d := &onDemand{hub: func() *openHub { return open }}
	if m == h.self {
		d.hub = sync.OnceValue(func() *openHub { return h.openHub(ctx, h.render(ctx, m.spec)) })
	}
	d.evaluation = sync.OnceValue(func() *fleet.Evaluation { return h.spec.Evaluate(ctx, m.spec) })
	d.generated = sync.OnceValue(func() *generated {
		if output := h.render(ctx, m.spec); output != nil && d.hub() != nil {
			return h.generate(d.hub(), output, h.generator)
		}
		return nil
	})
	return d
}

// locateProject finds the fields of one of the hub's projects.
func (d *onDemand) locateProject(name string) func(model.Path) model.Position {
	return func(path model.Path) model.Position {
		if open := d.hub(); open != nil {
			return open.draft.Project(name).Origin.At(path...)
		}
		return model.Position{}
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
