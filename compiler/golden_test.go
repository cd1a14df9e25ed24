package compiler_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/testenv"
)

func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestOwnFleetEqualsGolden(t *testing.T) {
	result := mustCompile(t, compiler.Options{Dir: testenv.Root()})
	if len(result.Diagnostics) > 0 {
		t.Error(asText(result))
	}
	if diff := cmp.Diff(readTree(t, filepath.Join(testenv.Root(), "golden")), treeOf(result)); diff != "" {
		t.Errorf("golden/ differs; `make golden` rewrites it:\n%s", diff)
	}
}

func TestEKSFleetIsTheSameOnOneThreadAndMany(t *testing.T) {
	options := compiler.Options{Dir: testenv.Shared(t, "fleets", "eks"), Mirror: testenv.Shared(t, "mirror")}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := mustCompile(t, options)
	if len(one.Diagnostics) > 0 {
		t.Error(asText(one))
	}
	if addons := len(one.Applications) - 4 - 2; addons != 38 {
		t.Errorf("%d addons beside the Applications of 4 clusters and 2 hubs, want 38", addons)
	}

	runtime.GOMAXPROCS(8)
	elsewhere := t.TempDir()
	if err := os.CopyFS(elsewhere, os.DirFS(options.Dir)); err != nil {
		t.Fatal(err)
	}
	options.Dir = elsewhere
	if diff := cmp.Diff(treeOf(one), treeOf(mustCompile(t, options))); diff != "" {
		t.Error(diff)
	}
}
