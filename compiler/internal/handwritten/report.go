package handwritten

import (
	"cmp"
	"fmt"

	"github.com/garboard/garboard/compiler/internal/deployment"
	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
)

func (r *reader) reportUnsettled(application *node) {
	report(r.Collector, &diag.Finding{
		Rule: ruleid.NotChecked,
		Message: fmt.Sprintf("%s still brings a new cluster or CRD after %d rounds of following, "+
			"so what that would add is not checked", application, maxRounds),
		Hint: "give all the clusters at once with --clusters",
	}, application.Resource, nil)
}

// report reports the faults in err, which were found in following an object.
// owner is the addon that renders the object, or nil.
func report(collector *diag.Collector, err error, object model.Resource, owner *deployment.Application) {
	for _, finding := range findingsIn(err, object, owner) {
		collector.Report(finding)
	}
}

func findingsIn(err error, object model.Resource, owner *deployment.Application) (findings []diag.Finding) {
	for _, finding := range diag.All(err) {
		finding.Rule = cmp.Or(finding.Rule, ruleid.Render)
		finding.Subject = subjectOf(object, owner)
		finding.At = finding.At.Or(object.Origin.Position)
		if finding.Unavailable() {
			finding.Rule = ruleid.NotChecked
		}
		if object.Object != nil && finding.At.File != object.Origin.File && len(finding.Notes) == 0 {
			namedAt := object.Origin.At("metadata", "name")
			finding.Notes = []model.Note{{Message: "read for " + object.String(), Position: namedAt}}
		}
		findings = append(findings, finding)
	}
	return findings
}

// subjectOf returns the subject of a fault that was found in following an object, which may be absent.
func subjectOf(object model.Resource, owner *deployment.Application) diag.Subject {
	// One fault in a source is one finding, however many Applications share that source.
	subject := diag.Subject{Handwritten: true, OmitsObject: true, Document: object.Origin.Position}
	if object.Object != nil {
		subject.Object = object.String()
	}
	if owner != nil {
		subject.Addon = owner.Addon
		subject.Clusters = []string{owner.Cluster}
	}
	return subject
}
