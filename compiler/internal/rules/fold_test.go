package rules

import (
	"testing"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/model"
)

// Clusters are checked in parallel, so findings arrive in any order.
func TestFoldKeepsTheSameNoteInAnyOrder(t *testing.T) {
	notedIn := func(file string) heldFinding {
		note := model.Note{Message: "its values are given here", Position: model.Position{File: file, Line: 1}}
		return heldFinding{Finding: diag.Finding{Notes: []model.Note{note}}, application: "web"}
	}
	east, west := notedIn("east.yaml"), notedIn("west.yaml")
	for _, group := range [][]heldFinding{{east, west}, {west, east}} {
		if got := fold(group).Notes[0].File; got != "east.yaml" {
			t.Errorf("the note is in %s, want east.yaml", got)
		}
	}
}
