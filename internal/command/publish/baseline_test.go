package publish_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
)

func TestSideBranchMayPutOldValuesBack(t *testing.T) {
	root := newFleet(t)
	run(t, current(t, root), publish.Published)
	gittest.Git(t, root, "branch", "side")
	published := bump(t, root, "2")
	run(t, current(t, root), publish.Published)

	gittest.Git(t, root, "switch", "-q", "side")
	side := gittest.Commit(t, root, map[string]string{"README.md": "a"})
	o := current(t, root)
	o.DryRun = true
	run(t, o, publish.WouldPublish, fmt.Sprintf(
		"baseline: branch hydrated was built from %.10s, which %.10s does not contain; "+
			"publishing may put old values back",
		published, side))
	o.Rollback = true
	run(t, o, publish.WouldPublish)
}

func TestHotfixIsNamedBeforeItIsUndone(t *testing.T) {
	for _, filters := range []string{"false", "true"} {
		source := newFleet(t)
		bare, url := serve(t, source)
		gittest.Git(t, bare, "config", "uploadpack.allowFilter", filters)
		run(t, pushing(current(t, source), url), publish.Published)
		commitByHand(t, bare, map[string]string{configFile: configMap("web", "hotfix")})
		commitByHand(t, bare, map[string]string{"README.md": "not garboard's"})
		want := handEdits(gittest.Git(t, bare, "rev-parse", "hydrated"), configFile)

		// The source has no copy of the branch, so only its tip is fetched at first.
		o := pushing(options(source, tree("1").Addon("dev", "db")), url)
		plan, err := publish.Preview(t.Context(), publish.PreviewOptions{Source: o.Source})
		if err != nil || len(plan.Diagnostics) != 1 {
			t.Fatalf("%+v, %v", plan, err)
		}
		equal(t, want, "baseline: "+plan.Diagnostics[0].Message)
		o.DryRun = true
		run(t, o, publish.WouldPublish, want)

		preparing := pushing(options(source, tree("1").Replace("", "dev-web", "site")), url)
		preparing.Prepare, preparing.DryRun = true, true
		run(t, preparing, publish.WouldPublish, want)

		// Once the fleet has the same change, nothing is undone.
		run(t, pushing(options(source, tree("hotfix").Addon("dev", "db")), url), publish.Published)
	}
}

func TestHotfixAmendedIntoAPublication(t *testing.T) {
	source := newFleet(t)
	bare, url := serve(t, source)
	run(t, pushing(current(t, source), url), publish.Published)
	gittest.Git(t, bare, "config", "receive.denyNonFastForwards", "false")
	amend := func(files map[string]string) {
		other := gittest.Clone(t, bare, "-b", "hydrated")
		gittest.Commit(t, other, files)
		gittest.Git(t, other, "reset", "--soft", "HEAD^")
		gittest.Git(t, other, "commit", "-q", "--amend", "--no-edit")
		gittest.Git(t, other, "push", "-qf")
	}
	o := pushing(options(source, tree("2")), url)
	o.DryRun = true

	amend(map[string]string{"README.md": "not garboard's"})
	run(t, o, publish.WouldPublish)

	amend(map[string]string{configFile: configMap("web", "hotfix")})
	run(t, o, publish.WouldPublish, fmt.Sprintf(
		"baseline: commit %.10s of branch hydrated was edited after garboard made it; publishing may undo that in %s",
		gittest.Git(t, bare, "rev-parse", "hydrated"), configFile))
}

// withRoot gives a tree the root Application by which a fleet is recognised.
func withRoot(files difftest.Tree) difftest.Tree {
	files["argocd/hub/application_garboard.yaml"] = difftest.Object("argoproj.io/v1alpha1", "Application", "garboard")
	return files
}

func TestMissingBaseline(t *testing.T) {
	elsewhere := func(branch, found string) string {
		const message = "baseline: nothing is published to branch %s, so deletions cannot be checked; %s has this fleet"
		return fmt.Sprintf(message, branch, found)
	}
	source := newFleet(t)
	bare, url := serve(t, source)
	gittest.Git(t, bare, "config", "uploadpack.allowFilter", "true")
	at := func(root, url, branch string) publish.Options {
		o := pushing(options(root, withRoot(tree("1"))), url)
		o.Fleet.Branch, o.DryRun = branch, true
		return o
	}
	first := at(source, url, "hydrated")
	first.DryRun = false
	equal(t, true, run(t, first, publish.Published).NoBaseline)
	clone := gittest.Clone(t, bare)

	t.Run("fleet.branch changed", func(t *testing.T) {
		run(t, at(source, url, "live"), publish.WouldPublish, elsewhere("live", "hydrated"))
	})
	t.Run("fleet.repo changed", func(t *testing.T) {
		_, other := serve(t, source)
		run(t, at(clone, other, "hydrated"), publish.WouldPublish, elsewhere("hydrated", "origin/hydrated"))
	})
	t.Run("the branch was deleted", func(t *testing.T) {
		gittest.Git(t, bare, "branch", "-D", "hydrated")
		run(t, at(clone, url, "hydrated"), publish.WouldPublish, elsewhere("hydrated", "origin/hydrated"))

		before := gittest.Commit(t, source, map[string]string{"README.md": "adds a file"})
		run(t, at(source, url, "hydrated"), publish.WouldPublish)
		bump(t, source, "2")
		o := at(source, url, "hydrated")
		run(t, o, publish.WouldPublish)
		o.Compile = func(context.Context, string) *diff.Compiled { return nil }
		run(t, o, publish.WouldPublish,
			"baseline: nothing is published to branch hydrated, and the fleet has changed since "+before[:10]+
				", which cannot be compiled here for comparison")
	})
}
