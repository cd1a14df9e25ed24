package fix

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/report"
	"github.com/garboard/garboard/internal/words"
)

// Outcome is what a run fixed, and what it left.
type Outcome struct {
	// Result is of the files as they are now. It is nil if the first check failed.
	Result  *compiler.Result
	Fixed   []model.Diagnostic
	Refused []Refusal
}

// Refusal is a finding whose edit was not kept.
type Refusal struct {
	Finding model.Diagnostic
	Reason  string
}

// String has a line for each finding that had an edit, and then the sum.
func (o Outcome) String() string {
	if o.Result == nil {
		return ""
	}
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(report.Printable(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")) + "\n")
	}
	var edits []model.Edit
	for _, each := range o.Fixed {
		line("fixed %s:%d [%s]: %s", each.File, each.Line, each.Rule, each.Message)
		edits = append(edits, each.Edits...)
	}
	for _, each := range o.Refused {
		line("left %s:%d [%s]: %s", each.Finding.File, each.Finding.Line, each.Finding.Rule, each.Reason)
	}
	fixed := "nothing"
	if len(o.Fixed) > 0 {
		fixed = words.Count(len(o.Fixed), "finding") + " in " + words.Count(len(editedFiles(edits)), "file")
	}
	line("fixed %s; %d left", fixed, len(o.Result.Diagnostics))
	return text.String()
}
