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
