package compiler_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/internal/testenv"
)

// The work takes a second or two and then ends, as it runs on after the call has returned.
func TestCompileReturnsAtItsDeadline(t *testing.T) {
	const slow = `len([for a in list.Range(0, 700, 1) for b in list.Range(0, 700, 1) if a < 0 {b}])`
	dir := writeFleet(t, "import \"list\"\n_slow: "+slow, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := compiler.Compile(ctx, compiler.Options{Dir: dir}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestPruningRemovesOnlyOldFilesOfGarboard(t *testing.T) {
	oldBlob := "sources/blobs/" + strings.Repeat("a", 64)
	newBlob := "sources/blobs/" + strings.Repeat("b", 64)
	files := map[string]string{
		"results/report.csv":                 "the user's",
		"results/" + strings.Repeat("c", 32): "the user's",
		"results/june/report.csv":            "the user's",
		"sources/main.c":                     "the user's",
		"sources/blobs/logo.png":             "the user's",
		oldBlob:                              "old",
		newBlob:                              "new",
	}
	cache := testenv.WriteFiles(t, files)
	for name := range files {
		if name == newBlob {
			continue
		}
		if err := os.Chtimes(filepath.Join(cache, name), time.Time{}, time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
	}

	if freed, err := compiler.PruneCache(cache, time.Now().Add(-time.Hour)); freed != 3 || err != nil {
		t.Errorf("freed %d bytes, %v", freed, err)
	}
	delete(files, oldBlob)
	if diff := cmp.Diff(files, readTree(t, cache)); diff != "" {
		t.Errorf("after pruning:\n%s", diff)
	}

	if err := compiler.ClearCache(cache); err != nil {
		t.Fatal(err)
	}
	delete(files, newBlob)
	if diff := cmp.Diff(files, readTree(t, cache)); diff != "" {
		t.Errorf("after clearing:\n%s", diff)
	}
}
