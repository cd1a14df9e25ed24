// Package fix applies the edits that findings carry, and keeps those that help.
package fix

import (
	"errors"
	"fmt"
	"slices"

	"github.com/garboard/garboard/compiler"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/edit"
)

// Check compiles or lints the files as they are now.
type Check func() (*compiler.Result, error)

// remedy is some edits, with all the findings that ask for just those.
type remedy struct {
	edits    []model.Edit
	findings []model.Diagnostic
}

// key tells a remedy again after others have moved it along its line.
func (r remedy) key() string {
	first := r.findings[0]
	return fmt.Sprintln(first.File, first.Line, first.Rule, first.Message)
}

type fixer struct {
	check   Check
	files   edit.Files
	outcome Outcome
	// refused says, by key, why a remedy was undone.
	refused map[string]string
	// kept counts the times that a remedy was kept.
	kept map[string]int
}

// maxRepeats ends a run in which edits undo each other. One line may well have the same finding a few times.
const maxRepeats = 20

// Run edits the files until no finding has an edit that helps. The outcome holds even if there is an error.
func Run(check Check) (Outcome, error) {
	result, err := check()
	if err != nil || result.EnvironmentFailed {
		return Outcome{Result: result}, err
	}
	f := &fixer{
		check:   check,
		files:   edit.Files{Root: result.Root},
		outcome: Outcome{Result: result},
		refused: map[string]string{},
		kept:    map[string]int{},
	}
	// An edit that was refused may help once others are made, and a second run must find nothing to do.
	for {
		clear(f.refused)
		fixedBefore := len(f.outcome.Fixed)
		if err := f.tryAll(); err != nil {
			return f.outcome, err
		}
		if len(f.outcome.Fixed) == fixedBefore {
			break
		}
	}
	for _, each := range remedies(f.outcome.Result.Diagnostics) {
		if reason := f.refused[each.key()]; reason != "" {
			f.outcome.Refused = append(f.outcome.Refused, Refusal{each.findings[0], reason})
		}
	}
	return f.outcome, nil
}

// tryAll tries many remedies at once, since a check is slow, and halves their number until it knows which is at fault.
func (f *fixer) tryAll() error {
	for batch := f.untried(); len(batch) > 0; {
		objection, err := f.try(batch)
		switch {
		case err != nil:
			return err
		case objection != "" && len(batch) > 1:
			batch = batch[:len(batch)/2]
			continue
		case objection != "":
			f.refused[batch[0].key()] = objection
		}
		batch = f.untried()
	}
	return nil
}

// untried returns remedies that can be applied together.
func (f *fixer) untried() []remedy {
	var batch []remedy
	for _, each := range remedies(f.outcome.Result.Diagnostics) {
		isOpen := f.refused[each.key()] == "" && f.kept[each.key()] < maxRepeats
		if isOpen && !slices.ContainsFunc(batch, each.overlaps) {
			batch = append(batch, each)
		}
	}
	return batch
}

// try keeps a batch, or undoes it and returns the reason.
func (f *fixer) try(batch []remedy) (objection string, err error) {
	var edits []model.Edit
	for _, each := range batch {
		edits = append(edits, each.edits...)
	}
	wellFormed := f.wellFormed(edits)
	undo, err := f.files.Apply(edits...)
	if err != nil {
		return err.Error(), nil //nolint:nilerr // One file that cannot be written does not stop the rest.
	}
	if f.wellFormed(edits) < wellFormed {
		return "the file would no longer parse", undo()
	}

	after, err := f.check()
	if err == nil && after.EnvironmentFailed {
		err = errors.New("a remote input could not be reached, so the last edits could not be checked and are undone")
	}
	if err != nil {
		return "", errors.Join(err, undo())
	}
	if objection := judge(batch, f.outcome.Result.Diagnostics, after.Diagnostics); objection != "" {
		return objection, undo()
	}
	f.outcome.Result = after
	for _, each := range batch {
		f.kept[each.key()]++
		f.outcome.Fixed = append(f.outcome.Fixed, each.findings...)
	}
	return "", nil
}

// wellFormed counts the edited files that parse.
func (f *fixer) wellFormed(edits []model.Edit) int {
	count := 0
	for _, name := range editedFiles(edits) {
		if _, err := f.files.Parse(name); err == nil {
			count++
		}
	}
	return count
}

func editedFiles(edits []model.Edit) []string {
	var names []string
	for _, each := range edits {
		names = append(names, each.File)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func remedies(diagnostics []model.Diagnostic) []remedy {
	var found []remedy
	for _, diagnostic := range diagnostics {
		if len(diagnostic.Edits) == 0 {
			continue
		}
		i := slices.IndexFunc(found, func(known remedy) bool { return slices.Equal(known.edits, diagnostic.Edits) })
		if i < 0 {
			i = len(found)
			found = append(found, remedy{edits: diagnostic.Edits})
		}
		found[i].findings = append(found[i].findings, diagnostic)
	}
	return found
}

func (r remedy) overlaps(other remedy) bool {
	return slices.ContainsFunc(r.edits, func(a model.Edit) bool {
		return slices.ContainsFunc(other.edits, func(b model.Edit) bool { return edit.Overlap(a, b) })
	})
}
