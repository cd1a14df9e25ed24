package format

import (
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/kube"
)

// rank is an object's place among the changes of its addon: what a reviewer must not miss comes first.
type rank int

const (
	applicationRank rank = iota
	workloadRank
	rightsRank
	otherRank
	crdRank
)

// rankOfChange puts an Application that comes or goes before the objects that come or go with it.
func rankOfChange(change diff.Change) rank {
	if change.IsApplication() && change.Action != fields.Changed {
		return applicationRank
	}
	return rankOf(change.Identity)
}

func rankOf(object diff.Identity) rank {
	switch {
	case kube.GroupKind{Group: object.Group, Kind: object.Kind}.RunsPods():
		return workloadRank
	case grantsRights(object):
		return rightsRank
	case object.IsCRD():
		return crdRank
	}
	return otherRank
}

// grantsRights covers what decides who may do what, including webhooks, which can change or refuse any request.
func grantsRights(object diff.Identity) bool {
	return object.Group == "rbac.authorization.k8s.io" ||
		object.Group == "admissionregistration.k8s.io" ||
		object.Is("", "ServiceAccount") ||
		object.IsProject()
}
