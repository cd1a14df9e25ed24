package format

import (
	"fmt"
	"strings"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/words"
)

// mostEdits is how many per-cluster variants of one object are shown before the rest are folded.
const mostEdits = 10

// Text returns the diff for a terminal. With full, nothing is folded.
func Text(report diff.Report, full bool) string {
	var out strings.Builder
	if len(report.Changes) == 0 {
		return "No changes against " + plain(report.Against) + "\n"
	}
	fmt.Fprintf(&out, "Against %s\n%s\n\n", plain(report.Against), Headline(report.Summary))
	writeFacts(&out, report.Summary, -1)
	folded := false
	for _, s := range outline(report.Changes, full) {
		fmt.Fprintf(&out, "\n%s\n", s.Title())
		for _, l := range s.lines(true, full) {
			fmt.Fprintf(&out, "  %s %s\n", l.Sign, l.Text)
			folded = folded || l.Sign == "#"
		}
	}
	if folded {
		out.WriteString("\n--full shows what is folded\n")
	}
	return out.String()
}

// lines lists the section's objects and, with detail, their fields.
func (s section) lines(detail, full bool) []line {
	list := names
	if full {
		list = func(clusters []string) string { return plain(strings.Join(clusters, ", ")) }
	}
	var lines []line
	for _, o := range s.Objects {
		lines = append(lines, line{sign(o.Action), fmt.Sprintf("%s (%s)", o.Title, list(o.Clusters))})
		for i, e := range o.Edits {
			if !detail {
				break
			}
			if i == mostEdits && !full {
				lines = append(lines, line{"#", "    " + words.Count(len(o.Edits)-i, "more per-cluster change") + " folded"})
				break
			}
			if e.Partial {
				lines = append(lines, line{" ", "  on " + list(e.Clusters) + ":"})
			}
			for _, l := range e.Lines {
				lines = append(lines, line{l.Sign, "    " + l.Text})
			}
		}
	}
	if note := s.Note(); note != "" {
		lines = append(lines, line{"#", note})
	}
	return lines
}
