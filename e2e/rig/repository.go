package rig

import (
	"archive/tar"
	"errors"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/garboard/garboard/e2e/effect"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

// Repository is a user's checkout, whose origin is a git server on loopback.
type Repository struct {
	Dir, URL string

	rig *Rig
	// bare is the server's copy.
	bare string
}

// NewRepository makes a repository with no commits.
func (r *Rig) NewRepository(t testing.TB) *Repository {
	t.Helper()
	parent := t.TempDir()
	repo := &Repository{Dir: filepath.Join(parent, "fleet"), rig: r, bare: filepath.Join(parent, "fleet.git")}
	repo.URL = gittest.Serve(t, gittest.Handler(t, repo.bare, ""))
	r.Run(t, parent, `
		git init --quiet --initial-branch main --bare fleet.git
		git -C fleet.git config http.receivepack true
		git -C fleet.git config receive.autogc false
		git init --quiet --initial-branch main fleet
		git -C fleet config gc.auto 0
		git -C fleet remote add origin `+repo.URL)
	return repo
}

// Run runs a shell script in the checkout. It must succeed.
func (repo *Repository) Run(t testing.TB, script string) string {
	t.Helper()
	return repo.rig.Run(t, repo.Dir, script)
}

// Write writes a file of the checkout.
func (repo *Repository) Write(t testing.TB, name, content string) {
	t.Helper()
	testenv.Write(t, filepath.Join(repo.Dir, name), content)
}

// Commit commits every file of the checkout.
func (repo *Repository) Commit(t testing.TB) {
	t.Helper()
	repo.Run(t, "git add --all && git commit --quiet --allow-empty --message 'Change the fleet'")
}

// Tip returns the commit of the hydrated branch on the server.
func (repo *Repository) Tip(t testing.TB) string {
	t.Helper()
	return gittest.Git(t, repo.bare, "rev-parse", "hydrated")
}

// Published returns the objects that the server's copy holds at a commit, of the kinds that snapshots hold.
func (repo *Repository) Published(t testing.TB, commit string) map[effect.Key]bool {
	t.Helper()
	published := map[effect.Key]bool{}
	files := tar.NewReader(strings.NewReader(repo.rig.Run(t, repo.bare, "git archive "+commit)))
	for {
		file, err := files.Next()
		if errors.Is(err, io.EOF) {
			return published
		}
		check(t, err)
		if path.Ext(file.Name) != ".yaml" {
			continue
		}

		text, err := io.ReadAll(files)
		check(t, err)
		var object unstructured.Unstructured
		check(t, yaml.Unmarshal(text, &object.Object))
		if isInSnapshots(object.GetKind()) {
			// Both argocd/<hub> and clusters/<cluster> name the cluster second.
			published[keyOf(strings.Split(file.Name, "/")[1], object)] = true
		}
	}
}

func isInSnapshots(kind string) bool {
	return slices.ContainsFunc(resources, func(each resource) bool { return each.kind == kind })
}

// Observe says what happened between two states to each object that either commit holds.
// It goes by UIDs, by git and by the results of syncs, and asks garboard nothing.
func (repo *Repository) Observe(t testing.TB, before, after State) effect.Effects {
	t.Helper()
	isInGit := repo.Published(t, after.Commit)
	observed := Compare(before.Objects, after.Objects, repo.Published(t, before.Commit), isInGit)

	for _, application := range after.Applications {
		for _, refused := range application.refused(after.Commit) {
			cluster := application.cluster()
			key := effect.Key{Cluster: cluster, Kind: refused.Kind, Namespace: refused.Namespace, Name: refused.Name}
			// The result of a sync gives the destination's namespace to an object that has none.
			if !isInGit[key] {
				key.Namespace = ""
			}
			observed[key] = effect.Refused
		}
	}
	return observed
}

// Compare says what happened between two snapshots to each object that was or is in git.
func Compare(before, after Snapshot, wasInGit, isInGit map[effect.Key]bool) effect.Effects {
	observed := effect.Effects{}
	for _, keys := range []map[effect.Key]bool{wasInGit, isInGit} {
		for key := range keys {
			happened := effectOn(before[key], after[key], isInGit[key])
			if happened != effect.None {
				observed[key] = happened
			}
		}
	}
	return observed
}

func effectOn(before, after Object, isInGit bool) effect.Effect {
	switch {
	case before.UID == "" && after.UID == "":
		return effect.None
	case before.UID == "":
		return effect.Created
	case after.UID == "":
		return effect.Deleted
	case before.UID != after.UID:
		return effect.Replaced
	case !isInGit:
		return effect.Left
	case before.content != after.content:
		return effect.Updated
	}
	return effect.None
}

// Predict runs `garboard diff` against a commit, with every deletion permitted. Without paths, it is for a fleet.
// It leaves out the kinds that snapshots do not hold.
func (repo *Repository) Predict(t testing.TB, commit string, paths ...string) effect.Prediction {
	t.Helper()
	const command = "garboard diff --offline --format json --allow-delete '*' --against "
	output := repo.Run(t, command+commit+" "+strings.Join(paths, " "))
	prediction, err := effect.ParsePrediction([]byte(output))
	check(t, err)
	maps.DeleteFunc(prediction.Effects, func(key effect.Key, _ effect.Effect) bool { return !isInSnapshots(key.Kind) })
	return prediction
}
