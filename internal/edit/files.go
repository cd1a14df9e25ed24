package edit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
)

// Files is the folder to which the names in positions and edits are relative.
type Files struct{ Root string }

// Undo gives the files that were edited their earlier bytes.
type Undo func() error

func (f Files) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(f.Root, filepath.FromSlash(name))
}

// Parse reads a file as it is now. A Document's edits are out of date once others have been applied to its file.
func (f Files) Parse(name string) (*Document, error) {
	data, err := os.ReadFile(f.path(name))
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// Apply makes all of the edits, or none. Their positions all refer to the files as they are now.
func (f Files) Apply(edits ...model.Edit) (Undo, error) {
	byFile := map[string][]model.Edit{}
	for _, edit := range edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	originals := map[string][]byte{}
	undo := func() error {
		var failures []error
		for name, data := range originals {
			failures = append(failures, f.overwrite(name, data))
		}
		return errors.Join(failures...)
	}
	for name, edits := range byFile {
		original, err := f.rewrite(name, edits)
		if err != nil {
			return nil, errors.Join(err, undo())
		}
		originals[name] = original
	}
	return undo, nil
}

// Try applies edits, and undoes them unless accept then returns true and no error.
func (f Files) Try(edits []model.Edit, accept func() (bool, error)) (kept bool, err error) {
	undo, err := f.Apply(edits...)
	if err != nil {
		return false, err
	}
	kept, err = accept()
	if kept && err == nil {
		return true, nil
	}
	return false, errors.Join(err, undo())
}

func (f Files) rewrite(name string, edits []model.Edit) (original []byte, err error) {
	original, err = os.ReadFile(f.path(name))
	if err != nil {
		return nil, err
	}
	edited, err := Applied(original, edits...)
	if err != nil {
		return nil, err
	}
	return original, f.overwrite(name, edited)
}

// overwrite writes into the file that exists, so that its mode, owner and links stay.
func (f Files) overwrite(name string, data []byte) error {
	return os.WriteFile(f.path(name), data, 0o644)
}

// Applied returns a file's content with edits made. Equal edits count as one, and others must not overlap.
func Applied(data []byte, edits ...model.Edit) ([]byte, error) {
	t := decode(data)
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b model.Edit) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	var edited strings.Builder
	done := 0
	for _, edit := range slices.Compact(edits) {
		start, hasStart := t.offset(edit.Line, edit.Column, false)
		end, hasEnd := t.offset(edit.EndLine, edit.EndColumn, false)
		if !hasStart || !hasEnd || start < done || end < start {
			return nil, fmt.Errorf("%s: the edit overlaps another, or the file has changed", edit.Position)
		}
		edited.WriteString(t.content[done:start])
		edited.WriteString(edit.NewText)
		done = end
	}
	edited.WriteString(t.content[done:])
	return t.encode(edited.String())
}

// Overlap reports whether two edits touch the same text, so that only one can be made at a time.
func Overlap(a, b model.Edit) bool {
	endsBefore := func(a, b model.Edit) bool {
		return cmp.Or(cmp.Compare(a.EndLine, b.Line), cmp.Compare(a.EndColumn, b.Column)) < 0
	}
	return a.File == b.File && !endsBefore(a, b) && !endsBefore(b, a)
}
