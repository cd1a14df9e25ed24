package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/command/diff"
)

// Digest is another command's report, which ends in the summary of a diff.
type Digest struct {
	// Title is written as it is, so it must hold no markup.
	Title string
	Lists []List
}

// List is a labelled part of a Digest. An entry is a line, followed by lines of detail.
type List struct {
	Label   string
	Entries [][]string
}

// TextDigest returns a digest for a terminal. summary may be nil.
func TextDigest(digest Digest, summary *diff.Summary) string {
	var out strings.Builder
	out.WriteString(plain(digest.Title) + "\n")
	for _, list := range digest.Lists {
		if len(list.Entries) > 0 {
			fmt.Fprintf(&out, "\n%s\n", list.Label)
		}
		for _, entry := range list.Entries {
			fmt.Fprintf(&out, "  %s\n", joinLines(entry, "\n    ", plain))
		}
	}
	if summary != nil {
		fmt.Fprintf(&out, "\n%s\n", Headline(*summary))
		writeFacts(&out, facts(*summary, false), unlimited)
	}
	return out.String()
}

// MarkdownDigest returns a digest that fits in a pull request, by cutting its longest lists. summary may be nil.
func MarkdownDigest(digest Digest, summary *diff.Summary, diagnostics []model.Diagnostic) string {
	const room = MarkdownLimit - noticeRoom
	text := markdownDigest(digest, summary, diagnostics, unlimited)
	for limit := 256; len(text) > room && limit > 0; limit /= 2 {
		text = markdownDigest(digest, summary, diagnostics, limit)
	}
	return text
}

func markdownDigest(digest Digest, summary *diff.Summary, diagnostics []model.Diagnostic, limit int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n", plain(digest.Title))
	writeFindings(&out, diagnostics, limit)
	for _, list := range digest.Lists {
		var items []string
		for _, entry := range list.Entries {
			items = append(items, joinLines(entry, "\n  - ", func(line string) string { return code(plain(line)) }))
		}
		writeList(&out, list.Label, items, limit)
	}
	if summary != nil {
		fmt.Fprintf(&out, "\n#### %s\n", Headline(*summary))
		writeMarkdownFacts(&out, *summary, false, limit)
	}
	return out.String()
}

func joinLines(lines []string, separator string, write func(string) string) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = write(line)
	}
	return strings.Join(lines, separator)
}
