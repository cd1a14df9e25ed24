package diag

import (
	"slices"

	"github.com/garboard/garboard/compiler/model"
)

// isSharedDownload reports whether a finding is one however many hand-written lines need the input that it is about.
func (f *Finding) isSharedDownload() bool { return f.Handwritten && f.Addon == "" && f.Unavailable() }

// alsoNeededAt notes the first few of the other lines that need a download.
func (m *merged) alsoNeededAt(at model.Position) {
	const maxNotes = 4
	note := model.Note{Message: "also needed here", Position: at}
	if at != m.At && len(m.Notes) < maxNotes && !slices.Contains(m.Notes, note) {
		m.Notes = append(slices.Clip(m.Notes), note)
	}
}
