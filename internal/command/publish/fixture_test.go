package publish_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/catalog"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/diff/difftest"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
)

const (
	token      = "t0ken-of-the-bot"
	configFile = "clusters/dev/addons/web/configmap_web.yaml"
)

// tree is a fleet in which one object has the given version.
func tree(version string) difftest.Tree {
	return difftest.New().Addon("dev", "web", configMap("web", version))
}

func configMap(name, version string) string {
	return difftest.Object("v1", "ConfigMap", name, fmt.Sprintf("data: {version: %q}", version))
}

// largeTree has enough distinct files to be stored as a pack.
func largeTree(version string) difftest.Tree {
	var objects []string
	for i := range 120 {
		objects = append(objects, configMap(fmt.Sprint("c", i), version))
	}
	return tree(version).Addon("dev", "many", objects...)
}

func newFleet(t *testing.T) string { return gittest.Init(t, map[string]string{"fleet.cue": "1"}) }

func options(root string, files difftest.Tree) publish.Options {
	return publish.Options{
		Source:  publish.Source{Compiled: files.Compiled(), Root: root},
		Inputs:  []string{"fleet.cue"},
		Compile: compileEarlier,
		Blocks: func(found []model.Diagnostic) bool {
			return slices.ContainsFunc(found, func(d model.Diagnostic) bool { return d.Severity == model.Error })
		},
	}
}

// current stands in for the compiler: the content of fleet.cue is the version.
func current(t *testing.T, root string) publish.Options {
	t.Helper()
	version, err := os.ReadFile(filepath.Join(root, "fleet.cue"))
	if err != nil {
		t.Fatal(err)
	}
	return options(root, tree(string(version)))
}

func compileEarlier(_ context.Context, dir string) *diff.Compiled {
	version, err := os.ReadFile(filepath.Join(dir, "fleet.cue"))
	if err != nil {
		return nil
	}
	compiled := tree(string(version)).Compiled()
	compiled.Fleet.Repo = catalog.PlaceholderRepo
	return &compiled
}

func pushing(o publish.Options, url string) publish.Options {
	o.Push = true
	o.Fleet.Repo = url
	o.Credentials.Token = token
	return o
}

// serve returns a bare copy of a repository, and its URL.
func serve(t *testing.T, source string) (bare, url string) {
	bare = gittest.Bare(t, source)
	return bare, gittest.Serve(t, gittest.Handler(t, bare, token))
}

func bump(t *testing.T, root, version string) string {
	t.Helper()
	return gittest.Commit(t, root, map[string]string{"fleet.cue": version})
}

// run expects a status, and findings only if they are given.
func run(t *testing.T, o publish.Options, status publish.Status, findings ...string) *publish.Outcome {
	t.Helper()
	outcome, err := publish.Publish(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range outcome.Diagnostics {
		got = append(got, d.Rule+": "+d.Message)
	}
	equal(t, status, outcome.Status)
	equal(t, findings, got)
	return outcome
}

// failure returns the message of a run that must fail.
func failure(t *testing.T, o publish.Options) string {
	t.Helper()
	outcome, err := publish.Publish(t.Context(), o)
	if err == nil {
		t.Fatalf("no error, but %+v", outcome)
	}
	return err.Error()
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantVersion(t *testing.T, repository, ref, version string) {
	t.Helper()
	equal(t, strings.TrimSpace(tree(version)[configFile]), gittest.Git(t, repository, "show", ref+":"+configFile))
}

// commitByHand commits files to the hydrated branch of a bare repository, as someone else would.
func commitByHand(t *testing.T, bare string, files map[string]string) {
	t.Helper()
	other := gittest.Clone(t, bare, "-b", "hydrated")
	gittest.Commit(t, other, files)
	gittest.Git(t, other, "push", "-q")
}

func rollbackMessage(published, source string) string {
	return fmt.Sprintf("branch hydrated was built from %.10s, which is newer than %.10s; ", published, source) +
		"publishing would roll it back; a late CI job needs nothing done; to go back on purpose, pass --rollback"
}

const unknownOrder = "not-checked: cannot tell whether this would roll back branch hydrated: "

func handEdits(tip, files string) string {
	const message = "baseline: publishing would undo what was committed by hand to branch hydrated, up to %.10s: %s"
	return fmt.Sprintf(message, tip, files)
}
