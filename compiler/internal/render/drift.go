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
		switch {
		case len(removed) > 0 && len(added) > 0 && removed[0].Kind == added[0].Kind:
			path := fields.FirstChanged(removed[0].Body(), added[0].Body())
			o.Drifts = append(o.Drifts, Drift{Impurity: impurity, Resource: removed[0], Path: path})
		case len(removed)+len(added) > 0:
			o.Drifts = append(o.Drifts, Drift{Impurity: impurity, Resource: slices.Concat(removed, added)[0]})
		}
	}
}

// missingFrom returns the resources that others lacks.
func missingFrom(others, resources []model.Resource) []model.Resource {
	return slices.DeleteFunc(slices.Clone(resources), func(resource model.Resource) bool {
		return slices.ContainsFunc(others, func(other model.Resource) bool { return other.Digest == resource.Digest })
	})
}
