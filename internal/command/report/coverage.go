package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/words"
)

// Coverage says in one line how much of a hand-written repository was checked.
func Coverage(coverage model.Coverage) string {
	applications := fmt.Sprintf("%s found, %d rendered, %d skipped",
		words.Count(coverage.Found, "Application"), coverage.Rendered, coverage.Found-coverage.Rendered)
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(coverage.Skipped)) {
		reasons = append(reasons, fmt.Sprintf("%d %s", coverage.Skipped[reason], reason))
	}
	if len(reasons) > 0 {
		applications += " (" + strings.Join(reasons, ", ") + ")"
	}
	if coverage.Partial > 0 {
		applications += fmt.Sprintf(", %d of them checked in part", coverage.Partial)
	}
	parts := []string{applications}
	if coverage.StandInValues > 0 {
		parts = append(parts, fmt.Sprintf("%d with stand-in values", coverage.StandInValues))
	}
	if coverage.UnexpandedSets > 0 {
		parts = append(parts, words.Count(coverage.UnexpandedSets, "ApplicationSet")+" not fully expanded")
	}
	if coverage.UnreadRoots > 0 {
		parts = append(parts, words.Count(coverage.UnreadRoots, "root")+" not fully read")
	}
	parts = append(parts, fmt.Sprintf("Helm %d", coverage.HelmVersion))
	return "coverage: " + strings.Join(parts, "; ")
}
