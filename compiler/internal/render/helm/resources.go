package helm

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm/engine"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// document is one decoded document of a template's output.
type document struct {
	role    role
	objects []*model.Object
	failure *manifest.Error
	// line is the template's line for the document or its failure; 0 unless traced.
	line int
	// secondObject is the template's line for an object that follows with no --- before it; 0 unless traced.
	secondObject int
	// untrimmed is the document with the space that follows it, where Helm 4 keeps that and it makes a difference.
	untrimmed *document
}

// documents decodes a template's output. Each distinct one is decoded once.
func (e *execution) documents(name string) []document {
	template, output := e.active[name], e.outputs[name]
	return template.outputs.Get(output.Digest, func() []document {
		var documents []document
		texts := splitOutput(output.Text)
		for _, text := range texts {
			documents = append(documents, e.decode(text, output))
		}
		if last := len(texts) - 1; last >= 0 && e.version == model.Helm4 {
			documents[last].untrimmed = e.decodeUntrimmed(texts[last], output, documents[last])
		}
		return documents
	})
}

func (p *program) decode(text manifest.Document, output *engine.Output) document {
	decoded := document{role: roleOf(text), line: output.Line(text.FirstLine())}
	var err error
	decoded.objects, err = p.decoder.Objects(text)
	if errors.As(err, &decoded.failure) {
		decoded.line = output.Line(decoded.failure.Line)
	}
	if line := manifest.LostSeparator(text); line > 0 {
		decoded.secondObject = output.Line(line)
	}
	return decoded
}

// resources returns the objects that the templates printed.
func (e *execution) resources(ctx context.Context) ([]model.Resource, error) {
	var resources []model.Resource
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(e.outputs)) {
		if ctx.Err() != nil {
			return nil, interrupted(ctx)
		}
		template := e.active[name]
		for _, document := range e.documents(name) {
			if !document.role.keptIn(e.release) {
				continue
			}
			if document.untrimmed != nil && !e.endsManifests(name) {
				document = *document.untrimmed
			}
			if document.failure != nil {
				message := "in what the template prints, " + document.failure.Message
				hint := outputHint(document.failure)
				faults = append(faults, template.fault(template.name, document.line, message, hint))
			}
			origin := model.Origin{Position: template.position(template.name, document.line)}
			if !template.local {
				origin.Via = name
			}
			for _, object := range document.objects {
				resources = append(resources, model.Resource{Object: object, Origin: origin})
			}
		}
	}
	return resources, errors.Join(faults...)
}

func (e *execution) lostSeparators() []model.Position {
	var positions []model.Position
	for _, name := range slices.Sorted(maps.Keys(e.outputs)) {
		template := e.active[name]
		if !template.local {
			continue
		}
		for _, document := range e.documents(name) {
			if document.secondObject > 0 && document.role.keptIn(e.release) {
				positions = append(positions, template.position(template.name, document.secondObject))
			}
		}
	}
	return positions
}

func outputHint(failure *manifest.Error) string {
	if failure.NotObject {
		return `a template that only defines helpers needs a name that begins with "_"; ` +
			`a {{- or -}} may also have joined two lines`
	}
	return "pass a map or list through toYaml and nindent, and text through quote"
}

// crdResources returns the objects under crds/, which are not templates.
func (j *job) crdResources() ([]model.Resource, error) {
	if j.release.SkipCRDs {
		return nil, nil
	}
	var all []model.Resource
	var faults []error
	for _, crd := range j.instance.CRDObjects() {
		resources, err := j.crds.Do(crd.File, func() ([]model.Resource, error) {
			parsed := j.owners[crd.File]
			// Helm ends each file with a newline, which becomes part of a final block scalar.
			text := append(slices.Clip(crd.File.Data), '\n')
			return j.decoder.File(text, path.Join(parsed.label, crd.Name), parsed.local)
		})
		all = append(all, resources...)
		faults = append(faults, err)
	}
	return all, errors.Join(faults...)
}

// locate finds the line of the user's template that printed a field of an object.
func (e *execution) locate(resource model.Resource, field model.Path) model.Position {
	printed := e.located.Get(resource.Origin.File, func() []printedObject { return e.printedBy(resource.Origin.File) })
	for _, each := range printed {
		isSame := each.Kind == resource.Kind && each.Name == resource.Name && each.Namespace == resource.Namespace
		if isSame && each.line == resource.Origin.Line {
			return each.locate(field)
		}
	}
	return model.Position{}
}

// printedObject is an object that a template has printed, with the line of the template at which it starts.
type printedObject struct {
	*model.Object
	line   int
	locate func(model.Path) model.Position
}

func (e *execution) printedBy(file string) (printed []printedObject) {
	for _, name := range slices.Sorted(maps.Keys(e.outputs)) {
		template := e.active[name]
		if template.source.Name != file {
			continue
		}
		output := e.outputs[name]
		for _, text := range splitOutput(output.Text) {
			objects, _ := e.decoder.Objects(text)
			for _, object := range objects {
				origin := text.ObjectOrigin(name, object)
				locate := func(field model.Path) model.Position {
					return template.position(template.name, output.Line(origin.Locate(field).Line))
				}
				printed = append(printed, printedObject{object, output.Line(text.FirstLine()), locate})
			}
		}
	}
	return printed
}
