package kustomize

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/garboard/garboard/compiler/internal/diag"
	"github.com/garboard/garboard/compiler/internal/workspace"
	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
)

// folder is a folder of the user's, or of a git base.
type folder struct {
	space *workspace.Space
	dir   string
	// entry is the line that brings in the git base, and ref its ref as written.
	entry site
	ref   string
}

type folderKey struct {
	space *workspace.Space
	dir   string
}

func (f folder) key() folderKey { return folderKey{f.space, f.dir} }

// file is a file that was gathered.
type file struct {
	// name is a path if the file is the user's, and else a URL.
	name  string
	local bool
	// entry is the line that brings in a file that is not the user's.
	entry site
	data  []byte
}

func (f folder) file(name string, data []byte) *file {
	name = path.Join(f.dir, name)
	if !f.space.Local() {
		return &file{name: f.space.URL() + "//" + name, entry: f.entry, data: data}
	}
	return &file{name: name, local: true, data: data}
}

// site is a field in a file. The zero site stands for the request itself.
type site struct {
	file     *file
	document manifest.Document
	path     model.Path
}

func (s site) field(steps ...string) site {
	s.path = append(slices.Clip(s.path), steps...)
	return s
}

func (s site) item(field string, index int) site { return s.field(field, strconv.Itoa(index)) }

// position returns the user's line: the field itself, or the one that leads to its file.
func (s site) position() model.Position {
	switch {
	case s.file == nil:
		return model.Position{}
	case !s.file.local:
		return s.file.entry.position()
	}
	line, column := s.document.Locate(s.path)
	return model.Position{File: s.file.name, Line: line, Column: column}
}

func (s site) fault(hint, format string, args ...any) error {
	return s.place(&diag.Finding{Message: fmt.Sprintf(format, args...), Hint: hint})
}

// place puts the faults that have no position at this field.
func (s site) place(err error) error {
	if s.file == nil {
		return diag.Place(err, model.Position{})
	}
	line, column := s.document.Locate(s.path)
	return s.file.place(err, line, column)
}

func (f *file) place(err error, line, column int) error {
	if f.local {
		return diag.Place(err, model.Position{File: f.name, Line: line, Column: column})
	}
	return diag.Place(reword(err, func(message string) string {
		return fmt.Sprintf("%s, line %d: %s", f.name, line, message)
	}), f.entry.position())
}

// invalid returns the fault of a document that does not decode.
func (f *file) invalid(failure *manifest.Error) error {
	return f.place(&diag.Finding{Message: failure.Message}, failure.Line, 0)
}

func faultAt(origin model.Origin, hint, format string, args ...any) error {
	return &diag.Finding{Message: fmt.Sprintf(format, args...), Hint: hint, At: origin.Position}
}

// reword changes the message of each fault that has no position yet.
func reword(err error, change func(string) string) error {
	var faults []error
	for _, each := range diag.All(err) {
		if each.At.File == "" {
			each.Message = change(each.Message)
		}
		faults = append(faults, &each)
	}
	return errors.Join(faults...)
}
