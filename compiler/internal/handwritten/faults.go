package handwritten

import (
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/standin"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/words"
)

// faults gathers what went wrong in following Applications, so that one cause is one finding.
type faults struct {
	order  []faultKey
	groups map[faultKey][]diag.Finding
	// isReal has the faults that some Application or root has, and not only stand-ins.
	isReal map[faultKey]bool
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
		if f.groups == nil {
			f.groups = map[faultKey][]diag.Finding{}
			f.isReal = map[faultKey]bool{}
		}
		f.isReal[key] = f.isReal[key] || !isForStandIn
		if f.groups[key] == nil {
			f.order = append(f.order, key)
		}
		f.groups[key] = append(f.groups[key], finding)
	}
}

func (f *faults) report(collector *diag.Collector) {
	for _, key := range f.order {
		var objects []string
		for _, each := range f.groups[key] {
			objects = append(objects, each.Object)
		}
		slices.Sort(objects)
		objects = slices.DeleteFunc(slices.Compact(objects), func(name string) bool { return name == "" })
		finding := f.groups[key][0]
		finding.Extent = diag.ExtentOf(f.groups[key])
		if len(objects) > 1 {
			message := "it affects " + words.Count(len(objects), "Application") + ": " + words.List(namesOf(objects))
			finding.Notes = append(slices.Clip(finding.Notes), model.Note{Message: message})
		}
		if last := f.groups[key][len(f.groups[key])-1]; last.At != finding.At {
			note := model.Note{Message: "also needed here", Position: last.At}
			finding.Notes = append(slices.Clip(finding.Notes), note)
		}
		if !f.isReal[key] && !isHidden(finding) {
			finding = standin.AsWarning(finding)
		}
		collector.Report(finding)
	}
}

func namesOf(objects []string) []string {
	var names []string
	for _, object := range objects {
		names = append(names, strings.TrimPrefix(object, "Application/"))
	}
	return names
}
