package appset

import (
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/manifest"
)

var (
	templatePath = model.Path{"spec", "template"}
	patchPath    = model.Path{"spec", "templatePatch"}
)

// application renders the template for one row of a top-level generator.
func (e *expansion) application(g generator, each row) (model.Resource, bool) {
	ownPath := extend(g.path, g.kinds()[0], "template")
	own := withoutEmpty(manifest.Map(e.set.Body(), ownPath...))
	template := manifest.Merge(manifest.Map(e.set.Body(), templatePath...), own)
	// pathInSet maps a field of the Application to the template field that gives it.
	pathInSet := func(path model.Path) model.Path {
		if len(path) > 0 && manifest.Get(own, path...) != nil {
			return extend(ownPath, path...)
		}
		return extend(templatePath, path...)
	}
	body, ok := template, true
	if len(each.parameters) > 0 {
		var rendered any
		rendered, ok = transform(template, nil, func(text string, path model.Path) (string, bool) {
			return e.text(text, pathInSet(path), each)
		})
		body = manifest.Map(rendered)
	}
	patch, patched := e.patch(each)
	if !ok || !patched {
		return model.Resource{}, false
	}
	body = e.complete(body, patch)
	if manifest.String(body, "metadata", "name") == "" {
		e.invalid(pathInSet(model.Path{"metadata", "name"}), "", "the template gives %s no name", each.label)
		return model.Resource{}, false
	}
	object, err := manifest.New(body)
	if err != nil {
		e.invalid(patchPath, "", "%v", err)
		return model.Resource{}, false
	}
	locate := func(path model.Path) model.Position {
		if len(path) == 0 || manifest.Get(patch, path...) == nil {
			return e.set.Origin.At(pathInSet(path)...)
		}
		return e.locateInPatch(patch, path)
	}
	origin := model.Origin{Position: e.set.Origin.Position, Via: e.set.Origin.Via, Locate: locate}
	return model.Resource{Object: object, Origin: origin}, true
}

// locateInPatch finds a field in the text of templatePatch, by its value or else by its key.
func (e *expansion) locateInPatch(patch map[string]any, path model.Path) model.Position {
	text := manifest.String(e.set.Body(), patchPath...)
	if value := manifest.String(patch, path...); value != "" {
		if at := e.locate(patchPath, text, value); at != e.set.Origin.At(patchPath...) {
			return at
		}
	}
	return e.locate(patchPath, text, path[len(path)-1]+":")
}

// patch returns what templatePatch changes for a row.
func (e *expansion) patch(each row) (map[string]any, bool) {
	text, ok := e.text(manifest.String(e.set.Body(), patchPath...), patchPath, each)
	if !ok || text == "" {
		return nil, ok
	}
	value, err := manifest.Decode(manifest.Document{Text: []byte(text), Line: 1})
	patch, isMap := value.(map[string]any)
	switch {
	case (err != nil || !isMap && value != nil) && standin.In(text):
	case err != nil:
		e.invalid(patchPath, "", "in what templatePatch prints, %v", err)
	case !isMap && value != nil:
		e.invalid(patchPath, "", "templatePatch must print fields of an Application")
	default:
		delete(manifest.Map(patch, "spec"), "project")
		return patch, true
	}
	return nil, false
}

// complete patches a rendered template, and adds what the controller does.
func (e *expansion) complete(body, patch map[string]any) map[string]any {
	finalizers := manifest.List(body, "metadata", "finalizers")
	preservesResources := manifest.Get(e.set.Body(), "spec", "syncPolicy", "preserveResourcesOnDeletion") == true
	if len(finalizers) == 0 && !preservesResources {
		finalizers = []any{argo.Finalizer}
	}
	// Finalizers are the one list that a patch adds to.
	for _, added := range manifest.Strings(patch, "metadata", "finalizers") {
		if !slices.Contains(manifest.Strings(finalizers), added) {
			finalizers = append(slices.Clip(finalizers), added)
		}
	}
	if patch != nil {
		body = manifest.WithoutNulls(manifest.Merge(body, patch))
	}
	metadata := map[string]any{}
	maps.Copy(metadata, manifest.Map(body, "metadata"))
	delete(metadata, "namespace")
	if e.set.Namespace != "" {
		metadata["namespace"] = e.set.Namespace
	}
	if len(finalizers) > 0 {
		metadata["finalizers"] = finalizers
	}
	return map[string]any{
		"apiVersion": e.set.APIVersion,
		"kind":       "Application",
		"metadata":   metadata,
		"spec":       body["spec"],
	}
}

// withoutEmpty drops the fields that a generator's template has only because the CRD requires them.
func withoutEmpty(fields map[string]any) map[string]any {
	kept := map[string]any{}
	for key, value := range fields {
		switch typed := value.(type) {
		case map[string]any:
			if inner := withoutEmpty(typed); len(inner) > 0 || key == "automated" {
				kept[key] = inner
			}
		case []any:
			if len(typed) > 0 {
				kept[key] = typed
			}
		default:
			if value != nil && value != "" && value != false {
				kept[key] = value
			}
		}
	}
	return kept
}
