package importer

import (
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/fields"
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

	added := resourcesNotIn(generated.Resources, original.Resources)
	for _, was := range resourcesNotIn(original.Resources, generated.Resources) {
		i := slices.IndexFunc(added, func(each model.Resource) bool {
			return each.String() == was.String() && each.Group() == was.Group()
		})
		if i < 0 {
			differences = append(differences, was.String()+" is missing")
			continue
		}
		differences = append(differences, was.String()+" differs in "+words.List(differingFields(was, added[i])))
		added = slices.Delete(added, i, i+1)
	}
	for _, each := range added {
		differences = append(differences, each.String()+" is new")
	}
	return differences
}

// resourcesNotIn returns the resources that have no exact copy among others.
func resourcesNotIn(resources, others []model.Resource) []model.Resource {
	digests := map[model.Digest]bool{}
	for _, each := range others {
		digests[each.Digest] = true
	}
	return slices.DeleteFunc(slices.Clone(resources), func(each model.Resource) bool { return digests[each.Digest] })
}

// differingFields names the fields in which two objects differ.
func differingFields(original, generated model.Resource) []string {
	var names []string
	for _, path := range fields.Paths(original.Body(), generated.Body()) {
		names = append(names, path.String())
	}
	return names
}
