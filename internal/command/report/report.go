// Package report writes diagnostics for people and for programs.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/words"
)

// Formats returns the names that Write takes.
func Formats() []string { return []string{"text", "json", "sarif", "github"} }

// Report is the diagnostics of a run, with what some formats need beside them.
type Report struct {
	Diagnostics []model.Diagnostic
	// Failure is why the run could not finish, if it could not.
	Failure string
	// Coverage is nil for a fleet.
	Coverage *model.Coverage
	Rules    []model.Rule
	// Prefix leads from the repository's top to the folder that positions are relative to.
	Prefix string
	// MainFile stands for the place of a finding that has none, where a format needs one. It may be empty.
	MainFile string
	Version  string
	Color    bool
	// SumsUp lets the text format sum up a rule that has many findings.
	SumsUp bool
}

// Write writes the report in one of Formats.
func (r Report) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return WriteJSON(w, struct {
			Diagnostics []model.Diagnostic `json:"diagnostics"`
			Failure     string             `json:"error,omitempty"`
			Coverage    *model.Coverage    `json:"coverage,omitempty"`
		}{append([]model.Diagnostic{}, r.Diagnostics...), r.Failure, r.Coverage})
	case "sarif":
		return WriteJSON(w, r.sarif())
	case "github":
		_, err := io.WriteString(w, r.annotations())
		return err
	}
	_, err := io.WriteString(w, r.text())
	return err
}

// WriteJSON writes a value as indented JSON.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Tally counts diagnostics, as in "2 errors, 1 warning"; it is empty for none.
func Tally(diagnostics []model.Diagnostic) string {
	counts := map[model.Severity]int{}
	for _, each := range diagnostics {
		counts[each.Severity]++
	}
	var parts []string
	for _, severity := range []model.Severity{model.Error, model.Warning} {
		if counts[severity] > 0 {
			parts = append(parts, words.Count(counts[severity], string(severity)))
		}
	}
	return strings.Join(parts, ", ")
}

// clustersLine names the clusters of a finding, unless its message has done so.
func clustersLine(d model.Diagnostic) string {
	list := words.List(d.Clusters)
	switch {
	case len(d.Clusters) == 0 || d.NamesClusters:
		return ""
	case len(d.Clusters) == 1:
		return list
	}
	return fmt.Sprintf("%d clusters (%s)", len(d.Clusters), list)
}

// prose returns all of a diagnostic but its place, for formats that show that themselves.
func prose(d model.Diagnostic) string {
	lines := []string{d.Message}
	if clusters := clustersLine(d); clusters != "" {
		lines = append(lines, "on: "+clusters)
	}
	for _, note := range d.Notes {
		lines = append(lines, "note: "+noteLine(note))
	}
	if d.Hint != "" {
		lines = append(lines, "hint: "+d.Hint)
	}
	return strings.Join(lines, "\n")
}

func noteLine(note model.Note) string {
	if note.File == "" {
		return note.Message
	}
	return note.Message + ": " + note.String()
}
