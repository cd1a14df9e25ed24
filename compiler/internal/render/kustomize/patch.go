package kustomize

import (
	"errors"
	"slices"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/memo"
)

// Patch is a change to rendered objects, as in a kustomization's patches.
type Patch struct {
	// Target is nil for a strategic merge patch that names its own object.
	Target *Target
	// Text is YAML or JSON: strategic merge patches, or a list of JSON 6902 operations.
	Text []byte
	// Optional allows the patch to match nothing.
	Optional bool
	Origin   model.Origin
}

// edit is one document of a patch.
type edit struct {
	digest model.Digest
	// Either merge or operations is set.
	merge      map[string]any
	operations []any
}

// Patch returns the resources with each patch applied in turn. Objects that no
// patch matches are passed on as they are.
func (b *Builder) Patch(resources []model.Resource, patches []Patch) ([]model.Resource, error) {
	if len(patches) == 0 {
		return resources, nil
	}
	resources = slices.Clone(resources)
	var faults []error
	for _, patch := range patches {
		edits, err := b.patches.Do(memo.Key(patch.Text), func() ([]edit, error) { return parsePatch(patch.Text) })
		faults = append(faults, diag.Place(err, patch.Origin.Position))
		for _, each := range edits {
			resources, err = b.apply(resources, patch, each)
			faults = append(faults, diag.Place(err, patch.Origin.Position))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return resources, nil
}

// apply changes resources in place.
func (b *Builder) apply(resources []model.Resource, patch Patch, e edit) ([]model.Resource, error) {
	matches, err := b.match(resources, patch, e)
	if err != nil {
		return resources, err
	}
	for _, i := range matches {
		object := resources[i].Object
		patched, err := b.patched.Do([2]model.Digest{object.Digest, e.digest}, func() (*model.Object, error) {
			key := memo.Key("patch", object.Digest, e.digest)
			return b.decoder.Store.Object(key, func() (*model.Object, error) { return e.applyTo(object) })
		})
		if err != nil {
			return withoutDeleted(resources), err
		}
		resources[i] = model.Resource{Object: patched, Origin: afterPatch(resources[i], patched, patch)}
	}
	return withoutDeleted(resources), nil
}

func (e edit) applyTo(object *model.Object) (_ *model.Object, err error) {
	defer recoverAsFault(&err)
	if e.merge != nil {
		return strategicMerge(object, e.merge)
	}
	return applyOperations(object, e.operations)
}

func withoutDeleted(resources []model.Resource) []model.Resource {
	return slices.DeleteFunc(resources, func(r model.Resource) bool { return r.Object == nil })
}

func parsePatch(text []byte) (edits []edit, err error) {
	for _, document := range manifest.Split(manifest.Text(text)) {
		value, err := manifest.DecodeWhole(document)
		if failure, ok := errors.AsType[*manifest.Error](err); ok {
			return nil, faultAt(model.Origin{}, "", "line %d of the patch: %s", failure.Line, failure.Message)
		}
		parsed := edit{digest: memo.Key(document.Text)}
		switch value := value.(type) {
		case nil:
			continue
		case map[string]any:
			parsed.merge = asKustomizeReads(document, value)
		case []any:
			parsed.operations = value
			err = checkOperations(value)
		default:
			err = errors.New("the patch is neither an object (strategic merge) nor a list of operations (JSON 6902)")
		}
		if err != nil {
			return nil, err
		}
		edits = append(edits, parsed)
	}
	if len(edits) == 0 {
		return nil, errors.New("the patch is empty")
	}
	return edits, nil
}
