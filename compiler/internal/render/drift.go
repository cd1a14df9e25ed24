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

// FindDrifts fills in Drifts. again must repeat all that made Resources,
// patches included, with one template call varied.
func (o *Output) FindDrifts(again func(vary string) ([]model.Resource, error)) {
	for _, impurity := range o.impurities {
		varied, err := again(impurity.ID)
		if err != nil && len(o.Resources) > 0 {
			// A patch that matches only some of the time is a drift too.
			o.Drifts = append(o.Drifts, Drift{Impurity: impurity, Resource: o.Resources[0]})
			continue
		}
		gone, come := missingFrom(varied, o.Resources), missingFrom(o.Resources, varied)
		switch {
		case len(gone) > 0 && len(come) > 0 && gone[0].Kind == come[0].Kind:
			path := fields.FirstChanged(gone[0].Body(), come[0].Body())
			o.Drifts = append(o.Drifts, Drift{Impurity: impurity, Resource: gone[0], Path: path})
		case len(gone)+len(come) > 0:
			o.Drifts = append(o.Drifts, Drift{Impurity: impurity, Resource: slices.Concat(gone, come)[0]})
		}
	}
}

// missingFrom returns the resources that others lacks.
func missingFrom(others, resources []model.Resource) []model.Resource {
	return slices.DeleteFunc(slices.Clone(resources), func(resource model.Resource) bool {
		return slices.ContainsFunc(others, func(other model.Resource) bool { return other.Digest == resource.Digest })
	})
}
