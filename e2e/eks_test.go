package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/garboard/garboard/e2e/rig"
)

// readyResources are the custom resources of the preset whose health Argo CD reads from a Ready condition.
var readyResources = map[string][]string{
	"/apis/cert-manager.io/v1":     {"certificates", "issuers", "clusterissuers"},
	"/apis/external-secrets.io/v1": {"externalsecrets", "clustersecretstores"},
	"/apis/karpenter.sh/v1":        {"nodepools"},
	"/apis/karpenter.k8s.aws/v1":   {"ec2nodeclasses"},
}

func readyCondition(object rig.Pending) string {
	const format = `{"conditions": [{"type": "Ready", "status": "True", "reason": "Ready", "message": "",
		"observedGeneration": %d, "lastTransitionTime": %q}]}`
	return fmt.Sprintf(format, object.Metadata.Generation, object.Created())
}

// awsLogin stands in for the helper with which Argo CD logs in to EKS, called as "aws --cluster-name NAME ...".
const awsLogin = `printf '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential",
	"status": {"token": "%s"}}' "$(cat "$HOME/$3.token")"`

// TestEKS follows the EKS guide until every Application of the preset stays Synced, and then takes the fleet down.
func TestEKS(t *testing.T) {
	requireLive(t)
	r := rig.Start(t, "mgmt", "dev", "prd")
	// The preset has several waves, and Argo CD takes seconds to compare the CRDs of one addon.
	r.Patience = 20 * time.Minute
	r.PollInterval = 20 * time.Second
	for _, cluster := range r.Clusters {
		for api, resources := range readyResources {
			for _, resource := range resources {
				cluster.StandIn(t, api, resource, readyCondition)
			}
		}
	}
	repo := r.NewRepository(t)
	eks := readGuide(t, "eks.md", repo)
	spokes := []string{"dev", "prd"}

	eks.follow(t, "Start the fleet")
	for _, name := range spokes {
		spoke := r.Clusters[name]
		replaceIn(t, repo, "clusters/"+name+".cue", "https://"+name+".eks.example.com", spoke.URL)
		replaceIn(t, repo, "clusters/"+name+".cue", "cGxhY2Vob2xkZXI=", spoke.CAData(t))
	}
	repo.Write(t, "loopback.cue", "package fleet\n"+acceptLoopback)
	eks.follow(t, "Publish and bootstrap")

	// The script binds its role to this account as well as to the group of the access entry.
	for _, name := range spokes {
		r.Kubectl(t, name, fmt.Sprintf(
			`--namespace kube-system create token argocd-garboard-%[1]s --duration 3h > "$HOME/%[1]s.token"`, name))
	}
	r.AddProgram(t, "argocd-k8s-auth", awsLogin)
	r.StartArgoCD(t, "mgmt")

	// Argo CD learns only from a poll that a CRD is established, and the next wave waits for that.
	commit := repo.Tip(t)
	r.AwaitNone(t, "the last wave", func(a rig.Application) bool { return !a.IsGreen(commit) })
	deployed := r.AwaitGreen(t, commit)
	requireStaysSynced(t, r, deployed)
	t.Logf("%d Applications stay Synced and Healthy", len(deployed.Applications))

	repo.Run(t, "garboard teardown mgmt | sh")
	requireTornDown(t, r, repo, deployed)
}
