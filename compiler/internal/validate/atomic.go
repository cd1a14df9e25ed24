package validate

import (
	"maps"
	"slices"
	"strconv"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// AtomicDefaults returns the fields that a CRD adds to an object inside lists and maps which
// server-side apply replaces as a whole.
func (v *Validator) AtomicDefaults(o, crd *model.Object) []model.Path {
	schema := v.schemaFor(o, crd)
	if schema == nil {
		return nil
	}
	return atomicDefaults(o.Body()["spec"], childSchema(schema.structure, "spec"), model.Path{"spec"}, false)
}

func atomicDefaults(value any, schema *structural.Structural, path model.Path, isAtomic bool) []model.Path {
	if schema == nil {
		return nil
	}
	var found []model.Path
	below := func(step string) model.Path { return append(slices.Clip(path), step) }
	switch value := value.(type) {
	case []any:
		isAtomic = isAtomic || schema.XListType == nil || *schema.XListType != "map"
		for i, item := range value {
			found = append(found, atomicDefaults(item, schema.Items, below(strconv.Itoa(i)), isAtomic)...)
		}
	case map[string]any:
		isAtomic = isAtomic || schema.XMapType != nil && *schema.XMapType == "atomic"
		for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
			if isAtomic && value[key] == nil && schema.Properties[key].Default.Object != nil {
				found = append(found, below(key))
			}
		}
		for _, key := range manifest.Keys(value) {
			found = append(found, atomicDefaults(value[key], childSchema(schema, key), below(key), isAtomic)...)
		}
	}
	return found
}
