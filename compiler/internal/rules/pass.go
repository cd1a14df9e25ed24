package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/findings"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

// Pass is one rule's view of the input.
type Pass struct {
	*Input
	*index
	ctx       context.Context
	rule      string
	mandatory bool
	collector *findings.Collector
	folder    folder
}

// finding is what a rule has to say about an item.
type finding struct {
	message, hint string
	// path is the field at fault, unless at gives the place outright.
	path model.Path
	at   model.Position
	// text is the line at fault within the field's multi-line string.
	text     string
	notes    []model.Note
	severity model.Severity
}

// report reports a finding about an object, unless it is ignored.
func (p *Pass) report(item Item, f finding) {
	subject := findings.Subject{Rule: p.rule, Object: item.String(), Written: p.Fleet == nil}
	diagnostic := model.Diagnostic{Rule: p.rule, Severity: f.severity, Message: f.message, Hint: f.hint, Notes: f.notes, Object: subject.Object}
	if app := item.App; app != nil {
		owner := cmp.Or(app.Owner, app)
		subject.Addon, subject.Cluster = owner.Addon, owner.Cluster
		subject.Written = subject.Written || app.Owner != nil || app.Addon != "" && item.Object != app.Object && argo.IsOwnKind(item.Object)
		if app.Addon != "" && item.Object == app.Object {
			diagnostic.Object = "" // its name differs by cluster, and the finding is the addon's
		}
	}
	if p.collector.Ignores(subject) {
		return
	}
	if diagnostic.Position = f.at; f.at.File == "" {
		diagnostic.Position = p.findText(item.Origin.At(f.path...), f.text)
		if via := item.Origin.Via; via != "" {
			diagnostic.Notes = append(slices.Clip(diagnostic.Notes), model.Note{Message: "it comes from " + via})
		}
	}
	if p.ignoredByComment(item, diagnostic.Position, subject.Written) {
		return
	}
	if diagnostic.Addon = subject.Addon; subject.Cluster != "" && (p.Fleet != nil || p.manyClusters) {
		diagnostic.Clusters = []string{subject.Cluster}
	}
	if subject.Written {
		p.folder.add(item, diagnostic)
	} else {
		p.collector.Add(diagnostic)
	}
}

// ignoredByComment looks in the document at fault, and in that of the object.
func (p *Pass) ignoredByComment(item Item, at model.Position, written bool) bool {
	return (written || !p.mandatory) && (p.collector.IgnoredByComment(p.rule, at) || p.collector.IgnoredByComment(p.rule, item.Origin.Position))
}

// reportApp reports a finding about an Application.
func (p *Pass) reportApp(app *App, f finding) { p.report(app.manifest(), f) }

// findText moves a position down to the line that holds text, if one does.
func (p *Pass) findText(at model.Position, text string) model.Position {
	if text == "" || at.Line == 0 {
		return at
	}
	lines := p.collector.Lines(at.File)
	for n := at.Line - 1; n < len(lines) && !strings.HasPrefix(lines[n], "---"); n++ {
		if column := strings.Index(lines[n], text); column >= 0 && strings.Trim(lines[n][column+len(text):], "\"', \t") == "" {
			return model.Position{File: at.File, Line: n + 1, Column: column + 1}
		}
	}
	return at
}

// eachObject reports what check finds, asking it once for each distinct object.
func (p *Pass) eachObject(check func(*model.Object) []finding) {
	verdicts := map[*model.Object][]finding{}
	for _, item := range p.items {
		found, known := verdicts[item.Object]
		if !known {
			found = check(item.Object)
			verdicts[item.Object] = found
		}
		for _, each := range found {
			p.report(item, each)
		}
	}
}

// eachIdleSet visits the ApplicationSets that gave no Application, with their template's spec.
// What that says without parameters is still certain.
func (p *Pass) eachIdleSet(visit func(set Item, spec map[string]any, at model.Path)) {
	at := model.Path{"spec", "template", "spec"}
	for _, item := range p.items {
		if item.Kind == "ApplicationSet" && argo.IsOwnKind(item.Object) &&
			!slices.ContainsFunc(p.Apps, func(app *App) bool { return app.Set != nil && app.Set.Name == item.Name }) {
			visit(item, manifest.Map(item.Body(), at...), slices.Clip(at))
		}
	}
}

// eachGoverned visits the Applications whose project is known.
func (p *Pass) eachGoverned(visit func(*App, *Project)) {
	for _, app := range p.Apps {
		if project := p.projects[projectKey{app.Hub, app.Project}]; project != nil && project.Policy != nil {
			visit(app, project)
		}
	}
}

// addTo returns a hint that says which entry to add to a list of a project, in its own language.
func addTo(project *Project, list, inCUE, inYAML string) string {
	at := project.Origin.At("spec", list)
	if project.Builtin {
		return "garboard generates this project, and it cannot be widened"
	}
	if !strings.HasSuffix(at.File, ".cue") {
		inCUE = inYAML
	}
	at.Column = 0
	return "add to " + list + " at " + at.String() + "  " + inCUE
}
