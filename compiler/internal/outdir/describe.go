package outdir

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

// mostListed is how many files of each sort Details names.
const mostListed = 7

// sample counts files, and keeps the first few by path.
type sample struct {
	count int
	first []model.File
}

// add takes in files that are sorted by name.
func (s *sample) add(folder string, files []model.File) {
	s.count += len(files)
	for _, file := range files[:min(len(files), mostListed)] {
		s.first = append(s.first, model.File{Path: path.Join(folder, file.Path), Data: file.Data})
	}
	slices.SortFunc(s.first, func(a, b model.File) int { return strings.Compare(a.Path, b.Path) })
	s.first = s.first[:min(len(s.first), mostListed)]
}

// Summary counts the plan's files, as in "2 files changed, 1 file missing".
func (p *Plan) Summary() string {
	var parts []string
	add := func(count int, state string) {
		if count > 0 {
			parts = append(parts, words.Count(count, "file")+" "+state)
		}
	}
	add(p.changed.count, "changed")
	add(p.missing.count, "missing")
	add(len(p.extra), "extra")
	return strings.Join(parts, ", ")
}

// Details says how the first few files differ. label is the directory's name.
func (p *Plan) Details(label string) []model.Note {
	var notes []model.Note
	note := func(name, text string) {
		notes = append(notes, model.Note{Message: path.Join(label, name) + text})
	}
	noteRest := func(count int, state string) {
		if count > mostListed {
			notes = append(notes, model.Note{Message: fmt.Sprintf("and %d more %s", count-mostListed, state)})
		}
	}
	for _, file := range p.changed.first {
		note(file.Path, p.firstDifference(file))
	}
	noteRest(p.changed.count, "changed")
	for _, file := range p.missing.first {
		note(file.Path, " is missing")
	}
	noteRest(p.missing.count, "missing")
	for _, name := range p.extra[:min(len(p.extra), mostListed)] {
		note(name, " is not generated")
	}
	noteRest(len(p.extra), "extra")
	return notes
}

func (p *Plan) firstDifference(file model.File) string {
	actual, err := os.ReadFile(p.path(file.Path))
	if err != nil {
		return " cannot be read"
	}
	got := strings.Split(strings.ReplaceAll(string(actual), "\r\n", "\n"), "\n")
	want := strings.Split(string(file.Data), "\n")
	n := 0
	for n < len(got) && n < len(want) && got[n] == want[n] {
		n++
	}
	show := func(lines []string) string {
		if n >= len(lines) || n == len(lines)-1 && lines[n] == "" {
			return "the end of the file"
		}
		return fmt.Sprintf("`%.120s`", strings.TrimSpace(secret.Line(lines, n)))
	}
	return fmt.Sprintf(":%d has %s, but should have %s", n+1, show(got), show(want))
}
