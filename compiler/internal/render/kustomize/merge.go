package kustomize

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

const directive = "$patch"

// asKustomizeReads decodes a valid document again as YAML 1.2, in which on and no are strings.
func asKustomizeReads(document manifest.Document, decoded map[string]any) map[string]any {
	var node yaml.Node
	if json.Valid(document.Text) || yaml.Unmarshal(document.Text, &node) != nil {
		return decoded
	}
	if body, err := plain(&node); err == nil {
		return body
	}
	return decoded
}

// plain returns a node as JSON would have it, with keys and timestamps left as text.
func plain(node *yaml.Node) (map[string]any, error) {
	keepAsText(node)
	var body map[string]any
	if err := node.Decode(&body); err != nil {
		return nil, err
	}
	return manifest.Plain(body)
}

func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if child.Kind == yaml.ScalarNode && (isKey && child.Tag != yaml.MergeTag || child.Tag == "!!timestamp") {
			child.Tag = yaml.NodeTagString
		}
		keepAsText(child)
	}
}

// strategicMerge returns the patched object, or nil if the patch deletes it.
func strategicMerge(object *model.Object, patch map[string]any) (*model.Object, error) {
	if patch[directive] == "delete" {
		return nil, nil
	}
	// As in kustomize, a patch cannot change what the object is, or its name.
	patch = manifest.With(patch, object.APIVersion, "apiVersion")
	patch = manifest.With(patch, object.Kind, "kind")
	for _, field := range []string{"name", "namespace"} {
		patch = manifest.With(patch, manifest.Get(object.Body(), "metadata", field), "metadata", field)
	}
	merged, err := mergeWithLibrary(touched(object.Body(), patch), patch)
	if err != nil {
		return nil, fmt.Errorf("the patch does not fit %s: %s", object, mergeProblem(err))
	}
	patched, err := manifest.New(restoreUntouched(merged, object.Body(), patch))
	if err != nil {
		return nil, fmt.Errorf("the patch breaks %s: %w", object, err)
	}
	return patched, nil
}

func mergeWithLibrary(body, patch map[string]any) (map[string]any, error) {
	bodyNode, err := yaml.Parse(string(manifest.Encode(body)))
	if err != nil {
		return nil, err
	}
	patchNode, err := yaml.Parse(string(manifest.Encode(patch)))
	if err != nil {
		return nil, err
	}
	libraryLock.Lock()
	defer libraryLock.Unlock()
	merged, err := patchstrategicmerge.Filter{Patch: patchNode}.Filter([]*yaml.RNode{bodyNode})
	if err != nil {
		return nil, err
	}
	return plain(merged[0].YNode())
}

// mergesByKey reports whether a part of a patch leaves alone the keys that it does not name.
func mergesByKey(patch any) bool {
	fields, isMap := patch.(map[string]any)
	return isMap && (fields[directive] == nil || fields[directive] == "merge")
}

// touched returns the parts of a body that a patch names. The library sees only
// those, as it is slow on a large object and tidies whatever it walks.
func touched(body, patch map[string]any) map[string]any {
	if !mergesByKey(patch) {
		return body
	}
	parts := map[string]any{}
	for key, change := range patch {
		if inner, isMap := body[key].(map[string]any); isMap && mergesByKey(change) {
			parts[key] = touched(inner, manifest.Map(change))
		} else if body[key] != nil {
			parts[key] = body[key]
		}
	}
	return parts
}

// restoreUntouched adds to the library's result the parts of the body that it was not given.
func restoreUntouched(merged, body, patch map[string]any) map[string]any {
	if !mergesByKey(patch) {
		return merged
	}
	whole := map[string]any{}
	maps.Copy(whole, merged)
	for key, value := range body {
		change, named := patch[key]
		if inner, isMap := value.(map[string]any); isMap && mergesByKey(change) {
			whole[key] = restoreUntouched(manifest.Map(merged, key), inner, manifest.Map(change))
		} else if !named {
			whole[key] = value
		} else {
			restoreItems(manifest.List(merged, key), manifest.List(value), manifest.List(change))
		}
	}
	return whole
}

// restoreItems puts back the items of a merged list, such as containers, that
// the patch does not name. Whatever the list's merge key, an item that the patch
// changed has a name from the patch, provided that all of its items have one.
func restoreItems(merged, before, patch []any) {
	named := func(items []any, name string) []any {
		hasOtherName := func(item any) bool { return manifest.String(item, "name") != name }
		return slices.DeleteFunc(slices.Clone(items), hasOtherName)
	}
	if len(named(patch, "")) > 0 {
		return
	}
	for i, item := range merged {
		name := manifest.String(item, "name")
		if original := named(before, name); len(original) == 1 && len(named(patch, name)) == 0 {
			merged[i] = original[0]
		}
	}
}
