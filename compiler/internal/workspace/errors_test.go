package workspace

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

// brokenFS fails with an error that is worded as the workspace's own are.
type brokenFS struct{}

func (brokenFS) Open(string) (fs.File, error) { return nil, errors.New("is offline") }

func TestErrorsNameThePath(t *testing.T) {
	space := Remote(fstest.MapFS{"charts/values.yaml": {}, "pipe": {Mode: fs.ModeNamedPipe}}, "", "")
	for name, want := range map[string]string{
		"charts":  "charts is a folder, not a file",
		"pipe":    "pipe is not a regular file",
		"missing": "missing does not exist",
		"../up":   "../up leads outside the repository",
	} {
		if _, err := space.ReadFile(name); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	const want = "a cannot be read: is offline"
	if _, err := Remote(brokenFS{}, "", "").ReadFile("a"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
