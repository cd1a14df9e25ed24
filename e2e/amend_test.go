package e2e

import (
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
)

const storageClasses = `
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: stock}, provisioner: example.com/disks}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/disks}
`

// amendments lack the provisioner, which a StorageClass must have.
const amendments = `
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: stock, labels: {amended: "true"}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: fast
  labels: {amended: "true"}
  annotations: {argocd.argoproj.io/sync-options: "ServerSideApply=true,Validate=false"}
allowVolumeExpansion: true
`

const amendingApplication = `
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: storage, namespace: argocd}
spec:
  sourceRepos: [REPO]
  destinations: [{name: in-cluster, namespace: default}]
  clusterResourceWhitelist: [{group: storage.k8s.io, kind: StorageClass}]
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: classes, namespace: argocd}
spec:
  project: storage
  source: {repoURL: REPO, targetRevision: main, path: classes}
  destination: {name: in-cluster, namespace: default}
  syncPolicy: {automated: {}}
`

// TestAmendments shows that Argo CD syncs the parts of live objects in which lint only warns of a missing field.
func TestAmendments(t *testing.T) {
	requireLive(t)
	r := rig.StartInstalled(t, []string{"mgmt"}, nil)
	r.Run(t, t.TempDir(), "kubectl --context mgmt create -f - <<'END'\n"+storageClasses+"END")

	repo := r.NewRepository(t)
	repo.Write(t, "classes/amendments.yaml", amendments)
	repo.Write(t, "application.yaml", strings.ReplaceAll(amendingApplication, "REPO", `"`+repo.URL+`"`))
	repo.Commit(t)
	repo.Run(t, "git push --quiet origin main")
	if findings := repo.Run(t, "garboard lint ."); strings.Count(findings, "warning[invalid-object]") != 2 {
		t.Errorf("lint does not warn of both:\n%s", findings)
	}

	repo.Run(t, "kubectl --context mgmt apply -f application.yaml")
	r.Await(t, "classes", "to sync", func(a rig.Application) bool {
		return a.Status.OperationState.Phase == "Succeeded"
	})
	amended := r.Kubectl(t, "mgmt", "get storageclasses --selector amended --output name")
	if len(strings.Fields(amended)) != 2 {
		t.Errorf("Argo CD has amended %q, want both classes", amended)
	}
}
