// Package fault carries a finding from the stage that meets it to the report.
package fault

import (
	"errors"

	"github.com/garboard/garboard/compiler/model"
)

// Fault is an error that is fit to show to a user.
type Fault struct {
	// Rule is the id of the rule that it breaks; empty means "render".
	Rule          string
	Message, Hint string
	// At is the user's line. A stage that does not know it leaves it empty, and
	// its caller fills it in with Place.
	At    model.Position
	Notes []model.Note
	// Unavailable marks a remote input that could not be had.
	Unavailable bool
	// Environment marks a failure of the machine or the network, not of the input.
	Environment bool
}

func (f *Fault) Error() string { return f.Message }

// All returns copies of the faults in err, which may come from errors.Join.
// Any other error becomes a fault with its text as the message, and its Hint if it has one.
func All(err error) []Fault {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []Fault
		for _, each := range joined.Unwrap() {
			all = append(all, All(each)...)
		}
		return all
	}
	if found, ok := errors.AsType[*Fault](err); ok {
		return []Fault{*found}
	}
	plain := Fault{Message: err.Error()}
	if advised, ok := errors.AsType[hinted](err); ok {
		plain.Hint = advised.Hint()
	}
	return []Fault{plain}
}

type hinted interface {
	error
	Hint() string
}

// Place gives a position to each fault in err that lacks one. It does not
// change err, which may be shared.
func Place(err error, at model.Position) error {
	var placed []error
	for _, each := range All(err) {
		each.At = each.At.Or(at)
		placed = append(placed, &each)
	}
	return errors.Join(placed...)
}
