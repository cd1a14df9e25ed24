package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/e2e/rig"
)

const openProject = `apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: all, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{name: "*", namespace: "*"}]
`

// pathCommit is several changes to a hand-written repository, each to Applications of its own.
type pathCommit struct {
	name string
	// describe adds those Applications, as they are before or after the commit.
	describe func(r *revision, isAfter bool)
	want     claims
}

// claims lists those with each effect, as `namespace/name`. It leaves out those that a race decides.
type claims map[effect.Effect][]string

var pathCommits = []pathCommit{
	{"remove Applications", removeApplications, claims{
		effect.Deleted: {"shop/cascades", "shop/grandchild"},
		effect.Left:    {"shop/orphans", "shop/spared-final", "shop/spared-plain"},
	}},
	{"remove from ApplicationSets", removeFromSets, claims{
		effect.Deleted: {"shop/syncs-b", "shop/gone-a"},
		effect.Left:    {"shop/preserves-b", "shop/creates-b", "shop/updates-b", "shop/gone-preserves-a"},
	}},
	{"remove objects", removeObjects, claims{
		effect.Deleted: {"shop/prunes-b"},
		effect.Left:    {"shop/manual-b", "shop/automated-b"},
	}},
	{"rename and move", renameAndMove, claims{
		effect.Created: {"store/moves", "store/copies", "store/follows-a"},
		effect.Deleted: {"shop/moves", "shop/follows-a"},
		effect.Left:    {"shop/copies", "shop/stays-a", "shop/sticks-a", "shop/waits"},
		effect.None:    {"shop/adopted", "store/stays-a", "store/sticks-a", "store/waits"},
	}},
}

func removeApplications(r *revision, isAfter bool) {
	r.addParent(app{name: "careful", parent: "root", finalizer: finalizer, automated: notPruning})
	if isAfter {
		return
	}
	r.addParent(app{name: "nested", parent: "root", finalizer: finalizer, automated: notPruning})
	for _, each := range []app{
		{name: "cascades", parent: "root", finalizer: finalizer},
		{name: "orphans", parent: "root", finalizer: noFinalizer},
		{name: "spared-final", parent: "careful", finalizer: finalizer},
		{name: "spared-plain", parent: "careful", finalizer: noFinalizer},
		{name: "grandchild", parent: "nested", finalizer: finalizer},
	} {
		each.automated = pruning
		r.add(each, each.name)
	}
}

func removeFromSets(r *revision, isAfter bool) {
	const preserve = "preserveResourcesOnDeletion: true"
	const createOnly = "applicationsSync: create-only"
	elements := []string{"a"}
	if !isAfter {
		for _, set := range []appSet{
			{name: "gone"},
			{name: "gone-preserves", policy: preserve},
			{name: "gone-creates", policy: createOnly},
			{name: "gone-held", policy: createOnly, finalizer: finalizer},
		} {
			set.elements = elements
			r.addSet(set)
		}
		elements = []string{"a", "b"}
	}
	for name, policy := range map[string]string{
		"syncs": "", "preserves": preserve, "creates": createOnly, "updates": "applicationsSync: create-update",
	} {
		r.addSet(appSet{name: name, policy: policy, elements: elements})
	}
}

func removeObjects(r *revision, isAfter bool) {
	for name, automated := range map[string]string{"manual": manual, "automated": notPruning, "prunes": pruning} {
		claims := []string{name + "-a", name + "-b"}
		if isAfter {
			claims[1] = name + "-c"
		}
		r.add(app{name: name, parent: "root", finalizer: finalizer, automated: automated}, claims...)
	}
}

func renameAndMove(r *revision, isAfter bool) {
	prefix, namespace := "old-", "shop"
	if isAfter {
		prefix, namespace = "new-", "store"
	}
	for name, itsFinalizer := range map[string]string{"renamed": finalizer, "adopted": noFinalizer} {
		r.add(app{name: prefix + name, parent: "root", finalizer: itsFinalizer, automated: pruning, folder: name}, name)
	}

	r.add(app{name: "moves", parent: "root", automated: pruning, namespace: namespace}, "moves")
	r.add(app{name: "copies", parent: "root", automated: notPruning, namespace: namespace}, "copies")
	r.addParent(app{name: "manual-parent", parent: "root", automated: manual})
	r.add(app{name: "waits", parent: "manual-parent", automated: pruning, namespace: namespace}, "waits")
	for name, mode := range map[string]string{
		"follows": "create-update", "stays": "create-only", "sticks": "create-delete",
	} {
		policy := "applicationsSync: " + mode
		r.addSet(appSet{name: name, policy: policy, elements: []string{"a"}, namespace: namespace})
	}
}

// TestDiffPaths checks what commits to a hand-written repository do, and that `diff PATH` said so.
func TestDiffPaths(t *testing.T) {
	requireLive(t)
	r := rig.StartInstalled(t, []string{inCluster}, nil)
	r.StartApplicationSets(t, inCluster)
	repo := r.NewRepository(t)

	old, commit := pushRevision(t, repo, 0)
	repo.Run(t, `kubectl() { command kubectl --context in-cluster "$@"; }
		kubectl create namespace shop
		kubectl create namespace store
		kubectl apply -f project.yaml -f root.yaml`)
	for _, name := range []string{"manual", "manual-parent"} {
		r.Await(t, name, "to exist", func(a rig.Application) bool { return a.Name != "" })
		const sync = ` --type merge --patch '{"operation": {"sync": {}}}'`
		r.Kubectl(t, inCluster, "--namespace argocd patch application/"+name+sync)
	}
	before := r.AwaitGreen(t, commit)
	for key := range old.objects {
		if before.Objects[key].UID == "" {
			t.Fatalf("%s was never deployed", key)
		}
	}

	for i, each := range pathCommits {
		next, commit := pushRevision(t, repo, i+1)
		predicted := repo.Predict(t, before.Commit, ".")
		after := r.Settle(t, commit)
		observed := rig.Compare(before.Objects, after.Objects, old.objects, next.objects)
		t.Run(each.name, func(t *testing.T) {
			requirePredicted(t, predicted, observed)
			requireClaims(t, each.want, predicted, observed)
		})
		old, before = next, after
	}
}

// pushRevision pushes the repository as it is after some of the commits.
func pushRevision(t *testing.T, repo *rig.Repository, done int) (*revision, string) {
	t.Helper()
	r := &revision{url: repo.URL, files: map[string]string{}, objects: map[effect.Key]bool{}}
	r.files["project.yaml"] = openProject
	r.addParent(app{name: "root", finalizer: finalizer, automated: pruning})
	for i, each := range pathCommits {
		each.describe(r, i < done)
	}

	repo.Run(t, "git rm -r --quiet --ignore-unmatch .")
	for name, text := range r.files {
		repo.Write(t, name, text)
	}
	repo.Commit(t)
	return r, strings.TrimSpace(repo.Run(t, "git push --quiet origin main && git rev-parse HEAD"))
}

// requirePredicted fails wherever diff predicted something else. Nobody does what an effect waits for.
func requirePredicted(t *testing.T, predicted effect.Prediction, observed effect.Effects) {
	t.Helper()
	for _, key := range effect.SortedKeys(predicted.Effects, observed) {
		said, wait, happened := predicted.Effects[key], predicted.Waits[key], observed[key]
		isRight := predicted.Judge(key, happened) != effect.Wrong
		switch {
		case wait != "":
			isRight = happened == effect.None || happened == effect.Left && said == effect.Deleted
		case predicted.Races[key] && key.Kind == "Application":
			isRight = isRight || happened == effect.Left
		case said == effect.Updated && key.Kind == "Application":
			// Every edit of an Application here can be seen.
			isRight = happened == effect.Updated
		}
		t.Logf("%s is %q; predicted %q, race %t, waiting for %q", key, happened, said, predicted.Races[key], wait)
		if !isRight {
			t.Errorf("%s: diff predicted %q, but Argo CD made it %q", key, said, happened)
		}
	}
}

func requireClaims(t *testing.T, want claims, predicted effect.Prediction, observed effect.Effects) {
	t.Helper()
	for wanted, names := range want {
		for _, claim := range names {
			key, err := effect.ParseKey(inCluster + "/PersistentVolumeClaim/" + claim)
			check(t, err)
			if observed[key] != wanted {
				t.Errorf("%s is %q, want %q", key, observed[key], wanted)
			}
		}
	}
	for key, happened := range observed {
		// A claim is named after its Application.
		namesIt := func(message string) bool { return strings.Contains(message, key.Name+" ") }
		if effect.LosesClaim(key, happened) && !slices.ContainsFunc(predicted.Deletions[inCluster], namesIt) {
			t.Errorf("%s went without a deletion finding: %q", key, predicted.Deletions)
		}
	}
}
