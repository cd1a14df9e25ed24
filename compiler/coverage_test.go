package compiler_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/testenv"
)

func TestCoverage(t *testing.T) {
	type skipped = map[model.SkipReason]int
	for name, want := range map[string]model.Coverage{
		"root-values":           {Found: 2, Rendered: 2, Skipped: skipped{}},
		"root-installer-values": {Found: 2, Rendered: 2, Skipped: skipped{}, StandInValues: 2, UnreadRoots: 1},
		"hidden-root":           {Skipped: skipped{}, UnreadRoots: 1},
		"hidden-base":           {Found: 2, Skipped: skipped{model.SkipUnavailable: 2}, Partial: 1},
		"hidden-base-own-fault": {Found: 1, Skipped: skipped{model.SkipFailed: 1}},
		"plugin-blind":          {Found: 1, Skipped: skipped{model.SkipPlugin: 1}, Partial: 1},
		"stand-in-merge":        {Found: 2, Skipped: skipped{model.SkipNoCluster: 2}, Partial: 2, UnexpandedSets: 1},
	} {
		t.Run(name, func(t *testing.T) {
			files := readRuleCase(t, "testdata/repos/"+name+".txtar").files
			options := compiler.Options{Dir: testenv.WriteFiles(t, files), Offline: true}
			result := lintWith(t, compiler.LintOptions{Options: options})
			want.HelmVersion = model.Helm4
			if diff := cmp.Diff(&want, result.Coverage); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			standIns := 0
			for _, application := range result.Applications {
				if application.StandIn {
					standIns++
				}
			}
			if want := want.StandInValues + want.Skipped[model.SkipNoCluster]; standIns != want {
				t.Errorf("%d Applications are marked as stand-ins, want %d", standIns, want)
			}
		})
	}
}
