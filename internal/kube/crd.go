package kube

import (
	kjson "sigs.k8s.io/json"

	"github.com/garboard/garboard/compiler/model"
)

// CRD is what a CustomResourceDefinition adds to a cluster.
type CRD struct {
	Object              *model.Object
	Group, Kind, Plural string
	Namespaced          bool
	// Versions are those that are served, and Storage is the one that is stored.
	Versions []string
	Storage  string
}

// ParseCRD reads a CustomResourceDefinition, skipping over its schemas. It
// reports false for any other object, and for one that defines no kind.
func ParseCRD(o *model.Object) (CRD, bool) {
	if o.Kind != "CustomResourceDefinition" || o.Group() != "apiextensions.k8s.io" {
		return CRD{}, false
	}
	var definition struct {
		Spec struct {
			Group string `json:"group"`
			Scope string `json:"scope"`
			Names struct {
				Kind   string `json:"kind"`
				Plural string `json:"plural"`
			} `json:"names"`
			Version  string `json:"version"` // v1beta1 only
			Versions []struct {
				Name    string `json:"name"`
				Served  bool   `json:"served"`
				Storage bool   `json:"storage"`
			} `json:"versions"`
		} `json:"spec"`
	}
	// A field of the wrong type is left empty; validation reports it.
	_ = kjson.UnmarshalCaseSensitivePreserveInts(o.JSON, &definition)
	spec := definition.Spec
	if spec.Group == "" || spec.Names.Kind == "" {
		return CRD{}, false
	}
	crd := CRD{
		Object:     o,
		Group:      spec.Group,
		Kind:       spec.Names.Kind,
		Plural:     spec.Names.Plural,
		Namespaced: spec.Scope != "Cluster",
	}
	if len(spec.Versions) == 0 && spec.Version != "" {
		crd.Versions = []string{spec.Version}
		crd.Storage = spec.Version
	}
	for _, version := range spec.Versions {
		if version.Served {
			crd.Versions = append(crd.Versions, version.Name)
		}
		if version.Storage {
			crd.Storage = version.Name
		}
	}
	return crd, true
}
