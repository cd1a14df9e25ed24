// Package difftest builds generated trees by hand, for tests of what consumes them.
package difftest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/git/objects"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/tree"
)

// Tree maps paths to content.
type Tree map[string]string

// New returns the tree of a hub with no addons.
func New() Tree {
	return Tree{tree.Marker: string(tree.MarkerText())}.Cluster("hub")
}

func application(name, folder, destination string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  finalizers: [resources-finalizer.argocd.argoproj.io]
  name: %s
  namespace: argocd
spec:
  destination: %s
  project: apps
  source: {path: %s}
  syncPolicy: {automated: {prune: true, selfHeal: true}}
`, name, destination, folder)
}

// Cluster adds a cluster with no addons.
func (t Tree) Cluster(name string) Tree {
	own := application("garboard."+name, tree.Apps(name), "{name: hub, namespace: argocd}")
	own = strings.Replace(own, "automated: {", "automated: {allowEmpty: true, ", 1)
	t.put(tree.Hub("hub"), name+".yaml", own)
	t.reindex(tree.Apps(name))
	return t
}

// Addon adds an addon with its objects to a cluster. Each object's file is <kind>_[<namespace>_]<name>.yaml.
func (t Tree) Addon(cluster, addon string, documents ...string) Tree {
	t.Cluster(cluster)
	folder := tree.Addon(cluster, addon)
	destination := fmt.Sprintf("{name: %s, namespace: %s}", cluster, addon)
	t.put(tree.Apps(cluster), "application_"+addon+".yaml", application(cluster+"-"+addon, folder, destination))
	for _, text := range documents {
		t[folder+"/"+fileName(text)] = text
	}
	t[folder+"/"+tree.Index] = string(tree.IndexText(nil))
	return t
}

// Project gives the hub the project that every Application names. Its spec is YAML in flow style, without the braces.
func (t Tree) Project(spec string) Tree {
	const finalizer = "  finalizers: [resources-finalizer.argocd.argoproj.io]"
	project := Object("argoproj.io/v1alpha1", "AppProject", "apps", finalizer, "spec: {"+spec+"}")
	t.put(tree.Hub("hub"), "project.yaml", project)
	return t
}

// OnHub returns a copy in which a cluster has another hub.
func (t Tree) OnHub(cluster, hub string) Tree {
	moved := maps.Clone(t)
	old := tree.Hub("hub") + "/" + cluster + ".yaml"
	delete(moved, old)
	moved.reindex(tree.Hub("hub"))
	moved.put(tree.Hub(hub), cluster+".yaml", t[old])
	return moved
}

func (t Tree) put(folder, name, text string) {
	t[folder+"/"+name] = text
	t.reindex(folder)
}

func (t Tree) reindex(folder string) {
	var names []string
	for name := range t {
		if rest, inFolder := strings.CutPrefix(name, folder+"/"); inFolder && rest != tree.Index {
			names = append(names, rest)
		}
	}
	slices.Sort(names)
	t[folder+"/"+tree.Index] = string(tree.IndexText(names))
}

func fileName(text string) string {
	body, _ := manifest.Decode(manifest.Document{Text: []byte(text)})
	parts := []string{
		strings.ToLower(manifest.String(body, "kind")),
		manifest.String(body, "metadata", "namespace"),
		manifest.String(body, "metadata", "name"),
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return strings.Join(parts, "_") + ".yaml"
}

// Replace returns a copy with pairs of old and new text replaced in the files under a path.
func (t Tree) Replace(prefix string, pairs ...string) Tree {
	changed := maps.Clone(t)
	for name, text := range t {
		if strings.HasPrefix(name, prefix) {
			changed[name] = strings.NewReplacer(pairs...).Replace(text)
		}
	}
	return changed
}

// Object writes an object. Its name may be <namespace>/<name>. Its fields are lines of YAML that follow metadata.name.
func Object(apiVersion, kind, name string, fields ...string) string {
	lines := []string{"apiVersion: " + apiVersion, "kind: " + kind, "metadata:", "  name: " + path.Base(name)}
	if namespace, _, found := strings.Cut(name, "/"); found {
		lines = append(lines, "  namespace: "+namespace)
	}
	return strings.Join(append(lines, fields...), "\n") + "\n"
}

// Compiled returns the tree as the compiler would, with entries in fleet.allowDelete.
func (t Tree) Compiled(allowDelete ...string) diff.Compiled {
	compiled := diff.Compiled{Fleet: model.Fleet{Name: "garboard", Branch: "hydrated"}}
	for _, pattern := range allowDelete {
		compiled.Fleet.AllowDelete = append(compiled.Fleet.AllowDelete, model.Permission{Pattern: pattern})
	}

	for _, name := range slices.Sorted(maps.Keys(t)) {
		data := []byte(t[name])
		compiled.Files = append(compiled.Files, model.File{Path: name, Data: data, Digest: sha256.Sum256(data)})

		steps := strings.Split(name, "/")
		if steps[0] != "clusters" {
			continue
		}
		if n := len(compiled.Clusters); n == 0 || compiled.Clusters[n-1].Name != steps[1] {
			compiled.Clusters = append(compiled.Clusters, model.Cluster{Name: steps[1]})
		}
		if isAddonIndex := len(steps) == 5 && steps[4] == tree.Index; isAddonIndex {
			cluster := &compiled.Clusters[len(compiled.Clusters)-1]
			cluster.Addons = append(cluster.Addons, model.Placement{Addon: steps[3], On: true})
		}
	}
	return compiled
}

// Compare plans the step from one tree to another, with entries in fleet.allowDelete.
func Compare(t testing.TB, before, after Tree, allowDelete ...string) *diff.Plan {
	t.Helper()
	plan, _ := Publish(t, before, after.Compiled(allowDelete...))
	return plan
}

// Publish plans the step to a compiled fleet, and also returns the tree that the branch would then hold.
func Publish(t testing.TB, before Tree, compiled diff.Compiled) (*diff.Plan, Tree) {
	t.Helper()
	draft := objects.NewDraft()
	plan, err := diff.Compare(draft, draft.AddFiles(before.Compiled().Files), draft.AddFiles(compiled.Files), compiled)
	if err != nil {
		t.Fatal(err)
	}
	plan.Report.Against = "hydrated"
	return plan, read(t, draft, plan.Tree)
}

// Prepare is Publish for the first step of a change.
func Prepare(t testing.TB, before Tree, compiled diff.Compiled) (*diff.Plan, []diff.Step, Tree) {
	t.Helper()
	draft := objects.NewDraft()
	baseline := draft.AddFiles(before.Compiled().Files)
	plan, steps, err := diff.Prepare(draft, baseline, draft.AddFiles(compiled.Files), compiled)
	if err != nil {
		t.Fatal(err)
	}
	return plan, steps, read(t, draft, plan.Tree)
}

func read(t testing.TB, draft *objects.Draft, root objects.Hash) Tree {
	t.Helper()
	files, err := objects.Changes(draft, objects.Hash{}, root)
	if err != nil {
		t.Fatal(err)
	}
	found := Tree{}
	for _, file := range files {
		found[file.Path] = string(draft.Built[file.New].Data)
	}
	return found
}
