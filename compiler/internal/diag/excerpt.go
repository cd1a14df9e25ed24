package diag

import (
	"strings"

	"github.com/garboard/garboard/compiler/model"
	"github.com/garboard/garboard/internal/manifest"
	"github.com/garboard/garboard/internal/secret"
)

// Lines returns the lines of one of the user's files.
func (c *Collector) Lines(file string) []string {
	c.journal.write(func() { c.journal.files[file] = true })
	return c.lines.Get(file, func() []string {
		data, err := c.space.ReadFile(file)
		if err != nil {
			return nil
		}
		text := strings.ReplaceAll(string(manifest.Text(data)), "\r\n", "\n")
		return strings.Split(text, "\n")
	})
}

// Line returns the line at a position as it is written, or "" if there is none.
func (c *Collector) Line(at model.Position) string {
	if at.File == "" || at.Line < 1 || at.Line > len(c.Lines(at.File)) {
		return ""
	}
	return c.Lines(at.File)[at.Line-1]
}

const (
	widestExcerpt = 200
	ellipsis      = "..."
)

// excerpt returns the line at a position with its secrets masked. Of a long
// line it returns the part around the column.
func (c *Collector) excerpt(at model.Position) string {
	if c.Line(at) == "" {
		return ""
	}
	line := []rune(secret.Line(c.Lines(at.File), at.Line-1))
	if len(line) <= widestExcerpt {
		return string(line)
	}
	start := min(at.Column-widestExcerpt/4, len(line)-widestExcerpt)
	if start <= 0 {
		return string(line[:widestExcerpt]) + ellipsis
	}
	return ellipsis + string(line[start:start+widestExcerpt]) + ellipsis
}

// withoutValue cuts a line after the name of the field at a column.
func withoutValue(line string, column int) string {
	start := min(max(column-1, 0), len(line))
	if line == "" || strings.Contains(line[:start], secret.Hidden) {
		return line
	}
	colon := strings.Index(line[start:], ":")
	if colon < 0 || strings.HasPrefix(line, ellipsis) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		return indent + secret.Hidden
	}
	return line[:start+colon+1] + " " + secret.Hidden
}
