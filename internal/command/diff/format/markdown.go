package format

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/words"
)

const (
	// MarkdownLimit is the most that GitHub takes in a comment. It is held to in
	// bytes, which is safe however characters are counted.
	MarkdownLimit = 65536
	// markdownMarker begins the text, for a workflow to find its own comment by.
	markdownMarker = "<!-- garboard diff -->\n"
	// noticeRoom is kept free for saying what was dropped.
	noticeRoom = 1500
)

// Markdown returns the diff for a pull request's comment. To stay within the
// limit it drops the fields of the largest addons, then their objects, and only
// then parts of the summary.
func Markdown(report diff.Report, diagnostics []model.Diagnostic, full bool) string {
	room := MarkdownLimit - noticeRoom
	head := markdownHead(report, diagnostics, full, room)
	for limit := 256; len(head) > room; limit /= 2 {
		head = markdownHead(report, diagnostics, full, limit)
	}

	sections := outline(report.Changes, noun(report.Summary), full)
	body := markdownBody{sections: sections, texts: make([]string, len(sections)), room: room - len(head)}
	withoutObjects := body.expand(func(s section) string { return markdownSection(s, false, false) })
	withoutFields := body.expand(func(s section) string { return markdownSection(s, true, full) })
	return head + strings.Join(body.texts, "") + droppedNotice(withoutFields, withoutObjects)
}

// markdownBody holds as much of each section as there is room for.
type markdownBody struct {
	sections []section
	texts    []string
	room     int
}

// expand gives the sections a fuller text, the smallest first. It returns the titles of those that do not fit.
func (b *markdownBody) expand(write func(section) string) (leftOut []string) {
	fuller := make([]string, len(b.sections))
	bySize := make([]int, len(b.sections))
	for i, s := range b.sections {
		fuller[i] = write(s)
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(i, j int) int { return len(fuller[i]) - len(fuller[j]) })

	for _, i := range bySize {
		growth := len(fuller[i]) - len(b.texts[i])
		if growth > b.room {
			leftOut = append(leftOut, b.sections[i].Title())
			continue
		}
		b.texts[i] = fuller[i]
		b.room -= growth
	}
	slices.Sort(leftOut)
	return leftOut
}

func droppedNotice(withoutFields, withoutObjects []string) string {
	withoutFields = slices.DeleteFunc(withoutFields, func(title string) bool {
		return slices.Contains(withoutObjects, title)
	})
	var dropped []string
	if len(withoutFields) > 0 {
		dropped = append(dropped, "the fields of "+code(names(withoutFields)))
	}
	if len(withoutObjects) > 0 {
		dropped = append(dropped, "all detail of "+code(names(withoutObjects)))
	}
	if len(dropped) == 0 {
		return ""
	}
	const notice = "\n> Dropped to fit in a comment: %s. `garboard diff --format html` has it all.\n"
	return fmt.Sprintf(notice, strings.Join(dropped, ", and "))
}

// markdownHead writes the summary and the findings, at most limit items to a list.
func markdownHead(report diff.Report, diagnostics []model.Diagnostic, full bool, limit int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s### garboard: %s\n", markdownMarker, title(report))
	if report.Compared() {
		fmt.Fprintf(&out, "\nAgainst %s\n", code(plain(report.Against)))
	}
	writeFindings(&out, diagnostics, limit)
	writeMarkdownFacts(&out, report.Summary, full, limit)
	return out.String()
}

func writeFindings(out *strings.Builder, diagnostics []model.Diagnostic, limit int) {
	var found []string
	for _, f := range findings(diagnostics) {
		text := fmt.Sprintf("**%s** %s", f.Severity, code(f.String()))
		for _, detail := range f.Details {
			text += "\n  - " + code(detail)
		}
		found = append(found, text)
	}
	writeList(out, "Findings", found, limit)
}

func writeMarkdownFacts(out *strings.Builder, summary diff.Summary, full bool, limit int) {
	for _, f := range facts(summary, full) {
		var items []string
		for _, each := range f.Items {
			items = append(items, code(each.String()))
		}
		writeList(out, f.Label, items, limit)
	}
}

func writeList(out *strings.Builder, label string, items []string, limit int) {
	if len(items) > 0 {
		fmt.Fprintf(out, "\n**%s**\n", label)
	}
	for i, text := range items {
		if i == limit {
			fmt.Fprintf(out, "- and %d more, dropped to fit in a comment\n", len(items)-i)
			return
		}
		fmt.Fprintf(out, "- %s\n", text)
	}
}

// title also covers the fleet that did not compile, and so was compared with nothing.
func title(report diff.Report) string {
	if !report.Compared() && report.Summary.HandWritten {
		return "The repository's settings cannot be read"
	}
	if !report.Compared() {
		return "The fleet does not compile"
	}
	return Headline(report.Summary)
}

// finding is a diagnostic in lines.
type finding struct {
	Severity model.Severity
	item
	Details []string
}

// findings puts errors first, so that they are the last to be dropped.
func findings(diagnostics []model.Diagnostic) []finding {
	var found []finding
	for _, d := range diagnostics {
		f := finding{Severity: d.Severity, item: item{plain(d.Rule + ": " + d.Message), d.Clusters}}
		if d.File != "" {
			f.Details = append(f.Details, plain("at "+d.String()))
		}
		for _, note := range d.Notes {
			f.Details = append(f.Details, plain(strings.TrimSpace("note: "+note.Message+" "+note.String())))
		}
		if d.Hint != "" {
			f.Details = append(f.Details, plain("hint: "+d.Hint))
		}
		found = append(found, f)
	}
	// "error" sorts before "warning".
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return found
}

func markdownSection(s section, withFields, full bool) string {
	var body strings.Builder
	for _, l := range s.lines(withFields, full) {
		fmt.Fprintf(&body, "%s %s\n", l.Sign, l.Text)
	}
	fence := max("```", backticks(body.String()))
	return fmt.Sprintf("\n<details><summary><code>%s</code> on %s</summary>\n\n%sdiff\n%s%[3]s\n\n</details>\n",
		html.EscapeString(s.Title()), words.Count(len(s.Clusters), "cluster"), fence, body.String())
}

// code makes a line of the user's text inert: no markup, link or mention.
func code(text string) string {
	text = shorten(text)
	ticks := backticks(text)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// backticks returns a run of them that is longer than any in the text.
func backticks(text string) string {
	longest, run := 0, 0
	for _, c := range text {
		if c == '`' {
			run++
		} else {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}
