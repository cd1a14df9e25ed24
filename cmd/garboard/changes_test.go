package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/git/gittest"
)

// changeCase is a fleet before and after a change, and what diff and publish must make of it.
type changeCase struct {
	// header has "must" (refuse, warn or silent), and the "rule" and "object" of the finding.
	header        map[string]string
	before, after map[string]string
}

func readChangeCase(t *testing.T, path string) changeCase {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := changeCase{header: map[string]string{}, before: map[string]string{}, after: map[string]string{}}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(line, ":")
		c.header[key] = strings.TrimSpace(value)
	}
	sides := map[string]map[string]string{"before": c.before, "after": c.after}
	for _, file := range archive.Files {
		side, name, _ := strings.Cut(file.Name, "/")
		sides[side][name] = string(file.Data)
	}
	return c
}

func TestChanges(t *testing.T) {
	t.Setenv("GARBOARD_CACHE", t.TempDir())
	paths, _ := filepath.Glob(filepath.Join("testdata", "changes", "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			c := readChangeCase(t, path)
			dir := gittest.Init(t, c.before)
			runInFleet(t, dir, 0, "publish")
			for name := range c.before {
				if err := os.Remove(filepath.Join(dir, name)); err != nil {
					t.Fatal(err)
				}
			}
			gittest.Commit(t, dir, c.after)
			c.check(t, dir, "diff")
			c.check(t, dir, "publish")
		})
	}
}

func (c changeCase) check(t *testing.T, dir, command string) {
	t.Helper()
	status, severity := 0, model.Warning
	if c.header["must"] == "refuse" {
		status, severity = 1, model.Error
	}
	stdout, _ := runInFleet(t, dir, status, command, "--format", "json")
	var result struct{ Diagnostics []model.Diagnostic }
	if err := json.Unmarshal([]byte(stdout), &result); err != nil {
		t.Fatal(err)
	}

	if c.header["must"] == "silent" {
		if len(result.Diagnostics) > 0 {
			t.Errorf("%s must be silent, but gives %+v", command, result.Diagnostics)
		}
		return
	}
	isWanted := func(d model.Diagnostic) bool {
		return d.Rule == c.header["rule"] && d.Severity == severity && strings.Contains(d.Message, c.header["object"])
	}
	if !slices.ContainsFunc(result.Diagnostics, isWanted) {
		t.Errorf("%s must report %v, but gives %+v", command, c.header, result.Diagnostics)
	}
}
