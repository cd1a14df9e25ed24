package diff

import (
	"cmp"
	"slices"

	"github.com/garboard/garboard/internal/command/diff/predict"
)

// unmanagedCRDs finds the CRDs that stay on a cluster, where no later upgrade will reach them.
func (c *comparison) unmanagedCRDs() []UnmanagedCRD {
	type crd struct{ addon, name string }
	var found tally[crd]
	for _, object := range c.prediction.Objects {
		if object.Effect == predict.Left && object.Before != nil && object.Before.IsCRD() {
			found.Add(crd{object.Before.Place.Addon, object.Before.Name}, object.Before.Place.Cluster)
		}
	}

	var list []UnmanagedCRD
	for each, clusters := range found.All {
		list = append(list, UnmanagedCRD{Addon: each.addon, Name: each.name, Clusters: clusters})
	}
	slices.SortFunc(list, func(a, b UnmanagedCRD) int {
		return cmp.Or(cmp.Compare(a.Addon, b.Addon), cmp.Compare(a.Name, b.Name))
	})
	return list
}
