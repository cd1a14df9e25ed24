package handwritten

import (
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/argo"
)

// excuseCluster makes a warning of a generated Application's fault about a missing path
// that is named after its cluster, if its Argo CD may have no cluster of that name.
func (a *assembly) excuseCluster(n *node, err error) error {
	name, doubt := a.doubtAboutCluster(n)
	if doubt == "" {
		return err
	}
	return diag.Amend(err, func(fault *diag.Finding) {
		isOwnFault := fault.Rule == "" && fault.At.File == n.Origin.File
		if isOwnFault && strings.Contains(fault.Missing, name) {
			fault.Severity = model.Warning
			fault.Hint = doubt
		}
	})
}

func (a *assembly) doubtAboutCluster(n *node) (name, doubt string) {
	if !n.parent.isSet() {
		return "", ""
	}
	to := a.clusters.resolve(argo.ReadDestination(n.Body()))
	_, isListed := registry(a.Clusters).find(to)
	_, hasSecret := a.clusters.find(to)
	switch {
	case isListed && a.hasSeveralArgoCDs && to.Name != "":
		// One list serves every Argo CD in the input.
		return to.Name, "the input has several Argo CDs, and " + to.Name + " may be another's; " +
			"lint each by itself, with its own clusters"
	case !hasSecret && len(n.parent.standIns.paths) > 0:
		return argo.InClusterName, "a cluster Secret may give Argo CD's own cluster another name; " +
			"name a file of the clusters with --clusters"
	}
	return "", ""
}
