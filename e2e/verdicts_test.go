package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/e2e/rig"
)

// TestVerdicts holds lint to a running Argo CD: what it reports does happen, and what its hints say ends it.
func TestVerdicts(t *testing.T) {
	requireLive(t)
	r := rig.StartInstalled(t, []string{"mgmt"}, []string{"dev"})
	t.Run("drift", func(t *testing.T) {
		t.Cleanup(func() { r.Reset(t) })
		driftVerdicts(&scenario{T: t, rig: r, repo: r.NewRepository(t)})
	})
	t.Run("deadlocks", func(t *testing.T) { deadlockVerdicts(&scenario{T: t, rig: r, repo: r.NewRepository(t)}) })
}

// lint writes a fleet, and returns one rule's findings by addon.
func (s *scenario) lint(rule string, parts ...string) map[string][]model.Diagnostic {
	s.Helper()
	s.write(parts...)
	var result struct{ Diagnostics []model.Diagnostic }
	check(s.T, json.Unmarshal([]byte(s.repo.Run(s, "garboard lint --format json")), &result))
	found := map[string][]model.Diagnostic{}
	for _, each := range result.Diagnostics {
		if each.Rule == rule {
			found[each.Addon] = append(found[each.Addon], each)
		}
	}
	return found
}

// snippets returns the parts of a hint that are there to be pasted, which two spaces set off.
func snippets(hint string) []string {
	var pasted []string
	for i, part := range strings.Split(hint, "  ") {
		if i%2 == 1 {
			pasted = append(pasted, part)
		}
	}
	return pasted
}

// objectsOf returns the objects that some findings are about, sorted.
func objectsOf(findings []model.Diagnostic) []string {
	var objects []string
	for _, finding := range findings {
		objects = append(objects, finding.Object)
		for _, note := range finding.Notes {
			if others, isList := strings.CutPrefix(note.Message, "the same for "); isList {
				objects = append(objects, strings.Split(others, ", ")...)
			}
		}
	}
	slices.Sort(objects)
	return slices.Compact(objects)
}
