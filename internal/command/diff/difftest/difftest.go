// Package difftest builds generated trees by hand, for tests of what consumes them.
package difftest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/tree"
)

// Tree maps paths to content.
type Tree map[string]string

// New returns the tree of a hub with no addons.
func New() Tree {
	return Tree{tree.Marker: string(tree.MarkerText())}.Cluster("hub")
}

func application(name, path, destination string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  finalizers: [resources-finalizer.argocd.argoproj.io]
  name: %s
  namespace: argocd
spec:
  destination: %s
  source: {path: %s}
  syncPolicy: {automated: {prune: true}}
`, name, destination, path)
}

// Cluster adds a cluster with no addons.
func (t Tree) Cluster(name string) Tree {
	t[tree.Hub("hub")+"/"+name+".yaml"] = application("garboard."+name, tree.Apps(name), "{name: hub, namespace: argocd}")
	t[tree.Apps(name)+"/"+tree.Index] = "resources: []\n"
	return t
}

// Addon adds an addon with its objects to a cluster.
func (t Tree) Addon(cluster, addon string, documents ...string) Tree {
	t.Cluster(cluster)
	folder := tree.Addon(cluster, addon)
	t[tree.Apps(cluster)+"/"+addon+".yaml"] = application(cluster+"-"+addon, folder, fmt.Sprintf("{name: %s, namespace: %s}", cluster, addon))
	t[folder+"/"+tree.Index] = "resources: []\n"
	for i, text := range documents {
		t[fmt.Sprintf("%s/%d.yaml", folder, i)] = text
	}
	return t
}

// Replace returns a copy with pairs of old and new text replaced in the files under a path.
func (t Tree) Replace(prefix string, pairs ...string) Tree {
	changed := maps.Clone(t)
	for path, text := range t {
		if strings.HasPrefix(path, prefix) {
			changed[path] = strings.NewReplacer(pairs...).Replace(text)
		}
	}
	return changed
}

// Object writes an object. Its fields are YAML at the top level.
func Object(apiVersion, kind, name string, fields ...string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n%s\n", apiVersion, kind, name, strings.Join(fields, "\n"))
}

// Compiled returns the tree as the compiler would.
func (t Tree) Compiled() diff.Compiled {
	compiled := diff.Compiled{Fleet: model.Fleet{Name: "garboard", Branch: "hydrated"}}
	for _, path := range slices.Sorted(maps.Keys(t)) {
		compiled.Files = append(compiled.Files, model.File{Path: path, Data: []byte(t[path]), Digest: sha256.Sum256([]byte(t[path]))})
		steps := strings.Split(path, "/")
		if steps[0] != "clusters" {
			continue
		}
		if n := len(compiled.Clusters); n == 0 || compiled.Clusters[n-1].Name != steps[1] {
			compiled.Clusters = append(compiled.Clusters, model.Cluster{Name: steps[1]})
		}
		if cluster := &compiled.Clusters[len(compiled.Clusters)-1]; len(steps) == 5 && steps[4] == tree.Index {
			cluster.Addons = append(cluster.Addons, model.Placement{Addon: steps[3], On: true})
		}
	}
	return compiled
}

// Compare plans the step from one tree to another, with entries in fleet.allowDelete.
func Compare(t testing.TB, before, after Tree, allowDelete ...string) *diff.Plan {
	t.Helper()
	draft, compiled := objects.NewDraft(), after.Compiled()
	for _, pattern := range allowDelete {
		compiled.Fleet.AllowDelete = append(compiled.Fleet.AllowDelete, model.Permission{Pattern: pattern})
	}
	plan, err := diff.Compare(draft, draft.AddFiles(before.Compiled().Files), draft.AddFiles(compiled.Files), compiled)
	if err != nil {
		t.Fatal(err)
	}
	plan.Report.Against = "hydrated"
	return plan
}
