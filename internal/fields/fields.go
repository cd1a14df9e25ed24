// Package fields finds the fields in which two versions of an object differ,
// and keeps secrets out of the result.
package fields

import (
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/garboard/garboard/compiler/model"
)

// Action is what happens to a field or an object.
type Action string

// Only a list is Reordered.
const (
	Added     Action = "added"
	Changed   Action = "changed"
	Removed   Action = "removed"
	Reordered Action = "reordered"
)

// Field is one difference. Its values are safe to print.
type Field struct {
	// Path names an item of a list by its key where it has one, as in containers[name=web].image.
	Path   string `json:"path"`
	Action Action `json:"action"`
	Old    any    `json:"old,omitempty"`
	New    any    `json:"new,omitempty"`
	// Lines takes the place of Old and New for text of several lines. Each begins
	// with "+", "-" or " ", or is the "…" that stands for unchanged lines.
	Lines []string `json:"lines,omitempty"`
	// VersionLabel marks a label that only repeats the chart's or the program's version.
	VersionLabel bool `json:"versionLabel,omitempty"`
}

// Compare returns the differences between two bodies, in the order of their fields.
func Compare(before, after map[string]any) []Field {
	var found comparison
	found.maps("", conceal(before), conceal(after))
	return found
}

// comparison collects differences while it walks two bodies.
type comparison []Field

func (c *comparison) add(path string, action Action, before, after any) {
	*c = append(*c, Field{Path: path, Action: action, Old: printable(before), New: printable(after)})
}

func (c *comparison) values(path string, before, after any) {
	switch before := before.(type) {
	case map[string]any:
		if after, ok := after.(map[string]any); ok {
			c.maps(path, before, after)
			return
		}
	case []any:
		if after, ok := after.([]any); ok {
			c.lists(path, before, after)
			return
		}
	default:
		if before == after {
			return
		}
	}
	oldText, wasText := printable(before).(string)
	newText, isText := printable(after).(string)
	switch {
	case wasText && isText && oldText == newText:
		// The texts differ only in a secret.
		c.add(path, Changed, Hidden, Hidden)
	case wasText && isText && strings.Contains(oldText+newText, "\n"):
		*c = append(*c, Field{Path: path, Action: Changed, Lines: changedLines(oldText, newText)})
	default:
		c.add(path, Changed, before, after)
	}
}

func (c *comparison) maps(path string, before, after map[string]any) {
	for _, entry := range entries(before, after) {
		inner := join(path, entry.step)
		switch {
		case entry.added:
			c.add(inner, Added, nil, entry.after)
		case entry.removed:
			c.add(inner, Removed, entry.before, nil)
		default:
			next := len(*c)
			c.values(inner, entry.before, entry.after)
			if changed := len(*c) > next; changed && isVersionLabel(path, entry.step) {
				(*c)[next].VersionLabel = true
			}
		}
	}
}

func join(path, key string) string {
	step := model.Path{key}.String()
	if path == "" {
		return step
	}
	return path + "." + step
}

func isVersionLabel(path, key string) bool {
	return strings.HasSuffix(path, "metadata.labels") &&
		(key == "helm.sh/chart" || key == "app.kubernetes.io/version" || key == "chart")
}

// equalRun is difflib's tag for a run of items that both sides have.
const equalRun = 'e'

// changedLines returns the value of Field.Lines.
func changedLines(before, after string) []string {
	const context = 2
	oldLines := strings.Split(before, "\n")
	newLines := strings.Split(after, "\n")
	if strings.HasSuffix(before, "\n") && strings.HasSuffix(after, "\n") {
		oldLines = oldLines[:len(oldLines)-1]
		newLines = newLines[:len(newLines)-1]
	}
	var lines []string
	add := func(sign string, texts []string) {
		for _, text := range texts {
			lines = append(lines, sign+text)
		}
	}
	for i, hunk := range difflib.NewMatcher(oldLines, newLines).GetGroupedOpCodes(context) {
		if i > 0 {
			lines = append(lines, "…")
		}
		for _, run := range hunk {
			if run.Tag == equalRun {
				add(" ", oldLines[run.I1:run.I2])
			} else {
				add("-", oldLines[run.I1:run.I2])
				add("+", newLines[run.J1:run.J2])
			}
		}
	}
	return lines
}
