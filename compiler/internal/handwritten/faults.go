package handwritten

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/lists"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

// faults gathers what went wrong in following Applications, so that one cause is one finding.
type faults struct {
	groups lists.Groups[faultKey, diag.Finding]
}

type faultKey struct {
	rule    ruleid.ID
	message string
	// at is empty for an input that cannot be had, wherever it is named.
	at model.Position
}

func (f *faults) add(collector *diag.Collector, err error, object model.Resource, isForStandIn bool) {
	for _, finding := range findingsIn(err, object, nil) {
		if collector.Ignores(finding) {
			continue
		}
		key := faultKey{finding.Rule, finding.Message, finding.At}
		if finding.Unavailable() {
			key.at = model.Position{}
		}
		finding.ForStandIn = isForStandIn
		f.groups.Add(key, finding)
	}
}

func (f *faults) report(collector *diag.Collector) {
	for _, group := range f.groups.All {
		finding := group[0]
		finding.Extent = diag.ExtentOf(group)
		finding.Notes = slices.Clip(finding.Notes)
		if names := affectedBy(group); len(names) > 1 {
			message := "it affects " + words.Count(len(names), "Application") + ": " + words.List(names)
			finding.Notes = append(finding.Notes, model.Note{Message: message})
		}
		if last := group[len(group)-1]; last.At != finding.At {
			finding.Notes = append(finding.Notes, model.Note{Message: "also needed here", Position: last.At})
		}
		if !isHidden(finding) {
			finding = standin.Soften(finding, group)
		}
		collector.Report(finding)
	}
}

// affectedBy returns the objects that have a fault: an Application by its name, and another with its kind.
func affectedBy(group []diag.Finding) (names []string) {
	var objects []string
	for _, each := range group {
		if each.Object != "" {
			objects = append(objects, each.Object)
		}
	}
	for _, object := range lists.SortedSet(objects) {
		names = append(names, strings.TrimPrefix(object, "Application/"))
	}
	return names
}
