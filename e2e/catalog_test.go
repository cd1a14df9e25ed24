package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/garboard/garboard/e2e/rig"
)

const catalogHub = `package fleet

fleet: repo: %q
clusters: mgmt: kubernetes: "1.34"
`

func availableCondition(object rig.Pending) string {
	const format = `{"availableReplicas": 1, "replicas": 1, "unavailableReplicas": 0, "updatedReplicas": 1,
		"paused": false, "conditions": [{"type": "Available", "status": "True", "lastTransitionTime": %q}]}`
	return fmt.Sprintf(format, object.Created())
}

// TestCatalog syncs the addons that the EKS preset leaves out, set up by nothing but what `add` prints.
func TestCatalog(t *testing.T) {
	requireLive(t)
	r := rig.Start(t, "mgmt")
	// Argo CD takes seconds to compare the CRDs of one addon.
	r.Patience = 20 * time.Minute
	r.PollInterval = 20 * time.Second
	r.Clusters["mgmt"].StandIn(t, "/apis/monitoring.coreos.com/v1", "prometheuses", availableCondition)

	repo := r.NewRepository(t)
	repo.Write(t, "fleet.cue", fmt.Sprintf(catalogHub, repo.URL))
	repo.Run(t, `for addon in argocd-kustomize aws-node-termination-handler ingress-nginx kube-prometheus-stack; do
			garboard add "$addon" > ../advice.cue && cat ../advice.cue >> fleet.cue
		done
		garboard compile --strict`)
	repo.Commit(t)
	repo.Run(t, "garboard publish --push && garboard bootstrap mgmt | sh")
	r.StartArgoCD(t, "mgmt")

	commit := repo.Tip(t)
	r.AwaitNone(t, "the last wave", func(a rig.Application) bool { return !a.IsGreen(commit) })
	requireStaysSynced(t, r, r.AwaitGreen(t, commit))
}
