// Package diag is the one way to report a finding. A stage returns a Finding as
// an error, or gives it to the run's Collector, which applies the ignores,
// merges what recurs across clusters and adds source lines.
package diag

import (
	"errors"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/ruleid"
	"github.com/garboard/garboard/internal/suggest"
)

// Finding is one thing that is wrong with the input, in words fit for a user.
// Code that must tell findings apart reads Rule, Cause and Missing, never Message.
type Finding struct {
	// Rule is the rule that it breaks. Empty means ruleid.Render.
	Rule ruleid.ID
	// Severity is empty for the rule's own.
	Severity model.Severity
	Cause    model.Cause
	// Missing is the path or pattern that a source names in vain, if that is the fault.
	Missing string `json:",omitempty"`
	// IsSyntax marks a template that does not parse, and so fails whatever its values are.
	IsSyntax bool `json:",omitempty"`

	Message string
	Hint    string
	Notes   []model.Note
	// Correction is the word on the line At that should be another, if that is known.
	// It becomes an edit, and also the hint if there is none.
	Correction suggest.Correction
	// Replacement mends the text that starts at At, if that is known. It becomes an edit.
	Replacement Replacement `json:",omitzero"`
	// Rewrites mend the finding together, if that is certain. They become edits.
	Rewrites []Rewrite `json:",omitempty"`

	// At is the user's line. A stage that does not know it leaves it empty, and
	// its caller fills it in with Place.
	At model.Position
	// Field is the path of the field at fault, if it is one of the fleet's own.
	Field model.Path
	// Extent is set where it stands for several findings with the same cause.
	Extent model.Extent `json:",omitzero"`
	Subject
}

// ExtentOf returns the extent of the one finding that stands for a group.
func ExtentOf(group []Finding) model.Extent {
	lines := map[model.Position]bool{}
	for _, each := range group {
		lines[each.At] = true
	}
	return model.Extent{OtherLines: len(lines) - 1, OtherSubjects: len(group) - 1}
}

// Replacement is new text for some bytes of one line.
type Replacement struct {
	Length  int
	NewText string
}

// Subject is what a finding is about. It decides which ignores apply.
type Subject struct {
	Clusters []string
	// NamesClusters is set when the message itself says which clusters it is about.
	NamesClusters bool
	Addon         string
	// Object is "Kind/name".
	Object string
	// OmitsObject keeps Object out of the diagnostic, so that findings merge although
	// their objects are named differently. Ignores still see it.
	OmitsObject bool
	// Document is where the object starts. An ignore comment counts there too.
	Document model.Position
	// Handwritten marks a finding about Argo CD objects that garboard did not
	// generate. For those, even a mandatory rule can be ignored.
	Handwritten bool
	// ForStandIn marks a finding about an Application that was made for a stand-in cluster.
	ForStandIn bool `json:",omitempty"`
	// Fatal marks a finding that leaves the output incomplete, so nothing can ignore it.
	Fatal bool
}

func (f *Finding) Error() string { return f.Message }

// Unavailable reports whether the finding is about a remote input that could not be had.
func (f *Finding) Unavailable() bool {
	return f.Cause == model.CauseUnavailable || f.Cause == model.CauseEnvironment
}

// All returns copies of the findings in err, which may come from errors.Join.
// Any other error becomes a finding with its text as the message, and its Hint if it has one.
func All(err error) []Finding {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []Finding
		for _, each := range joined.Unwrap() {
			all = append(all, All(each)...)
		}
		return all
	}
	if found, ok := errors.AsType[*Finding](err); ok {
		return []Finding{*found}
	}
	plain := Finding{Message: err.Error()}
	if advised, ok := errors.AsType[hinted](err); ok {
		plain.Hint = advised.Hint()
	}
	return []Finding{plain}
}

type hinted interface {
	error
	Hint() string
}

// Amend returns the findings in err, each changed by amend. It does not change
// err, which may be shared.
func Amend(err error, amend func(*Finding)) error {
	var amended []error
	for _, each := range All(err) {
		amend(&each)
		amended = append(amended, &each)
	}
	return errors.Join(amended...)
}

// Place gives a position to each finding in err that lacks one.
func Place(err error, at model.Position) error {
	return Amend(err, func(finding *Finding) { finding.At = finding.At.Or(at) })
}
