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
		fmt.Fprintf(&out, "%s against %s\n", Headline(report.Summary), plain(report.Against))
		writeFacts(&out, facts(report.Summary, full), unlimited)
		return out.String()
	}
	fmt.Fprintf(&out, "Against %s\n%s\n\n", plain(report.Against), Headline(report.Summary))
	writeFacts(&out, facts(report.Summary, full), unlimited)

	folded := false
	for _, s := range outline(report.Changes, noun(report.Summary), full) {
		fmt.Fprintf(&out, "\n%s\n", s.Title())
		for _, l := range s.lines(true, full) {
			fmt.Fprintf(&out, "  %s %s\n", l.Sign, l.Text)
			folded = folded || l.Sign == remark
		}
	}
	if folded {
		out.WriteString("\n--full shows what is folded\n")
	}
	return out.String()
}

// lines lists the section's objects with their effects and, if asked, their fields.
func (s section) lines(withFields, full bool) []line {
	var lines []line
	for _, o := range s.Entries {
		lines = append(lines, line{sign(o.Action), fmt.Sprintf("%s (%s)", o.Title, clusterList(o.Clusters, full))})
		if len(o.Members) > 0 {
			lines = append(lines, line{remark, "  " + memberList(o.Members)})
		}
		for _, e := range o.Effects {
			text := "  → " + e.Text
			if e.Partial {
				text += " (" + clusterList(e.Clusters, full) + ")"
			}
			lines = append(lines, line{" ", text})
		}
		if withFields {
			lines = append(lines, editLines(o.Edits, full)...)
		}
	}
	if note := s.Note(); note != "" {
		lines = append(lines, line{remark, note})
	}
	return lines
}

func editLines(edits []edit, full bool) []line {
	const indent = "    "
	var lines []line
	for i, e := range edits {
		if i == mostEdits && !full {
			rest := words.Count(len(edits)-i, "more per-cluster change")
			return append(lines, line{remark, indent + rest + " folded"})
		}
		if e.Partial {
			lines = append(lines, line{" ", "  on " + clusterList(e.Clusters, full) + ":"})
		}
		for _, l := range e.Lines {
			lines = append(lines, line{l.Sign, indent + l.Text})
		}
	}
	return lines
}

func clusterList(clusters []string, full bool) string {
	if full {
		return plain(strings.Join(clusters, ", "))
	}
	return names(clusters)
}
