package publish_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
)

var spokes = []string{"a", "b", "c", "d"}

func spokesAt(version string) difftest.Tree {
	files := difftest.New()
	for _, spoke := range spokes {
		files.Addon(spoke, "web", configMap("web", version))
	}
	return files
}

func only(o publish.Options, clusters ...string) publish.Options {
	o.Only = clusters
	return o
}

// wantVersions takes the version of each spoke, in order.
func wantVersions(t *testing.T, repository string, versions ...string) {
	t.Helper()
	for i, spoke := range spokes {
		file := "clusters/" + spoke + "/addons/web/configmap_web.yaml"
		equal(t, strings.TrimSpace(spokesAt(versions[i])[file]), gittest.Git(t, repository, "show", "hydrated:"+file))
	}
}

// publishedSpokes returns a fleet at its second commit, and a server on which the first is published.
func publishedSpokes(t *testing.T) (root, bare, url string) {
	root = newFleet(t)
	bare, url = serve(t, root)
	run(t, pushing(options(root, spokesAt("1")), url), publish.Published)
	bump(t, root, "2")
	return root, bare, url
}

func TestBatchesThatRaceAllLand(t *testing.T) {
	t.Parallel()
	root, bare, url := publishedSpokes(t)

	var publishers sync.WaitGroup
	for _, spoke := range spokes {
		publishers.Go(func() {
			_, err := publish.Publish(t.Context(), only(pushing(options(root, spokesAt("2")), url), spoke))
			if err != nil {
				t.Error(err)
			}
		})
	}
	publishers.Wait()

	wantVersions(t, bare, "2", "2", "2", "2")
	equal(t, strings.TrimSpace(spokesAt("2")[".garboard"]), gittest.Git(t, bare, "show", "hydrated:.garboard"))
}

func TestAHoldThatWinsTheRaceIsKept(t *testing.T) {
	t.Parallel()
	root, bare, url := publishedSpokes(t)

	loser := pushing(options(root, spokesAt("2")), url)
	blocks := loser.Blocks
	overtake := sync.OnceFunc(func() {
		bump(t, root, "3")
		winner := only(pushing(options(root, spokesAt("2")), url), "a")
		winner.Fleet.Holds = []model.Hold{{Cluster: "b", Reason: "an incident"}}
		run(t, winner, publish.Published)
	})
	loser.Blocks = func(findings []model.Diagnostic) bool {
		overtake()
		return blocks(findings)
	}
	run(t, loser, publish.Published)
	wantVersions(t, bare, "2", "1", "2", "2")
}

func TestSurveyAndRestore(t *testing.T) {
	t.Parallel()
	root, bare, url := publishedSpokes(t)
	first := gittest.Git(t, root, "rev-parse", "HEAD~")
	second := gittest.Git(t, root, "rev-parse", "HEAD")
	o := pushing(options(root, spokesAt("2")), url)
	survey := func() []string {
		state, err := publish.Survey(t.Context(), only(o, "a", "b"))
		if err != nil {
			t.Fatal(err)
		}
		var lines []string
		for _, cluster := range state.Clusters {
			lines = append(lines, fmt.Sprint(cluster.SourceCommit, cluster.Pending, cluster.Waiting))
		}
		return lines
	}

	batch := run(t, only(o, "a"), publish.Published)
	run(t, only(o, "b"), publish.Published)
	equal(t, []string{second + "[] false", second + "[] false"}, survey())

	// The clone has none of the branch, so the earlier tip must be fetched.
	back := only(o, "a")
	back.Restore = &batch.Base
	run(t, back, publish.Published)
	wantVersions(t, bare, "1", "2", "1", "1")
	equal(t, []string{first + "[web] true", second + "[] false"}, survey())
	run(t, back, publish.Unchanged)

	// Going back undoes no newer commit.
	third := bump(t, root, "3")
	run(t, only(pushing(options(root, spokesAt("3")), url), "a"), publish.Published)
	gittest.Git(t, root, "switch", "-q", "--detach", second)
	equal(t, rollbackMessage(third, second), failure(t, back))
}

func TestRestoreLosesNoData(t *testing.T) {
	t.Parallel()
	root, _, url := publishedSpokes(t)
	claim := difftest.Object("v1", "PersistentVolumeClaim", "data")
	o := only(pushing(options(root, spokesAt("2").Addon("a", "db", claim)), url), "a")
	const newKind = "spoke-role: addon db needs what the role that bootstrap made for Argo CD lacks: "
	o.Restore = &run(t, o, publish.Published, newKind+"PersistentVolumeClaim").Base
	outcome, err := publish.Publish(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, publish.Blocked, outcome.Status)
	equal(t, "addon db disappears; its objects would be deleted", outcome.Diagnostics[0].Message)
}

func TestAnEditByHandOutlastsOtherBatches(t *testing.T) {
	t.Parallel()
	root, bare, url := publishedSpokes(t)
	const file = "clusters/b/addons/web/configmap_web.yaml"
	commitByHand(t, bare, map[string]string{file: configMap("web", "hotfix")})

	o := pushing(options(root, spokesAt("2")), url)
	run(t, only(o, "a"), publish.Published)
	tip := run(t, only(o, "c"), publish.Published).Commit
	run(t, only(o, "b"), publish.Published, handEdits(tip, file))
	bump(t, root, "3")
	run(t, pushing(options(root, spokesAt("3")), url), publish.Published)
}
