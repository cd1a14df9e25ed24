package publish_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func preview(t *testing.T, o publish.Options, against string) diff.Report {
	t.Helper()
	plan, err := publish.Preview(t.Context(), publish.PreviewOptions{Source: o.Source, Against: against, Dir: o.Root})
	if err != nil {
		t.Fatal(err)
	}
	return plan.Report
}

// baselineVersion returns the version that a report's one change starts from.
func baselineVersion(t *testing.T, report diff.Report) any {
	t.Helper()
	if len(report.Changes) != 1 {
		t.Fatalf("want one change against %s: %+v", report.Against, report.Changes)
	}
	return report.Changes[0].Edits[0].Fields[0].Old
}

func TestPreviewFindsTheBranch(t *testing.T) {
	source := newFleet(t)
	bare, url := serve(t, source)
	at := func(root string) publish.Options { return pushing(options(root, tree("new")), url) }
	equal(t, "hydrated of "+url+", which does not exist yet", preview(t, at(source), "").Against)

	run(t, pushing(current(t, source), url), publish.Published)
	clone := gittest.Clone(t, bare)
	gittest.Git(t, clone, "branch", "hydrated", "origin/hydrated")
	bump(t, source, "2")
	run(t, pushing(current(t, source), url), publish.Published)
	equal(t, "2", baselineVersion(t, preview(t, at(source), "")))
	equal(t, "2", baselineVersion(t, preview(t, at(t.TempDir()), "")))
	equal(t, "1", baselineVersion(t, preview(t, at(clone), "")))
	gittest.Git(t, clone, "fetch", "-q")
	equal(t, "2", baselineVersion(t, preview(t, at(clone), "")))
	why := "it was built from " + gittest.Git(t, source, "rev-parse", "HEAD")[:10] + ", whose history is not at hand"
	run(t, options(clone, tree("local")), publish.Published, unknownOrder+why)
	equal(t, "local", baselineVersion(t, preview(t, at(clone), "")))
}

func TestPreviewAgainst(t *testing.T) {
	root := newFleet(t)
	first := run(t, current(t, root), publish.Published).Commit
	gittest.Git(t, root, "tag", "-a", "-m", "first", "v1", "hydrated")
	gittest.Git(t, root, "gc", "-q")
	run(t, options(root, tree("2")), publish.Published)
	copied := map[string]string{}
	for name, text := range tree("copy") {
		copied["rendered/"+name] = text
	}
	gittest.Commit(t, root, copied)
	o := options(root, tree("new"))
	o.Fleet.Out = "rendered"
	for against, want := range map[string]string{
		"hydrated": "2", "refs/heads/hydrated": "2",
		"hydrated~1": "1", "hydrated^": "1", "v1": "1", first: "1", first[:8]: "1",
		"HEAD": "copy", "rendered": "copy", testenv.WriteFiles(t, tree("folder").Replace("", "\n", "\r\n")): "folder",
	} {
		equal[any](t, want, baselineVersion(t, preview(t, o, against)))
	}
	equal(t, diff.Counts{Added: 4}, preview(t, o, t.TempDir()).Summary.Objects)
}

func TestUnreadableBaselineIsNeverAnEmptyFleet(t *testing.T) {
	root := gittest.Init(t, map[string]string{"fleet.cue": "1", "docs/a.md": "a"})
	_, url := serve(t, root)
	const hint = "; diff needs branch hydrated: fetch it with git, or name a baseline with --against"
	message := func(o publish.PreviewOptions) string {
		o.Source, o.Dir = options(root, tree("2")).Source, root
		o.Fleet.Repo = url
		if _, err := publish.Preview(t.Context(), o); err != nil {
			return err.Error()
		}
		return "no error"
	}
	against := func(name string) string { return message(publish.PreviewOptions{Against: name}) }
	const noToken = ": authentication is required; set GARBOARD_GIT_TOKEN"
	equal(t, "cannot read "+url+noToken+hint, message(publish.PreviewOptions{}))
	equal(t, "--offline forbids reading "+url+hint, message(publish.PreviewOptions{Offline: true}))
	equal(t, "nope is neither a folder nor a git ref of this clone", against("nope"))
	equal(t, "main~5 is neither a folder nor a git ref of this clone", against("main~5"))
	equal(t, "main has no tree that garboard wrote, at fleet.path or at fleet.out", against("main"))
	equal(t, "the folder docs has no .garboard file, so it is not a tree that garboard wrote", against("docs"))

	run(t, current(t, root), publish.Published)
	blob := gittest.Git(t, root, "rev-parse", "hydrated:"+configFile)
	file := filepath.Join(root, ".git", "objects", blob[:2], blob[2:])
	os.Remove(file)
	testenv.Write(t, file, "damaged")
	if got := message(publish.PreviewOptions{}); !strings.HasPrefix(got, "git object "+blob[:10]+" cannot be read: ") {
		t.Error(got)
	}
}
