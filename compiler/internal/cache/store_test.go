package cache

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

func saved(t *testing.T) (dir string, object *model.Object) {
	t.Helper()
	dir = t.TempDir()
	object = &model.Object{
		Kind: "Pod", Name: "a", Labels: map[string]string{"a": "", "b": "c"},
		JSON: []byte("{}"), YAML: []byte("{}\n"), Digest: model.Digest{9},
	}
	s := Open(dir, "name", nil)
	s.Put(model.Digest{1}, "value", object)
	s.Close()
	return dir, object
}

func TestResultsSurviveARun(t *testing.T) {
	dir, object := saved(t)
	var value string
	objects, _ := Open(dir, "name", nil).Get(model.Digest{1}, &value)
	diff := cmp.Diff([]*model.Object{object}, objects, cmpopts.IgnoreUnexported(model.Object{}))
	if diff != "" || value != "value" {
		t.Error(value, diff)
	}
}

func TestANewEntryIsFoundInTheSameRun(t *testing.T) {
	dir, object := saved(t)
	s := Open(dir, "name", nil)
	defer s.Close()
	s.Put(model.Digest{2}, "new", object)
	var value string
	objects, _ := s.Get(model.Digest{2}, &value)
	if value != "new" || len(objects) != 1 || objects[0].Name != object.Name {
		t.Error(value, objects)
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	dir, _ := saved(t)
	path := Open(dir, "name", nil).paths[inMainFile]
	whole, _ := os.ReadFile(path)
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range []string{string(whole[:i]), string(flipped)} {
			testenv.Write(t, path, damaged)
			if _, ok := Open(dir, "name", nil).Get(model.Digest{1}, nil); ok {
				t.Fatalf("damage at byte %d goes unnoticed", i)
			}
		}
	}
}

func TestUnusedEntriesAgeOut(t *testing.T) {
	dir, _ := saved(t)
	for run := range maxAge + 1 {
		s := Open(dir, "name", nil)
		if _, ok := s.entries[model.Digest{1}]; !ok {
			t.Fatalf("it is gone after %d runs", run)
		}
		s.Put(model.Digest{2}, run)
		s.Close()
	}
	if left := len(Open(dir, "name", nil).entries); left != 1 {
		t.Errorf("%d entries are left, want only the one in use", left)
	}
}

func TestTheOldestFilesGoFirstAndTheUsersStay(t *testing.T) {
	users := []string{"0123456789abcdef0123456789abcdef", "new-1", "report.csv"}
	cacheDir := t.TempDir()
	dir := filepath.Join(cacheDir, resultsFolder)
	save := func(name string) string {
		s := Open(cacheDir, name, nil)
		s.Put(model.Digest{1}, "a result")
		s.Close()
		return filepath.Base(s.paths[inMainFile])
	}
	older, newer := save("older"), save("newer")
	for _, name := range users {
		testenv.Write(t, filepath.Join(dir, name), strings.Repeat("the user's ", 100))
	}
	for _, name := range append(users, older) {
		if err := os.Chtimes(filepath.Join(dir, name), time.Unix(1, 0), time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
	}

	trim(dir, stores(dir).Files()[0].Size())
	for _, name := range append(users, older, newer) {
		if _, err := os.Stat(filepath.Join(dir, name)); (err != nil) != (name == older) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestASmallChangeLeavesTheMainFileAlone(t *testing.T) {
	dir := t.TempDir()
	put := func(key byte, size int) (main []byte) {
		s := Open(dir, "name", nil)
		s.Put(model.Digest{key}, strings.Repeat("x", size))
		s.Close()
		main, _ = os.ReadFile(s.paths[inMainFile])
		return main
	}
	wantSizes := func(sizes ...int) {
		t.Helper()
		s := Open(dir, "name", nil)
		defer s.Close()
		for key, size := range sizes {
			var value string
			if s.Get(model.Digest{byte(key)}, &value); len(value) != size {
				t.Errorf("entry %d has %d bytes, want %d", key, len(value), size)
			}
		}
	}

	put(0, 10000)
	before := put(1, 5000)
	put(2, 10)
	if after := put(1, 20); !slices.Equal(before, after) {
		t.Error("the main file was written again")
	}
	wantSizes(10000, 20, 10)

	put(3, 5000)
	wantSizes(10000, 20, 10, 5000)
	if files := stores(filepath.Join(dir, resultsFolder)).Files(); len(files) != 1 {
		t.Errorf("%d files are left, want the supplement to be merged", len(files))
	}
}

func TestEntriesThatARunBuildsOnDoNotAge(t *testing.T) {
	dir, _ := saved(t)
	for run := range 2 * maxAge {
		s := Open(dir, "name", nil)
		s.KeepUnused()
		s.Put(model.Digest{2}, run)
		s.Close()
	}
	if _, ok := Open(dir, "name", nil).Get(model.Digest{1}, nil); !ok {
		t.Error("the entry is gone")
	}
}
