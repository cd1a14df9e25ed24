package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/rig"
)

// handedOver are the Applications of testdata/handwritten, each of which deploys a ConfigMap of its own name.
// Parents hold the first four. An ApplicationSet makes each of the others, with another kind of source.
var handedOver = []string{"plain", "chart", "files", "gated", "set-helm", "set-kustomize", "set-sources"}

// parentsObjects are what each parent deploys besides Applications. The root is a folder, and the tenant a chart.
var parentsObjects = map[string][]string{
	"root": {"mgmt/Namespace//tools", "mgmt/ResourceQuota/tools/pods"},
	"tenant": {
		"mgmt/Namespace//team-red", "mgmt/ResourceQuota/team-red/pods",
		"mgmt/Namespace//team-blue", "mgmt/ResourceQuota/team-blue/pods",
	},
}

// fromElsewhere is what the cluster has, and the repository does not.
const fromElsewhere = `
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: probes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Probe, plural: probes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

// TestHandOver imports a running hand-written repository, and runs the commands that the report ends with.
func TestHandOver(t *testing.T) {
	requireLive(t)
	r := rig.StartInstalled(t, []string{"mgmt"}, []string{"dev"})
	r.StartApplicationSets(t, "mgmt")
	r.Apply(t, "dev", fromElsewhere)
	old := deployHandwritten(t, r)
	dropTrespasser(t, r)
	before := r.Snapshot(t)
	const probeUID = "--namespace shop get probe/gated --output jsonpath={.metadata.uid}"
	gatedProbe := r.Kubectl(t, "dev", probeUID)

	fleet := r.NewRepository(t)
	report := fleet.Run(t, "garboard import "+old.Dir+" --kubernetes 1.34 --fleet-repo "+fleet.URL)
	t.Log(report)
	fleet.Run(t, "cmp sources/chart/values-dev.yaml "+old.Dir+"/chart/values-dev.yaml")
	fleet.Run(t, "cmp sources/tenant/values-mgmt.yaml "+old.Dir+"/tenant/values-mgmt.yaml")
	fleet.Run(t, handOverScript(t, report))

	after := r.AwaitGreen(t, fleet.Tip(t)).Objects
	for _, name := range handedOver {
		requireUntouched(t, before, after, "dev/ConfigMap/shop/"+name)
		application := r.Application(t, name)
		if string(application.UID) != before.Get(t, "mgmt/Application/argocd/"+name).UID {
			t.Errorf("the Application %s was made anew", name)
		}
		if application.Spec.Source.RepoURL != fleet.URL || len(application.Spec.Sources) > 0 {
			t.Errorf("%s does not follow the fleet: %+v", name, application.Spec)
		}
	}
	requireSameUIDs(t, before, after, "dev/PersistentVolumeClaim/shop/data", "mgmt/AppProject/argocd/shop")
	if r.Kubectl(t, "dev", probeUID) != gatedProbe {
		t.Error("what a chart made for an API of the cluster was made anew")
	}
	for parent, keys := range parentsObjects {
		requireUntouched(t, before, after, keys...)
		if heir := r.Application(t, parent+"-objects"); len(heir.Status.Resources) != len(keys) {
			t.Errorf("%s-objects has %v, want %s", parent, heir.Status.Resources, keys)
		}
	}
	if after.Get(t, "dev/ConfigMap/default/trespasser").UID != "" {
		t.Error("the fleet deploys what its project refused before")
	}
}

// requireUntouched fails unless objects have kept both their UIDs and their content.
func requireUntouched(t *testing.T, before, after rig.Snapshot, keys ...string) {
	t.Helper()
	requireSameUIDs(t, before, after, keys...)
	for _, key := range keys {
		if before.Get(t, key) != after.Get(t, key) {
			t.Errorf("%s has changed", key)
		}
	}
}

// dropTrespasser sees Argo CD refuse an Application, and deletes it, since it would never turn green. It stays in git.
func dropTrespasser(t *testing.T, r *rig.Rig) {
	t.Helper()
	refused := r.Await(t, "trespasser", "to fail", func(a rig.Application) bool {
		return a.Status.OperationState.Phase == "Failed"
	})
	result := fmt.Sprint(refused.Status.OperationState.SyncResult.Resources)
	if !strings.Contains(result, "namespace default is not permitted in project") {
		t.Errorf("the sync failed for another reason: %s", result)
	}
	r.Kubectl(t, "mgmt", "--namespace argocd delete application/trespasser")
}

func deployHandwritten(t *testing.T, r *rig.Rig) *rig.Repository {
	t.Helper()
	repo := r.NewRepository(t)
	files := os.DirFS("testdata/handwritten")
	check(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, name)
		repo.Write(t, name, strings.ReplaceAll(string(text), "https://git.example.com/acme/gitops.git", repo.URL))
		return err
	}))
	repo.Commit(t)
	repo.Run(t, "git push --quiet origin main")
	repo.Run(t, "kubectl --context mgmt apply -f project.yaml -f root.yaml -f trespasser.yaml")

	for _, name := range append([]string{"root", "tenant"}, handedOver...) {
		r.Await(t, name, "to be Synced", func(a rig.Application) bool {
			return a.Status.Sync.Status == "Synced" && a.Operation == nil
		})
	}
	return repo
}

// handOverScript turns the report's last section into a script, by doing what its comments tell a person to do.
func handOverScript(t *testing.T, report string) string {
	t.Helper()
	_, steps, found := strings.Cut(report, "To hand the Applications over")
	if !found {
		t.Fatal("the report has no hand-over")
	}
	_, steps, _ = strings.Cut(steps, "\n")

	script := `kubectl() { command kubectl --context mgmt "$@"; }` + "\n"
	for line := range strings.Lines(steps) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "# Commit the fleet"):
			line = "git add --all && git commit --quiet --message 'Import the fleet'"
		case strings.HasPrefix(line, "garboard bootstrap"):
			command, _, _ := strings.Cut(line, "#")
			line = command + " --context mgmt | sh"
		}
		script += line + "\n"
	}
	return script
}
