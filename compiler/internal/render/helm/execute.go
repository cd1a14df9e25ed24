package helm

import (
	"context"
	"errors"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/internal/render/helm/plain"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/limit"
	"github.com/garboard/garboard/internal/memo"
	"github.com/garboard/garboard/internal/ruleid"
)

// execution is one pass of the engine over a job.
type execution struct {
	*job
	run *engine.Run
	// active and outputs are by Helm's name for each template.
	active  map[string]activeTemplate
	outputs map[string]*engine.Output
	// liveValues is the copy of the values that the templates saw.
	liveValues map[string]any
	// lastManifest is found when it is first needed.
	lastManifest *releaseutil.Manifest
	// located holds, by template file, the objects whose fields have been looked for.
	located memo.Map[string, []printedObject]
}

// execute runs the templates. With traced, it traces other people's templates as well as the user's.
func (j *job) execute(ctx context.Context, vary engine.Variation, traced bool) (*execution, error) {
	layout, err := j.layoutOf(j.instance, traced)
	if err != nil {
		return nil, err
	}
	e := &execution{job: j, active: layout.active, liveValues: plain.CopyShared(j.values)}
	e.run = engine.NewRun(ctx, engine.Options{
		Version:    j.version,
		Vary:       vary,
		Memory:     &j.memory,
		Kubernetes: j.release.Capabilities.Kubernetes,
		HasAPI:     j.hasAPI,
		Unshared:   j.unshared,
	})
	defer limit.Begin(ctx, limit.Step{Describe: e.describeStep})()

	// The engine cannot be stopped from outside. It ends at its next step.
	done := make(chan error, 1)
	go func() { done <- e.runEngine(layout.set) }()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return e, err
		}
	case <-ctx.Done():
	}
	return nil, interrupted(ctx)
}

// describeStep names the template that is running, if it is the user's.
func (e *execution) describeStep() model.Diagnostic {
	step := model.Diagnostic{
		Rule:    ruleid.Render.String(),
		Message: "rendering the chart " + e.instance.Name(),
		Hint:    "look for a function that gets a very long list or text, or that a loop calls very often",
	}
	switch file := e.run.File(); {
	case file == nil:
	case file.Local:
		step.File = file.Name
	default:
		step.Notes = []model.Note{{Message: "it was in the template " + file.Name}}
	}
	return step
}

func (e *execution) runEngine(set *engine.Set) (err error) {
	defer recoverAsFault(&err)
	top := chartutil.Values{
		"Capabilities": e.capabilities(e.run),
		"Values":       chartutil.Values(e.liveValues),
		"Release": map[string]any{
			"Name": e.release.Name, "Namespace": e.release.Namespace,
			"IsInstall": true, "IsUpgrade": false, "Revision": 1, "Service": "Helm",
		},
	}
	e.outputs, err = e.run.Render(set, e.instance, top)
	if err != nil {
		return e.explain(err)
	}
	for name := range e.outputs {
		if strings.HasSuffix(name, "NOTES.txt") {
			delete(e.outputs, name)
		}
	}
	return nil
}

// interruption ends a render whose context has ended. Another try could succeed, so it is not cached.
type interruption struct{ cause error }

func (e *interruption) Error() string { return e.cause.Error() }
func (e *interruption) Unwrap() error { return e.cause }

func interrupted(ctx context.Context) error { return &interruption{ctx.Err()} }

func isInterruption(err error) bool {
	_, ok := errors.AsType[*interruption](err)
	return ok
}
