package immutable

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/garboard/garboard/internal/command/diff/hydrated"
	"github.com/garboard/garboard/internal/manifest"
)

// storageClassOf returns the StorageClass of a claim, if the fleet deploys it.
func (c *Checker) storageClassOf(claim *hydrated.File) *hydrated.Document {
	name, named := manifest.Get(claim.Body, "spec", "storageClassName").(string)
	for class := range c.tip.OfKind(claim.Owner.Cluster, "storage.k8s.io", "StorageClass") {
		isDefault := class.Annotated("storageclass.kubernetes.io/is-default-class", "true")
		if class.Name == name || !named && isDefault {
			return class.Document
		}
	}
	return nil
}

func resizedClaim(c change) []Rejection {
	if !c.Before.Is("", "PersistentVolumeClaim") {
		return nil
	}
	before, beforeErr := requestedSize(c.Before)
	after, afterErr := requestedSize(c.After)
	if beforeErr != nil || afterErr != nil {
		return nil
	}

	class := c.definition
	switch growth := after.Cmp(before); {
	case growth < 0:
		return []Rejection{{
			Message: "requests less storage than before, which the API server will reject",
			Hint:    "keep the old size: a volume can only grow",
		}}
	case growth > 0 && class != nil && class.Body["allowVolumeExpansion"] != true:
		return []Rejection{{
			Message:   fmt.Sprintf("requests more storage, which the API server will reject: %s cannot expand", class),
			Hint:      "set allowVolumeExpansion: true on the class, if its driver can do that, or keep the old size",
			Forbidden: true,
		}}
	}
	return nil
}

func requestedSize(claim *hydrated.Document) (resource.Quantity, error) {
	return resource.ParseQuantity(fmt.Sprint(manifest.Get(claim.Body, "spec", "resources", "requests", "storage")))
}
