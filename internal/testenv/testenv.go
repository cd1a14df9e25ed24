// Package testenv finds what some tests need beyond Go and git. A test that
// lacks it is skipped, unless the variable named by Complete is set.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Complete is the variable by which .ci/run says that it has installed every
// program, so that a missing one is a failure. CI itself is not consulted,
// because every CI service sets that, and a plain `make test` must pass there.
const Complete = "GARBOARD_TEST_COMPLETE"

// Root returns the folder of this repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Shared returns a path under the "shared" folder beside the repository, which
// holds the mirror of real charts. Without that folder the test is always skipped.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	shared := filepath.Join(Root(), "..", "shared")
	if _, err := os.Stat(shared); err != nil {
		t.Skip("needs ../shared")
	}
	path := filepath.Join(shared, filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		missing(t, "../shared/"+filepath.Join(elements...))
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	if testing.Short() {
		t.Skipf("-short starts no %s", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

// WriteFiles writes files, named by slash paths, into a new temporary folder and returns it.
func WriteFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		Write(t, filepath.Join(dir, filepath.FromSlash(name)), content)
	}
	return dir
}

// Write writes one file, with the folders above it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv(Complete) != "" {
		t.Fatalf("%s is missing, and %s is set", what, Complete)
	}
	t.Skipf("needs %s", what)
}
