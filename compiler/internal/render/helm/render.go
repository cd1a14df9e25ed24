package helm

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/memo"
)

// renders holds the results of the releases that differ only in their cluster's APIs.
type renders struct {
	// lock is a channel, so that a cancelled caller can stop waiting for it.
	lock    chan struct{}
	results []result
}

type result struct {
	usage  *apiUsage
	output *Output
	err    error
}

// Render returns the objects of a release. Releases that the chart cannot tell
// apart are rendered once. A failure holds *diag.Finding and *ValueError values,
// or else the context's error.
func (c *Chart) Render(ctx context.Context, release Release) (*Output, error) {
	withoutAPIs := release
	withoutAPIs.Capabilities.APIs = nil
	releaseKey := memo.Key(withoutAPIs)
	known := c.renders.Get(releaseKey, func() *renders { return &renders{lock: make(chan struct{}, 1)} })
	select {
	case known.lock <- struct{}{}:
		defer func() { <-known.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	for _, earlier := range known.results {
		if earlier.usage.holdsFor(release.Capabilities.APIs) {
			return earlier.output, earlier.err
		}
	}
	stored, freeKey := c.loadStored(releaseKey, release)
	if stored.output != nil {
		known.results = append(known.results, stored)
		return stored.output, nil
	}

	usage := newAPIUsage()
	output, err := c.render(ctx, release, usage)
	if stop, ok := errors.AsType[*interruption](err); ok {
		return nil, stop.cause
	}
	if err == nil {
		c.addLocators(output, release)
		c.saveStored(freeKey, usage, output)
	}
	known.results = append(known.results, result{usage, output, err})
	return output, err
}

// render is a pure function of the chart's digest, the release, and what it notes in usage.
func (c *Chart) render(ctx context.Context, release Release, usage *apiUsage) (_ *Output, err error) {
	if c.slots.Acquire(ctx, 1) != nil {
		return nil, interrupted(ctx)
	}
	defer c.slots.Release(1)
	defer recoverAsFault(&err)
	job, err := c.prepare(release, usage)
	if err != nil {
		return nil, err
	}
	crds, err := job.crdResources()
	if err != nil {
		return nil, err
	}

	vary := engine.ParseVariation(release.Vary)
	pass, resources, err := job.pass(ctx, vary, false)
	switch {
	case err == nil:
	case isInterruption(err):
		return nil, err
	case release.Vary != "":
		// The varied call made the chart fail. Report no templated objects, so that all count as changed.
		return &Output{Resources: crds}, nil
	default:
		// Tracing costs time, so other people's templates are traced only to explain a failure.
		if _, _, traced := job.pass(ctx, vary, true); traced != nil {
			err = traced
		}
		return nil, err
	}

	output := &Output{
		Resources:      slices.Concat(crds, resources),
		Unset:          pass.unset(),
		LostSeparators: pass.lostSeparators(),
		AskedAPIs:      usage.Answers,
	}
	if release.Vary == "" {
		output.Impurities, err = pass.impurities(ctx, resources)
		if err != nil {
			return nil, err
		}
	}
	return output, nil
}

func (c *Chart) prepare(release Release, usage *apiUsage) (*job, error) {
	program, err := c.program()
	if err != nil {
		return nil, err
	}
	return program.prepare(release, usage)
}

// pass runs the templates and decodes what they print.
func (j *job) pass(ctx context.Context, vary engine.Variation, traced bool) (*execution, []model.Resource, error) {
	e, err := j.execute(ctx, vary, traced)
	if err != nil {
		return nil, nil, err
	}
	resources, err := e.resources(ctx)
	return e, resources, err
}

// addLocators lets the objects of the user's templates find their fields. They
// do it by running the templates again, so that no render has to keep its text.
func (c *Chart) addLocators(output *Output, release Release) {
	again := sync.OnceValues(func() (*execution, error) {
		job, err := c.prepare(release, newAPIUsage())
		if err != nil {
			return nil, err
		}
		return job.execute(context.Background(), engine.ParseVariation(release.Vary), false)
	})
	for i, resource := range output.Resources {
		if resource.Origin.File == "" || resource.Origin.Locate != nil {
			continue
		}
		output.Resources[i].Origin.Locate = func(field model.Path) model.Position {
			e, err := again()
			if err != nil {
				return model.Position{}
			}
			return e.locate(resource, field)
		}
	}
}
