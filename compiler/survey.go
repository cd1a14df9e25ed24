package compiler

import (
	"context"

	"github.com/garboard/garboard/compiler/internal/pipeline"
	"github.com/garboard/garboard/compiler/model"
)

// Survey is a fleet that is evaluated but not rendered, with the versions that it pins.
// Its Result has the diagnostics, the inputs and the selection, and no objects.
type Survey struct {
	*Result
	// Pins is sorted by cluster and addon, and has even the clusters outside Options.Select.
	Pins []model.Pin

	survey *pipeline.Survey
}

// NewSurvey evaluates a fleet, and contacts nothing. It returns an error when Compile would.
func NewSurvey(ctx context.Context, options Options) (*Survey, error) {
	space, err := openFleet(options.Dir)
	if err != nil {
		return nil, err
	}
	survey, err := pipeline.NewSurvey(ctx, space, options.forPipeline())
	if err != nil {
		return nil, err
	}
	return &Survey{Result: newResult(survey.Run), Pins: survey.Pins, survey: survey}, nil
}

// VersionOverrides returns the overrides of a pin's addon that set a version, even those that select no cluster.
func (s *Survey) VersionOverrides(pin model.Pin) []model.VersionOverride {
	return s.survey.VersionOverrides(pin.Addon)
}

// Releases lists, in no order, the versions of a pin's chart or the tags of its repository.
// Only a chart repository's index says more of them than their names.
func (s *Survey) Releases(ctx context.Context, pin model.Pin) ([]model.Release, error) {
	return s.survey.Releases(ctx, pin)
}

// Release fetches the chart that a pin names, and returns what its Chart.yaml says.
func (s *Survey) Release(ctx context.Context, pin model.Pin) (model.Release, error) {
	chart, err := s.survey.Chart(ctx, pin)
	if err != nil {
		return model.Release{}, err
	}
	return chart.Release()
}

// Chart fetches the chart that a pin names, and works out which values it reads.
func (s *Survey) Chart(ctx context.Context, pin model.Pin) (*model.Chart, error) {
	chart, err := s.survey.Chart(ctx, pin)
	if err != nil {
		return nil, err
	}
	return chart.Describe()
}

// ReportFailure adds an error of Releases, Release or Chart to the diagnostics. Unlike those, it serves one goroutine.
func (s *Survey) ReportFailure(pin model.Pin, err error) {
	s.survey.ReportFailure(pin, err)
	s.collectDiagnostics()
}
