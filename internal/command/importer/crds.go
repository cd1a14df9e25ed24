package importer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/manifest"
)

// crdsOf writes the CRDs that a cluster's addons use and that an Application which is left behind
// provides, and returns their files. Without them, the fleet would not know which kinds are namespaced.
func (d *drafter) crdsOf(c *cluster) (files []string) {
	used := map[argo.GroupKind]bool{}
	provided := map[argo.GroupKind]bool{}
	for _, p := range lists.Filter(d.active(), func(p *placement) bool { return p.cluster == c }) {
		for _, resource := range p.Resources {
			used[argo.GroupKind{Group: resource.Group(), Kind: resource.Kind}] = true
			provided[kindDefinedBy(resource.Object)] = true
		}
	}

	needed := map[argo.GroupKind]*model.Object{}
	for _, application := range d.original.Applications {
		isHere := application.Destination.Server == c.address.Server &&
			(c.address.Server != "" || application.Destination.Name == c.address.Name)
		if application.Hub != c.instance || !isHere {
			continue
		}
		for _, resource := range application.Resources {
			if kind := kindDefinedBy(resource.Object); used[kind] && !provided[kind] {
				needed[kind] = resource.Object
			}
		}
	}
	for crd := range maps.Values(needed) {
		name := uniqueLabel(crd.Name, func(string) bool { return false })
		file := fmt.Sprintf("crds/%s-%.4x.yaml", name, crd.Digest[:])
		if d.written[file] == nil {
			d.written[file] = manifest.Encode(crd.Body())
		}
		files = append(files, file)
	}
	slices.Sort(files)
	return files
}

// kindDefinedBy returns the kind of a CRD, and nothing for any other object.
func kindDefinedBy(object *model.Object) argo.GroupKind {
	crd, _ := kube.ParseCRD(object)
	return argo.GroupKind{Group: crd.Group, Kind: crd.Kind}
}
