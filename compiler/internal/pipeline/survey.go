package pipeline

import (
	"context"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/fleet"
	"github.com/garboard/garboard/compiler/internal/render/decode"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/parallel"
)

// Survey is a run that evaluates a fleet and renders nothing. It can then be asked about other versions of the sources.
type Survey struct {
	*Run
	// Pins has those of every cluster, selected or not.
	Pins []model.Pin

	spec   *fleet.Fleet
	charts *helm.Renderer
}

// NewSurvey evaluates the fleet in a space. It fails only for a selection that cannot be parsed, or when ctx ends.
func NewSurvey(ctx context.Context, space *workspace.Space, options Options) (*Survey, error) {
	selection, err := parseSelection(options.Selection)
	if err != nil {
		return nil, err
	}
	ctx, stop := limit.Watch(ctx)
	defer stop()
	s := &Survey{Run: newRun(space, options)}
	s.selection = selection
	s.spec = fleet.Load(ctx, space, s.Collector, nil)
	if s.spec == nil {
		return s, whyEnded(ctx)
	}
	s.Fleet = s.spec.Settings
	s.Collector.AddIgnores("", s.spec.Ignore)
	if selection != nil {
		s.Unmatched = selection.resolve(s.spec)
		s.Collector.Limit(selection.covers)
	}
	if !s.openLock() {
		return s, nil
	}
	s.charts = helm.New(s.sources, decode.New(nil, nil))

	pins := make([][]model.Pin, len(s.spec.Clusters))
	parallel.Each(ctx, len(pins), func(i int) {
		if evaluation := s.spec.Evaluate(ctx, s.spec.Clusters[i]); evaluation != nil {
			pins[i] = evaluation.Pins()
		}
	})
	if ctx.Err() != nil {
		return nil, whyEnded(ctx)
	}
	s.spec.Finish()
	s.Pins = slices.Concat(pins...)
	return s, nil
}

// VersionOverrides returns the overrides of an addon that set a version.
func (s *Survey) VersionOverrides(addon string) []model.VersionOverride {
	return s.spec.VersionOverrides(addon)
}

// Releases lists the versions of a pin's source.
func (s *Survey) Releases(ctx context.Context, pin model.Pin) ([]model.Release, error) {
	return s.sources.Releases(ctx, pin.Upstream)
}

// Chart loads the chart that a pin names.
func (s *Survey) Chart(ctx context.Context, pin model.Pin) (*helm.Chart, error) {
	ref := helm.Ref{Repo: pin.Repo, Name: pin.Chart, Version: pin.Version}
	if pin.Git != "" {
		space, err := s.sources.Git(ctx, pin.Git, pin.Version)
		if err != nil {
			return nil, err
		}
		ref = helm.Ref{Space: space, Path: pin.Chart}
	}
	ref.HelmVersion = pin.HelmVersion
	return s.charts.Load(ctx, ref)
}

// ReportFailure reports, at a pin, why its source could not be had.
func (s *Survey) ReportFailure(pin model.Pin, err error) {
	s.Collector.ReportFatal(diag.Place(err, pin.At), diag.Subject{Addon: pin.Addon})
}
