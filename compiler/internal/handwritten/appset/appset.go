// Package appset expands an ApplicationSet into its Applications, as Argo CD's
// controller would, from what can be known offline.
package appset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/parallel"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// MaxApplications is the limit on the parameter sets of one generator.
const MaxApplications = 20_000

// Inputs is what generators read.
type Inputs struct {
	// Clusters are the cluster Secrets.
	Clusters []argo.ClusterSecret
	// HasAllClusters is set when Clusters is complete, even if it is empty.
	HasAllClusters bool
	// StandIn, if set, gets the Applications for the clusters that are made up where no known one matches.
	StandIn func(cluster string, application model.Resource)
	// Repositories returns the places where a git repository may be, likeliest first.
	Repositories func(url, revision string) ([]Repository, error)
	// Lines returns the lines of one of the user's files.
	Lines func(file string) []string
}

// Repository is the files of a git repository.
type Repository interface {
	// Files lists every file by its path from the root, sorted.
	Files() ([]string, error)
	// Read returns a file, with its name among the user's files if it is one of them.
	Read(path string) (data []byte, local string, err error)
}

// expansion is the work on one ApplicationSet.
type expansion struct {
	Inputs
	ctx    context.Context
	set    model.Resource
	engine *engine
	faults []error
	// keys holds the parameters that any row has, to tell a missing key from another tool's template.
	keys map[string]bool
	// rows are those of the generators so far, and standIns the clusters that were last made up.
	rows     []row
	standIns []argo.ClusterSecret
}

// Expand returns the Applications that an ApplicationSet makes, and faults for
// those that it cannot. Unlike Argo CD, it does not stop at the first fault.
// It returns nothing if ctx ends first.
func Expand(ctx context.Context, set model.Resource, inputs Inputs) ([]model.Resource, error) {
	e := &expansion{ctx: ctx, Inputs: inputs, set: set, keys: map[string]bool{}}
	applications := parallel.Await(ctx, e.expand)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return applications, errors.Join(e.faults...)
}

func (e *expansion) expand() []model.Resource {
	if !e.readOptions() || manifest.Map(e.set.Body(), "spec", "template") == nil {
		return nil
	}
	var applications []model.Resource
	for i, spec := range manifest.List(e.set.Body(), "spec", "generators") {
		g := generator{spec: manifest.Map(spec), path: model.Path{"spec", "generators", strconv.Itoa(i)}}
		rows, _ := e.generate(g)
		e.rows = append(e.rows, rows...)
		for _, each := range rows {
			for key := range each.parameters {
				e.keys[key] = true
			}
		}
		for _, each := range rows {
			if application, ok := e.application(g, each); ok && each.standIn != "" {
				e.StandIn(each.standIn, application)
			} else if ok {
				applications = append(applications, application)
			}
		}
	}
	isReal := func(each row) bool { return each.standIn == "" }
	if e.goTemplate() && !slices.ContainsFunc(e.rows, isReal) {
		e.checkSyntax()
	}
	e.checkBraces(e.rows)
	e.dropUnsafeCorrections(e.rows)
	return applications
}

// checkSyntax finds the faults of a template that need no parameters.
func (e *expansion) checkSyntax() {
	for _, path := range []model.Path{templatePath, patchPath} {
		transform(manifest.Get(e.set.Body(), path...), path, func(text string, at model.Path) (string, bool) {
			if _, err := e.engine.parse(text); err != nil {
				return e.text(text, at, row{})
			}
			return text, true
		})
	}
}

// readOptions sets up the template engine, and returns false if Argo CD would refuse the options.
func (e *expansion) readOptions() bool {
	spec := manifest.Map(e.set.Body(), "spec")
	if spec["goTemplate"] != true {
		const hint = "add to spec  goTemplate: true  and  goTemplateOptions: [missingkey=error]  " +
			"and write {{.key}} for {{key}}"
		e.fail(ruleid.MissingKeyOption, templatePath, hint,
			"%s does not use goTemplate, so a key that its generator lacks is deployed as {{key}}", e.set)
		return true
	}

	const strict = "missingkey=error"
	known := []string{strict, "missingkey=zero", "missingkey=invalid", "missingkey=default"}
	options := manifest.Strings(spec, "goTemplateOptions")
	for i, option := range options {
		if !slices.Contains(known, option) {
			e.faults = append(e.faults, &diag.Finding{
				Rule:       ruleid.ApplicationSet,
				At:         e.set.Origin.At("spec", "goTemplateOptions", strconv.Itoa(i)),
				Message:    fmt.Sprintf("%q is not an option of Go templates", option),
				Correction: suggest.Correct(option, known),
			})
			return false
		}
	}
	if len(options) == 0 || options[len(options)-1] != strict {
		const hint = "add to spec  goTemplateOptions: [missingkey=error]"
		e.fail(ruleid.MissingKeyOption, model.Path{"spec", "goTemplate"}, hint,
			"%s lacks missingkey=error, so a key that its generator lacks is deployed as <no value>", e.set)
	}
	e.engine = newEngine(options)
	return true
}

func (in Inputs) clustersUnknown() bool { return len(in.Clusters) == 0 && !in.HasAllClusters }

func (e *expansion) goTemplate() bool { return e.engine != nil }

func (e *expansion) fail(rule ruleid.ID, path model.Path, hint, format string, args ...any) {
	e.faults = append(e.faults, &diag.Finding{
		Rule:    rule,
		At:      e.set.Origin.At(path...),
		Message: fmt.Sprintf(format, args...),
		Hint:    hint,
	})
}

// invalid records a fault for which Argo CD would refuse the ApplicationSet.
func (e *expansion) invalid(path model.Path, hint, format string, args ...any) {
	e.fail(ruleid.ApplicationSet, path, hint, format, args...)
}

// locate finds some words within a field's text, which may be a block of many lines.
func (e *expansion) locate(path model.Path, text, words string) model.Position {
	at := e.set.Origin.At(path...)
	if at.Line == 0 || words == "" || e.Lines == nil {
		return at
	}
	lines := e.Lines(at.File)
	before, _, _ := strings.Cut(text, words)
	first := at.Line - 1 + strings.Count(before, "\n")
	end := min(len(lines), at.Line+strings.Count(text, "\n")+1)
	for n := first; n < end; n++ {
		if column := strings.Index(lines[n], words); column >= 0 {
			return model.Position{File: at.File, Line: n + 1, Column: column + 1}
		}
	}
	return at
}

func extend(path model.Path, steps ...string) model.Path { return slices.Concat(path, steps) }
