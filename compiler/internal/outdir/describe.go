package outdir

import (
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/secret"
	"github.com/garboard/garboard/internal/words"
)

// Summary counts the plan's files, as in "2 changed, 1 missing".
func (p *Plan) Summary() string {
	var parts []string
	for i, count := range []int{len(p.Changed), len(p.Missing), len(p.Extra)} {
		if count > 0 {
			parts = append(parts, words.Count(count, "file")+" "+[]string{"changed", "missing", "extra"}[i])
		}
	}
	return strings.Join(parts, ", ")
}

// Details says how the first few files differ. label is the folder's name.
func (p *Plan) Details(label string) []model.Note {
	const most = 7
	var notes []model.Note
	add := func(count int, what string, describe func(int) string) {
		for i := range min(count, most) {
			notes = append(notes, model.Note{Message: describe(i)})
		}
		if count > most {
			notes = append(notes, model.Note{Message: fmt.Sprintf("and %d more %s", count-most, what)})
		}
	}
	add(len(p.Changed), "changed", func(i int) string { return path.Join(label, p.Changed[i].Path) + p.firstDifference(p.Changed[i]) })
	add(len(p.Missing), "missing", func(i int) string { return path.Join(label, p.Missing[i].Path) + " is missing" })
	add(len(p.Extra), "extra", func(i int) string { return path.Join(label, p.Extra[i]) + " is not generated" })
	return notes
}

func (p *Plan) firstDifference(file model.File) string {
	actual, err := os.ReadFile(p.path(file.Path))
	if err != nil {
		return " cannot be read"
	}
	got, want := strings.Split(strings.ReplaceAll(string(actual), "\r\n", "\n"), "\n"), strings.Split(string(file.Data), "\n")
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
