package reference

import (
	"slices"

	"github.com/garboard/garboard/internal/kube"
	"github.com/garboard/garboard/internal/manifest"
)

// Ungranted returns the references of a route or Gateway to a Service or Secret
// in another namespace of the input, which has no ReferenceGrant for them.
func (x *Index) Ungranted(entry *Entry) []Reference {
	if entry.Group() != gatewayGroup {
		return nil
	}
	var ungranted []Reference
	for _, reference := range entry.References {
		id := entry.Resolve(reference.To)
		if id.GroupKind != service && id.GroupKind != secret || id.Namespace == entry.Namespace {
			continue
		}
		isRepeat := slices.ContainsFunc(ungranted, func(other Reference) bool { return other.To == id })
		if isRepeat || x.named[id] == nil || x.isUnseen(id.Namespace) {
			continue
		}
		if !slices.ContainsFunc(x.Entries, func(grant *Entry) bool { return permits(grant, entry, id) }) {
			ungranted = append(ungranted, reference)
		}
	}
	return ungranted
}

func permits(grant, from *Entry, to ID) bool {
	if kube.KindOf(grant.Object) != kind(gatewayGroup, "ReferenceGrant") || !matches(grant.Namespace, to.Namespace) {
		return false
	}
	isFrom := func(each any) bool {
		return manifest.String(each, "kind") == from.Kind && manifest.String(each, "namespace") == from.Namespace
	}
	isTo := func(each any) bool {
		name := manifest.String(each, "name")
		return manifest.String(each, "kind") == to.Kind && (name == "" || name == to.Name)
	}
	spec := manifest.Map(grant.Body(), "spec")
	return slices.ContainsFunc(manifest.List(spec, "from"), isFrom) &&
		slices.ContainsFunc(manifest.List(spec, "to"), isTo)
}

// Unadmitted returns the references of a route to a Gateway whose listeners take routes only from its own namespace.
func (x *Index) Unadmitted(entry *Entry) []Reference {
	if entry.Group() != gatewayGroup {
		return nil
	}
	var unadmitted []Reference
	for _, reference := range entry.References {
		id := entry.Resolve(reference.To)
		if id.GroupKind != gateway || id.Namespace == entry.Namespace {
			continue
		}
		parent := x.Find(id)
		if parent == nil || parent.Application == nil {
			continue
		}
		isNamed := false
		isOpen := false
		for _, listener := range manifest.List(parent.Body(), "spec", "listeners") {
			if reference.Part == "" || reference.Part == manifest.String(listener, "name") {
				from := manifest.String(listener, "allowedRoutes", "namespaces", "from")
				isNamed = true
				isOpen = isOpen || from != "" && from != "Same"
			}
		}
		if isNamed && !isOpen {
			unadmitted = append(unadmitted, reference)
		}
	}
	return unadmitted
}
