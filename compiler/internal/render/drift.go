package render

import (
	"slices"

	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/fields"
)

// Drift is a field that would differ from one run of Helm to the next.
type Drift struct {
	helm.Impurity
	Resource model.Resource
	// Path is empty when the object itself comes and goes.
	Path model.Path
	// Changes holds every object that differs, where Resource is only the first.
	Changes []Change
}

// Change is the fields of one object that differ. It has one empty path if the object comes and goes.
type Change struct {
	Resource model.Resource
	Paths    []model.Path
}

// PathsIn returns the fields of an object that differ.
func (d Drift) PathsIn(object *model.Object) []model.Path {
	for _, change := range d.Changes {
		if change.Resource.Digest == object.Digest {
			return change.Paths
		}
	}
	return nil
}

// FindDrifts fills in Drifts. renderAgain must repeat every step that made Resources,
// patches included, with one template call varied.
func (o *Output) FindDrifts(renderAgain func(vary string) ([]model.Resource, error)) {
	for _, impurity := range o.impurities {
		varied, err := renderAgain(impurity.ID)
		if err != nil && len(o.Resources) > 0 {
			// A patch that matches only some of the time is a drift too.
			o.Drifts = append(o.Drifts, Drift{Impurity: impurity, Resource: o.Resources[0]})
			continue
		}
		removed := missingFrom(varied, o.Resources)
		added := missingFrom(o.Resources, varied)
		if len(removed)+len(added) == 0 {
			continue
		}
		drift := Drift{Impurity: impurity, Resource: slices.Concat(removed, added)[0], Changes: changes(removed, added)}
		if len(removed) > 0 && len(added) > 0 && removed[0].Kind == added[0].Kind {
			drift.Path = fields.FirstChanged(removed[0].Body(), added[0].Body())
		}
		o.Drifts = append(o.Drifts, drift)
	}
}

// changes pairs the two versions of each object by its name.
func changes(removed, added []model.Resource) []Change {
	var all []Change
	for _, before := range removed {
		change := Change{Resource: before, Paths: []model.Path{nil}}
		for _, after := range added {
			if after.String() == before.String() && after.Namespace == before.Namespace {
				change.Paths = fields.Paths(before.Body(), after.Body())
			}
		}
		all = append(all, change)
	}
	return all
}

// missingFrom returns the resources that others lacks.
func missingFrom(others, resources []model.Resource) []model.Resource {
	return slices.DeleteFunc(slices.Clone(resources), func(resource model.Resource) bool {
		return slices.ContainsFunc(others, func(other model.Resource) bool { return other.Digest == resource.Digest })
	})
}
