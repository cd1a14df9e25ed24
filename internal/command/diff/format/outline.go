// Package format writes a diff as text, Markdown, HTML or a commit message.
package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/garboard/garboard/internal/command/diff"
	"github.com/garboard/garboard/internal/fields"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/words"
)

// Where detail is folded: the lines shown of one edit, and the characters of one line.
const (
	crdLines     = 12
	addedLines   = 20
	changedLines = 200
	lineWidth    = 400
)

// section is the changes of one addon, folded and laid out in lines.
type section struct {
	Addon    string
	Clusters []string
	Objects  []object
	// Relabelled counts the objects that are left out because only their version labels change.
	Relabelled int
}

type object struct {
	Action   fields.Action
	Title    string
	Clusters []string
	Effects  []effect
	Edits    []edit
}

type edit struct {
	Clusters []string
	// Partial says that the edit is on only some of the object's clusters.
	Partial bool
	Lines   []line
}

// line has the sign "+", "-" or " ", or is a remark.
type line struct{ Sign, Text string }

// remark is the sign of a line that says what is folded.
const remark = "#"

// Title names the addon, or the objects that belong to none.
func (s section) Title() string {
	if s.Addon == "" {
		return "Argo CD (projects, clusters)"
	}
	return plain(s.Addon)
}

// Note says what the section leaves out.
func (s section) Note() string {
	if s.Relabelled == 0 {
		return ""
	}
	return "only version labels change on " + words.Count(s.Relabelled, "object")
}

func sign(action fields.Action) string {
	switch action {
	case fields.Added:
		return "+"
	case fields.Removed:
		return "-"
	case diff.Unchanged:
		return "="
	}
	return "~"
}

// outline lays out the changes, which are sorted by addon. With full, nothing is folded.
func outline(changes []diff.Change, full bool) []section {
	var sections []section
	for _, change := range changes {
		if len(sections) == 0 || sections[len(sections)-1].Addon != change.Addon {
			sections = append(sections, section{Addon: change.Addon})
		}
		current := &sections[len(sections)-1]
		current.Clusters = append(current.Clusters, change.Clusters...)
		onlyRelabelled := len(change.Edits) > 0 && change.Relabelled() && len(describeEffects(change)) == 0
		if onlyRelabelled && !full {
			current.Relabelled++
		} else {
			current.Objects = append(current.Objects, layOut(change, full))
		}
	}
	for i := range sections {
		slices.Sort(sections[i].Clusters)
		sections[i].Clusters = slices.Compact(sections[i].Clusters)
	}
	return sections
}

func layOut(change diff.Change, full bool) object {
	laid := object{
		Action:   change.Action,
		Title:    plain(change.String()),
		Clusters: change.Clusters,
		Effects:  describeEffects(change),
	}
	if change.Namespace != "" {
		laid.Title += " in " + plain(change.Namespace)
	}

	for _, each := range change.Edits {
		var lines []line
		for _, field := range each.Fields {
			if full || !field.VersionLabel {
				lines = append(lines, fieldLines(field)...)
			}
		}
		if !full {
			lines = fold(lines, lineLimit(change))
		}
		if len(lines) > 0 {
			partial := len(each.Clusters) < len(change.Clusters)
			laid.Edits = append(laid.Edits, edit{Clusters: each.Clusters, Partial: partial, Lines: lines})
		}
	}
	return laid
}

func lineLimit(change diff.Change) int {
	switch {
	case change.Action == fields.Added:
		return addedLines
	case change.IsCRD():
		return crdLines
	}
	return changedLines
}

func fold(lines []line, limit int) []line {
	if len(lines) > limit+1 {
		rest := words.Count(len(lines)-limit, "more line")
		lines = append(lines[:limit:limit], line{remark, rest + " folded"})
	}
	for i := range lines {
		lines[i].Text = shorten(lines[i].Text)
	}
	return lines
}

func shorten(text string) string {
	if len(text) <= lineWidth {
		return text
	}
	return strings.ToValidUTF8(text[:lineWidth], "") + "…"
}

func fieldLines(field fields.Field) []line {
	path := plain(field.Path)
	switch {
	case field.Lines != nil:
		lines := []line{{" ", path + ": |"}}
		for _, text := range field.Lines {
			if text == "…" {
				text = " …"
			}
			lines = append(lines, line{text[:1], "  " + plain(text[1:])})
		}
		return lines
	case field.Action == fields.Added:
		return valueLines("+", path, field.New)
	case field.Action == fields.Removed:
		return valueLines("-", path, field.Old)
	case field.Action == fields.Reordered:
		return []line{{"-", path + " order: " + inline(field.Old)}, {"+", path + " order: " + inline(field.New)}}
	}
	return append(valueLines("-", path, field.Old), valueLines("+", path, field.New)...)
}

func valueLines(sign, path string, value any) []line {
	// As the value of a key, it comes out with the right indentation for a map, a list or a text.
	const key = "k"
	encoded := string(manifest.Encode(map[string]any{key: value}))
	afterKey := strings.TrimSuffix(strings.TrimPrefix(encoded, key), "\n")

	var lines []line
	for text := range strings.SplitSeq(path+afterKey, "\n") {
		lines = append(lines, line{sign, plain(text)})
	}
	return lines
}

func inline(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return plain(fmt.Sprint(value))
	}
	return plain(strings.TrimSpace(text.String()))
}

// plain writes out the characters that would end a line, steer a terminal or hide from a reader.
func plain(text string) string {
	isOdd := func(c rune) bool { return !unicode.IsPrint(c) && c != '\t' }
	if !strings.ContainsFunc(text, isOdd) {
		return text
	}
	var shown strings.Builder
	for _, c := range text {
		if isOdd(c) {
			shown.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			shown.WriteRune(c)
		}
	}
	return shown.String()
}
