package handwritten

import (
	"fmt"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/render/helm"
	"github.com/garboard/garboard/internal/ruleid"
)

// checkRootValues reports the misspelt keys in root charts' values.
func (a *assembly) checkRootValues(trees []*appTree) {
	readByChildren := map[string]bool{}
	for _, application := range a.applications {
		for _, source := range application.Sources {
			for _, layer := range source.Values {
				readByChildren[layer.Origin.File] = true
			}
		}
	}
	for _, t := range trees {
		if t.objects == nil {
			continue
		}
		for _, use := range t.objects.charts {
			for _, finding := range misspeltValues(use) {
				if !readByChildren[finding.At.File] {
					a.Collector.Report(finding)
				}
			}
		}
	}
}

// misspeltValues passes over an unread key with no near name, since the chart's installer often reads the same file.
func misspeltValues(use helm.Use) (findings []diag.Finding) {
	if use.Chart == nil {
		return nil
	}
	reads, err := use.Chart.Reads()
	if err != nil {
		return nil // rendering reports a chart that cannot be loaded
	}
	for _, unread := range reads.Check(use.Values) {
		correction := reads.Correction(unread)
		if correction.Meant == "" {
			continue // before its line is looked for, which is slow
		}
		if at := use.Values[unread.Layer].Origin.At(unread.Path...); at.File != "" {
			findings = append(findings, diag.Finding{
				Rule:       ruleid.UnknownValue,
				At:         at,
				Subject:    diag.Subject{Handwritten: true},
				Message:    fmt.Sprintf("nothing in the chart %s reads the value %s", use.Chart.Name(), unread.Path),
				Correction: correction,
			})
		}
	}
	return findings
}
