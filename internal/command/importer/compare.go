package importer

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// compare lists how the objects of two Applications differ. It names fields, never values.
func compare(original, generated *model.Application) (differences []string) {
	if generated == nil {
		return []string{"the fleet does not compile far enough to render it"}
	}
	if original.Name != generated.Name {
		differences = append(differences, "its name becomes "+generated.Name)
	}
	unmatched := func(these, those []model.Resource) []model.Resource {
		digests := map[model.Digest]bool{}
		for _, each := range those {
			digests[each.Digest] = true
		}
		return slices.DeleteFunc(slices.Clone(these), func(each model.Resource) bool { return digests[each.Digest] })
	}
	added := unmatched(generated.Resources, original.Resources)
	for _, was := range unmatched(original.Resources, generated.Resources) {
		i := slices.IndexFunc(added, func(is model.Resource) bool { return is.String() == was.String() && is.Group() == was.Group() })
		if i < 0 {
			differences = append(differences, was.String()+" is missing")
			continue
		}
		differences = append(differences, was.String()+" differs in "+words.List(differingFields(was.Body(), added[i].Body(), nil)))
		added = slices.Delete(added, i, i+1)
	}
	for _, each := range added {
		differences = append(differences, each.String()+" is new")
	}
	return differences
}

func differingFields(a, b any, path model.Path) (fields []string) {
	if reflect.DeepEqual(a, b) {
		return nil
	}
	var steps []string
	if manifest.Map(a) != nil && manifest.Map(b) != nil {
		steps = slices.Compact(slices.Sorted(slices.Values(append(manifest.Keys(a), manifest.Keys(b)...))))
	} else if len(manifest.List(a)) == len(manifest.List(b)) {
		for i := range manifest.List(a) {
			steps = append(steps, strconv.Itoa(i))
		}
	}
	for _, step := range steps {
		fields = append(fields, differingFields(manifest.Get(a, step), manifest.Get(b, step), append(slices.Clip(path), step))...)
	}
	if len(fields) == 0 {
		return []string{path.String()}
	}
	return fields
}
