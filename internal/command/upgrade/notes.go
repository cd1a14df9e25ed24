package upgrade

import (
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Note is the beginning of what a chart's own documents say about upgrading to a version.
type Note struct {
	Addon   string `json:"addon"`
	File    string `json:"file"`
	Heading string `json:"heading"`
	Text    string `json:"text"`
}

var (
	// noteHeading matches headings such as "9.0.0", "To 2.0.0" and "From 87.x to 88.x".
	noteHeading = regexp.MustCompile(`(?i)^#+\s+((?:.*\b(?:to|version|chart)\s+)?v?(\d+\.[\dx]+(?:\.[\dx]+)?))\s*$`)
	sentenceEnd = regexp.MustCompile(`[.:!]\s`)
)

// notes returns the sections of the new chart's documents on the versions that the upgrade passes.
func (c charts) notes() (notes []Note) {
	for _, file := range []string{"UPGRADE.md", "UPGRADING.md", "README.md"} {
		lines := strings.Split(strings.ReplaceAll(c.after.Files[file], "\r\n", "\n"), "\n")
		inCode := false
		for i, line := range lines {
			inCode = inCode != strings.HasPrefix(line, "```")
			match := noteHeading.FindStringSubmatch(line)
			if !inCode && match != nil && c.passes(strings.ReplaceAll(match[2], "x", "0")) {
				notes = append(notes, Note{File: file, Heading: match[1], Text: opening(lines[i+1:])})
			}
		}
	}
	return notes
}

func (c charts) passes(version string) bool {
	number, err := semver.NewVersion(version)
	return err == nil && isNewer(number.String(), c.before.Version) && !isNewer(number.String(), c.after.Version)
}

// opening returns the first paragraph of a section, in one line. A long one ends at a sentence.
func opening(lines []string) string {
	const enough = 150
	paragraph, _, _ := strings.Cut(strings.TrimSpace(strings.Join(lines, "\n")), "\n\n")
	if strings.HasPrefix(paragraph, "#") {
		return ""
	}
	text := strings.Join(strings.Fields(link.ReplaceAllString(paragraph, "$1")), " ")
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		if end[0] >= enough {
			return text[:end[1]] + "…"
		}
	}
	return text
}

var link = regexp.MustCompile(`\[([^]]*)]\([^)]*\)`)
