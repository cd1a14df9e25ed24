package publish_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/garboard/garboard/internal/command/publish"
	"github.com/garboard/garboard/internal/git/gittest"
	"github.com/garboard/garboard/internal/testenv"
)

func uncommitted(changes string) string {
	return "the fleet has uncommitted changes: " + changes + "; commit them, or pass --allow-dirty"
}

func TestUncommittedChanges(t *testing.T) {
	inputs := []string{
		"fleet.cue", "clusters/dev.yaml", "addons/deep/web.cue", "../shared/values.yaml", "terraform/prd.json",
		"chart/Chart.yaml", "chart/templates/a.tpl", "manifests/a.yaml", "manifests/b.yaml", "manifests/sub/c.yaml",
	}
	files := map[string]string{}
	others := []string{
		"README.md", "rendered/clusters/dev/a.yaml", "terraform/old.json", "terraform/stg.json", "../other/x.cue",
	}
	for _, name := range slices.Concat(inputs, others) {
		files[filepath.Join("fleet", name)] = "one\ntwo\n"
	}
	source := gittest.Init(t, files)
	for _, test := range []struct{ write, remove, want string }{
		{},
		{write: "fleet.cue", want: "fleet.cue (modified)"},
		{write: "../shared/values.yaml", want: "../shared/values.yaml (modified)"},
		{write: "clusters/new.cue", want: "clusters/new.cue (untracked)"},
		{remove: "clusters/dev.yaml", want: "clusters/dev.yaml (deleted)"},
		{remove: "addons/deep/web.cue", want: "addons/deep/web.cue (deleted)"},
		{remove: "chart/templates/a.tpl", want: "chart/templates/a.tpl (deleted)"},
		{remove: "manifests/b.yaml", want: "manifests/b.yaml (deleted)"},
		{remove: "manifests/sub/c.yaml", want: "manifests/sub/c.yaml (deleted)"},
		{write: "README.md", remove: "rendered/clusters/dev/a.yaml"},
		{write: "notes.txt", remove: "terraform/old.json"},
		{remove: "../other/x.cue"},
	} {
		root := filepath.Join(gittest.Clone(t, source, "--config", "core.autocrlf=true"), "fleet")
		o := options(root, tree("1"))
		o.Inputs = slices.DeleteFunc(slices.Clone(inputs), func(name string) bool { return name == test.remove })
		o.Inputs = append(o.Inputs, "chart/", "manifests/")
		if test.write != "" {
			testenv.Write(t, filepath.Join(root, test.write), "changed")
		}
		if strings.HasSuffix(test.write, ".cue") {
			o.Inputs = append(o.Inputs, test.write)
		}
		if test.remove != "" {
			os.Remove(filepath.Join(root, test.remove))
		}
		if test.want != "" {
			equal(t, uncommitted(test.want), failure(t, o))
			o.AllowDirty = true
		}
		run(t, o, publish.Published)
		equal(t, test.want != "", strings.Contains(gittest.Git(t, root, "log", "hydrated"), "Source-Dirty: true"))
	}
}

func TestInputsBehindLinksSubmodulesAndFilters(t *testing.T) {
	root := gittest.Init(t, map[string]string{
		"fleet.cue": "1", "real/values.yaml": "a", ".gitattributes": "stamped.txt ident\n", "stamped.txt": "$Id$",
	})
	if err := os.Symlink("real", filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	addSubmodule(t, root, "module")
	gittest.Commit(t, root, nil)
	os.Remove(filepath.Join(root, "stamped.txt"))
	gittest.Git(t, root, "checkout", "stamped.txt")
	later := time.Now().Add(time.Second)
	if err := os.Chtimes(filepath.Join(root, ".git", "index"), later, later); err != nil {
		t.Fatal(err)
	}
	o := current(t, root)
	o.Inputs = []string{"link/values.yaml", "module/a.txt", "stamped.txt"}
	run(t, o, publish.Published)
	for _, name := range o.Inputs {
		testenv.Write(t, filepath.Join(root, name), "b")
	}
	equal(t, uncommitted("link/values.yaml (modified), module/a.txt (modified), stamped.txt (modified)"), failure(t, o))
}

func addSubmodule(t *testing.T, root, folder string) {
	t.Helper()
	module := gittest.Init(t, map[string]string{"a.txt": "a"})
	gittest.Git(t, root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", module, folder)
}

func TestSubmoduleThatIsNotCheckedOut(t *testing.T) {
	source := newFleet(t)
	addSubmodule(t, source, "manifests/shared")
	addSubmodule(t, source, "unrelated")
	gittest.Commit(t, source, nil)
	without := gittest.Clone(t, source)

	for _, searched := range []string{"manifests/", "manifests/shared/"} {
		o := current(t, without)
		o.Inputs = append(o.Inputs, searched)
		equal(t, uncommitted("manifests/shared (a submodule that is not checked out)"), failure(t, o))
		o.Root, o.DryRun = source, true
		run(t, o, publish.WouldPublish)
	}
}

func TestCheckoutThatCannotBeRead(t *testing.T) {
	bare, url := serve(t, newFleet(t))
	root := t.TempDir()
	gittest.Git(t, root, "init", "-q", "--object-format=sha256")
	const reason = "garboard cannot read a git repository with extensions.objectFormat = sha256"
	o := options(root, tree("1"))
	equal(t, reason+", so there is no local branch to move; pass --push and --source-commit", failure(t, o))
	o = pushing(o, url)
	equal(t, reason+", so the source commit is unknown; pass --source-commit", failure(t, o))
	o.SourceCommit = "abc123\nSigned-off-by: x"
	equal(t, `--source-commit "abc123\nSigned-off-by: x" is not the hash of a commit`, failure(t, o))
	o.SourceCommit = strings.Repeat("ab", 32)
	run(t, o, publish.Published, "not-checked: cannot look for uncommitted changes: "+reason)
	recorded := gittest.Git(t, bare, "log", "--format=%(trailers:key=Source-Commit,valueonly)", "hydrated")
	equal(t, o.SourceCommit, recorded)
}
