package outdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/internal/testenv"
	"github.com/garboard/garboard/internal/tree"
)

// folder returns a folder whose files, given in order of name, each hold their name and a suffix.
func folder(path, suffix string, names ...string) tree.Folder {
	result := tree.Folder{Path: path}
	for _, name := range names {
		result.Files = append(result.Files, tree.TextFile(name, []byte(name+suffix)))
	}
	return result
}

// stagedPlan returns a finished plan that has had to put every folder on disk.
func stagedPlan(t *testing.T, dir string, folders ...tree.Folder) *Plan {
	t.Helper()
	plan, err := Open(dir, "out", nil, false)
	if err != nil {
		t.Fatal(err)
	}
	plan.stage.size.Store(memoryLimit)
	plan.Add(tree.Top())
	for _, each := range folders {
		plan.Add(each)
	}
	if err := plan.Finish(t.Context(), true); err != nil {
		t.Fatal(err)
	}
	if plan.stage.dir == "" {
		t.Fatal("nothing was staged on disk")
	}
	return plan
}

// contents returns the files in a directory, and its empty directories with a final slash.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			entries, err := os.ReadDir(filepath.Join(dir, name))
			if len(entries) == 0 && name != "." {
				files[name+"/"] = ""
			}
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestStagedFilesAreMovedIntoPlace(t *testing.T) {
	dir := testenv.WriteFiles(t, map[string]string{
		tree.Marker:               string(tree.MarkerText()),
		"README.md":               "mine",
		"clusters/one/apps/same":  "same 1",
		"clusters/one/apps/edit":  "edit 0",
		"clusters/one/apps/extra": "",
		"clusters/gone/apps/a":    "",
		"clusters/two":            "a file where a folder belongs",
		stagePrefix + "old/1/a":   "left by a run that was killed",
	})
	plan := stagedPlan(t, dir,
		folder("clusters/one/apps", " 1", "edit", "new", "same"),
		folder("clusters/two/apps", " 2", "a"))
	if err := plan.Apply(); err != nil {
		t.Fatal(err)
	}
	plan.Close()

	want := map[string]string{
		tree.Marker:              string(tree.MarkerText()),
		"README.md":              "mine",
		"clusters/one/apps/edit": "edit 1",
		"clusters/one/apps/new":  "new 1",
		"clusters/one/apps/same": "same 1",
		"clusters/two/apps/a":    "a 2",
	}
	if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestPlanThatIsNotAppliedLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	stagedPlan(t, filepath.Join(parent, "new", "out"), folder("argocd/one", "", "a")).Close()
	if left := contents(t, parent); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
